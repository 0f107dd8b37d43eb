cpdef tuple lengths(shape, where, what=*)
