"""The cuDNN functions whose parameters change their direction, or hold more than C says."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cubind import _support as _s
from cubind import cudnn
from cubind._manual.symbols import call
from cubind._support.core.handle_kinds import HandleKind
from cubind._support.core.native import bytes_at
from cubind._support.rules.cudnn import dnn_changed
from cubind._support.rules.cudnn_backend import dnn_built_from
from cubind._support.values.callbacks import Callback, CallbackType
from cubind.cudnn import backend, fused
from cubind.cudnn._library import _library

_logging: list[Callback] = []
"""The callback in use. cuDNN holds only its token."""


def _lines(address: int) -> str:
    lines = []
    while line := _library.ffi.string(_library.ffi.cast("char *", address)):
        lines.append(line.decode(errors="replace"))
        address += len(line) + 1
    return "\n".join(lines)


def _log(function: Callable[..., Any], severity: int, _: int, details: int, message: int) -> None:
    (debug,) = cudnn.cudnnDebug_t._kind.lent(details, 1)
    function(cudnn.cudnnSeverity_t(severity), debug, _lines(message))


_LOG = CallbackType("void(*)(int32_t, uint64_t, uint64_t, uint64_t)", _log, closure=1)


def cudnnSetCallback(
    mask: cudnn.cudnnSeverity_flags | int, fptr: cudnn.cudnnCallback_t | None = None
) -> None:
    """Have `fptr(severity, details, message)` receive the log. None restores cuDNN's own."""
    mask = cudnn.cudnnSeverity_flags._accept(mask, "cudnnSetCallback(mask)")
    callback = _LOG.accept(fptr, "cudnnSetCallback(fptr)", nullable=True)
    call(_library, "cudnnSetCallback", mask, callback.token, callback.raw)
    _logging[:] = [callback]


def cudnnBackendGetAttribute(
    descriptor: cudnn.cudnnBackendDescriptor_t,
    attributeName: cudnn.cudnnBackendAttributeName_t | int,
    attributeType: cudnn.cudnnBackendAttributeType_t | int,
    requestedElementCount: int | None = None,
    arrayOfElements: Sequence[cudnn.cudnnBackendDescriptor_t] | None = None,
) -> Any:
    """Return a list of values, by default all; for CUDNN_TYPE_CHAR, `bytes`.

    cuDNN does not return descriptors, but fills in those of `arrayOfElements`: the result lists
    the ones that it used. Without any, the result is the number that it could fill.
    """
    name = "cudnnBackendGetAttribute"
    descriptor = _s.handle(cudnn.cudnnBackendDescriptor_t, descriptor, f"{name}(descriptor)")
    attribute = cudnn.cudnnBackendAttributeName_t._accept(attributeName, f"{name}(attributeName)")
    selector = cudnn.cudnnBackendAttributeType_t._accept(attributeType, f"{name}(attributeType)")
    kind = backend._backend_values.kind(selector, f"{name}(attributeType)")
    room = requestedElementCount
    if room is not None:
        room = _s.UINT32.accept(room, f"{name}(requestedElementCount)")

    def get(count: int, values: Any) -> int:
        cell = _s.new_cell(_s.INT64)
        call(_library, name, descriptor.raw, attribute, selector, count, cell.address, values)
        return int(cell.get())

    if selector != cudnn.CUDNN_TYPE_BACKEND_DESCRIPTOR:
        if arrayOfElements is not None:
            raise TypeError(
                f"{name}(arrayOfElements) is only for descriptors: the rest is returned"
            )
        block = kind.allocate(get(0, 0) if room is None else room)
        count = min(get(block.count, block.address), block.count) if block.count else 0
        if selector == cudnn.CUDNN_TYPE_CHAR:
            return bytes_at(block.address, count)
        return kind.unpack(block, count, descriptor._resource)
    if arrayOfElements is None:
        return get(0, 0)
    blank = HandleKind(cudnn.cudnnBackendDescriptor_t, nullable=False)
    block = _s.array(blank, arrayOfElements, f"{name}(arrayOfElements)")
    if room is not None and room > block.count:
        raise ValueError(f"{name}(arrayOfElements) has {block.count} item(s), but needs {room}")
    room = block.count if room is None else room
    filled = list(arrayOfElements)[: min(get(room, block.address), room)]
    for target in filled:
        dnn_built_from(target, "source", [descriptor])
        if target not in descriptor._resource.holdings():  # a cycle would never end
            _s.keep(target, "source", descriptor, replaces=True)
    return filled


def cudnnGetFusedOpsConstParamPackAttribute(
    constPack: cudnn.cudnnFusedOpsConstParamPack_t,
    paramLabel: cudnn.cudnnFusedOpsConstParamLabel_t | int,
    param: _s.Handle | None = None,
) -> Any:
    """Return the value. A descriptor is copied into `param` and returned, or None if not set."""
    name = "cudnnGetFusedOpsConstParamPackAttribute"
    pack = _s.handle(cudnn.cudnnFusedOpsConstParamPack_t, constPack, f"{name}(constPack)")
    label = cudnn.cudnnFusedOpsConstParamLabel_t._accept(paramLabel, f"{name}(paramLabel)")
    kind: Any = fused._fused_constants.kind(label, f"{name}(paramLabel)")
    is_null = _s.new_cell(_s.INT32)
    if isinstance(kind, HandleKind):
        param = _s.handle(kind.cls, param, f"{name}(param)")
        call(_library, name, pack.raw, label, param.raw, is_null.address)
        dnn_changed(param)
        return None if is_null.get() else param
    if param is not None:
        raise TypeError(f"{name}(param) is only for descriptors: any other value is returned")
    block = kind.item.allocate()
    call(_library, name, pack.raw, label, block.address, is_null.address)
    return kind.item.load(block, 0)
