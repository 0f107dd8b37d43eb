"""How an array's elements lie in memory."""

from __future__ import annotations

from collections.abc import Iterable


class Layout:
    """An array's memory. `strides` are in bytes, or None for C order."""

    __slots__ = (
        "address",
        "device",
        "itemsize",
        "readonly",
        "shape",
        "source",
        "stream",
        "strides",
        "typestr",
    )

    def __init__(
        self,
        address: int,
        shape: Iterable[int],
        strides: Iterable[int] | None,
        itemsize: int,
        typestr: str,
        readonly: bool,
        source: object,
    ) -> None:
        self.address, self.shape = address, tuple(shape)
        self.strides = None if strides is None else tuple(strides)
        self.itemsize, self.typestr, self.readonly = itemsize, typestr, readonly
        self.source = source
        """What keeps the memory alive."""
        self.stream: int | None = None
        """The producer's, if it named one."""
        self.device: int | None = None
        """Where it is, if it is a `gpu.Array`, or PyTorch's or CuPy's and in device memory."""

    def contiguous(self) -> bool:
        if self.strides is None:
            return True
        expected = self.itemsize
        for axis in range(len(self.shape) - 1, -1, -1):
            length = self.shape[axis]
            if length > 1 and self.strides[axis] != expected:
                return 0 in self.shape
            expected *= length
        return True

    def span(self) -> int:
        """Return the number of bytes from the first element to the end of the last."""
        span = self.itemsize
        if self.strides is None or 0 in self.shape:
            for length in self.shape:
                span *= length
        else:
            for axis in range(len(self.shape)):
                span += (self.shape[axis] - 1) * self.strides[axis]
        return span
