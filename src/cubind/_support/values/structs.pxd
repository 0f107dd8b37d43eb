cdef class Record(Place):
    pass


cdef class StructKind(Kind):
    cdef public type cls

    @cython.locals(struct=Record)
    cpdef store(self, Block block, Py_ssize_t offset, value, where)
    @cython.locals(view=Record)
    cpdef load(self, Block block, Py_ssize_t offset)
    cpdef check(self, Block block, Py_ssize_t offset, where)
    cpdef adopt(self, Block block, Py_ssize_t offset, owner, bint written)


cpdef Record struct(cls, value, where, bint nullable=*, bint updated=*)
cpdef check_out(cls, out, where)
cpdef size_t bytes_of(Record record)
cpdef list targets(Record record)
