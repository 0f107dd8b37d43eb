"""cuRAND has two sorts of generator: one writes device memory, the other host memory."""

from __future__ import annotations

from cubind._support import memory
from cubind._support.handles import Handle
from cubind._support.lanes import Lane
from cubind._support.pointers import HostPointer, Pointer
from cubind._support.resources import Untracked
from cubind._support.settings import remember, setting
from cubind._typing import Any


class _Immediate(Lane):
    """A host generator has finished when it returns, and must work without a driver."""

    def use(self, *things: Any) -> None:
        pass


_NO_STREAM = Handle._wrap(0, Untracked(True))
_NO_STREAM._resource.timeline = _Immediate(0, None)


def rand_created(generator: Handle, on_host: int) -> None:
    remember(generator, "on_host", bool(on_host))
    if on_host:
        remember(generator, "stream", _NO_STREAM)


def rand_stream_set(generator: Handle, stream: Handle) -> None:
    if not setting(generator, "on_host"):
        remember(generator, "stream", stream)


def rand_writing(generator: Handle, output: Pointer, where: str) -> None:
    on_host = setting(generator, "on_host")  # None if other code made it
    if on_host:
        memory.host(output, f"{where}(outputPtr), for a host generator,")
    elif on_host is False and isinstance(output, HostPointer) and not memory.origin(output):
        raise TypeError(
            f"{where}(outputPtr) must be device memory: "
            "for host memory, make the generator with curandCreateGeneratorHost"
        )


def rand_table_lent(table: Pointer) -> None:
    table._readonly = True
