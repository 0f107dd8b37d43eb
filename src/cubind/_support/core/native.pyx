"""Raw memory, through C pointers. `native.py` is the same for the plain build, and explains it."""

import struct

from cpython.buffer cimport PyBuffer_FillInfo
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memmove

# Numbers are copied through this, since a packed struct's fields need not be aligned.
cdef union Number:
    int8_t b
    uint8_t B
    int16_t h
    uint16_t H
    int32_t i
    uint32_t I
    int64_t q
    uint64_t Q
    float f
    double d


cdef inline int width(Py_UCS4 code) noexcept:
    return 8 if code in "qQd" else 4 if code in "iIf" else 2 if code in "hHe" else 1


cdef inline void move(void *target, void *source, int size) noexcept:
    # With a constant size, the compiler makes one instruction of each.
    if size == 8:
        memcpy(target, source, 8)
    elif size == 4:
        memcpy(target, source, 4)
    else:
        memcpy(target, source, size)


cdef class Scratch:
    cpdef allocate(self, Py_ssize_t size, Py_ssize_t alignment):
        if size < 0:
            raise ValueError("negative array length")
        cdef Py_ssize_t slack = alignment if alignment > 16 else 0
        self._allocation = PyMem_Calloc(<size_t>size + slack, 1)
        if self._allocation == NULL:
            raise MemoryError
        self._start = <char *>self._allocation
        if slack:
            self._start += -<size_t>self._allocation % <size_t>alignment
        self.address, self.size = <size_t>self._start, size

    def __dealloc__(self):
        PyMem_Free(self._allocation)

    def __getbuffer__(self, Py_buffer *view, int flags):
        PyBuffer_FillInfo(view, self, self._start, self.size, 0, flags)

    @property
    def data(self):
        return memoryview(self)

    cdef char *_span(self, Py_ssize_t offset, Py_ssize_t size) except NULL:
        if offset < 0 or size < 0 or size > self.size - offset:
            raise IndexError(f"{size} bytes at {offset} do not fit in {self.size}")
        return self._start + offset

    cpdef read(self, Py_ssize_t offset, Py_UCS4 code):
        cdef Number value
        move(&value, self._span(offset, width(code)), width(code))
        if code == "Q": return value.Q
        if code == "q": return value.q
        if code == "I": return value.I
        if code == "i": return value.i
        if code == "H": return value.H
        if code == "h": return value.h
        if code == "B": return value.B
        if code == "b": return value.b
        if code == "f": return value.f
        if code == "d": return value.d
        return struct.unpack_from(f"={code}", self, offset)[0]

    cpdef write(self, Py_ssize_t offset, Py_UCS4 code, number):
        cdef Number value
        if code == "Q": value.Q = number
        elif code == "q": value.q = number
        elif code == "I": value.I = number
        elif code == "i": value.i = number
        elif code == "H": value.H = number
        elif code == "h": value.h = number
        elif code == "B": value.B = number
        elif code == "b": value.b = number
        elif code == "f": value.f = number
        elif code == "d": value.d = number
        else: return struct.pack_into(f"={code}", self, offset, number)
        move(self._span(offset, width(code)), &value, width(code))

    cpdef copy(self, Py_ssize_t offset, Scratch source, Py_ssize_t start, Py_ssize_t size):
        memmove(self._span(offset, size), source._span(start, size), size)

    cpdef point(self, Py_ssize_t offset, Py_ssize_t target):
        cdef uint64_t address = self.address + target
        memcpy(self._span(offset, 8), &address, 8)


cpdef bytes bytes_at(size_t address, Py_ssize_t size):
    return (<char *>address)[:size] if address else b""


cpdef tuple integers_at(size_t address, Py_ssize_t count):
    cdef tuple found = PyTuple_New(count)
    cdef object item
    for index in range(count):
        item = (<int64_t *>address)[index]
        Py_INCREF(item)
        PyTuple_SET_ITEM(found, index, item)
    return found


ctypedef int (*FillTensor)(object, void *) except -1
ctypedef int (*AskStream)(int, int32_t, void **) except -1


cpdef fill_tensor(size_t function, array, Scratch tensor):
    (<FillTensor>function)(array, tensor._start)


cpdef ask_stream(size_t function, int device_kind, int device):
    cdef void *stream = NULL
    (<AskStream>function)(device_kind, device, &stream)
    return <size_t>stream
