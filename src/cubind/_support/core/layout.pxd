cdef class Layout:
    cdef public object address, itemsize, typestr, source, stream, device
    cdef public tuple shape, strides
    cdef public bint readonly

    @cython.locals(axis=Py_ssize_t)
    cpdef bint contiguous(self)
    cpdef span(self)
