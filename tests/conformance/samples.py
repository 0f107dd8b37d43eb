"""One test value of each sort, known both as Python has it and as C has it."""

import ctypes
import struct
from types import SimpleNamespace

from cubind import _support
from tests.conformance.cells import BYTE, Mismatch, Shape, same
from tests.conformance.draws import HOST_BYTES, Mode

_OFFSET = 24


class Sample:
    python = None
    """What a user passes."""
    raw = 0
    """The number that stands for it in C."""
    refused = ()
    """Values that must not be taken in its place, each with the exception to raise."""

    def verify(self, cell):
        """Check that C has the value."""
        cell.expect(self.raw)

    def write(self, cell):
        """Store the value, as C would."""
        cell.set(self.raw)

    def match(self, result, where):
        """Check that Python has the value."""
        same((type(result), result), (type(self.python), self.python), where)

    def complete(self, cell):
        """Change what CUDA may change in an input that it completes."""


class Exactly(Sample):
    """A value that is decided elsewhere. With no arguments, NULL."""

    def __init__(self, python=None, raw=0):
        self.python, self.raw = python, raw


class Integer(Sample):
    def __init__(self, draw, shape, label):
        self.python = self.raw = draw.integer(shape, label)
        self.fixed = draw.bounded
        low, high = shape.limits
        self.refused = [(low - 1, OverflowError), (high + 1, OverflowError), (1.5, TypeError)]

    def complete(self, cell):
        if not self.fixed:
            self.python = self.raw = self.raw ^ 1
            self.write(cell)


class Real(Sample):
    def __init__(self, draw, shape):
        largest = 3.4028234663852886e38 if shape.size == 4 else 1.7976931348623157e308
        extremes = {Mode.HIGHEST: largest, Mode.LOWEST: -largest}
        value = extremes.get(draw.mode, draw.serial() + 1 / 3)
        self.python = self.raw = struct.unpack(shape.code, struct.pack(shape.code, value))[0]
        self.refused = [(int(largest) * 2, OverflowError), ("1", TypeError)]


class Truth(Sample):
    refused = ((2, ValueError),)

    def __init__(self, draw, shape):
        extremes = {Mode.HIGHEST: True, Mode.LOWEST: False}
        self.python = extremes.get(draw.mode, draw.serial() % 2 == 1)
        # Any number but zero is true, even one whose low byte is zero.
        wide = draw.written and draw.mode is Mode.HIGHEST and shape.size > 1
        self.raw = 1 << 8 * shape.size - 2 if wide else int(self.python)


class Member(Sample):
    def __init__(self, draw, name, shape, raw=None):
        self.cls = draw.subject[name]
        low, high = shape.limits
        known = [n for _, n in draw.subject.declared[name].members if low <= n <= high]
        if raw is None and draw.mode is Mode.HIGHEST:
            raw = high  # newer than the bindings
        elif raw is None:
            telling = [n for n in known if n] or known
            lowest = draw.mode is Mode.LOWEST and not draw.bounded  # zero may end a list
            raw = min(known) if lowest else telling[draw.serial() % len(telling)]
        self.raw, self.python = raw, self.cls(raw) if raw in known else raw
        self.refused = [(high + 1, OverflowError), (Mode.NULL, TypeError)]

    def match(self, result, where):
        same((type(result), int(result)), (self.cls, self.raw), where)


class Handle(Sample):
    def __init__(self, draw, value, shape):
        other = value.also and draw.mode is Mode.NULL and not draw.written
        self.cls = draw.subject[value.also if other else value.name]
        self.raw = draw.address(shape.size)
        if draw.written:
            return  # the bindings must not have met the address before
        self.python = self.cls(self.raw)
        if value.stream and draw.mode is Mode.HIGHEST:
            self.python = self.raw
        elif value.stream and draw.mode is Mode.LOWEST:
            self.python = SimpleNamespace(__cuda_stream__=lambda: (0, self.raw))
        self.refused = [(5.7, TypeError), (_support.HostPointer(b"x"), TypeError)]

    def match(self, result, where):
        if not isinstance(result, self.cls):
            raise Mismatch(f"{where} is {result!r}, but should be a {self.cls.__name__}")
        same(result.address, self.raw, f"{where}.address")


class DeviceMemory(Handle):
    """`plain` is a pointer to the start of its memory, as a function that frees it needs."""

    def __init__(self, draw, value, plain=False):
        self.cls, self.raw = _support.CUdeviceptr, draw.address()
        if plain:
            self.python = self.cls(self.raw)
        elif draw.mode is Mode.HIGHEST:
            self.python = self.raw
        elif draw.mode is Mode.LOWEST and not draw.bounded:
            interface = {"data": (self.raw, False), "shape": (HOST_BYTES,), "typestr": "|u1"}
            self.python = SimpleNamespace(__cuda_array_interface__=interface | {"version": 3})
        else:
            self.python = self.cls(self.raw - _OFFSET) + _OFFSET
        self.refused = [(5.7, TypeError)]
        if value.space == "device":
            self.refused.append((draw.host_buffer()[0], TypeError))


