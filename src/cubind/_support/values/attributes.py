"""Values whose type depends on an enum: attributes, and the option arrays of loaders."""

from __future__ import annotations

import struct
from collections.abc import Mapping, MutableMapping
from typing import Any, NamedTuple

from cubind._support.core.blocks import Block
from cubind._support.core.handles import Handle
from cubind._support.core.kinds import Kind, mismatch, sequence
from cubind._support.core.native import bytes_at
from cubind._support.core.numbers import UINT32, UINT64, Member, Number
from cubind._support.core.resources import Resource, Thing
from cubind._support.core.text import Text, decode
from cubind._support.memory.converters import MemoryKind
from cubind._support.values.arrays import ABSENT, Reference, array
from cubind._support.values.structs import StructKind

_LOG_BYTES = 16 << 10


class Value(NamedTuple):
    """The storage of one attribute. `size` is the byte count to tell CUDA."""

    kind: Kind
    block: Block
    size: int

    def load(self, owner: Resource | None = None) -> Any:
        return self.kind.unpack(self.block, 1, owner)[0]


class Cases:
    """The type of value for each member of an enum. `size` is that of the C union, if any."""

    def __init__(self, selector: Any, kinds: Mapping[int, Kind], size: int = 0) -> None:
        self.selector, self.kinds, self.size = selector, kinds, size

    def kind(self, selector: int, where: str) -> Kind:
        try:
            return self.kinds[selector]
        except KeyError:
            name = self.selector(selector).name
            raise ValueError(
                f"{where}: {self.selector.__name__} {name} has no value here"
            ) from None

    def output(self, selector: int, where: str, out: Any = None) -> Value:
        kind = self.kind(selector, where)
        if out is not None:
            if not isinstance(kind, StructKind):
                raise TypeError(f"{where}: `out` is only for values that are structs")
            kind.cls._accept_output(out, f"{where}: `out`")
        # A whole word at least, since CUDA's manual gives no width for many attributes.
        return Value(kind, Block(max(kind.size, self.size, 8), kind.alignment), kind.size)

    def input(self, selector: int, value: Any, where: str) -> Value:
        kind, block, size = self.output(selector, where)
        kind.store(block, 0, value, where)
        kind.check(block, 0, where)
        if isinstance(kind, Text):
            size = bytes(block.data).index(b"\0") + 1
        return Value(kind, block, size)

    def inputs(self, selector: int, values: Any, where: str) -> Value:
        """Store a sequence of values, or a single one."""
        kind = self.kind(selector, where)
        if isinstance(kind, Number) and kind.size == 1 and isinstance(values, str | bytes):
            data = values.encode() + b"\0" if isinstance(values, str) else values
            values = list(struct.unpack(f"{len(data)}{kind.code}", data))
        numbers = isinstance(kind, Number) and getattr(values, "ndim", 0) > 0
        many = numbers or isinstance(values, list | tuple | range)
        block = array(kind, values if many else [values], where)
        return Value(kind, block, block.size)

    def word(self, selector: int, value: Any, where: str) -> Block:
        """Store a value in a `void *`: a number as itself, anything else by address."""
        block = Block(8)
        _store_word(self.kind(selector, where), block, 0, value, where)
        return block

    def outputs(self, selectors: Any, where: str) -> Several:
        return Several(self, selectors, where)


def _store_word(kind: Kind, block: Block, offset: int, value: Any, where: str) -> None:
    if isinstance(kind, StructKind):
        kind = Reference(kind)
    kind.store(block, offset, value, where)
    kind.check(block, offset, where)


class Several:
    """The arrays with which CUDA reads several attributes at once."""

    def __init__(self, cases: Cases, selectors: Any, where: str) -> None:
        selector = Member(cases.selector, cases.selector._storage())
        self.selectors = selector.pack(sequence(selectors, where), where)
        self.count = self.selectors.count
        chosen = selector.unpack(self.selectors, self.count)
        self.values = [cases.output(member, where) for member in chosen]
        self.addresses = UINT64.pack([value.block.address for value in self.values], where)
        self.sizes = UINT64.pack([value.size for value in self.values], where)

    def load(self, owner: Resource | None = None) -> list[Any]:
        return [value.load(owner) for value in self.values]


class OptionTable(Cases):
    """Cases that are passed as two parallel arrays.

    `sizes` maps an option to the one that gives its length, which is then filled in. CUDA writes
    the `outputs`, and its complaints to the buffer `log`.
    """

    def __init__(
        self,
        selector: Any,
        kinds: Mapping[int, Kind],
        sizes: Mapping[int, int],
        outputs: tuple[int, ...],
        log: int | None = None,
    ) -> None:
        super().__init__(selector, kinds)
        self.sizes, self.written, self.log = sizes, outputs, log


class Options(Thing):
    """One mapping of options, as the arrays `keys` and `values`."""

    def __init__(self, table: OptionTable, given: Any, where: str, logged: bool = False) -> None:
        """With `logged`, add an error log unless the caller has given one."""
        if given is not None and not isinstance(given, Mapping):
            raise mismatch(where, f"a mapping from {table.selector.__name__} to values", given)
        self._table, self._given = table, given
        options = {
            table.selector._accept(key, where): value for key, value in (given or {}).items()
        }
        if logged and table.log is not None and table.log not in options:
            options[table.log] = bytearray(_LOG_BYTES)
            options.pop(table.sizes[table.log], None)
        for key in table.sizes.keys() & options.keys():
            options.setdefault(table.sizes[key], None)
        self._offsets = {key: 8 * index for index, key in enumerate(options)}
        self.count = len(options)
        self.keys = UINT32.pack(list(options), where) if options else ABSENT
        self.values = Block(8 * self.count) if options else ABSENT
        for key, value in options.items():
            label = f"{where}[{table.selector(key).name}]"
            kind = table.kind(key, where)
            if value is not None or not isinstance(kind, Number):
                _store_word(kind, self.values, self._offsets[key], value, label)
        self._fill_in_sizes(options, where)

    def _fill_in_sizes(self, options: dict[int, Any], where: str) -> None:
        derived = {size for size in options if options[size] is None}
        for key, size in self._table.sizes.items():
            if size not in options:
                continue
            label = f"{where}[{self._table.selector(key).name}]"
            target = self.values.kept.get(self._offsets.get(key, -1))
            have = target.count if isinstance(target, Block) else target._nbytes if target else 0
            if options[size] is None:
                options[size] = have
                UINT32.store(self.values, self._offsets[size], have, label)
            elif options[size] > have or (size in derived and options[size] != have):
                raise ValueError(f"{label} has length {have}, but needs {options[size]}")

    def _option(self, key: int) -> Any:
        return self._table.kinds[key].load(self.values, self._offsets[key])

    def write_back(self) -> None:
        """Put what CUDA reported into the caller's mapping, under the keys that it has."""
        if isinstance(self._given, MutableMapping):
            for key in self._table.written:
                if key in self._given and not isinstance(self._table.kinds[key], MemoryKind):
                    self._given[key] = self._option(key)

    def log(self) -> str:
        buffer = self._table.log in self._offsets and self._option(self._table.log or 0)
        return decode(bytes_at(buffer.raw, buffer._nbytes)).strip() if buffer else ""


NO_OPTIONS = Options(OptionTable(None, {}, {}, ()), None, "")


def options_of(handle: Handle) -> Options:
    """Return the options that a handle was created with, and that CUDA goes on writing to."""
    held = handle._resource.holdings()
    return next((options for options in held if isinstance(options, Options)), NO_OPTIONS)
