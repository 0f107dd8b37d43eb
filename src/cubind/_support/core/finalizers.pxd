cdef dict dropped
cdef set pauses, collecting

cpdef when_dropped(thing)
cpdef disarm(guard)
cpdef collect()
cdef _dispose_each()
