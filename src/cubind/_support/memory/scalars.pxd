cdef class Scalar:
    cdef Block _block
    cdef object _count, _element
    cdef public object address
    cdef public Pointer pointer


cdef Block _on_host(value, element, count, where)
