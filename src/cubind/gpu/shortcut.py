"""Compile the usual launch of a kernel to straight-line code that calls the driver once.

It takes numbers, and arrays that the stream may already use, of types that an earlier launch has
checked. It declines all else, and has no errors of its own. Its stream tells the driver which
context to use.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cubind._support import NULL, cuda
from cubind._support.arguments import MISFIT, Parameters
from cubind._support.foreign import Layout, layout_of
from cubind._support.library import TRACE
from cubind._support.operands import NUMBERS
from cubind._support.resources import NOTHING
from cubind.gpu.ordering import UNUSED, Access

if TYPE_CHECKING:
    from cubind._support.signatures import Parameter

Launcher = Callable[..., None]

ABSENT = object()
"""Stands for each argument that was left out."""

# With defaults rather than *values, which would be packed and unpacked again at each launch.
_SHORTCUT = """
def bind(config, function, module, lane, declined):
    def launch({parameters} *more):
        try:
            if {guard} and module.live and not (more or lane.watched or lane.closed):
                {fill}
                status = lib.cuLaunchKernelEx(config, function, block.cdata, NULL)
                pool.append(block)
                if not status:
                    lane.dirty = True
                    return
        except DECLINED:
            pass
        return declined({arguments} *more)
    return launch
"""


class Lent:
    """Another library's array, with what the shortcut reads of an `Array`."""

    __slots__ = ("_access", "_address", "_element", "_resource")

    def __init__(self, layout: Layout, access: Access) -> None:
        self._address, self._access, self._resource = layout.address, access, NOTHING
        self._element = layout.typestr, layout.readonly


class Signature:
    """A kernel's parameters, and the shortcut for them."""

    def __init__(self, name: str, parameters: Parameters) -> None:
        self.parameters = parameters
        self.where = f"{name}: arguments"
        self.accepted: list[set[object]] = [set() for _ in parameters.sizes]
        """For each parameter, the element or record types that the general path has accepted."""
        self.lenders: set[type] = set()
        """The classes of other libraries' arrays that it has accepted."""
        types: Sequence[Parameter | None] = parameters.types or [None] * len(parameters.sizes)
        self.pointers = [bool(each and each.pointer) for each in types]
        self.written = [not (each and each.pointer and each.constant) for each in types]
        self.bind = None if parameters.types is None or TRACE else self._shortcut(parameters.types)

    def lent(self, index: int, array: object) -> None:
        """Remember that a pointer parameter took another library's array."""
        if layout := layout_of(array, self.where):
            self.accepted[index].add(Lent(layout, UNUSED)._element)
            self.lenders.add(type(array))

    def _shortcut(self, types: Sequence[Parameter]) -> Callable[..., Launcher] | None:
        scope: dict[str, Any] = {"lib": cuda.lib, "NULL": NULL, "void": np.void, "ABSENT": ABSENT}
        scope["DECLINED"] = *MISFIT, AttributeError, ValueError
        codes, guards, values = [], [], []
        for at, (parameter, size) in enumerate(zip(types, self.parameters.sizes, strict=True)):
            name, number = f"a{at}", NUMBERS.get(parameter.scalar)
            scope[f"accepted{at}"], scope[f"plain{at}"] = (
                self.accepted[at],
                self.parameters.plain[at],
            )
            if parameter.pointer:
                code, value = "Q", f"{name}._address"
                scope[f"element{at}"] = sys.intern(parameter.typestr or "")
                guards += [
                    f"({name}._element is element{at} or {name}._element in accepted{at})",
                    f"{name}._access.{'reading' if parameter.constant else 'writing'} is lane",
                    f"{name}._resource.live",
                ]
                if parameter.lanes > 1 or not parameter.typestr or parameter.typestr[0] == "c":
                    guards.append(f"not {value} % {parameter.alignment}")
            elif parameter.scalar == "b1":
                code, value = "?", name
                guards.append(f"type({name}) in plain{at}")
            elif number:
                code, value = number.code, name
                if code in "efd":  # for an integer, `struct` itself takes nothing but integers
                    guards.append(f"(type({name}) is float or type({name}) in plain{at})")
            elif parameter.scalar:
                return None
            else:
                code, value = f"{size}s", f"{name}.tobytes()"
                guards.append(f"type({name}) is void and {name}.dtype in accepted{at}")
            codes.append(code)
            values.append(value)
        names = "".join(f"a{at}, " for at in range(len(types)))
        listed = names.replace(",", "=ABSENT,") + "/," * bool(types)
        bind: Callable[..., Launcher] = self.parameters.compile(
            _SHORTCUT, codes, guards, values, scope, parameters=listed, arguments=names
        )
        return bind
