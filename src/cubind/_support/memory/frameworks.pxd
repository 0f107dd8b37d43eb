cdef class Framework:
    cdef public object module, array_type
    cdef public size_t describe_function, stream_function

    cpdef bint is_started(self)
    cpdef stream_address(self, device)


cdef class Torch(Framework):
    cdef bint _started

    cpdef bint is_started(self)
    cpdef stream_address(self, device)


cdef class CuPy(Framework):
    cpdef stream_address(self, device)


cdef class _Imported:
    cdef object torch, cupy
    cdef list frameworks


cdef dict _modules
cdef _Imported _imported

cpdef list imported()

@cython.locals(framework=Framework)
cpdef Framework framework_of(array)
cpdef stream_for(array, device)
