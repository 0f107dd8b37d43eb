from cubind._support.core.layout cimport Layout
from cubind._support.core.pointers cimport Pointer
from cubind._support.core.ranges cimport Range


cdef class Partners:
    cdef public Timeline timeline
    cdef public bint all_wait, waits_for_all
    cdef public list queues, to_hold

    @cython.locals(used=Range)
    cdef _gather(self, Uses uses)
    cdef bint _is_ours(self, Context context, address)
    cdef bint _meet(self, Context context, address)
    @cython.locals(layout=Layout)
    cdef bint _is_safe_unheld(self, Pointer thing)
    cpdef before(self)
    cpdef after(self, count)


@cython.locals(used=Range, history=History)
cpdef bint has_partners(Uses uses)
