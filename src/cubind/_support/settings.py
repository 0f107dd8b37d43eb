"""What a math library's handles and descriptors were told: their stream, modes and arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from importlib import import_module

from cubind._support.disposal import Release
from cubind._support.handles import Handle
from cubind._support.lanes import Lane
from cubind._support.resources import Resource
from cubind._support.streams import Stream, lane_of
from cubind._typing import Any, ClassVar
from cubind.errors import ReleasedError


class _Configured(Resource):
    """Work that uses it also uses all that it keeps."""

    def __init__(self, kind: type[Handle], address: int, release: Release | None = None) -> None:
        self.settings: dict[str, Any] = {}
        self.parts: list[Resource] = []
        super().__init__(kind, address, release)

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        super().keep(key, things, replaces)
        self._find_parts()

    def forget(self, key: Hashable) -> None:
        super().forget(key)
        self._find_parts()

    def _find_parts(self) -> None:
        self.parts = list({held for held in self.holdings() if isinstance(held, Resource)})
        self.noted = None

    def note(self, lane: Lane, thing: Any) -> None:
        super().note(lane, thing)
        for part in self._all_parts():
            if isinstance(part, _Configured):
                Resource.note(part, lane, None)
                part.noted = self.noted = None  # its own parts can change
            else:
                part.note(lane, None)

    def _all_parts(self) -> set[Resource]:
        """Include what the parts were given after they became parts."""
        found, waiting = set(self.parts), list(self.parts)
        while waiting:
            more = set(getattr(waiting.pop(), "parts", ())) - found
            found |= more
            waiting += more
        return found

    def anchored_by(self, thing: Any) -> list[Any]:
        wholes = [self, *(part for part in self._all_parts() if isinstance(part, _Configured))]
        anchors = [*wholes, *(held for whole in wholes for held in whole.holdings())]
        return list({id(anchor): anchor for anchor in anchors}.values())

    def finish(self) -> None:
        super().finish()
        self.settings, self.parts = {}, []


class Descriptor(Handle):
    """A handle with settings. `_getters` names the function that reads each from the library."""

    __slots__ = ()

    _record: ClassVar[type[Resource]] = _Configured
    _getters: ClassVar[Mapping[str, str]] = {}


def remember(holder: Handle, name: str, value: Any) -> None:
    resource = holder._resource
    if isinstance(resource, _Configured):
        resource.settings[name] = value
        if isinstance(value, Stream):  # it must outlast a handle that other code owns, too
            resource.keep(("setting", name), ())


def may_be_stale(holder: Handle) -> bool:
    """Whether code that cubind cannot see may have changed a handle's settings."""
    return holder._resource.escaped or not holder._resource.references


def setting(holder: Handle, name: str, default: Any = None) -> Any:
    """Return what was remembered, or ask the library where other code may have changed it."""
    resource: Any = holder._resource
    if resource.references and not resource.escaped:
        try:
            return resource.settings.get(name, default)
        except AttributeError:  # not a Descriptor
            return default
    if not isinstance(resource, _Configured):
        return default
    if getter := getattr(holder, "_getters", {}).get(name):
        return getattr(bindings_of(holder), getter)(holder)
    return resource.settings.get(name, default)


def bindings_of(holder: Handle) -> Any:
    """Return the generated package that a handle's class is from."""
    return import_module(holder.__module__.rpartition(".")[0])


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
        return lane_of(None)
    if not stream._resource.live:
        raise stream._released(f"the stream of {where}")
    lane: Lane = stream._resource.timeline
    return lane
