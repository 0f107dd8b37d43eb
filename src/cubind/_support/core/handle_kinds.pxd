from cubind._support.core.numbers cimport Integer


cdef class HandleKind(Kind):
    cdef public object cls
    cdef public bint part, nullable
    cdef public Integer storage

    cpdef Handle accept(self, value, where)
    @cython.locals(stored=Handle)
    cpdef store(self, Block block, Py_ssize_t offset, value, where)
    cpdef load(self, Block block, Py_ssize_t offset)
    cpdef check(self, Block block, Py_ssize_t offset, where)
    cpdef adopt(self, Block block, Py_ssize_t offset, owner, bint written)
