"""A kernel's arguments, and the driver that the support code consults on its own account."""

import ctypes
import struct
from types import SimpleNamespace

import numpy as np

from cubind._support.core.calls import redirect
from cubind._support.core.driver import calls, cuda
from tests.conformance.cells import BYTE, WORD, same
from tests.conformance.draws import Mode
from tests.conformance.samples import DeviceMemory, Sample
from tests.substitutes import finder

_PARAMETERS = ((0, 8), (8, 4), (12, 1), (16, 8))
"""The offset and size of each parameter of every kernel here."""
_INVALID_VALUE, _INVALID_CONTEXT = 1, 201
_END, _BUFFER_POINTER, _BUFFER_SIZE = range(3)
_pinned = []


def _bookkeeping(symbol, *arguments):
    """A driver with no context, so that the recorder hears only what the wrappers ask for."""
    if symbol in ("cuFuncGetParamInfo", "cuKernelGetParamInfo"):
        _, index, offset, size = arguments
        if index >= len(_PARAMETERS):
            return _INVALID_VALUE
        offset[0], size[0] = _PARAMETERS[index]
    elif symbol == "cuMemHostAlloc":  # A batch's table is in pinned memory.
        _pinned.append(ctypes.create_string_buffer(arguments[1]))
        arguments[0][0] = ctypes.addressof(_pinned[-1])
    elif symbol != "cuStreamSynchronize":  # CUBIND_DEBUG waits for each launch.
        return _INVALID_CONTEXT
    return 0


def divert_bookkeeping():
    if cuda.library is None:
        cuda.attach(SimpleNamespace(loaded=None))
    redirect(calls, finder("driver", _bookkeeping, []))


def packs_arguments(draw):
    """Whether a launch that can is given `extra` instead of a sequence."""
    return draw.mode is Mode.LOWEST


class Arguments(Sample):
    def __init__(self, draw):
        self.draw = draw
        pointer = DeviceMemory(draw, SimpleNamespace(space="device"), plain=True)
        serial = draw.serial()
        numbers = np.float32(serial + 0.5), np.uint8(serial % 255 + 1), np.int64(-serial)
        self.python = (pointer.python + 8, *numbers)
        self.data = [struct.pack("Q", pointer.raw + 8), *(n.tobytes() for n in numbers)]
        self.written = draw.written

    def verify(self, cell):
        for index, data in enumerate(self.data):
            same(cell[index].bytes_at(len(data)), data, f"in C, *{cell.name}[{index}]")

    def write(self, cell):
        cell.set(self.draw.lend(WORD, cell.name, len(self.data)).address)
        for index, data in enumerate(self.data):
            value = self.draw.lend(BYTE, cell.name, len(data))
            value.fill(data)
            cell[index].set(value.address)

    def match(self, result, where):
        same(list(result), self.data if self.written else list(self.python), where)


class Packed(Sample):
    """`extra`: markers and values that lead to one buffer of arguments."""

    def __init__(self, draw):
        self.draw, self.python = draw, draw.data(24)

    def verify(self, cell):
        values = {cell[index].get(): cell[index + 1] for index in (0, 2)}
        cell[4].expect(_END)
        size = values[_BUFFER_SIZE].to(WORD)[0].get()
        same(values[_BUFFER_POINTER].bytes_at(size), self.python, f"in C, {cell.name}")

    def write(self, cell):
        data, size = self.draw.lend(BYTE, "", len(self.python)), self.draw.lend(WORD, "")
        data.fill(self.python)
        size.set(len(self.python))
        cell.set(self.draw.lend(WORD, cell.name, 5).address)
        for index, word in enumerate((_BUFFER_SIZE, size.address, _BUFFER_POINTER, data.address)):
            cell[index].set(word)
