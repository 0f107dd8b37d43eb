"""Handles whose resource other code also holds references to, so that CUDA decides when it ends."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from cubind._support.core import contexts, finalizers, resources
from cubind._support.core.driver import calls, query
from cubind._support.core.handles import Handle
from cubind._support.core.release import Release
from cubind._support.core.resources import Resource


@contextmanager
def ending_context(context: contexts.Context | None, where: str) -> Iterator[None]:
    """Surround a call that may destroy a context. With None, it is known to have no views."""
    if context:
        context.refuse_if_viewed(where)
    token = object()
    try:
        finalizers.pause(token)
        yield
        contexts.sweep()
    finally:
        finalizers.pauses.discard(token)
    resources.poll_all()


class _GreenResource(Resource):
    def before_release(self) -> None:
        finalizers.pause(self)

    def after_release(self) -> None:
        contexts.sweep()  # Even a green context may have held the primary one's last reference.
        finalizers.pauses.discard(self)


class _ContextResource(_GreenResource):
    ends_with_last_reference = False

    def is_primary(self) -> bool:
        return isinstance(self.release, Release) and self.release.position is None

    def check_release(self, where: str) -> None:
        if context := contexts.context_at(self.address):
            context.refuse_if_viewed(where)

    def after_release(self) -> None:
        super().after_release()
        destroyed = query(calls.cuCtxGetId, self.address)[0]
        # A primary context that was reset is still retained, and comes back under this handle.
        if destroyed and not (self.is_primary() and self.references):
            self.vanish()
        elif not self.references:
            self.own_lease = None


class ContextHandle(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _ContextResource
    _waits = False


def retained_primary(device: int) -> Resource | None:
    """Return the primary context of a device, if cubind has retained it."""
    for cls in ContextHandle.__subclasses__():
        for resource in list(cls._known.values()):
            primary = isinstance(resource, _ContextResource) and resource.is_primary()
            if primary and resource.arguments == (device,):
                return resource
    return None


class GreenContext(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _GreenResource
    _waits = False


class _UserObjectResource(Resource):
    ends_with_last_reference = False  # Graphs hold references too.


class UserObject(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _UserObjectResource
    _waits = False

    def close(self) -> None:
        """Give up every reference that the caller holds. A second call does nothing."""
        resource = self._resource
        if resource.live and resource.references > 1:
            release, _ = self._ownership("close()")
            if status := release.call(resource, (resource.references - 1,)):
                raise release.library.error(status, release.function)
            resource.references = 1
        super().close()
