cdef class Plan:
    cdef public object device, ordinal, name, where, shared_where, options
    cdef public object most_threads, shared_bytes
    cdef public Context context
    cdef public Parameters parameters


cdef class Launcher:
    cdef Handle _kernel
    cdef Plan _plan
    cdef tuple _grid, _block
    cdef object _stream, _shared_bytes

    cdef _queue(self, stream, arguments)


cdef tuple LARGEST_GRID, _LARGEST_BLOCK

@cython.locals(plan=Plan)
cpdef Launcher configure(kernel, config)

@cython.locals(slot=Slot, index=Py_ssize_t)
cdef _check_places(Plan plan, Arguments arguments)
cdef _place(Pointer pointer)
cpdef tuple dimensions(given, tuple largest, kernel, what)
