cdef class Cuda:
    cdef public object library, lock
    cdef public bint exiting

    cpdef bint is_loaded(self)


cdef class Thread:
    cdef public bint in_callback, busy
    cdef public object queued_on


cdef Cuda cuda
cdef PerThread _threads

cpdef Thread this_thread()
cpdef check(status, function)
cpdef bint may_call()
