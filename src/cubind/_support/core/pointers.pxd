cdef class Pointer(Handle):
    cdef public object _nbytes, _array
    cdef public bint _readonly, _meets_producer
    cdef public Layout _layout
    cdef public Range _range

    cdef _add_to(self, Uses uses, bint writes)
    @cython.locals(used=Range)
    cdef Range _range_for(self, bint writes)
    cdef _measure(self)
    cdef _extend(self, nbytes, bint readonly)
    @cython.locals(pointer=Pointer)
    cpdef _become(self, Handle other)
