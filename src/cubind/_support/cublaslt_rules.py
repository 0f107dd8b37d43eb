"""What cuBLASLt's descriptors say about the arrays and scalars of a call.

The library is asked for each attribute, and the answer kept until an attribute is set.
"""

from __future__ import annotations

from functools import partial

from cubind._support import memory
from cubind._support.handles import Handle
from cubind._support.math_rules import data_type, matrix, repeated
from cubind._support.pointers import Pointer
from cubind._support.settings import bindings_of, may_be_stale, remember, setting
from cubind._support.typed_memory import (
    LayoutCheck,
    item_size,
    require_element,
    require_no_untold_gaps,
)
from cubind._typing import Any, NamedTuple

_COLUMN_MAJOR, _ROW_MAJOR = 0, 1
_TILE_ROWS = {2: 1, 3: 8, 4: 32}
"""By order, for those whose tiles have 32 columns."""
_DEVICE, _DEVICE_VECTOR = 1, 2
_RELU, _BIAS, _BACKWARD_RELU, _BIAS_GRADIENT, _AUXILIARY = 2, 4, 8, 16, 128
_GRADIENT_OF_A, _GRADIENT_OF_B = 256, 512

_GETTERS = {
    "cublasLtMatrixLayout_t": ("cublasLtMatrixLayoutGetAttribute", "CUBLASLT_MATRIX_LAYOUT_"),
    "cublasLtMatmulDesc_t": ("cublasLtMatmulDescGetAttribute", "CUBLASLT_MATMUL_DESC_"),
    "cublasLtMatrixTransformDesc_t": (
        "cublasLtMatrixTransformDescGetAttribute",
        "CUBLASLT_MATRIX_TRANSFORM_DESC_",
    ),
}


def _answers(descriptor: Handle) -> dict[str, Any]:
    answers = None if may_be_stale(descriptor) else setting(descriptor, "answers")
    if answers is None:
        remember(descriptor, "answers", answers := {})
    return answers


def _attribute(descriptor: Handle, name: str) -> Any:
    answers = _answers(descriptor)
    if name not in answers:
        bindings, (getter, prefix) = bindings_of(descriptor), _GETTERS[type(descriptor).__name__]
        answers[name] = getattr(bindings, getter)(descriptor, getattr(bindings, prefix + name))
    return answers[name]


def lt_changed(descriptor: Handle) -> None:
    remember(descriptor, "answers", None)


def lt_attribute_set(descriptor: Handle, attribute: int, value: Any) -> None:
    """Also remember an array as it was given, since only that knows its type and extent."""
    lt_changed(descriptor)
    if not (descriptor._resource.kept or {}).get(attribute):
        value = None
    elif not isinstance(value, Handle):
        value = memory.device(value, "", strided=True)
    remember(descriptor, f"given {int(attribute)}", value)


def lt_reinitialized(descriptor: Handle) -> None:
    for attribute in list(descriptor._resource.kept or ()):
        if isinstance(attribute, int):
            descriptor._resource.forget(attribute)
            lt_attribute_set(descriptor, attribute, None)
    lt_changed(descriptor)


class _Matrices(NamedTuple):
    element: str | None
    elements: int
    rows: int = 0
    columns: int = 0
    batch: int = 1
    strides: LayoutCheck = partial(require_no_untold_gaps, ())


