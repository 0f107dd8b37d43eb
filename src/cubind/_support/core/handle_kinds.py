"""How a handle is stored in a block: as a struct's field, an array's item or an attribute."""

from __future__ import annotations

from typing import Any

from cubind._support.core.blocks import Block
from cubind._support.core.handles import Handle, handle, live
from cubind._support.core.kinds import Kind
from cubind._support.core.resources import Resource


class HandleKind(Kind):
    """A handle. With `part`, one that CUDA writes belongs to the owner that the call names."""

    def __init__(self, cls: type[Handle], part: bool = False, nullable: bool = True) -> None:
        super().__init__(cls._storage.size)
        self.cls, self.part, self.nullable, self.checked = cls, part, nullable, True
        self.storage = cls._storage

    def accept(self, value: Any, where: str) -> Handle:
        return handle(self.cls, value, where, self.nullable)

    def borrow(self, address: int, owner: Resource | None) -> Handle:
        return self.cls._borrow(address, owner if self.part else None)

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        stored = block.kept[offset] = self.accept(value, where)
        stored._resource.lose_track()
        block.write(offset, self.storage.code, stored.raw)

    def load(self, block: Block, offset: int) -> Handle | None:
        address = self.storage.load(block, offset)
        stored: Handle | None = block.kept.get(offset)
        if stored is None or not stored.raw:
            stored = block.notes.get(offset)
        if isinstance(stored, Handle) and stored.raw == address and address:
            return stored
        return self.borrow(address, None) if address else None

    def check(self, block: Block, offset: int, where: str) -> None:
        if (stored := block.kept.get(offset)) is not None:
            live(stored, where)

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        if written:
            block.kept[offset] = self.borrow(self.storage.load(block, offset), owner)
