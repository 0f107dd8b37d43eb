from cubind._support.core.pointers cimport Pointer


cdef class DeviceArray:
    cdef public Pointer _pointer


@cython.locals(pointer=Pointer)
cpdef Pointer pointer_over(Layout layout, array=*)
cpdef typestr_in(pointer)
