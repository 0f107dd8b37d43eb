cdef Pointer _MISSING

@cython.locals(pointer=Pointer)
cpdef Pointer device(
    value, where, nbytes=*, bint writable=*, bint nullable=*, bint strided=*, bint empty=*
)

@cython.locals(pointer=Pointer)
cpdef Pointer host(
    value, where, nbytes=*, bint writable=*, bint nullable=*, bint strided=*, bint empty=*
)
cpdef Pointer either(
    value, where, nbytes=*, bint writable=*, bint nullable=*, bint strided=*, bint empty=*
)
cpdef Handle memory_to_release(cls, value, where)
cpdef byte_count(Integer kind, value, Pointer buffer, where)
cpdef require_bytes(Pointer pointer, nbytes, where)
cpdef Pointer usable(Pointer pointer, where, nbytes=*, bint writable=*)
cpdef Pointer device_or_none(value, where)
cpdef require_strides(Layout layout, where, bint strided=*)
