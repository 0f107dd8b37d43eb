"""cuRAND has two sorts of generator: one writes device memory, the other host memory."""

from __future__ import annotations

from cubind._support.core import spaces
from cubind._support.core.handles import Handle
from cubind._support.core.pointers import Pointer
from cubind._support.lifetime.descriptors import remember, setting
from cubind._support.lifetime.work import NO_STREAM
from cubind._support.memory import converters
from cubind._support.memory.buffers import HostPointer


def rand_created(generator: Handle, on_host: int) -> None:
    remember(generator, "on_host", bool(on_host))
    if on_host:
        remember(generator, "stream", NO_STREAM)


def rand_stream_set(generator: Handle, stream: Handle) -> None:
    if not setting(generator, "on_host"):
        remember(generator, "stream", stream)


def rand_writing(generator: Handle, output: Pointer, where: str) -> None:
    on_host = setting(generator, "on_host")  # None if other code made it
    if on_host:
        converters.host(output, f"{where}(outputPtr), for a host generator,")
    elif (
        on_host is False
        and isinstance(output, HostPointer)
        and not spaces.is_host_memory(output.raw)
    ):
        raise TypeError(
            f"{where}(outputPtr) must be device memory: "
            "for host memory, make the generator with curandCreateGeneratorHost"
        )


def rand_table_lent(table: Pointer) -> None:
    table._readonly = True
