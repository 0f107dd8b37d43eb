"""Loaded device code: its kernels and its variables, by name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

import numpy as np

from cubind import driver as cu
from cubind._support.core.history import History
from cubind._support.kernels.signatures import Parameter, parse, parse_one
from cubind._support.lifetime.pools import keep_in_order
from cubind.gpu.array import Array, element_type
from cubind.gpu.building import build
from cubind.gpu.handles import adopt, made_by
from cubind.gpu.kernel import Kernel
from cubind.gpu.mangling import demangle, mangle_variable

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from cubind.gpu.device import Device
    from cubind.gpu.program import Compiled, Entry, Program


class Module(cu.CUmodule, shares_registry=True):
    """The result of `Device.compile` or `Device.load`."""

    __slots__ = ("_entries", "_instances", "_program", "_variables", "device", "log")

    device: Device
    log: str
    """The compiler's warnings."""
    _program: Program | None
    _entries: list[Entry] | None
    _instances: dict[str, Module]
    _variables: dict[str, Array]

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Device.compile or Device.load", "CUmodule")

    @classmethod
    def _loaded(cls, device: Device, handle: cu.CUmodule, has_variables: bool = True) -> Self:
        module = adopt(cls, handle)
        module.device, module.log = device, ""
        if has_variables:  # Its history orders its kernels with copies of those.
            module._resource.history = History(1)
        module._program = module._entries = None
        module._instances, module._variables = {}, {}
        return module

    @classmethod
    def _compiled(cls, device: Device, program: Program, compiled: Compiled) -> Self:
        with device:
            module = cls._loaded(
                device, cu.cuModuleLoadData(compiled.image), bool(compiled.variables)
            )
        module._program, module._entries, module.log = program, compiled.kernels, compiled.log
        return module

    def kernel(self, name: str, signature: str | None = None) -> Kernel:
        """Return a kernel by its name in C++, such as "image::blur<float, 3>", or by its symbol.

        `signature`, such as "float *, int", gives the types of an `extern "C"` kernel that was
        loaded rather than compiled, or chooses among overloads.
        """
        where = f"Module.kernel({name!r})"
        self._live(where)
        types = None if signature is None else parse(signature)
        found = _named(self._catalogue(), name)
        if not found and self._program and "<" in name:
            return self._instance(self._program, name, where).kernel(name, signature)
        if len(found) > 1 and types is not None:
            found = [entry for entry in found if _matches(entry, types)] or found
        if not found:
            listed = ", ".join(names[-1] for _, names, _ in self._catalogue()) or "none"
            raise LookupError(f"{where}: there is no such kernel. The module has: {listed}")
        if len(found) > 1:
            listed = " or ".join(repr(", ".join(p[0] for p in entry[2] or ())) for entry in found)
            raise LookupError(f"{where} is overloaded: give its signature, {listed}")
        symbol, _, known = found[0]
        if types is None and known is not None:
            types = [Parameter(*fields) for fields in known]
        with self.device:
            return Kernel._found(self.device, cu.cuModuleGetFunction(self, symbol), name, types)

    def variable(self, name: str, dtype: DTypeLike) -> Array:
        """Return a `__device__` or `__constant__` variable, as a flat array of its true size."""
        where = f"Module.variable({name!r})"
        if name not in self._live(where)._variables:
            try:
                with self.device:
                    pointer, nbytes = cu.cuModuleGetGlobal(self, mangle_variable(name))
            except cu.NotFoundError:
                raise LookupError(f"{where}: there is no such variable") from None
            if self._resource.history is None:  # No kernel seemed to use a variable.
                keep_in_order(self._resource)
            whole = Array._over(self.device, pointer, (nbytes,), np.dtype(np.uint8))
            self._variables[name] = whole
        return self._variables[name].reinterpret(element_type(dtype, where))

    def _catalogue(self) -> list[Entry]:
        if self._entries is None:
            with self.device:
                functions = cu.cuModuleEnumerateFunctions(self)
                self._entries = [_entry(cu.cuFuncGetName(function)) for function in functions]
        return self._entries

    def _instance(self, program: Program, name: str, where: str) -> Module:
        """Return a module that has an instance of a template, compiling another if need be."""
        if name not in self._instances:
            program = program._replace(names=(name,))
            compiled = build(program)
            wanted = [symbol for symbol, _, _ in _named(compiled.kernels, name)]
            for symbol, names, _ in self._catalogue():
                if symbol in wanted:  # it was here, spelled differently
                    names.insert(0, name)
                    return self
            if not wanted:
                raise LookupError(f"{where}: that is not a kernel")
            if compiled.variables:
                raise ValueError(
                    f"{where}: a template that is compiled now would have its own copy of "
                    f"{', '.join(compiled.variables)}. Use compile(source, names=[{name!r}])"
                )
            self._instances[name] = self._compiled(self.device, program, compiled)
        return self._instances[name]


def _entry(symbol: str) -> Entry:
    name, texts, _ = demangle(symbol)
    return symbol, [name], None if texts is None else [tuple(parse_one(text)) for text in texts]


def _named(entries: list[Entry], name: str) -> list[Entry]:
    wanted = name.replace(" ", "")
    return [
        entry
        for entry in entries
        if wanted == entry[0] or any(wanted == known.replace(" ", "") for known in entry[1])
    ]


def _matches(entry: Entry, types: list[Parameter]) -> bool:
    def essence(parameter: Parameter) -> object:
        return parameter[1:] if parameter.typestr else parameter.text.replace(" ", "")

    return [essence(Parameter(*fields)) for fields in entry[2] or ()] == [*map(essence, types)]
