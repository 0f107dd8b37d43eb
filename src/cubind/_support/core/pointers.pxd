cdef class Pointer(Handle):
    cdef public object _nbytes
    cdef public bint _readonly

    cdef _add_to(self, Uses uses, bint writes)
    cdef _measure(self)
    cpdef _become(self, Handle other)
