cdef class _Segment:
    cdef public object start
    cdef public tuple write
    cdef public LastUses reads

    cdef add_conflicts(self, list found, bint writes, own)
    cdef record(self, bint writes, tuple work)


cdef class History:
    cdef public object size
    cdef public list _segments, loans

    @cython.locals(segment=_Segment, first=Py_ssize_t, last=Py_ssize_t, index=Py_ssize_t)
    cpdef add_conflicts(self, list found, Range used, own)
    @cython.locals(segment=_Segment, first=Py_ssize_t, last=Py_ssize_t, index=Py_ssize_t)
    cpdef record(self, Range used, tuple work)


cdef object _lock
cdef Py_ssize_t _MOST_SEGMENTS_READ

cpdef list visit(list ranges, counter, count, bint ordered=*)

@cython.locals(used=Range, history=History)
cdef _find_conflicts(list ranges, own, list found)

@cython.locals(used=Range, history=History)
cdef _record(list ranges, tuple work)
