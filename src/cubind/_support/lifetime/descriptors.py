"""What a math library's handles and descriptors were told: their stream, modes and arrays."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar

from cubind._support.core.handles import Handle
from cubind._support.core.resources import Resource
from cubind._support.lifetime.streams import Stream


class _Configured(Resource):
    def __init__(self, kind: type[Handle], address: int = 0) -> None:
        super().__init__(kind, address)
        self.settings: dict[str, Any] = {}

    def finish(self) -> None:
        Resource.finish(self)
        self.settings = {}


class Descriptor(Handle):
    """A handle with settings. `_getters` names the function that reads each from the library."""

    __slots__ = ()

    _record: ClassVar[type[Resource]] = _Configured
    _getters: ClassVar[Mapping[str, str]] = {}


def remember(holder: Handle, name: str, value: Any) -> None:
    resource = holder._resource
    if isinstance(resource, _Configured):
        resource.settings[name] = value
        if isinstance(value, Stream) and not resource.references:
            resource.outlive_handles()  # The stream must outlast a handle of other code's, too.


def may_be_stale(holder: Handle) -> bool:
    """Whether code that cubind cannot see may have changed a handle's settings."""
    return holder._resource.escaped or not holder._resource.references


def setting(holder: Handle, name: str, default: Any = None) -> Any:
    """Return what was remembered, or ask the library where other code may have changed it."""
    if not isinstance(holder._resource, _Configured):
        return default
    if may_be_stale(holder) and isinstance(holder, Descriptor) and name in holder._getters:
        return getattr(bindings_of(holder), holder._getters[name])(holder)
    resource: _Configured = holder._resource
    return resource.settings.get(name, default)


def bindings_of(holder: Handle) -> Any:
    """Return the generated package that a handle's class is from."""
    return import_module(holder.__module__.rpartition(".")[0])


def stream_of(holder: Handle, where: str) -> Handle | None:
    """Return the stream on which a handle queues its work."""
    stream: Handle | None = setting(holder, "stream")
    if stream is not None and not stream._resource.live:
        raise stream._released(f"the stream of {where}")
    return stream