class HostMemory(Handle):
    def __init__(self, draw, value, plain=False, nbytes=None):
        self.cls, self.nbytes = _support.HostPointer, nbytes or HOST_BYTES
        if nbytes is None and (plain or draw.mode is Mode.HIGHEST):
            self.raw = draw.address()
            self.python = self.cls.from_address(self.raw, 2**62)
        elif draw.mode in (Mode.LOWEST, Mode.DEFAULTS):
            self.python, self.raw = draw.host_buffer(self.nbytes)
        else:
            buffer, start = draw.host_buffer(self.nbytes + _OFFSET)
            self.python, self.raw = self.cls(buffer) + _OFFSET, start + _OFFSET
        self.refused = [(5.7, TypeError)]
        if value.space == "host":
            self.refused.append((_support.CUdeviceptr(draw.address()), TypeError))
        if value.writable:
            self.refused.append((bytes(8), TypeError))


class Image(Sample):
    """Code, which the bindings may copy."""

    nbytes = 300

    def __init__(self, draw):
        self.python = draw.data(self.nbytes)

    def verify(self, cell):
        same(cell.bytes_at(self.nbytes), self.python, f"in C, *{cell.name}")


class String(Sample):
    refused = (("a\0b", ValueError), (5, TypeError))

    def __init__(self, draw):
        self.draw = draw
        self.python = "" if draw.mode is Mode.LOWEST else f" tëxt {draw.serial()} "
        self.data = self.python.encode() + b"\0"

    def verify(self, cell):
        same(ctypes.string_at(cell.to(BYTE)[0].address), self.data[:-1], f"in C, {cell.name}")

    def write(self, cell):
        text = self.draw.lend(BYTE, cell.name, len(self.data))
        text.fill(self.data)
        cell.set(text.address)


class Bytes(Sample):
    def __init__(self, draw, size):
        self.python = self.data = draw.data(size)
        self.refused = [(self.data + b"x", ValueError), (self.data[1:], ValueError)]

    def verify(self, cell):
        same(cell.read(), self.data, f"in C, {cell.name}")

    def write(self, cell):
        cell.fill(self.data)


class Text(Bytes):
    """Text in a `char` array. C leaves rubbish after its end."""

    def __init__(self, draw, size):
        length = size - 1 if draw.mode is Mode.HIGHEST else min(size - 1, 9)
        self.python = f"{draw.serial()}abcdefgh".ljust(length, "z")[: max(length, 0)]
        self.data = (self.python.encode() + b"\0").ljust(size, b"?")[:size]
        self.refused = [("x" * size, ValueError)]

    def verify(self, cell):
        same(ctypes.string_at(cell.address), self.python.encode(), f"in C, {cell.name}")


class Items(Sample):
    """The items of an array, in place or behind a pointer that C has allocated."""

    def __init__(self, samples, end=None):
        self.samples, self.end = samples, end
        self.python = [sample.python for sample in samples]

    def verify(self, cell):
        for index, sample in enumerate(self.samples):
            sample.verify(cell[index])

    def write(self, cell):
        for index, sample in enumerate(self.samples):
            sample.write(cell[index])
        if self.end is not None:
            cell[len(self.samples)].set(self.end)

    def match(self, result, where):
        same(len(result), len(self.samples), f"len({where})")
        for index, sample in enumerate(self.samples):
            sample.match(result[index], f"{where}[{index}]")

    def complete(self, cell):
        for index, sample in enumerate(self.samples):
            sample.complete(cell[index])


class Lent(Items):
    """A pointer to items. When C writes it, they are in its own memory."""

    def __init__(self, draw, samples):
        super().__init__(samples)
        self.draw = draw

    def write(self, cell):
        count = len(self.samples)
        cell.set(count and self.draw.lend(cell.shape.item, cell.name, count).address)
        super().write(cell)


class Single(Lent):
    """A pointer to one item, which Python has as that item."""

    def __init__(self, draw, sample):
        super().__init__(draw, [sample])
        self.python = sample.python

    def match(self, result, where):
        self.samples[0].match(result, where)


class Data(Bytes):
    """Bytes or text behind a pointer, in memory that the caller gave or that C lends."""

    def __init__(self, draw, size, text, lent):
        inner = Text(draw, size) if text else Bytes(draw, size)
        self.draw, self.lent, self.python, self.data = draw, lent, inner.python, inner.data

    def write(self, cell):
        if self.lent:
            cell.set(self.draw.lend(BYTE, cell.name, len(self.data)).address)
        if self.data:
            cell.to(Shape(len(self.data), "a"))[0].fill(self.data)
