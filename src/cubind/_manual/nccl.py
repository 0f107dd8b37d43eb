"""The NCCL functions that may write their result after they have returned.

Each returns a handle at once. If it is NULL then, it becomes the real one when the group ends, or
when ncclCommGetAsyncError finds that the non-blocking communicator has caught up.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from cubind import _support as _s
from cubind._manual.symbols import call
from cubind._support.rules.nccl import IN_PROGRESS, nccl_late_result
from cubind._support.values.structs import Record
from cubind.nccl import (
    ncclComm_t,
    ncclConfig_t,
    ncclShrink_flags,
    ncclUniqueId,
    ncclWindow_flags,
    ncclWindow_t,
)
from cubind.nccl._library import _library

_H = TypeVar("_H", bound=_s.Handle)

_DESTROY = _s.Release(_library, "ncclCommDestroy", "ncclCommDestroy", collect=False)
_DEREGISTER = _s.Release(
    _library, "ncclCommWindowDeregister", "ncclCommWindowDeregister", position=1, collect=False
)
_RESULT = object()
"""Marks the place of the output among the arguments."""


def _late(name: str, own: Callable[[int], _H], comm: ncclComm_t, *arguments: Any) -> _H:
    """`arguments` are in C's order. All that is not a number stays alive as long as the cell."""
    cell = _s.new_cell(_s.UINT64)

    def to_c(value: Any) -> Any:
        if isinstance(value, Record):
            return _s.bytes_of(_s.struct(type(value), value, name))
        if isinstance(value, _s.Handle):
            return value.raw
        return cell.address if value is _RESULT else getattr(value, "address", value or 0)

    def read(alive: object = arguments) -> _H | None:
        return own(cell.get()) if cell.get() else None

    call(_library, name, *map(to_c, arguments), also=IN_PROGRESS)
    handle = own(0)
    nccl_late_result(handle, read, comm)
    return handle


def _own_comm(address: int) -> ncclComm_t:
    return _s.own(ncclComm_t, address, _DESTROY)


def _config(config: ncclConfig_t | None, function: str) -> ncclConfig_t | None:
    return None if config is None else ncclConfig_t._accept(config, f"{function}(config)")


def _integers(function: str, **values: int) -> list[int]:
    return [_s.INT32.accept(value, f"{function}({name})") for name, value in values.items()]


def ncclCommInitRankConfig(
    nranks: int, commId: ncclUniqueId, rank: int, config: ncclConfig_t | None = None
) -> ncclComm_t:
    """Like ncclCommInitRank, with a configuration. The caller owns the result."""
    name = "ncclCommInitRankConfig"
    nranks, rank = _integers(name, nranks=nranks, rank=rank)
    commId = ncclUniqueId._accept(commId, f"{name}(commId)")
    arguments = _RESULT, nranks, commId, rank, _config(config, name)
    return _late(name, _own_comm, ncclComm_t._null, *arguments)


def ncclCommInitRankScalable(
    nranks: int, myrank: int, commIds: Sequence[ncclUniqueId], config: ncclConfig_t | None = None
) -> ncclComm_t:
    """Like ncclCommInitRankConfig, with several ids. The caller owns the result."""
    name = "ncclCommInitRankScalable"
    nranks, myrank = _integers(name, nranks=nranks, myrank=myrank)
    ids = _s.array(ncclUniqueId._kind, commIds, f"{name}(commIds)")
    arguments = _RESULT, nranks, myrank, ids.count, ids, _config(config, name)
    return _late(name, _own_comm, ncclComm_t._null, *arguments)


def ncclCommSplit(
    comm: ncclComm_t, color: int, key: int, config: ncclConfig_t | None = None
) -> ncclComm_t:
    """Join the ranks of one color. The caller owns the result; NCCL_SPLIT_NOCOLOR gives NULL."""
    name = "ncclCommSplit"
    comm = _s.handle(ncclComm_t, comm, f"{name}(comm)")
    color, key = _integers(name, color=color, key=key)
    return _late(name, _own_comm, comm, comm, color, key, _RESULT, _config(config, name))


def ncclCommShrink(
    comm: ncclComm_t,
    excludeRanksList: Sequence[int],
    config: ncclConfig_t | None = None,
    shrinkFlags: ncclShrink_flags | int = 0,
) -> ncclComm_t:
    """Make a communicator without some ranks. The caller owns the result."""
    name = "ncclCommShrink"
    comm = _s.handle(ncclComm_t, comm, f"{name}(comm)")
    ranks = _s.array(_s.INT32, excludeRanksList, f"{name}(excludeRanksList)")
    flags = ncclShrink_flags._accept(shrinkFlags, f"{name}(shrinkFlags)", _s.INT32)
    arguments = comm, ranks, ranks.count, _RESULT, _config(config, name), flags
    return _late(name, _own_comm, comm, *arguments)


def ncclCommGrow(
    comm: ncclComm_t | None,
    nRanks: int,
    uniqueId: ncclUniqueId | None,
    rank: int,
    config: ncclConfig_t | None = None,
) -> ncclComm_t:
    """Make a communicator with more ranks; a new rank has no `comm`. The caller owns the result."""
    name = "ncclCommGrow"
    comm = _s.handle(ncclComm_t, comm, f"{name}(comm)", nullable=True)
    nRanks, rank = _integers(name, nRanks=nRanks, rank=rank)
    if uniqueId is not None:
        uniqueId = ncclUniqueId._accept(uniqueId, f"{name}(uniqueId)")
    arguments = comm, nRanks, uniqueId, rank, _RESULT, _config(config, name)
    return _late(name, _own_comm, comm, *arguments)


def ncclCommWindowRegister(
    comm: ncclComm_t, buff: _s.DeviceMemory, size: int, winFlags: ncclWindow_flags | int = 0
) -> ncclWindow_t:
    """Register memory on every rank. The window keeps it until it is closed, or `comm` is."""
    name = "ncclCommWindowRegister"
    comm = _s.handle(ncclComm_t, comm, f"{name}(comm)")
    pointer = _s.typed_device(buff, f"{name}(buff)", None, writable=True)
    size = _s.UINT64.accept(size, f"{name}(size)")
    pointer._require(size, f"{name}(buff)")
    flags = ncclWindow_flags._accept(winFlags, f"{name}(winFlags)", _s.INT32)

    def own(address: int) -> ncclWindow_t:
        window = _s.own(ncclWindow_t, address, _DEREGISTER, (comm.raw,), comm._resource)
        _s.keep(window, "buff", pointer, replaces=True)
        return window

    return _late(name, own, comm, comm, pointer, size, _RESULT, flags)
