cpdef require_element(given, element, where)
cdef _require_strides(Layout found, where, steps, layout, bint increment)
cpdef Pointer typed_device(
    value, where, element, count=*, steps=*, bint empty=*, bint writable=*, bint increment=*,
    bint nullable=*, layout=*, nbytes=*
)
