cdef class Handle(Thing):
    cdef object __weakref__
    cdef public object raw, _owns, _source
    cdef public Resource _resource
    cdef public Lease _lease

    cdef _add_to(self, Uses uses, bint writes)
    cdef _measure(self)
    cpdef _become(self, Handle other)


cdef class Claim:
    cdef public Handle handle
    cdef public Resource resource
    cdef public bint counted
    cdef public object retired

    cdef _take(self, Resource resource, where, bint closing)
    @cython.locals(each=Resource)
    cpdef settle(self, int status)


@cython.locals(made=Handle)
cpdef Handle wrap(type cls, address, Resource resource)
cpdef Handle live(Handle given, where)
cpdef Handle handle(cls, value, where, bint nullable=*)
cpdef Handle handle_to_release(cls, value, where, bint nullable=*)

@cython.locals(resource=Resource)
cpdef Handle expect(cls, Release release, arguments=*)
cpdef Cell cell_of(Handle owner)

@cython.locals(resource=Resource, known=Resource, release=Release, context=Context)
cpdef Handle created(Handle owner, int status=*, Resource parent=*)

cdef _prepare_release(Resource resource, Timeline after, where, bint closing)
