from cubind._support.memory.frameworks cimport Framework

cdef object _CUstream, entered

cdef bint _is_live(Handle stream)
cpdef choose(device, stream, where, things=*, fallback=*)

@cython.locals(framework=Framework)
cdef _current(device, things)
