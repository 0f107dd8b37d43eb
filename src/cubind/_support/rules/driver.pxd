cdef class _Recording:
    cdef Resource resource
    cdef Handle stream
    cdef object position
