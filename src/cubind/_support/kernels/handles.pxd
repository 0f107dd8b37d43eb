cpdef tuple argument_list(values, where)
cpdef Handle launchable(cls, value, where, bint nullable=*)

@cython.locals(parameters=Parameters)
cpdef Arguments arguments(kernel, values, extra, where)
