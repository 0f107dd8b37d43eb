cdef class _Recording:
    cdef EventResource event
    cdef object position

    cdef begin(self, Handle event, Handle stream)
