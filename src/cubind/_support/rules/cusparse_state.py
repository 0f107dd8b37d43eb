"""The life of cuSPARSE's infos and plans, which go on using the handle that filled them.

Destroying an info frees device memory through that handle, on the handle's current stream.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from cubind._support.core.handles import Handle, keep
from cubind._support.core.pointers import Pointer
from cubind._support.core.resources import Lease
from cubind._support.lifetime.descriptors import setting, stream_of
from cubind._support.lifetime.work import order


def _leave_released_stream(handle: Any) -> None:
    stream = handle.settings.get("stream")
    if stream and not stream._resource.live and handle.release:
        handle.release.library.lib.cusparseSetStream(handle.address, 0)


def _release_first(infos: dict[Any, None]) -> None:
    for info in list(infos):
        if info.references and info.release:
            info.retire()
            info.wait_for_uses()
            release = info.release
            release.release_all(info, getattr(release.library.lib, release.symbol), [info.address])


def sp_tied(info: Handle, handle: Handle) -> None:
    """Keep the handle alive for `info`, and release `info` first if the handle is closed."""
    child: Any = info._resource
    parent: Any = handle._resource
    if not (child.references and handle):
        return
    if "infos" not in parent.settings:
        parent.on_release.append(partial(_release_first, parent.settings.setdefault("infos", {})))
    if child not in (infos := parent.settings["infos"]):
        infos[child] = None
        keep(info, (Lease, handle.raw), handle._lease)
        if child.parent is None:
            child.belong_to(parent)
            child.on_release.append(partial(_leave_released_stream, parent))
        child.on_release.append(partial(infos.pop, child, None))


@contextmanager
def sp_plan_running(plan: Handle, buffer: Pointer, where: str) -> Iterator[None]:
    """A plan works on the stream of the handle that made it."""
    stream = stream_of(setting(plan, "handle") or plan, f"{where}(plan)")
    work = order(stream, where, writes=(plan, buffer))
    yield
    work.queued()
