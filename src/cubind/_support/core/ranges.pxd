cdef class Range:
    cdef public object resource, history, start, end
    cdef public bint writes

    cpdef bint is_like(self, Range other)


cdef Py_ssize_t _MOST_COMPARED

@cython.locals(each=Range, other=Range)
cpdef bint includes(list ranges, list others)
