"""Release resources exactly once: on request, or when they have been dropped."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from cubind import _facts
from cubind._support.core import finalizers, resources
from cubind._support.core.contexts import Current
from cubind._support.core.driver import calls, check, cuda, may_call, this_thread
from cubind._support.core.library import Library
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.resources import Resource, hold_dropped


class Release:
    """How the resources that one function creates are released."""

    def __init__(
        self,
        library: Library,
        function: str,
        symbol: str,
        position: int | None = 0,
        *,
        context: bool = False,
        collect: bool = True,
        counted: bool = False,
        by_address: bool = False,
    ) -> None:
        self.library, self.function, self.symbol = library, function, symbol
        self.position = position
        """Where the handle goes among the arguments, if anywhere."""
        self.context, self.collect, self.counted = context, collect, counted
        self.by_address = by_address
        """Whether the function takes a pointer to the handle."""

    def values(self, resource: Resource, arguments: Sequence[int]) -> list[Any]:
        values: list[Any] = list(arguments)
        if self.position is not None:
            handle: Any = resource.address
            if self.by_address:
                handle = new_cell(UINT64, handle)
            values.insert(self.position, handle)
        return values

    def call(self, resource: Resource, arguments: Sequence[int]) -> int:
        """Call the release function, and leave the bookkeeping to the caller."""
        with Current(resource.context):
            _unmap(resource)
            status: int = getattr(self.library.lib, self.symbol)(*self.values(resource, arguments))
        if status:
            self.library.clear()
        return status

    def closes_later(self, resource: Resource) -> bool:
        """Return whether `close()` has to leave the resource to `dispose`."""
        return this_thread().busy or not may_call()

    def dispose(self, resource: Resource) -> None:
        """Release a retired resource, or leave it with a stream that still uses it."""
        context, parent = resource.context, resource.parent
        if (context and not context.alive()) or (parent and not parent.live):
            resource.vanish()
        elif resource.kind._waits and (busy := resource.uses.unfinished()):
            hold_dropped(*busy[0], finalizers.when_dropped(resource))
        else:
            with Current(context):
                _unmap(resource)
                function = getattr(self.library.lib, self.symbol)
                self.release_all(resource, function, self.values(resource, resource.arguments))

    def release_all(self, resource: Resource, function: Any, values: list[Any]) -> None:
        """Give up each reference exactly once, wherever Ctrl-C may strike."""
        status = 0
        try:
            resource.before_release()
            while resource.references:
                taken = False
                try:
                    with cuda.lock:
                        taken = resource.references > 0
                        resource.references -= taken
                finally:
                    if taken:
                        status = function(*values) or status
        finally:
            resource.after_release()
        resource.finish()
        if status:  # There is no caller to raise it to.
            self.library.clear()
            name = f"{resource.kind.__name__} {resource.address:#x}"
            message = f"{self.function} failed with status {status} for the dropped {name}"
            with suppress(ResourceWarning):
                warnings.warn(message, ResourceWarning, stacklevel=1)


def _unmap(resource: Resource) -> None:
    while resource.mappings:
        address, size = resource.mappings.popitem()
        calls.cuMemUnmap(address, size)


def wait_before_release(resource: Resource, where: str) -> None:
    if resource.kind._waits and any(n > each.finished for each, n in resource.uses.items()):
        check(0 if may_call() else _facts.CUDA_ERROR_NOT_PERMITTED, where)
        resource.wait_for_uses()


def reclaim(status: int) -> bool:
    """After a failed allocation, free what was dropped but in use. Return whether to try again."""
    if status != _facts.CUDA_ERROR_OUT_OF_MEMORY:
        return False
    gc.collect()
    resources.wait_for_all()
    return True
