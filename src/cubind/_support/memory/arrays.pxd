cdef class DeviceArray:
    cdef public Pointer _pointer


@cython.locals(pointer=Pointer)
cpdef Pointer pointer_over(Layout layout, array=*)

@cython.locals(pointer=Pointer)
cpdef Pointer take_over(Pointer memory, Layout layout)
cpdef Pointer pointer_of(DeviceArray array)

@cython.locals(pointer=Pointer)
cpdef bint is_foreign(thing)
cpdef typestr_in(Pointer pointer)
