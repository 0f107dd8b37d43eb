cdef class Scalar:
    cdef Guarded _block
    cdef object _count, _element
    cdef public object address
    cdef public Pointer pointer


cdef Pointer _NULL

cdef Guarded _on_host(value, element, count, where)
