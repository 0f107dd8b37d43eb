"""Handles whose resource other code also holds references to, so that CUDA decides when it ends."""

from __future__ import annotations

from cubind._support import contexts, disposal
from cubind._support.handles import Handle
from cubind._support.resources import Resource, pinned
from cubind._support.state import cuda, query, thread
from cubind._typing import ClassVar


def refuse_if_viewed(context: contexts.Context | None, where: str) -> None:
    for resource in context.resources() if context else ():
        resource.refuse_if_viewed(where)


class _GreenResource(Resource):
    def before_release(self) -> None:
        disposal.pause(self)

    def after_release(self) -> None:
        if thread.context:
            thread.context = 0  # it may no longer be true
        contexts.sweep()  # even a green context may have held the primary one's last reference
        disposal.pauses.discard(self)


class _ContextResource(_GreenResource):
    ends_with_last_reference = False

    def is_primary(self) -> bool:
        return self.release is not None and self.release.position is None

    def check_release(self, where: str) -> None:
        refuse_if_viewed(contexts.context_at(self.address), where)

    def after_release(self) -> None:
        super().after_release()
        destroyed = query(cuda.lib.cuCtxGetId, self.address)[0]
        # A primary context that was reset is still retained, and comes back under this handle.
        if destroyed and not (self.is_primary() and self.references):
            self.vanish()
        elif not self.references:
            pinned.discard(self)


class ContextHandle(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _ContextResource
    _waits = False

    @staticmethod
    def primary(device: int) -> Resource | None:
        """Return the primary context of a device, if cubind has retained it."""
        for resource in list(pinned):
            primary = isinstance(resource, _ContextResource) and resource.is_primary()
            if primary and resource.arguments == (device,):
                return resource
        return None


class GreenContext(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _GreenResource
    _waits = False


class _UserObjectResource(Resource):
    ends_with_last_reference = False  # graphs hold references too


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
