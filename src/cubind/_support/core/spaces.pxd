cdef _attribute(attribute, address)
