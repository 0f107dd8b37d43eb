"""The base class of generated structs and unions: a view of some bytes in a block."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

from cubind._support.core.blocks import DEBUG, Block
from cubind._support.core.kinds import Kind, mismatch
from cubind._support.core.text import Bytes
from cubind._support.values.arrays import ArrayView
from cubind._support.values.fields import RANKS, Field, Place
from cubind._support.values.newer_fields import Since

if TYPE_CHECKING:
    from cubind._support.core.library import Library
    from cubind._support.core.resources import Resource


@dataclass_transform(kw_only_default=True, eq_default=False)
class _Typed:
    """Tells type checkers that a struct's constructor takes its fields as keywords."""

    __slots__ = ()


class Record(Place):
    __slots__ = ()

    _size: ClassVar[int] = 0
    _alignment: ClassVar[int] = 1
    _fields: ClassVar[dict[str, Field]] = {}
    _kind: ClassVar[Any] = None

    def __init_subclass__(
        cls,
        size: int = 0,
        alignment: int = 1,
        rule: Callable[[Any, str], None] | None = None,
        library: Library | None = None,
        since: Mapping[str, str] | None = None,
        initial: dict[str, Any] | None = None,
    ) -> None:
        """`since` has the release of each field that older versions of `library` lack."""
        cls._size, cls._alignment = size, alignment
        cls._fields = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        for field in cls._fields.values():
            field.link(cls._fields)
        if library and since:
            for name, release in since.items():
                cls._fields[name].since = Since(cls._fields[name], library, release)
        cls._kind = StructKind(cls, rule, initial or {})

    def _unknown(self, name: str) -> str:
        fields = {field.lower(): field for field in self._fields}
        close = [fields[match] for match in get_close_matches(name.lower(), fields, n=1)]
        hint = f"Did you mean {close[0]!r}?" if close else f"It has: {', '.join(self._fields)}."
        return f"{type(self).__name__} has no field {name!r}. {hint}"

    def _values(self) -> dict[str, Any]:
        return {
            name: field.value(self) for name, field in self._fields.items() if field.active(self)
        }

    def _compared(self) -> dict[str, Any]:
        """A field that an older library did not fill in is equal to one that was left at zero."""
        values = self._values()
        for since in self._kind.newer:
            if not since.is_set(self):
                values.pop(since.field.name, None)
        return values

    def __eq__(self, other: object) -> bool:
        if type(other) is type(self) and isinstance(other, Record):
            return self._compared() == other._compared()
        return NotImplemented

    def __repr__(self) -> str:
        levels = self._guard[0].levels(self._guard[1]) if self._guard else ()
        if any(selection.active() != member for selection, member in levels):
            return f"<inactive {type(self).__name__}>"
        shown = ", ".join(f"{name}={value!r}" for name, value in self._values().items())
        return f"{type(self).__name__}({shown})"

    def __bytes__(self) -> bytes:
        return bytes(self._block.data[self._offset : self._offset + self._size])

    def __copy__(self) -> Self:
        copy = self._blank()
        self._kind.store(copy._block, 0, self, type(self).__name__)
        return copy

    def __deepcopy__(self, memo: object) -> Self:
        """Unlike a plain copy, this has its own arrays and pointees. Handles are shared."""
        copy = self.__copy__()
        for name, value in copy._values().items():
            field = self._fields[name]
            if isinstance(value, Record | ArrayView) and value and not field.output:
                field.store(copy, _unshared(value))
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        copy = self.__copy__()._block
        members = {at: note for at, note in copy.notes.items() if isinstance(note, str)}
        held = [*copy.kept.values(), *(copy.notes[at] for at in copy.notes.keys() - members)]
        if any(getattr(thing, "raw", 1) for thing in held):
            raise TypeError(f"a {type(self).__name__} that holds addresses cannot be pickled")
        return self._restore, (bytes(self), members)

    @classmethod
    def _restore(cls, data: bytes, notes: dict[int, Any]) -> Self:
        struct = cls._blank()
        struct._block.data[:] = data
        struct._block.notes = notes
        return struct

    @classmethod
    def _blank(cls) -> Self:
        return blank(cls)

    @classmethod
    def _accept(cls, value: Any, where: str) -> Self:
        """Check an argument. A mapping or a tuple stands for the constructor's arguments."""
        if isinstance(value, cls):
            if value._guard:
                value._guard[0].require(value._guard[1], where)
            return value
        if isinstance(value, Mapping):
            return cls(**value)
        if isinstance(value, tuple) and len(value) == len(cls._fields) and not cls._kind.ordered:
            return cls(**dict(zip(cls._fields, value, strict=True)))
        raise mismatch(where, f"a {cls.__name__}", value)

    @classmethod
    def _accept_output(cls, value: Any, where: str) -> Self:
        if not isinstance(value, cls):
            raise mismatch(where, f"a {cls.__name__}, which the call updates", value)
        return cls._accept(value, where)

    def _check(self, where: str) -> None:
        self._kind.verify(self, where)

    def _targets(self) -> list[Any]:
        return self._block.targets(self._offset, self._size)

    def _adopt(self, owner: Resource | None = None, written: bool = True) -> Self:
        self._kind.settle(self, owner, written)
        return self


