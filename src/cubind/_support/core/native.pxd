from libc.stdint cimport uint64_t


cdef class Scratch:
    cdef void *_allocation
    cdef char *_start
    cdef public uint64_t address
    cdef public Py_ssize_t size

    cpdef allocate(self, Py_ssize_t size, Py_ssize_t alignment)
    cdef char *_span(self, Py_ssize_t offset, Py_ssize_t size) except NULL
    cpdef read(self, Py_ssize_t offset, Py_UCS4 code)
    cpdef write(self, Py_ssize_t offset, Py_UCS4 code, number)
    cpdef copy(self, Py_ssize_t offset, Scratch source, Py_ssize_t start, Py_ssize_t size)
    cpdef point(self, Py_ssize_t offset, Py_ssize_t target)

cpdef bytes bytes_at(size_t address, Py_ssize_t size)
cpdef tuple integers_at(size_t address, Py_ssize_t count)
cpdef fill_tensor(size_t function, array, Scratch tensor)
cpdef ask_stream(size_t function, int device_kind, int device)
