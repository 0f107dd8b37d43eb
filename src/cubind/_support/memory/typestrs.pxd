cdef dict _SIZES

cpdef item_size(typestr)
