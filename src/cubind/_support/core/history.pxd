cdef class _Segment:
    cdef public object start, writer
    cdef public long long written
    cdef public LastUses reads

    cdef add_conflicts(self, list found, bint writes, own)
    cpdef record(self, bint writes, counter, long long count)


cdef class History:
    cdef public object size
    cdef public list _segments, loans

    @cython.locals(segment=_Segment, first=Py_ssize_t, last=Py_ssize_t, index=Py_ssize_t)
    cpdef add_conflicts(self, list found, Range used, own)
    @cython.locals(segment=_Segment, first=Py_ssize_t, last=Py_ssize_t, index=Py_ssize_t)
    cpdef record(self, Range used, counter, long long count)


cdef Lock _lock
cdef Py_ssize_t _MOST_SEGMENTS_READ

cpdef list visit(list ranges, counter, long long count, bint ordered=*)

@cython.locals(used=Range, history=History)
cdef list _visit(list ranges, counter, long long count, bint ordered)
