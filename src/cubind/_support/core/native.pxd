from cpython.pystate cimport PyThreadState
from libc.stdint cimport uint64_t


cdef class Lock:
    cdef PyThreadState *_owner
    cdef Py_ssize_t _depth
    cdef list _waiting

    cpdef acquire(self)
    cdef _wait(self)
    cpdef release(self)


cdef class PerThread:
    cdef object _make, _local, _last
    cdef uint64_t _last_thread

    cpdef get(self)


cdef class Scratch:
    cdef void *_allocation
    cdef char *_start
    cdef char _inline[112]
    cdef public uint64_t address
    cdef public Py_ssize_t size

    cpdef allocate(self, Py_ssize_t size, Py_ssize_t alignment)
    cdef char *_span(self, Py_ssize_t offset, Py_ssize_t size) except NULL
    cpdef read(self, Py_ssize_t offset, Py_UCS4 code)
    cpdef write(self, Py_ssize_t offset, Py_UCS4 code, number)
    cpdef copy(self, Py_ssize_t offset, Scratch source, Py_ssize_t start, Py_ssize_t size)
    cpdef point(self, Py_ssize_t offset, Py_ssize_t target)


cpdef recycled(address, list spare)
cpdef bytes bytes_at(size_t address, Py_ssize_t size)
cpdef tuple export(buffer)
cpdef tuple integers_at(size_t address, Py_ssize_t count)
cpdef fill_tensor(size_t function, array, Scratch tensor)
cpdef ask_stream(size_t function, int device_kind, int device)
