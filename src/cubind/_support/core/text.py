"""C strings, and the byte arrays that hold binary data."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from cubind._support.core.blocks import Block, ffi, pointer_to
from cubind._support.core.kinds import Kind, mismatch
from cubind._support.core.numbers import UINT64

if TYPE_CHECKING:
    from cubind._support.core.resources import Resource

TextLike: TypeAlias = "str | bytes | os.PathLike[str]"


def encode(value: Any, where: str) -> bytes:
    """Convert text or a path. cffi ends the bytes with NUL."""
    try:
        text = os.fspath(value)
    except TypeError:
        raise mismatch(where, "a str", value) from None
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else bytes(text)
    if 0 in data:
        raise ValueError(f"{where} must not contain a NUL character")
    return data


def decode(data: bytes) -> str:
    return data.partition(b"\0")[0].decode("utf-8", "surrogateescape")


def text_at(address: int) -> str:
    return decode(ffi.string(pointer_to(address))) if address else ""


def terminated(data: bytes) -> Block:
    block = Block(len(data) + 1)
    block.data[: len(data)] = data
    return block


class String(Kind):
    """A pointer to text."""

    def __init__(self, nullable: bool) -> None:
        super().__init__()
        self.nullable = nullable

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        if value is None and self.nullable:
            block.clear(offset, self.size)
        else:
            text = block.kept[offset] = terminated(encode(value, where))
            block.write(offset, "Q", text.address)

    def load(self, block: Block, offset: int) -> str | None:
        address = UINT64.load(block, offset)
        return text_at(address) if address else None

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        if written:
            self.store(block, offset, self.load(block, offset), "")


class Text(Kind):
    """Text in a `char` array."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.refers = False

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        data = encode(value, where)
        if len(data) >= self.size:
            raise ValueError(f"{where} must be at most {self.size - 1} bytes, not {len(data)}")
        block.data[offset : offset + self.size] = data.ljust(self.size, b"\0")

    def load(self, block: Block, offset: int) -> str:
        return decode(bytes(block.data[offset : offset + self.size]))


class Bytes(Kind):
    """Binary data in a `char` array."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.refers = False

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        if not isinstance(value, bytes | bytearray | memoryview):
            raise mismatch(where, "bytes", value)
        data = bytes(value)
        if len(data) != self.size:
            raise ValueError(f"{where} must be {self.size} bytes, not {len(data)}")
        block.data[offset : offset + self.size] = data

    def load(self, block: Block, offset: int) -> bytes:
        return bytes(block.data[offset : offset + self.size])


STRING = String(nullable=True)
REQUIRED_STRING = String(nullable=False)
