"""The life of cuSPARSE's infos and plans, which go on using the handle that filled them.

Destroying an info frees device memory through that handle, on the handle's current stream.
"""

from __future__ import annotations

from functools import partial
from weakref import WeakSet, ref

from cubind._support.disposal import Release
from cubind._support.handles import Handle, keep
from cubind._support.pointers import Pointer
from cubind._support.resources import Resource
from cubind._support.settings import bound_lane, require_parts, setting
from cubind._typing import Any


def _leave_released_stream(held: ref[Any], release: Release) -> None:
    handle: Any = held()  # weakly, so that a released info does not keep it
    stream = handle and handle.settings.get("stream")
    if stream and not stream._resource.live:
        release.library.lib.cusparseSetStream(handle.address, 0)


def _release_all(infos: WeakSet[Resource]) -> None:
    for info in list(infos):
        if info.references and info.release:
            info.retire()
            info.before_release()
            info.release.call(info, ())
            info.finish()


def sp_tied(info: Handle, handle: Handle) -> None:
    """Keep the handle alive for `info`, and release `info` first if the handle is closed."""
    child: Any = info._resource
    parent: Any = handle._resource
    if not (child.references and handle):
        return
    if "infos" not in parent.settings:
        infos: WeakSet[Resource] = parent.settings.setdefault("infos", WeakSet())
        parent.before_release = partial(_release_all, infos)
    if child not in parent.settings["infos"]:
        parent.settings["infos"].add(child)
        keep(info, ("handle", handle._address), handle)
        if child.parent is None:
            child.settle_in(parent)
            child.before_release = partial(_leave_released_stream, ref(parent), child.release)


def sp_plan_usable(plan: Handle, where: str) -> None:
    require_parts(plan, f"{where}(plan)")
    if handle := setting(plan, "handle"):
        bound_lane(handle, f"{where}(plan)")


def sp_plan_queued(plan: Handle, buffer: Pointer) -> None:
    """A plan works on the stream of the handle that made it."""
    bound_lane(setting(plan, "handle") or plan, "cusparseSpMMOp(plan)").use(plan, buffer)