def _construct(record: Record, values: dict[str, Any]) -> None:
    kind: StructKind = record._kind
    record._block, record._offset = kind.allocate(), 0
    record._guard = record._selection = None
    if kind.initial:
        values = kind.initial | values
    fields = []
    for name in values:
        if name not in kind.fields:
            raise TypeError(record._unknown(name))
        fields.append(kind.fields[name])
    field: Field
    if not kind.ordered or len(fields) < 2:
        for field in fields:
            field.assign(record, values[field.name])
        return
    # Set tags, then members, then counts, and refuse values that undo each other.
    for rank in RANKS:
        for field in fields:
            if field.rank == rank:
                field.assign(record, values[field.name])
    for field in fields:
        if field.overruled(record, values[field.name]):
            given = ", ".join(values)
            raise ValueError(f"{field.where} contradicts another of the values given: {given}")


def _unshared(value: Any) -> Any:
    if isinstance(value, ArrayView):
        return [_unshared(item) for item in value]
    return value.__deepcopy__(None) if isinstance(value, Record) else value


class StructKind(Kind):
    def __init__(
        self, cls: type[Record], rule: Callable[[Any, str], None] | None, initial: dict[str, Any]
    ) -> None:
        """`initial` has the fields that a constructor does not leave at zero."""
        super().__init__(cls._size, cls._alignment)
        self.cls, self.is_view = cls, True
        self.fields, self.rule, self.initial = cls._fields, rule, initial
        fields = cls._fields.values()
        self.newer = [field.since for field in fields if field.since]
        self.to_check = [field for field in fields if field.checked]
        self.to_adopt = [field for field in fields if field.refers]
        self.ordered = any(field.rank or field.union for field in fields)
        self.refers = bool(self.to_adopt or self.newer)
        self.checked = bool(self.to_check or rule or self.newer or not fields)

    def accept(self, value: Any, where: str) -> Any:
        if type(value) is self.cls:
            record: Record = value
            if record._guard is None:
                return record
        return self.cls._accept(value, where)

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        struct = self.accept(value, where)
        active = struct._selection and struct._selection.active()
        block.copy_in(offset, struct._block, struct._offset, self.size)
        if active:
            block.notes[offset] = active  # the union has left its tag behind

    def load(self, block: Block, offset: int) -> Any:
        view = self.cls.__new__(self.cls)
        view._block, view._offset = block, offset
        view._guard = view._selection = None
        return view

    def check(self, block: Block, offset: int, where: str) -> None:
        self.verify(self.load(block, offset), where)

    def verify(self, record: Record, where: str) -> None:
        field: Field
        for since in self.newer:
            since.check(record, where)
        for field in self.to_check:
            field.check(record, where)
        for target in () if self.fields else record._targets():  # It is opaque.
            target._live(where)
        if self.rule is not None:
            self.rule(record, where)

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        self.settle(self.load(block, offset), owner, written)

    def settle(self, record: Record, owner: Resource | None, written: bool) -> None:
        field: Field
        for since in self.newer:
            since.note_if_unfilled(record)
        for field in self.to_adopt:
            if field.active(record):
                field.adopt(record, owner, written)


class Struct(Record, _Typed):
    __slots__ = ()

    def __init__(self, /, **values: Any) -> None:
        _construct(self, values)


class Opaque(Record):
    """Bytes that only CUDA interprets: `bytes(value)` gives them, and `Class(data)` takes them."""

    __slots__ = ()

    def __init__(self, data: bytes | bytearray | memoryview | None = None) -> None:
        _construct(self, {})
        if data is not None:
            Bytes(self._size).store(self._block, 0, data, f"{type(self).__name__}(data)")

    def _compared(self) -> dict[str, Any]:
        return {"data": bytes(self)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(bytes.fromhex({bytes(self).hex()!r}))"


_R = TypeVar("_R", bound=Record)


def struct(
    cls: type[_R], value: Any, where: str, nullable: bool = False, updated: bool = False
) -> Any:
    """Check an argument. One that the call has `updated` has to be the caller's own struct."""
    if value is None and nullable:
        return None
    kind: StructKind = cls._kind
    record = cls._accept_output(value, where) if updated else kind.accept(value, where)
    kind.verify(record, where)
    return record


def blank(cls: type[_R]) -> _R:
    kind: StructKind = cls._kind
    record: _R = kind.load(kind.allocate(), 0)
    return record


def check_out(cls: type[Record], out: Any, where: str) -> None:
    """Check the struct in which the caller wants a result, if there is one."""
    if out is not None:
        cls._accept_output(out, where)


def bytes_of(record: Record | None) -> int:
    """Return the address that C receives."""
    if record is None:
        return 0
    if DEBUG:
        record._block.watch()
    return record._block.address + record._offset


def targets(record: Record | None) -> list[Any]:
    return [] if record is None else record._targets()


def adopt(record: _R, owner: Resource | None = None, written: bool = True) -> _R:
    """Make what CUDA wrote safe to keep: all of the struct, or else only its outputs."""
    return record and record._adopt(owner, written)


def deliver(result: _R, out: _R | None) -> _R:
    """Copy a fresh result into the caller's own struct, if there is one."""
    if out is not None:
        result._kind.store(out._block, out._offset, result, "out")
    return result if out is None else out


def from_bytes(cls: type[_R], data: bytes) -> _R:
    return cls._restore(data, {})._adopt()


def kind_of(cls: type[Record]) -> StructKind:
    kind: StructKind = cls._kind
    return kind


def keep_in(record: Record, pointer: Any) -> None:
    """Keep alive the memory whose address CUDA encoded in opaque bytes."""
    record._block.kept[record._offset] = pointer
