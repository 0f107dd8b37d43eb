cpdef allocation_of(array)
cpdef join_allocation(Pointer pointer, array)
cdef tuple _export(buffer, where)
