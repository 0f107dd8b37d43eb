cdef class Record(Place):
    pass


cdef class StructKind(Kind):
    cdef public type cls
    cdef public dict fields, initial
    cdef public list newer, to_check, to_adopt
    cdef public object rule
    cdef public bint ordered

    @cython.locals(record=Record)
    cpdef accept(self, value, where)
    @cython.locals(field=Field)
    cpdef verify(self, Record record, where)
    @cython.locals(field=Field)
    cpdef settle(self, Record record, owner, bint written)
    @cython.locals(struct=Record)
    cpdef store(self, Block block, Py_ssize_t offset, value, where)
    @cython.locals(view=Record)
    cpdef load(self, Block block, Py_ssize_t offset)
    cpdef check(self, Block block, Py_ssize_t offset, where)
    cpdef adopt(self, Block block, Py_ssize_t offset, owner, bint written)


@cython.locals(kind=StructKind, field=Field, rank=Py_ssize_t)
cdef _construct(Record record, dict values)

@cython.locals(kind=StructKind)
cpdef blank(cls)

@cython.locals(kind=StructKind)
cpdef Record struct(cls, value, where, bint nullable=*, bint updated=*)
cpdef check_out(cls, out, where)
cpdef size_t bytes_of(Record record)
cpdef list targets(Record record)
