from cubind._support.core.resources cimport Resource


cdef class Work:
    cdef public Handle stream
    cdef public Uses uses
    cdef public Timeline timeline
    cdef public Partners partners
    cdef public object branch
    cdef public long long count
    cdef public bint captured

    cpdef prepare(self)
    cdef _begin(self, Timeline timeline)
    cdef list _held(self)
    @cython.locals(resource=Resource)
    cdef _count(self, Timeline timeline)
    cpdef queued(self)
    cdef _end(self, Timeline timeline)


cdef Handle NO_STREAM, _LEGACY_STREAM

@cython.locals(uses=Uses)
cpdef Work order(Handle stream, where, tuple reads=*, tuple writes=*, bint synchronous=*)
cpdef Claim claim(Handle handle, where, Handle stream=*)
