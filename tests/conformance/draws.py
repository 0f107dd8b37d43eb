"""Where test values come from, and which alternatives a function or a struct has yet to try."""

import ctypes
import enum
import mmap
from collections import Counter
from contextlib import contextmanager
from itertools import count

from tests.conformance.cells import Cell, Mismatch

HOST_BYTES = 1 << 27
"""The size of each host buffer: room for any box of small numbers. Its pages are never touched."""

_ARENA = mmap.mmap(-1, 2 * HOST_BYTES)
_ARENA_ADDRESS = ctypes.addressof(ctypes.c_char.from_buffer(_ARENA))
_MOST_ROUNDS = 2000
_serials = count(1)


class Mode(enum.Enum):
    DISTINCT = "a distinct value in each leaf"
    HIGHEST = "the highest values"
    LOWEST = "the lowest values, and empty arrays"
    NULL = "None wherever it is allowed"
    DEFAULTS = "keywords, and no optional argument"
    FAILURE = "a failing status"


class Draw:
    """The values for one function or struct in one mode."""

    def __init__(self, subject, recorder, mode, proven):
        self.subject, self.recorder, self.mode = subject, recorder, mode
        self.proven = proven
        """Which side has read each field: (struct, field, "C" or "Python")."""
        self.written = False
        """Whether C is the one to write the values now being drawn."""
        self.bounded = False
        """Whether values are checked against each other, as sizes are against memory.

        Numbers are then small, and pointers are not NULL and are of no known space.
        """
        self._turns, self._options = Counter(), {}
        self._stretched, self._stretching = set(), False
        self._lent = []

    def rounds(self):
        """Yield until every alternative that came up has had its turn."""
        for _ in range(_MOST_ROUNDS):
            self._stretching = False
            yield
            waiting = any(self._turns[key] < size for key, size in self._options.items())
            if not (waiting or self._stretching):
                return
        raise Mismatch("some alternatives never had their turn")

    def pick(self, key, options):
        self._options[key] = len(options)
        self._turns[key] += 1
        return options[(self._turns[key] - 1) % len(options)]

    @contextmanager
    def scope(self, written=False, bounded=False):
        before = self.written, self.bounded
        self.written, self.bounded = self.written or written, self.bounded or bounded
        try:
            yield
        finally:
            self.written, self.bounded = before

    def serial(self):
        return next(_serials)

    def data(self, size):
        """Return bytes that differ from their neighbours, with a NUL early on."""
        start = self.serial()
        return bytes(0 if at == 1 else (start + 7 * at) % 255 + 1 for at in range(size))

    def integer(self, shape, label):
        low, high = shape.limits
        if self.bounded:
            small = 2 + self.serial() % 113
            if self.mode is Mode.HIGHEST and not self._stretching and label not in self._stretched:
                self._stretched.add(label)  # one at a time needs more than 32 bits
                self._stretching = True
                return min(high, 2**32 + small)
            return min(high, small)
        if self.mode in (Mode.HIGHEST, Mode.LOWEST):
            return high if self.mode is Mode.HIGHEST else low
        return low + self.serial() * 0x9E3779B97F4A7C15 % (high - low + 1)

    def address(self, size=8):
        """Return a number that no other handle or pointer has had, as wide as `size` allows."""
        return (0x7A << 8 * size - 8) + (self.serial() << (16 if size == 8 else 0))

    def host_buffer(self, size=HOST_BYTES):
        """Return a buffer and its address."""
        start = self.serial() * 16 % HOST_BYTES
        return memoryview(_ARENA)[start : start + size], _ARENA_ADDRESS + start

    def lend(self, shape, name, count=1):
        """Return the first cell of some memory of C's own, which lasts until `take_back`."""
        buffer = ctypes.create_string_buffer(shape.size * count + 1)
        self._lent.append(buffer)
        return Cell(shape, ctypes.addressof(buffer), name)

    def take_back(self):
        """Overwrite what C lent, so that a result that still refers to it shows."""
        for buffer in self._lent:
            ctypes.memset(buffer, 0x5D, len(buffer) - 1)
        self._taken, self._lent = self._lent, []
