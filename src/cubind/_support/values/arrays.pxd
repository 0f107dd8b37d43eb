cdef class Reference(Kind):
    cdef public Kind item
    cdef public bint many

    cpdef Block target(self, Block block, Py_ssize_t offset)
    cpdef point(self, Block block, Py_ssize_t offset, Block target)
    cpdef store(self, Block block, Py_ssize_t offset, value, where)
    cpdef load(self, Block block, Py_ssize_t offset)
    cpdef check(self, Block block, Py_ssize_t offset, where)
    cpdef adopt(self, Block block, Py_ssize_t offset, owner, bint written)


cdef Block ABSENT

@cython.locals(index=Py_ssize_t)
cpdef check_items(Kind kind, Block block, Py_ssize_t offset, Py_ssize_t count, where)
cpdef Block array(Kind kind, values, where, bint nullable=*)
cpdef require_length(Block block, count, where)
