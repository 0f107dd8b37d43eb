"""Imitations of PyTorch and CuPy, whose arrays are in the simulated driver's memory."""

import ctypes
import struct
from types import ModuleType, SimpleNamespace

import numpy as np

from cubind import driver as cu

_CUDA, _UNSIGNED, _FLOAT = 2, 1, 2
_TABLE_NAME = b"dlpack_exchange_api"


class Foreign:
    """It allocates and frees nothing by itself, so `memory` is all that keeps its bytes."""

    def __init__(self, count, dtype="u4", step=1, device=0):
        self.dtype, self.device = np.dtype(dtype), device
        self.shape, self.strides = (count,), (step * self.dtype.itemsize,)
        self.size, self.nbytes = count, count * self.strides[0]
        self.memory = cu.cuMemAlloc(self.nbytes)

    @property
    def __cuda_array_interface__(self):
        self.asked_slowly = True
        layout = {"shape": self.shape, "strides": self.strides, "typestr": self.dtype.str}
        return {"version": 3, "data": (self.memory.address, False), **layout}

    asked_slowly = False


def _exchange_table(module):
    """Return the capsule, and what has to live as long as it."""

    @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)
    def describe(tensor, out):
        step = tensor.strides[0] // tensor.dtype.itemsize
        tensor.axes = (ctypes.c_int64 * 2)(tensor.size, step)
        axes, code = (
            ctypes.addressof(tensor.axes),
            _FLOAT if tensor.dtype.kind == "f" else _UNSIGNED,
        )
        place = tensor.memory.address, _CUDA, tensor.device
        fields = *place, 1, code, 8 * tensor.dtype.itemsize, 1, axes, axes + 8, 0
        ctypes.memmove(out, data := struct.pack("PiiiBBHPPQ", *fields), len(data))
        return 0

    @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.c_size_t))
    def stream(kind, device, out):
        out[0] = module.current
        return 0

    functions = [ctypes.cast(function, ctypes.c_void_p).value for function in (describe, stream)]
    table = ctypes.create_string_buffer(struct.pack("IIP3PPP", 1, 3, 0, 0, 0, 0, *functions))
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    capsule = make(("PyCapsule_New", ctypes.pythonapi))(ctypes.addressof(table), _TABLE_NAME, None)
    return capsule, (describe, stream, table)


def torch(with_table=True):
    module = ModuleType("torch")

    class Tensor(Foreign):
        is_cuda, conjugated = True, False

        def get_device(self):
            return self.device

        def is_conj(self):
            return self.conjugated

        def is_neg(self):
            return False

        def storage_offset(self):
            return 0

        def untyped_storage(self):
            return SimpleNamespace(nbytes=lambda: self.nbytes)

    if with_table:
        Tensor.__dlpack_c_exchange_api__, Tensor.kept = _exchange_table(module)
    module.Tensor = module.Array = Tensor
    module.current = 0
    module.compiler = SimpleNamespace(is_compiling=lambda: False)
    module.cuda = SimpleNamespace(
        is_initialized=lambda: True,
        current_stream=lambda device: SimpleNamespace(cuda_stream=module.current),
        graph=SimpleNamespace(default_capture_stream=None),
    )
    return module


def cupy():
    module = ModuleType("cupy")

    class ndarray(Foreign):
        @property
        def data(self):
            return SimpleNamespace(ptr=self.memory.address, device_id=self.device)

        @property
        def flags(self):
            return SimpleNamespace(c_contiguous=self.strides == (self.dtype.itemsize,))

    module.ndarray = module.Array = ndarray
    module.current = 0
    module.cuda = SimpleNamespace(
        get_current_stream=lambda device: SimpleNamespace(ptr=module.current)
    )
    return module
