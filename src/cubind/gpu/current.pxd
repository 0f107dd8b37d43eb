from cubind._support.memory.frameworks cimport Framework

cpdef choose(device, stream, where, things=*, fallback=*)

@cython.locals(framework=Framework)
cdef _current(device, things)
