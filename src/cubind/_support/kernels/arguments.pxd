cdef class Slot:
    cdef public Py_ssize_t index, offset, size
    cdef public object parameter
    cdef public bint is_pointer, writes
    cdef dict _converters
    cdef Converter _last

    @cython.locals(converter=Converter)
    cpdef Converter converter(self, value, label)


cdef class Arguments(Thing):
    cdef public object address
    cdef public Guarded block
    cdef public list slots, things
    cdef public tuple values

    @cython.locals(slot=Slot)
    cdef _add_to(self, Uses uses, bint writes)


cdef class Parameters:
    cdef public object sizes, types
    cdef public list slots
    cdef Py_ssize_t _size
    cdef dict _labels

    @cython.locals(slot=Slot, labels=list, index=Py_ssize_t)
    cpdef Arguments pack(self, tuple values, where)
