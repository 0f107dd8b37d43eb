cdef class _Use:
    cdef public object counter
    cdef public long long count


cdef class LastUses:
    cdef dict _all
    cdef _Use _latest
    cdef Py_ssize_t _limit

    @cython.locals(use=_Use)
    cpdef note(self, counter, long long count)
    @cython.locals(use=_Use)
    cpdef list items(self)
    cpdef bint are_all_on(self, counter)


cdef Py_ssize_t _FEWEST_PRUNED
