from cubind._support.core.numbers cimport Number


cdef class Converter:
    cdef public object value_type

    cpdef write(self, Scratch block, Py_ssize_t offset, value, list things, where)


cdef class _Real(Converter):
    cdef Number kind

    cpdef write(self, Scratch block, Py_ssize_t offset, value, list things, where)


cdef class _Memory(Converter):
    cdef object parameter, typestr, alignment
    cdef bint writable, on_host

    @cython.locals(pointer=Pointer)
    cpdef write(self, Scratch block, Py_ssize_t offset, value, list things, where)