def _describe(layout: Handle) -> _Matrices:
    element = data_type(_attribute(layout, "TYPE"))
    order, rows, columns, ld, batch, stride = (
        _attribute(layout, name)
        for name in ("ORDER", "ROWS", "COLS", "LD", "BATCH_COUNT", "STRIDED_BATCH_OFFSET")
    )
    strides = partial(require_no_untold_gaps, (ld, stride))
    if _attribute(layout, "BATCH_MODE"):  # a table of pointers
        return _Matrices("u8", batch, rows, columns, batch)
    if element is None or _attribute(layout, "PLANE_OFFSET"):
        return _Matrices(None, 0, rows, columns, batch, strides)
    if order in (_COLUMN_MAJOR, _ROW_MAJOR):
        each = matrix(columns, rows, ld) if order else matrix(rows, columns, ld)
    else:
        tile = _TILE_ROWS.get(order, 1)
        each = matrix(32 * tile * -(-rows // tile), -(-columns // 32), ld)
    return _Matrices(element, repeated(each, stride, batch), rows, columns, batch, strides)


def _matrices(layout: Handle) -> _Matrices:
    if not layout:
        return _Matrices(None, 0)
    answers = _answers(layout)
    found: _Matrices = answers.get("matrices") or answers.setdefault("matrices", _describe(layout))
    return found


def lt_element(layout: Handle) -> str | None:
    return _matrices(layout).element


def lt_elements(layout: Handle) -> int:
    return _matrices(layout).elements


def lt_strides(layout: Handle) -> LayoutCheck:
    return _matrices(layout).strides


def lt_scale(descriptor: Handle) -> str | None:
    return data_type(_attribute(descriptor, "SCALE_TYPE"))


def lt_alpha_on_device(descriptor: Handle) -> bool:
    return bool(_attribute(descriptor, "POINTER_MODE"))


def lt_beta_on_device(descriptor: Handle) -> bool:
    return _attribute(descriptor, "POINTER_MODE") in (_DEVICE, _DEVICE_VECTOR)


def _require(pointer: Pointer, element: str | None, count: int, where: str) -> None:
    require_element(getattr(pointer, "_typestr", None), element, where)
    pointer._require(count * item_size(element), where)


def _given(descriptor: Handle, name: str) -> Pointer | None:
    attribute = getattr(bindings_of(descriptor), f"CUBLASLT_MATMUL_DESC_{name}")
    pointer: Pointer | None = setting(descriptor, f"given {int(attribute)}")
    return None if may_be_stale(descriptor) else pointer


def lt_vectors_fit(
    descriptor: Handle, alpha: Any, beta: Any, a_layout: Handle, d_layout: Handle, where: str
) -> None:
    """Check what has an element for each row of D: scale vectors, and the epilogue's arrays."""
    mode, d = _attribute(descriptor, "POINTER_MODE"), _matrices(d_layout)
    if mode >= _DEVICE_VECTOR:
        stride = _attribute(descriptor, "ALPHA_VECTOR_BATCH_STRIDE")
        vectors = {"alpha": alpha, "beta": beta} if mode == _DEVICE_VECTOR else {"alpha": alpha}
        for name, value in vectors.items():
            pointer = value if isinstance(value, Pointer) else memory.device(value, where)
            count = repeated(d.rows, stride, d.batch)
            _require(pointer, lt_scale(descriptor), count, f"{where}({name})")
    epilogue = _attribute(descriptor, "EPILOGUE")
    if epilogue & (_BIAS | _BIAS_GRADIENT | _GRADIENT_OF_A | _GRADIENT_OF_B | _AUXILIARY):
        # With inputs of one byte, the default types follow a table of NVIDIA's.
        usual = item_size(lt_element(a_layout)) > 1 and not _attribute(d_layout, "BATCH_MODE")
        _epilogue_fits(descriptor, epilogue, d, d.element if usual else None, where)


def _epilogue_fits(
    descriptor: Handle, epilogue: int, d: _Matrices, default: str | None, where: str
) -> None:
    uses_bias = epilogue & (_BIAS | _BIAS_GRADIENT | _GRADIENT_OF_A | _GRADIENT_OF_B)
    if uses_bias and (bias := _given(descriptor, "BIAS_POINTER")):
        element = data_type(_attribute(descriptor, "BIAS_DATA_TYPE")) or default
        length = d.columns if epilogue & _GRADIENT_OF_B else d.rows
        count = repeated(length, _attribute(descriptor, "BIAS_BATCH_STRIDE"), d.batch)
        _require(bias, element, count if d.element != "u8" else 0, f"{where}: the bias")
    if epilogue & _AUXILIARY and (buffer := _given(descriptor, "EPILOGUE_AUX_POINTER")):
        each = matrix(d.rows, d.columns, _attribute(descriptor, "EPILOGUE_AUX_LD"))
        count = repeated(each, _attribute(descriptor, "EPILOGUE_AUX_BATCH_STRIDE"), d.batch)
        element = data_type(_attribute(descriptor, "EPILOGUE_AUX_DATA_TYPE")) or default
        if epilogue & (_RELU | _BACKWARD_RELU):  # a mask of bits
            element, count = None, -(-count // 8)
        _require(
            buffer, element, count if d.element != "u8" else 0, f"{where}: the auxiliary buffer"
        )
