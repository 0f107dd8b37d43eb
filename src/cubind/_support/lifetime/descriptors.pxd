cdef class _Configured(Resource):
    cdef public dict settings

    cpdef finish(self)


cpdef bint may_be_stale(Handle holder)

@cython.locals(resource=_Configured)
cpdef setting(Handle holder, name, default=*)

@cython.locals(stream=Handle)
cpdef Handle stream_of(Handle holder, where)
