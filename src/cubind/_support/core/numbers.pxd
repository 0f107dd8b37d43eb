cdef class Number(Kind):
    cdef public object name
    cdef public Py_UCS4 code

    cpdef accept(self, value, where)
    cpdef store(self, Block block, Py_ssize_t offset, value, where)
    cpdef load(self, Block block, Py_ssize_t offset)


cdef class Integer(Number):
    cdef public object lowest, highest

    cpdef accept(self, value, where)
    cpdef Block pack(self, values, where)


cdef class Float(Number):
    cdef public double limit

    @cython.locals(number=double)
    cpdef accept(self, value, where)


cdef class Member(Number):
    cdef public object members
    cdef public Integer storage
    cdef dict _by_number

    cpdef accept(self, value, where)
    cpdef load(self, Block block, Py_ssize_t offset)


cdef class Cell(Guarded):
    cdef Py_UCS4 _code

    cpdef get(self)
    cpdef set(self, number)


cdef Integer INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64
cdef Float FLOAT32, FLOAT64
cdef dict BY_TYPESTR, PARTS
cdef Py_ssize_t _SHORT_ARRAY

@cython.locals(made=Cell)
cpdef Cell new_cell(Number kind, number=*)
cdef _index(value, where)
cpdef member(members, value, where, Integer storage)

@cython.locals(kind=Number)
cpdef store_element(Scratch block, Py_ssize_t offset, value, typestr, where)
