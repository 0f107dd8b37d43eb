cdef class Release:
    cdef public object library, function, symbol, position
    cdef public bint context, collect, counted, by_address

    cpdef list values(self, Resource resource, arguments)
    cpdef release_all(self, Resource resource, function, list values)


cpdef bint reclaim(int status)
