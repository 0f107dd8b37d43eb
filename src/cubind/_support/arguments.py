"""Pack kernel arguments, checked against the kernel's own parameters.

A launch is too short for a loop over its arguments. So each combination of argument types gets
a function of straight-line code, and one `struct` format that converts and range-checks them all.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence

from cubind._support.blocks import Block
from cubind._support.handles import Handle
from cubind._support.numbers import UINT64
from cubind._support.operands import NUMBERS, choose
from cubind._typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cubind._support.signatures import Parameter

Packer = Callable[[tuple[Any, ...], str], "Arguments"]

MISFIT = struct.error, OverflowError, TypeError

_PLANS_KEPT = 64

_PACK = """
def pack(values, where):
    try:
        {names} = values
    except ValueError:
        return replan(values, where)
    if not ({guard}):
        return replan(values, where)
    things = [{handles}]
    {conversions}
    try:
        {fill}
    except MISFIT:
        explain(values, where)
        raise
    block.things = things
    return block
"""
_FILL = """try:
    block = pool.pop()
except IndexError:
    block = allocate()
write(block.data, {start}, {values})"""


class Arguments(Block):
    """A table of pointers, followed by the values that it points to."""

    __slots__ = ("pool", "things")

    pool: list[Arguments]
    things: Sequence[Any]

    def targets(self, offset: int = 0, size: int | None = None) -> list[Any]:
        return list(self.things)

    def recycle(self) -> None:
        """Offer the block to the next launch, now that CUDA has copied it."""
        self.things = ()
        self.pool.append(self)


class Parameters:
    """One kernel's parameter list."""

    def __init__(self, sizes: Sequence[int], types: Sequence[Parameter] | None = None) -> None:
        self.sizes, self.types = sizes, types
        self.pack: Packer = self._replan
        """The plan that was used last. It hands other types of arguments to `_replan`."""
        self.plain: list[set[type]] = [set() for _ in sizes]
        """For each parameter, the types of numbers that were found to need no conversion."""
        self._offsets = [8 * len(sizes)]
        for size in sizes:
            self._offsets.append(self._offsets[-1] + -(-size // 8) * 8)
        self._plans: dict[tuple[type, ...], Packer] = {}
        self._pool: list[Arguments] = []

    def allocate(self) -> Arguments:
        block = Arguments(self._offsets[-1], count=len(self.sizes))
        start = block.address
        struct.pack_into(
            f"{block.count}Q", block.data, 0, *(start + at for at in self._offsets[:-1])
        )
        block.pool, block.things = self._pool, ()
        return block

    def label(self, where: str, index: int) -> str:
        return f"{where}[{index}]" + (f" ({self.types[index].text})" if self.types else "")

    def compile(
        self,
        template: str,
        codes: Sequence[str],
        guards: Sequence[str],
        values: Sequence[str],
        scope: dict[str, Any],
        **parts: str,
    ) -> Any:
        """Return the function that `template` defines, for arguments named a0, a1 and so on.

        `{names}` unpacks them, `{guard}` joins the guards, and `{fill}` writes the expressions
        `values` to `block`, with the `struct` `codes`. It raises `MISFIT` if one does not fit.
        """
        fields = (f"{code}{-size % 8}x" for code, size in zip(codes, self.sizes, strict=True))
        fill = _FILL.format(start=self._offsets[0], values=", ".join(values))
        indentation = template.partition("{fill}")[0].rpartition("\n")[2]
        source = template.format(
            names=f"[{', '.join(f'a{index}' for index in range(len(codes)))}]",
            guard=" and ".join(guards) or "True",
            fill=fill.replace("\n", "\n" + indentation),
            **parts,
        )
        scope.update(
            write=struct.Struct("=" + "".join(fields)).pack_into,
            pool=self._pool,
            allocate=self.allocate,
            MISFIT=MISFIT,
        )
        defined: dict[str, Any] = {}
        exec(compile(source, "<kernel arguments>", "exec"), scope, defined)
        return defined.popitem()[1]

    def _replan(self, values: tuple[Any, ...], where: str) -> Arguments:
        if len(values) != len(self.sizes):
            listed = f" ({', '.join(each.text for each in self.types)})" if self.types else ""
            raise TypeError(
                f"{where}: the kernel takes {len(self.sizes)} argument(s){listed}, "
                f"not {len(values)}"
            )
        for index, value in enumerate(values):
            if isinstance(value, Handle) and not value._resource.live:
                raise value._released(self.label(where, index))
        key = tuple(map(type, values))
        pack = self._plans.get(key)
        if pack is None:
            if len(self._plans) >= _PLANS_KEPT:
                self._plans.clear()
            pack = self._plans[key] = self._plan(values, where)
        self.pack = pack
        return pack(values, where)

    def _plan(self, values: tuple[Any, ...], where: str) -> Packer:
        scope: dict[str, Any] = {"replan": self._replan, "explain": self._explain}
        codes, guards, packed, handles, conversions = [], [], [], [], []
        for index, (value, size) in enumerate(zip(values, self.sizes, strict=True)):
            parameter = self.types[index] if self.types else None
            step, name = choose(value, size, parameter, self.label(where, index)), f"a{index}"
            scope[f"type{index}"], scope[f"convert{index}"] = type(value), step.convert
            codes.append(step.code)
            guards.append(f"type({name}) is type{index}")
            packed.append(f"{name}._address" if step.handle else name)
            if step.handle:
                guards.append(f"{name}._resource.live")
                handles.append(name)
            elif step.convert:
                label = f"where + {self.label('', index)!r}"
                conversions.append(f"{name} = convert{index}({name}, things, {label})")
            else:
                self.plain[index].add(type(value))
        parts = {"handles": ", ".join(handles), "conversions": "; ".join(conversions)}
        pack: Packer = self.compile(_PACK, codes, guards, packed, scope, **parts)
        return pack

    def _explain(self, values: tuple[Any, ...], where: str) -> None:
        """Raise an error that names the number which `struct` refused."""
        for index, (value, parameter) in enumerate(zip(values, self.types or (), strict=False)):
            number = UINT64 if parameter.pointer else NUMBERS.get(parameter.scalar)
            if number and (type(value) in self.plain[index] or hasattr(value, "_type_")):
                number.accept(getattr(value, "value", value), self.label(where, index))
