"""Raw memory and threads, in C. `native.py` is the same for the plain build, and explains it."""

import struct
import threading

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pystate cimport PyThreadState_Get
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memmove


cdef extern from "Python.h":
    uint64_t PyThreadState_GetID(PyThreadState *state)


cdef class Lock:
    """Holding the GIL makes each method atomic, so the system's lock is needed only to wait."""

    def __enter__(self):
        self.acquire()

    def __exit__(self, kind, error, traceback):
        self.release()

    cpdef acquire(self):
        cdef PyThreadState *me = PyThreadState_Get()
        while self._depth and self._owner != me:
            self._wait()
        self._owner = me
        self._depth += 1

    cdef _wait(self):
        gate, waiting = threading.Lock(), []
        gate.acquire()
        # Making those may have let other threads run.
        if self._depth:
            if self._waiting is None:
                self._waiting = waiting
            self._waiting.append(gate)
            gate.acquire()

    cpdef release(self):
        if not self._depth or self._owner != PyThreadState_Get():
            raise RuntimeError("cannot release un-acquired lock")
        self._depth -= 1
        if not self._depth and self._waiting is not None:
            waiting, self._waiting = self._waiting, None
            for gate in waiting:
                gate.release()


cdef class PerThread:
    def __init__(self, make):
        self._make, self._local = make, threading.local()

    cpdef get(self):
        cdef uint64_t me = PyThreadState_GetID(PyThreadState_Get())  # Ids start at 1.
        if me == self._last_thread:
            return self._last
        if not hasattr(self._local, "mine"):
            self._local.mine = self._make()
        mine, previous = self._local.mine, self._last  # `previous` outlasts the next line.
        self._last, self._last_thread = mine, me
        return mine


@cython.final
@cython.no_gc
cdef class _Recycled:
    cdef object address
    cdef list spare

    def __int__(self):
        return self.address

    def __dealloc__(self):
        self.spare.append(self.address)


cpdef recycled(address, list spare):
    cdef _Recycled made = _Recycled.__new__(_Recycled)
    made.address, made.spare = address, spare
    return made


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
    if code in ("Q", "q", "d"):
        return 8
    if code in ("I", "i", "f"):
        return 4
    return 2 if code in ("H", "h", "e") else 1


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
        if size <= <Py_ssize_t>sizeof(self._inline) - 16 - slack:  # A new object is all zeros.
            self._start = self._inline + (-<size_t>self._inline & 15)
        else:
            self._allocation = PyMem_Calloc(<size_t>size + slack, 1)
            if self._allocation == NULL:
                raise MemoryError
            self._start = <char *>self._allocation
        if slack:
            self._start += -<size_t>self._start % <size_t>alignment
        self.address, self.size = <size_t>self._start, size

    def __dealloc__(self):
        if self._allocation != NULL:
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


@cython.final
@cython.no_gc_clear
cdef class _Export:
    cdef Py_buffer view
    cdef object unused  # With this, Cython lets the collector see the view's exporter too.

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cpdef tuple export(buffer):
    cdef _Export held = _Export.__new__(_Export)
    PyObject_GetBuffer(buffer, &held.view, PyBUF_SIMPLE)
    return held, <size_t>held.view.buf, held.view.len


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
