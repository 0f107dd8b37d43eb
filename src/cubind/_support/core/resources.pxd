cdef class Uses
cdef class Resource


cdef class Thing:
    cdef _add_to(self, Uses uses, bint writes)


cdef class Uses:
    cdef public object where
    cdef public bint deep
    cdef public list things, resources, objects, ranges
    cdef set _expanded

    cpdef Uses add(self, things, bint writes)
    cpdef add_one(self, Thing thing, bint writes)


cdef class Lease:
    cdef object __weakref__
    cdef public object guard, kept, parent, summary


cdef class Resource:
    cdef public object kind, address, release, arguments, nbytes, allocated_on, _lease
    cdef public bint live, escaped, reusable, ordered, host_visible, kept_for_work
    cdef public long long references
    cdef public Cell cell
    cdef public Resource parent
    cdef public Context context
    cdef public dict children, kept, mappings, host_access
    cdef public set views
    cdef public LastUses uses
    cdef public History history
    cdef public list on_release
    cdef public Lease own_lease

    cpdef Lease lease(self)
    cpdef Lease acquire(self)
    cpdef dispose(self)
    cpdef belong_to(self, Resource parent, Context context=*)
    cpdef register(self)
    cpdef unregister(self)
    cpdef list retire(self)
    cpdef revive(self)
    cpdef check_release(self, where)
    cpdef before_release(self)
    cpdef after_release(self)
    cpdef finish(self)
    @cython.locals(resource=Resource)
    cpdef add_to(self, Uses uses, bint writes)
    cpdef dict table(self)
    cpdef keep(self, key, things, bint replaces=*)
    cpdef forget(self, key)
    cpdef let_go(self, list things)
    cpdef lose_track(self)
    cpdef refuse_if_viewed(self, where)


cdef class Untracked(Resource):
    cpdef Lease acquire(self)
    cpdef add_to(self, Uses uses, bint writes)
    cpdef keep(self, key, things, bint replaces=*)


cdef object UNKNOWN
cdef Resource NOTHING, RELEASED
cdef dict awaited

cdef bint _are_inert(list things)
cpdef poll_some()
