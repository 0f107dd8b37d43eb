cdef bint DEBUG


cdef class Guarded(Scratch):
    cpdef reserve(self, Py_ssize_t size, Py_ssize_t alignment)


cdef class Block(Guarded):
    cdef public Py_ssize_t count
    cdef public dict kept, notes

    cpdef copy_in(self, Py_ssize_t offset, Block source, Py_ssize_t start, Py_ssize_t size)
    cpdef clear(self, Py_ssize_t offset, Py_ssize_t size)
    cpdef list targets(self, offset=*, size=*)


cdef Block _ZEROS

cdef _copy_entries(dict ours, Py_ssize_t offset, dict theirs, Py_ssize_t start, Py_ssize_t size)
cdef list _within(dict entries, Py_ssize_t start, Py_ssize_t size)
