cdef class Mark:
    cdef public long long after
    cdef public object event, follows


cdef class Timeline:
    cdef public object address, marks, follows, held
    cdef public Lock lock
    cdef public Context context
    cdef public long long count, marked, finished, promised, unpolled_objects, unpolled_bytes
    cdef public list ranges
    cdef public bint foreign, closed, shared, may_capture, entering_capture

    cpdef bint is_usable(self)
    cpdef long long start(self, list ranges, list held=*) except -1
    cdef long long _start(self, list ranges, list held) except -1
    cdef _hold(self, long long count, thing)
    cdef _mark(self, bint named)
    cdef _record(self, event, long long count)
    cpdef Mark position(self)
    cpdef bint is_after(self, Timeline other, long long count)
    cpdef wait_for(self, Timeline other, long long count)
    cpdef bint is_done(self, long long count)
    cpdef keep_up(self)


cdef object LEGACY, PER_THREAD
cdef Py_ssize_t _POLL_OBJECTS, _POLL_BYTES
cdef dict holding
