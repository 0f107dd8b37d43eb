cpdef Block extra(value, where)
