"""Handles of kernels. What packs their arguments is imported when one is first launched."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from cubind._support.blocks import NULL, ffi
from cubind._support.handles import Handle, HandleKind
from cubind._support.kinds import sequence
from cubind._support.numbers import UINT64
from cubind._support.state import INVALID_VALUE, cuda
from cubind._typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from cubind._support.arguments import Arguments, Parameters
    from cubind._support.signatures import Parameter

_INVALID_CONTEXT = 201


def _parameters(sizes: Sequence[int], types: Sequence[Parameter] | None = None) -> Parameters:
    from cubind._support.arguments import Parameters

    return Parameters(sizes, types)


class Launchable(Handle):
    """A handle that can be launched."""

    __slots__ = ("_parameters",)

    _parameters: Parameters
    _parameter_query: ClassVar[str]

    def with_signature(self, signature: str) -> Self:
        """Return the same kernel with its parameter types, such as "float *, float, int".

        Launches then convert Python numbers, and check scalars and arrays against the types.
        """
        from cubind._support.signatures import parse

        typed = self._wrap(self._address, self._resource)
        typed._parameters = self._typed(parse(signature), f"with_signature({signature!r})")
        return typed

    def _typed(self, types: Sequence[Parameter], where: str) -> Parameters:
        """Check types against the sizes that the driver reports."""
        sizes = self._live(where)._describe().sizes
        if len(types) != len(sizes):
            raise TypeError(f"{where}: the kernel has {len(sizes)} parameter(s), not {len(types)}")
        for index, (parameter, size) in enumerate(zip(types, sizes, strict=True)):
            if size != (8 if parameter.pointer else parameter.size or size):
                raise TypeError(
                    f"{where}: parameter {index} has {size} bytes, so is no {parameter.text}"
                )
        return _parameters(sizes, types)

    def _describe(self) -> Parameters:
        try:
            return self._parameters
        except AttributeError:
            pass
        sizes: list[int] = []
        offset, size = ffi.new(UINT64.cell), ffi.new(UINT64.cell)
        ask = getattr(cuda.lib, self._parameter_query)
        if ask(self._address, 0, offset, size) == _INVALID_CONTEXT:
            # The runtime makes a context current only when one of its own calls needs that.
            runtime = sys.modules.get("cubind.runtime._library")
            if runtime and runtime._library.loaded:
                sys.modules["cubind.runtime"].cudaFree(None)
        while not (status := ask(self._address, len(sizes), offset, size)):
            sizes.append(size[0])
        if status != INVALID_VALUE:
            raise cuda.library.error(status, self._parameter_query)
        self._parameters = _parameters(sizes)
        return self._parameters

    def _pack(self, arguments: Any, extra: Any, where: str) -> Arguments:
        if type(arguments) is not tuple:
            if arguments is None and extra is not None:
                nothing = _parameters(()).allocate()
                nothing.cdata = NULL
                return nothing
            arguments = () if arguments is None else tuple(sequence(arguments, where))
        try:
            pack = self._parameters.pack
        except AttributeError:
            pack = self._describe().pack
        return pack(arguments, where)


class Kernel(Launchable):
    __slots__ = ()

    _parameter_query = "cuKernelGetParamInfo"


class Function(Launchable):
    __slots__ = ()

    _parameter_query = "cuFuncGetParamInfo"

    @classmethod
    def _accept_launchable(cls, value: Any, where: str, nullable: bool = False) -> Launchable:
        """Like `_accept`, where CUDA takes a kernel in place of a function."""
        return (
            value._live(where) if isinstance(value, Kernel) else cls._accept(value, where, nullable)
        )


class LaunchableKind(HandleKind):
    def accept(self, value: Any, where: str) -> Handle:
        return value._live(where) if isinstance(value, Kernel) else super().accept(value, where)
