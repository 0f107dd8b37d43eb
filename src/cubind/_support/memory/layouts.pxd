from cubind._support.memory.frameworks cimport Framework

cdef Py_ssize_t _DATA, _DEVICE_KIND, _DEVICE, _NDIM, _CODE, _BITS, _LANES
cdef Py_ssize_t _SHAPE, _STRIDES, _OFFSET, _TENSOR_SIZE

@cython.locals(layout=Layout, framework=Framework)
cpdef Layout layout_of(array, where)
cpdef Layout exchanged(size_t function, array, device_kind, where)

@cython.locals(bits=Py_ssize_t, lanes=Py_ssize_t)
cdef Layout _described(Scratch tensor, source, where)
cdef Layout _of_cupy(array)
cdef _require_resolved(array, where)
cdef Layout _backed(array, Layout layout, where)
