"""What a math library's handles and descriptors were told: their stream, modes and arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from importlib import import_module
from typing import Any, ClassVar

from cubind._support.handles import Handle
from cubind._support.lanes import Lane
from cubind._support.resources import Resource
from cubind._support.streams import legacy_lane
from cubind.errors import ReleasedError


class _Configured(Resource):
    """Work that uses it also uses all that it keeps."""

    def __init__(self, kind: type[Handle], address: int) -> None:
        super().__init__(kind, address)
        self.settings: dict[str, Any] = {}
        self.parts: list[Resource] = []

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        super().keep(key, things, replaces)
        self.parts = [held for held in self.holdings() if isinstance(held, Resource)]

    def note(self, lane: Lane, thing: Any) -> None:
        super().note(lane, thing)
        for part in self.parts:
            part.note(lane, None)
        if self.parts:
            self.noted = None  # the parts can change

    def anchored_by(self, thing: Any) -> list[Any]:
        return [self, *self.holdings()]

    def finish(self) -> None:
        super().finish()
        self.settings, self.parts = {}, []


class Descriptor(Handle):
    """A handle with settings. `_getters` names the function that reads each from the library."""

    __slots__ = ()

    _record: ClassVar[type[Resource]] = _Configured
    _getters: ClassVar[Mapping[str, str]] = {}


def remember(holder: Handle, name: str, value: Any) -> None:
    if isinstance(holder._resource, _Configured):
        holder._resource.settings[name] = value


def setting(holder: Handle, name: str, default: Any = None) -> Any:
    """Return what was remembered, or ask the library where other code may have changed it."""
    resource: Any = holder._resource
    if not isinstance(resource, _Configured):
        return default
    if (resource.escaped or not resource.references) and isinstance(holder, Descriptor):
        if getter := holder._getters.get(name):
            return getattr(import_module(holder.__module__.rpartition(".")[0]), getter)(holder)
    return resource.settings.get(name, default)


def require_parts(holder: Handle, where: str) -> None:
    """Refuse a descriptor whose memory has been freed."""
    for part in getattr(holder._resource, "parts", ()):
        if not part.live and part.kind._waits:
            raise ReleasedError(
                f"{where} refers to the {part.kind.__name__} at {part.address:#x}, "
                "which was released"
            )


def bound_lane(holder: Handle, where: str) -> Lane:
    """Return the lane of the stream on which a handle queues its work."""
    stream = setting(holder, "stream")
    if stream is None:
        return legacy_lane
    if not stream._resource.live:
        raise stream._released(f"the stream of {where}")
    lane: Lane = stream._resource.timeline
    return lane
