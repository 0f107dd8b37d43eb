"""The base class of generated structs and unions: a view of some bytes in a block."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

from cubind._support.core.blocks import DEBUG, Block
from cubind._support.core.kinds import Kind, mismatch
from cubind._support.core.text import Bytes
from cubind._support.values.arrays import ArrayView
from cubind._support.values.fields import Field, Place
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
    _checked: ClassVar[tuple[Field, ...]] = ()
    _adopted: ClassVar[tuple[Field, ...]] = ()
    _newer: ClassVar[tuple[Since, ...]] = ()
    _ordered: ClassVar[bool] = False
    _rule: ClassVar[Callable[[Any, str], None] | None] = None
    _kind: ClassVar[Any] = None
    _initial: ClassVar[dict[str, Any]] = {}
    """The fields that a constructor does not leave at zero."""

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
        cls._size, cls._alignment, cls._rule = size, alignment, rule
        cls._fields = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        for field in cls._fields.values():
            field.link(cls._fields)
        if library and since:
            for name, release in since.items():
                cls._fields[name].since = Since(cls._fields[name], library, release)
        cls._newer = tuple(field.since for field in cls._fields.values() if field.since)
        cls._checked = tuple(field for field in cls._fields.values() if field.checked)
        cls._adopted = tuple(field for field in cls._fields.values() if field.refers)
        cls._ordered = any(field.rank or field.union for field in cls._fields.values())
        cls._kind, cls._initial = StructKind(cls), initial or {}

    def __init__(self, /, **values: Any) -> None:
        self._block, self._offset = Block(self._size, self._alignment), 0
        self._guard = self._selection = None
        fields = self._fields
        if self._initial:
            values = self._initial | values
        for name in values:
            if name not in fields:
                raise TypeError(self._unknown(name))
        if self._ordered and len(values) > 1:
            self._fill_in_order(values)
        else:
            for name, value in values.items():
                field: Field = fields[name]
                field.assign(self, value)

    def _fill_in_order(self, values: dict[str, Any]) -> None:
        """Set tags, then members, then counts, and refuse values that undo each other."""
        fields = sorted((self._fields[name] for name in values), key=lambda field: field.rank)
        for field in fields:
            field.assign(self, values[field.name])
        for field in fields:
            if field.overruled(self, values[field.name]):
                given = ", ".join(values)
                raise ValueError(f"{field.where} contradicts another of the values given: {given}")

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
        for since in self._newer:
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
        return cls._kind.load(cls._kind.allocate(), 0)  # type: ignore[no-any-return]

    @classmethod
    def _accept(cls, value: Any, where: str) -> Self:
        """Check an argument. A mapping or a tuple stands for the constructor's arguments."""
        if isinstance(value, cls):
            if value._guard:
                value._guard[0].require(value._guard[1], where)
            return value
        if isinstance(value, Mapping):
            return cls(**value)
        if isinstance(value, tuple) and len(value) == len(cls._fields) and not cls._ordered:
            return cls(**dict(zip(cls._fields, value, strict=True)))
        raise mismatch(where, f"a {cls.__name__}", value)

    @classmethod
    def _accept_output(cls, value: Any, where: str) -> Self:
        if not isinstance(value, cls):
            raise mismatch(where, f"a {cls.__name__}, which the call updates", value)
        return cls._accept(value, where)

    def _check(self, where: str) -> None:
        for since in self._newer:
            since.check(self, where)
        for field in self._checked:
            field.check(self, where)
        if rule := type(self)._rule:
            rule(self, where)

    def _targets(self) -> list[Any]:
        return self._block.targets(self._offset, self._size)

    def _adopt(self, owner: Resource | None = None, written: bool = True) -> Self:
        for since in self._newer:
            since.note_if_unfilled(self)
        for field in self._adopted:
            if field.active(self):
                field.adopt(self, owner, written)
        return self


def _unshared(value: Any) -> Any:
    if isinstance(value, ArrayView):
        return [_unshared(item) for item in value]
    return value.__deepcopy__(None) if isinstance(value, Record) else value


class StructKind(Kind):
    def __init__(self, cls: type[Record]) -> None:
        super().__init__(cls._size, cls._alignment)
        self.cls, self.is_view = cls, True
        self.refers = bool(cls._adopted or cls._newer)
        self.checked = bool(cls._checked or cls._rule or cls._newer or not cls._fields)

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        struct = self.cls._accept(value, where)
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
        self.load(block, offset)._check(where)

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        self.load(block, offset)._adopt(owner, written)


class Struct(Record, _Typed):
    __slots__ = ()


class Opaque(Record):
    """Bytes that only CUDA interprets: `bytes(value)` gives them, and `Class(data)` takes them."""

    __slots__ = ()

    def __init__(self, data: bytes | bytearray | memoryview | None = None) -> None:
        super().__init__()
        if data is not None:
            Bytes(self._size).store(self._block, 0, data, f"{type(self).__name__}(data)")

    def _compared(self) -> dict[str, Any]:
        return {"data": bytes(self)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(bytes.fromhex({bytes(self).hex()!r}))"

    def _check(self, where: str) -> None:
        for target in self._targets():
            target._live(where)


_R = TypeVar("_R", bound=Record)


def struct(
    cls: type[_R], value: Any, where: str, nullable: bool = False, updated: bool = False
) -> Any:
    """Check an argument. One that the call has `updated` has to be the caller's own struct."""
    if value is None and nullable:
        return None
    record = cls._accept_output(value, where) if updated else cls._accept(value, where)
    record._check(where)
    return record


def blank(cls: type[_R]) -> _R:
    return cls._blank()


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
