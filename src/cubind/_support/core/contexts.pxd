cdef class Context:
    cdef object __weakref__
    cdef public object identity, address, device
    cdef public Context owner
    cdef public dict residents, timelines
    cdef public list _spare_events

    cpdef bint alive(self)
    cpdef event(self)


cdef class Current:
    cdef Context _context
    cdef bint _pushed


cdef dict known

cdef _current_address()
cpdef Context context_at(address=*)
cpdef Context stream_context(address)
