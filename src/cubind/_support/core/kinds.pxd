cdef class Kind:
    cdef public Py_ssize_t size, alignment
    cdef public bint checked, refers, is_view

    cpdef store(self, Block block, Py_ssize_t offset, value, where)
    cpdef load(self, Block block, Py_ssize_t offset)
    cpdef check(self, Block block, Py_ssize_t offset, where)
    cpdef adopt(self, Block block, Py_ssize_t offset, owner, bint written)
    cpdef Block allocate(self, count=*)
    cpdef Block pack(self, values, where)
    @cython.locals(filled=Py_ssize_t, index=Py_ssize_t)
    cpdef list unpack(self, Block block, count, owner=*)


cpdef sequence(values, where)
