from cubind._support.core.ranges cimport Range
from cubind._support.memory.layouts cimport Layout


cdef class Partners:
    cdef public Timeline timeline
    cdef public bint all_wait, waits_for_all
    cdef public list queues, to_hold

    cdef bint _is_ours(self, Context context, address)
    cdef bint _meet(self, Context context, address)
    @cython.locals(layout=Layout)
    cdef bint _is_safe_unheld(self, thing)
    cpdef before(self)
    cpdef after(self, count)


@cython.locals(used=Range, history=History)
cpdef bint has_partners(Uses uses)
