cdef class OrderedRelease(Release):
    cpdef bint _free_on(self, Timeline timeline, Resource resource)


@cython.locals(other=Timeline)
cdef bint _follows_all(Timeline timeline, list uses)

@cython.locals(pointer=Pointer)
cpdef Pointer expect_ordered(OrderedRelease release, nbytes)
cpdef allocated_by(Pointer pointer, Work work)
cpdef keep_in_order(Resource resource)
cpdef or_allocating(stream, Handle pointer)
