cdef class StreamResource(Resource):
    cdef public Timeline timeline

    cpdef add_to(self, Uses uses, bint writes)
    cpdef before_release(self)
    cpdef revive(self)


cdef class EventResource(Resource):
    cdef public tuple position
    cdef public bint tracked

    cpdef lose_track(self)


cdef dict foreign

@cython.locals(resource=StreamResource)
cpdef Timeline own_timeline(Handle stream)
cpdef Timeline timeline_of(Handle stream)
cpdef Timeline legacy_timeline(Context context)
cpdef bint is_capturing(address)
cpdef bint stream_is_capturing(Handle stream)
