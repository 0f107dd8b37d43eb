"""Samples for the math libraries: typed arrays, batches of them, and numbers by pointer."""

import numpy as np

from cubind import _support
from cubind.generator import model
from tests.conformance.cells import BYTE, WORD, Mismatch, same
from tests.conformance.draws import Mode
from tests.conformance.samples import DeviceMemory, HostMemory, Items, Sample
from tests.conformance.stand_ins import UNTOLD_STRIDE


def size_of(element):
    return 2 if element == "bfloat16" else int(element[1:]) if element else 1


def element_of(call, role, item):
    """Return the element type, after comparing a fixed one with the compiler's `item`."""
    if isinstance(role.element, str) and item:
        same(size_of(role.element), item.size, f"the size of {role.element}")
        # An enum has the sign of its members, which is no matter for an array.
        if item.form in "fiu" and (item.form == "f") != (role.element[0] == "f"):
            raise Mismatch(f"C has no {role.element} there")
    return call.stand_ins.answer(role.element)


class _ForeignArray:
    """`step` gives the stride in elements, late, since it may be a parameter yet to be drawn."""

    def __init__(self, address, element, length, readonly=False, step=lambda: 1):
        self.dtype, self.element = element, element or "u1"
        self.data, self.length, self.step = (address, readonly), length, step

    @property
    def __cuda_array_interface__(self):
        size = size_of(self.element)
        typestr = "<V2" if self.element == "bfloat16" else f"<{self.element}"
        layout = {"shape": (self.length,), "strides": (self.step() * size,)}
        return {"version": 3, "data": self.data, "typestr": typestr, **layout}


def _other_than(element):
    """Return a type that must be refused in its place, of the same size if there is one."""
    if element[0] == "V":
        return "c16" if size_of(element) != 16 else "f4"
    if element[0] in "iu":
        return f"f{max(size_of(element), 2)}"
    return "f2" if element == "bfloat16" else f"i{min(size_of(element), 8)}"


class DeviceArray(Sample):
    """Another library's array of exactly `length` elements. `needed` says that all are."""

    def __init__(self, draw, element, length, writable, needed=True):
        self.raw = draw.address()
        self.python = _ForeignArray(self.raw, element, length, readonly=not writable)
        self.refused = [(5.7, TypeError), (draw.host_buffer()[0], TypeError)]
        if element:
            self.refused.append((_ForeignArray(self.raw, _other_than(element), 999), TypeError))
        if needed and length:
            self.refused.append((_ForeignArray(self.raw, element, length - 1), ValueError))
        if writable:
            self.refused.append((_ForeignArray(self.raw, element, length, True), TypeError))


class HostArray(Sample):
    def __init__(self, draw, element, length, writable, needed):
        buffer, self.raw = draw.host_buffer(length * size_of(element))
        self.python = np.frombuffer(buffer, "u2" if element == "bfloat16" else element or "u1")
        self.refused = [(5.7, TypeError), (_support.CUdeviceptr(draw.address()), TypeError)]
        if element:
            self.refused.append((np.zeros(999, _other_than(element)), TypeError))
        if needed:
            self.refused.append((self.python[:-1], ValueError))
        if writable:
            self.refused.append((bytes(buffer), TypeError))


def typed(call, role, item):
    """Return one array. `item` is the compiler's shape of its elements."""
    draw, memory, element = call.draw, role.memory, element_of(call, role, item)
    length, needed = call.stand_ins.answer(role.shape) or 7, role.shape is not None
    on_host = memory.space == "host" or (memory.space == "either" and draw.mode is Mode.NULL)
    if role.extent or draw.mode in (Mode.HIGHEST, Mode.DEFAULTS):
        with draw.scope(bounded=True):
            return (HostMemory if on_host else DeviceMemory)(draw, memory, plain=on_host)
    given = (HostArray if on_host else DeviceArray)(draw, element, length, memory.writable, needed)
    if memory.space == "either":
        given.refused = given.refused[:1] + given.refused[2:]
    if not (on_host or memory.strided):
        untold = _ForeignArray(given.raw, element, length, step=lambda: UNTOLD_STRIDE)
        given.refused.append((untold, ValueError))
    if role.steps and not on_host and draw.mode is Mode.LOWEST:
        step = call.roles[name := draw.pick((call.function.name, role.steps), role.steps)]
        if isinstance(step, model.Input):
            given.python.step = lambda: call.steps[name].given.raw or 1
    return given


class Batch(Items):
    def __init__(self, samples):
        super().__init__(samples)
        self.refused = [(5.7, TypeError)]
        for value, error in samples[-1].refused if samples else ():
            self.refused.append(([*self.python[:-1], value], error))

    def verify(self, cell):
        super().verify(cell.to(WORD))


class Numbers(Sample):
    """One number of an element type, or with a `count` a list of them, behind a pointer."""

    def __init__(self, draw, element, count):
        values = [self._draw(draw, element) for _ in range(1 if count is None else count)]
        self.python = values[0] if count is None else values
        if element == "bfloat16":
            self.data = (np.array(values, "f4").view("u4") >> 16).astype("u2").tobytes()
        else:
            self.data = np.array(values, element).tobytes()
        self.refused = [(_support.CUdeviceptr(draw.address()), TypeError)]
        wrong = {"1": TypeError, 1 << 1100: OverflowError}
        if element[0] != "c":
            wrong[1j] = TypeError
        for value, error in wrong.items() if values else ():
            self.refused.append((value if count is None else [*values[1:], value], error))
        if count is not None:
            self.refused.append(([*values, 0], ValueError))

    @staticmethod
    def _draw(draw, element):
        number = 1 + draw.serial() % 60
        if element[0] == "c" and draw.mode is not Mode.LOWEST:
            return complex(number + 0.5, -number)
        if element[0] == "c" and draw.written:
            return complex(number)
        return number if element[0] in "iu" else -number - 0.5

    def verify(self, cell):
        if self.data:
            same(cell.bytes_at(len(self.data)), self.data, f"in C, *{cell.name}")

    def write(self, cell):
        cell.to(BYTE)[0].fill(self.data)
