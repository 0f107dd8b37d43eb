"""Handles of kernels."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from cubind import _facts
from cubind._support.core import peers
from cubind._support.core.driver import calls, cuda
from cubind._support.core.handle_kinds import HandleKind
from cubind._support.core.handles import Handle, handle, live
from cubind._support.core.kinds import sequence
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.resources import Resource
from cubind._support.kernels.arguments import Arguments, Parameters
from cubind._support.kernels.signatures import Parameter, parse

_KERNEL_QUERY, _FUNCTION_QUERY = "cuKernelGetParamInfo", "cuFuncGetParamInfo"


def argument_list(values: Any, where: str) -> tuple[Any, ...]:
    """Accept a launch's arguments, which are the values themselves and not C's table of them."""
    if type(values) is tuple:
        return values
    if type(values) is not list and _is_address_table(values):
        raise TypeError(
            f"{where} must be the arguments themselves, as in (pointer, numpy.int32(n)), "
            "not a table of their addresses"
        )
    return tuple(sequence(values, where))


def _is_address_table(values: Any) -> bool:
    if isinstance(values, int):
        return True
    try:
        view = memoryview(values)
    except (TypeError, ValueError):
        return False
    return view.itemsize == 8 and view.format.lstrip("@=<>!") in tuple("PqQlLnN")


def _parameter_sizes(query: str, address: int) -> tuple[int, list[int]]:
    """Ask for each parameter in turn. Return the status that ended the list, and the sizes."""
    sizes: list[int] = []
    offset, size = new_cell(UINT64), new_cell(UINT64)
    ask = getattr(calls, query)
    if ask(address, 0, offset.address, size.address) == _facts.CUDA_ERROR_INVALID_CONTEXT:
        # The runtime makes a context current only when one of its own calls needs that.
        runtime = sys.modules.get("cubind.runtime._library")
        if runtime and runtime._library.loaded:
            sys.modules["cubind.runtime"].cudaFree(None)
    while not (status := ask(address, len(sizes), offset.address, size.address)):
        sizes.append(size.get())
    return status, sizes


class Launchable(Handle):
    """A handle that can be launched."""

    __slots__ = ("_parameters",)

    _parameters: Parameters
    _parameter_queries: ClassVar[tuple[str, str]]
    """C casts kernels and functions to each other, so the second is tried if the first fails."""

    def with_signature(self, signature: str) -> Self:
        """Return the same kernel with its parameter types, such as "float *, float, int".

        Launches then convert Python numbers, and check scalars and arrays against the types.
        """
        typed = self._wrap(self.raw, self._resource)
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
        return Parameters(sizes, types)

    def _describe(self) -> Parameters:
        try:
            return self._parameters
        except AttributeError:
            pass
        query, other = self._parameter_queries
        status, sizes = _parameter_sizes(query, self.raw)
        if status == _facts.CUDA_ERROR_INVALID_HANDLE:
            status, sizes = _parameter_sizes(other, self.raw)
        if status != _facts.CUDA_ERROR_INVALID_VALUE:
            raise cuda.library.error(status, query)
        self._parameters = Parameters(sizes)
        return self._parameters


class Kernel(Launchable):
    __slots__ = ()

    _parameter_queries = _KERNEL_QUERY, _FUNCTION_QUERY


class Function(Launchable):
    __slots__ = ()

    _parameter_queries = _FUNCTION_QUERY, _KERNEL_QUERY

    @classmethod
    def _borrow(cls, address: int, owner: Resource | None = None) -> Self:
        """A kernel that was cast to a function still belongs to its library."""
        for kernel_class in Kernel.__subclasses__():
            if resource := kernel_class._lookup(address):
                return cls._wrap(address, resource)
        return super()._borrow(address, owner)

    @classmethod
    def _foreign_address(cls, value: Any, where: str) -> int:
        return peers.handle_address(value, ("CUkernel",)) or super()._foreign_address(value, where)


def launchable(cls: type[Function], value: Any, where: str, nullable: bool = False) -> Any:
    """Like `handle`, where CUDA takes a kernel in place of a function."""
    if isinstance(value, cls):
        return live(value, where)
    if isinstance(value, Kernel):
        return live(value, where)
    return handle(cls, value, where, nullable)


class LaunchableKind(HandleKind):
    def accept(self, value: Any, where: str) -> Handle:
        return value._live(where) if isinstance(value, Kernel) else super().accept(value, where)


def arguments(kernel: Launchable, values: Any, extra: Any, where: str) -> Arguments:
    """Pack a launch's arguments, unless they are packed already or are all in `extra`."""
    if isinstance(values, Arguments):
        return values
    if values is None and extra is not None:
        nothing = Parameters(()).pack((), where)
        nothing.address = 0
        return nothing
    parameters: Parameters = kernel._describe()
    return parameters.pack(() if values is None else argument_list(values, where), where)
