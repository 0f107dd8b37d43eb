"""A launch's `extra`, and the struct fields that hold a launch's arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cubind import _facts
from cubind._support.core.blocks import Block
from cubind._support.core.driver import calls
from cubind._support.core.handles import Handle
from cubind._support.core.kinds import Kind
from cubind._support.core.native import bytes_at
from cubind._support.core.numbers import UINT64
from cubind._support.core.pointers import Pointer
from cubind._support.core.resources import Resource
from cubind._support.kernels.arguments import Arguments
from cubind._support.kernels.handles import Kernel, Launchable, argument_list, arguments
from cubind._support.memory.buffers import HostPointer
from cubind._support.memory.converters import host
from cubind._support.values.arrays import ABSENT
from cubind._support.values.fields import Field
from cubind._support.values.structs import Record

_END = _facts.CU_LAUNCH_PARAM_END_AS_INT
_BUFFER_POINTER = _facts.CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT
_BUFFER_SIZE = _facts.CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT


def _referred_to(data: bytes, owner: Resource | None) -> list[Any]:
    """List what `owner` keeps that packed arguments may point to."""
    held = [thing for thing in owner.kept_for_part() if isinstance(thing, Handle)] if owner else []
    words = memoryview(data[: len(data) // 8 * 8]).cast("Q")
    if len(words) > 1:  # An opaque argument, such as a tensor map, may point anywhere.
        return held
    reaches = [(thing, thing.nbytes or 0 if isinstance(thing, Pointer) else 0) for thing in held]
    return [thing for thing, reach in reaches if any(0 <= w - thing.raw <= reach for w in words)]


def extra(value: Any, where: str) -> Block:
    """Convert `extra`: a buffer of packed arguments, or C's list of markers and values."""
    if value is None:
        return ABSENT
    size = None
    if isinstance(value, list | tuple):
        settings = dict(zip(value[::2], value[1::2], strict=False))
        if _BUFFER_POINTER not in settings or settings.keys() - {_BUFFER_POINTER, _BUFFER_SIZE}:
            raise ValueError(f"{where} must hold a buffer pointer, its size and nothing else")
        value, size = settings[_BUFFER_POINTER], settings.get(_BUFFER_SIZE)
    buffer = host(value, where)
    size = buffer._whole(f"the size in {where}") if size is None else UINT64.accept(size, where)
    buffer._require(size, where)
    block = Block(6 * 8)
    words = _BUFFER_POINTER, buffer.raw, _BUFFER_SIZE, block.address + 5 * 8, _END, size
    block.copy_in(0, UINT64.pack(words, where), 0, block.size)
    block.notes[0] = buffer._part(0, size)
    return block


class Extra(Kind):
    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        table = block.kept[offset] = extra(value, where)
        block.write(offset, "Q", table.address)

    def load(self, block: Block, offset: int) -> bytes | None:
        buffer = block.kept.get(offset, ABSENT).notes.get(0)
        return None if buffer is None else bytes(buffer.view())

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        address, settings = UINT64.load(block, offset), {}
        while written and address and (marker := UINT64.lent(address, 1)[0]):
            settings[marker] = UINT64.lent(address + 8, 1)[0]
            address += 16
        if settings:
            data = bytes_at(settings[_BUFFER_POINTER], UINT64.lent(settings[_BUFFER_SIZE], 1)[0])
            self.store(block, offset, HostPointer(data), "")
            block.kept[offset].kept.update(enumerate(_referred_to(data, owner)))


EXTRA = Extra()


class _Pending(Block):
    """Arguments as they were assigned. They are packed when the kernel is known, at the call."""

    __slots__ = ("packed", "referred", "values")

    def __init__(self, values: Sequence[Any], referred: Sequence[Any] = ()) -> None:
        super().__init__(0)
        self.values, self.referred = tuple(values), referred
        self.packed: Arguments | None = None

    def targets(self, offset: int = 0, size: int | None = None) -> list[Any]:
        return [*self.referred, *(self.packed.things if self.packed else ())]


class ArgumentsField(Field):
    """The arguments for the kernel in the first of the fields `kernels` that is set."""

    def __init__(self, offset: int, kernels: Sequence[str], extra: str | None = None) -> None:
        super().__init__(offset, UINT64)
        self.kernels, self.extra = kernels, extra
        self.checked = True

    def _kernel(self, struct: Record) -> Launchable | None:
        active = (name for name in self.kernels if struct._fields[name].active(struct))
        return next(filter(None, (getattr(struct, name) for name in active)), None)

    def load(self, struct: Record) -> Any:
        pending = struct._block.kept.get(struct._offset + self.offset)
        return pending and pending.values

    def store(self, struct: Record, value: Any) -> None:
        values = None if value is None else argument_list(value, self.where)
        struct._block.clear(struct._offset + self.offset, UINT64.size)
        if values is not None:
            referred = [thing for item in values for thing in getattr(item, "referred", ())]
            struct._block.kept[struct._offset + self.offset] = _Pending(values, referred)

    def check(self, struct: Record, where: str) -> None:
        where, offset = f"{where}.{self.name}", struct._offset + self.offset
        kernel, old = self._kernel(struct), struct._block.kept.get(offset)
        if kernel is None:
            raise ValueError(f"{where} needs {' or '.join(self.kernels)} to be set")
        packed = arguments(
            kernel, old and old.values, self.extra and getattr(struct, self.extra), where
        )
        # A new object, since copies of the struct share the old one and point into its block.
        if old:
            pending = struct._block.kept[offset] = _Pending(old.values, old.referred)
            pending.packed = packed
        struct._block.write(offset, "Q", packed.address if old and packed.values else 0)

    def _identify(self, struct: Record, node: Resource) -> None:
        """Where the runtime takes a kernel, it may give back a host address or a function."""
        field = struct._fields[self.kernels[0]]
        described = Block(_facts.CUDA_KERNEL_NODE_PARAMS_SIZE)
        if not (field.active(struct) and isinstance(found := field.load(struct), Kernel)):
            return
        if calls.cuGraphKernelNodeGetParams_v2(node.address, described.address):
            return
        if not (address := UINT64.load(described, _facts.CUDA_KERNEL_NODE_PARAMS_kern)):
            raise TypeError(
                f"{field.where} must be a kernel, but the node launches a module's function: "
                "read it with cuGraphKernelNodeGetParams"
            )
        field.store(struct, found._borrow(address))

    def adopt(self, struct: Record, owner: Resource | None, written: bool) -> None:
        if written and owner:
            self._identify(struct, owner)
        table = UINT64.load(struct._block, struct._offset + self.offset)
        if written and table and (kernel := self._kernel(struct)):
            sizes = kernel._describe().sizes
            values = [
                _Copied(bytes_at(*item))
                for item in zip(UINT64.lent(table, len(sizes)), sizes, strict=True)
            ]
            for value in values:
                value.referred = _referred_to(value, owner)
            self.store(struct, values)


class _Copied(bytes):
    """An argument that was read back from CUDA, with what it may point to."""

    referred: list[Any]
