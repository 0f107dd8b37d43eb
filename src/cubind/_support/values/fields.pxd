cdef class Union
cdef class Selection


cdef class Place:
    cdef public Block _block
    cdef public Py_ssize_t _offset
    cdef public tuple _guard
    cdef public Selection _selection


cdef class Field:
    cdef public object name, where, extent, since
    cdef public Py_ssize_t offset, note_offset, rank
    cdef public Kind kind
    cdef public Union union
    cdef public list selects
    cdef public bint output, notes_given, checked, refers

    cdef Selection _selection(self, Place struct, Union union)
    cpdef note_given(self, Place struct)
    cpdef bint active(self, Place struct)
    cpdef value(self, Place struct)
    cpdef assign(self, Place struct, value)
    cpdef _set(self, Place struct, value)
    cpdef load(self, Place struct)
    @cython.locals(kind=Number)
    cpdef number(self, Place struct)
    cpdef store(self, Place struct, value)
    cdef bint _is_null(self, value)
    cdef _set_member(self, Selection selection, value)
    @cython.locals(selection=Selection)
    cdef _set_tag(self, Place struct, value)
    cpdef bint overruled(self, Place struct, value)
    cpdef check(self, Place struct, where)


cdef class Union:
    cdef public object members, tag_name, defaults
    cdef public Field tag
    cdef public dict by_tag, spans


cdef class Selection:
    cdef public Place holder
    cdef public Union union

    cpdef active(self)
    cpdef clear(self, member)
    cdef _choose_tag(self, Field field, member, Block value, where)
    cpdef assign(self, member, Block value, where)


cdef class UnionField(Field):
    cdef public object cls
    cdef public Union selected

    cpdef load(self, Place struct)
    cpdef store(self, Place struct, value)
    cpdef check(self, Place struct, where)


cdef class ArrayField(Field):
    cdef public Reference reference
    cdef public object length, sizes
    cdef public Field counter
    cdef public list parallel

    cpdef Block _items(self, Place struct)
    cpdef load(self, Place struct)
    cpdef store(self, Place struct, value)
    cpdef check(self, Place struct, where)
