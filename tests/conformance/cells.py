"""Memory as the C compiler sees it. It goes through ctypes, and uses nothing of the bindings."""

import ctypes
import struct
from dataclasses import dataclass, field

_INTEGERS = {1: "b", 2: "h", 4: "i", 8: "q"}


class Mismatch(AssertionError):
    pass


def same(actual, expected, where):
    if actual != expected:
        raise Mismatch(f"{where} is {actual!r}, but should be {expected!r}")


@dataclass(eq=False)
class Shape:
    """A C type. `form` is FORM's letter, or "a" for an array and "s" for a struct.

    `item` is what a pointer or an array holds, and `fields` maps a name to an offset and a shape.
    """

    size: int
    form: str
    item: "Shape | None" = None
    fields: dict = field(default_factory=dict)

    @property
    def code(self):
        if self.form == "f":
            return "f" if self.size == 4 else "d"
        return _INTEGERS[self.size] if self.form in "ic" else _INTEGERS[self.size].upper()

    @property
    def limits(self):
        bits = 8 * self.size
        if self.form == "b":
            return 0, 1
        return (-(1 << bits - 1), (1 << bits - 1) - 1) if self.form in "ic" else (0, 2**bits - 1)

    @property
    def ctype(self):
        if self.form == "f":
            return ctypes.c_float if self.size == 4 else ctypes.c_double
        return getattr(ctypes, f"c_{'int' if self.form in 'ic' else 'uint'}{8 * self.size}")


def pointer_to(item):
    return Shape(8, "o", item)


BYTE = Shape(1, "u")
WORD = pointer_to(None)


@dataclass
class Cell:
    """A value at an address. `name` is the C expression for it."""

    shape: Shape
    address: int
    name: str

    def read(self):
        return ctypes.string_at(self.address, self.shape.size)

    def fill(self, data):
        ctypes.memmove(self.address, data, len(data))

    def get(self):
        return struct.unpack(self.shape.code, self.read())[0]

    def set(self, value):
        self.fill(struct.pack(self.shape.code, value))

    def expect(self, value):
        same(self.get(), value, f"in C, {self.name}")

    def field(self, name):
        offset, shape = self.shape.fields[name]
        return Cell(shape, self.address + offset, f"{self.name}.{name}")

    def cast(self, shape):
        return Cell(shape, self.address, self.name)

    def to(self, item):
        """Return this pointer as one to another type."""
        return self.cast(pointer_to(item))

    def __getitem__(self, index):
        start, item = self.address if self.shape.form == "a" else self.get(), self.shape.item
        if not start:
            raise Mismatch(f"in C, {self.name} is NULL")
        return Cell(item, start + index * item.size, f"{self.name}[{index}]")

    def bytes_at(self, size):
        """Return what this pointer leads to."""
        return self.to(Shape(size, "a"))[0].read()
