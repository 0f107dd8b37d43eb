"""What cuBLASLt's descriptors say about the arrays and scalars of a call.

The library is asked for each attribute, and the answer kept until an attribute is set.
"""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from cubind._support.core.handles import Handle
from cubind._support.lifetime.descriptors import bindings_of, may_be_stale, remember, setting
from cubind._support.memory.elements import typed_device
from cubind._support.memory.shapes import LayoutCheck, Steps, require_no_untold_gaps
from cubind._support.memory.typestrs import item_size
from cubind._support.rules.math import data_type, matrix, repeated

_COLUMN_MAJOR, _ROW_MAJOR = 0, 1
_TILE_ROWS = {2: 1, 3: 8, 4: 32}
"""By order, for those whose tiles have 32 columns."""
_DEVICE, _DEVICE_VECTOR = 1, 2
_RELU, _BIAS, _BACKWARD_RELU, _BIAS_GRADIENT, _AUXILIARY = 2, 4, 8, 16, 128
_BACKWARD_GELU, _GRADIENT_OF_A, _GRADIENT_OF_B = 64, 256, 512
_WRITES_BIAS = _BIAS_GRADIENT | _GRADIENT_OF_A | _GRADIENT_OF_B
_STRIDED, _GROUPED = 0, 2
_BITS = {16: 4, 17: 8, 18: 4, 19: 8, 31: 6, 32: 6, 33: 4}
"""By data type, for those that no array has."""
_NARROW_FLOATS = 28, 29, 31, 32, 33

_SCALAR, _PER_ROW, _PER_128, _PER_128_BY_128, _PER_BATCH = 0, 3, 4, 5, 6
_TILED_SCALES = {1: ("float8_e4m3fn", 16), 2: ("float8_e8m0fnu", 32), 8: ("V1", 16)}
"""By scale mode, the type of a factor and the number of elements that share it."""
_PACKED_SCALES = {12: 128, 13: 32}
"""By scale mode, the number of elements that share a factor. Four factors make a word."""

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
    name = bindings_of(descriptor).cublasLtMatmulDescAttributes_t(attribute).name
    if name.endswith("_POINTER"):
        name = name.removeprefix("CUBLASLT_MATMUL_DESC_").removesuffix("_POINTER")
        arrays = {**setting(descriptor, "arrays", {}), name: value}
        if not (descriptor._resource.kept or {}).get(attribute):
            del arrays[name]
        remember(descriptor, "arrays", arrays)


def lt_reinitialized(descriptor: Handle) -> None:
    for attribute in list(descriptor._resource.kept or ()):
        if isinstance(attribute, int):
            descriptor._resource.forget(attribute)
    remember(descriptor, "arrays", {})
    lt_changed(descriptor)


class _Matrices(NamedTuple):
    element: str | None
    """What the array holds. Where this is None, `elements` counts bytes."""
    elements: int
    rows: int = 0
    columns: int = 0
    batch: int = 1
    data_type: int = -1
    batch_mode: int = _STRIDED
    strides: LayoutCheck = partial(require_no_untold_gaps, ())


def _rounded_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def _describe(layout: Handle) -> _Matrices:
    kind, order, rows, columns, ld = (
        _attribute(layout, name) for name in ("TYPE", "ORDER", "ROWS", "COLS", "LD")
    )
    mode, batch, stride, plane = (
        _attribute(layout, name)
        for name in ("BATCH_MODE", "BATCH_COUNT", "STRIDED_BATCH_OFFSET", "PLANE_OFFSET")
    )
    if mode != _STRIDED:  # a table of pointers
        return _Matrices("u8", batch, rows, columns, batch, kind, mode)
    if order in (_COLUMN_MAJOR, _ROW_MAJOR):
        each = matrix(columns, rows, ld) if order else matrix(rows, columns, ld)
    else:
        each = matrix(32 * _rounded_up(rows, _TILE_ROWS.get(order, 1)), -(-columns // 32), ld)
    element, count = data_type(kind), repeated(each, stride, batch)
    if element is None:
        count = -(-count * _BITS.get(kind, 0) // 8)
    elif plane and count:  # The real parts come first, and the imaginary ones `plane` bytes on.
        element, count = None, max(plane, 0) + count * item_size(element) // 2
    strides = partial(require_no_untold_gaps, (ld, stride))
    return _Matrices(element, count, rows, columns, batch, kind, mode, strides)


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


class _Need(NamedTuple):
    """What a product needs of an array. Where `element` is None, `elements` counts bytes."""

    element: str | None
    elements: int
    steps: Steps | None = ()
    written: bool = False

    def check(self, value: Any, where: str) -> None:
        steps = self.steps if self.elements > 1 else None
        pointer = typed_device(value, where, self.element, steps=steps, writable=self.written)
        pointer._require(self.elements * item_size(self.element), where)


def lt_operands_fit(
    descriptor: Handle,
    alpha: Any,
    beta: Any,
    a_layout: Handle,
    c_layout: Handle,
    d_layout: Handle,
    where: str,
) -> None:
    """Check what has no layout: vectors of factors, and the arrays that the descriptor holds."""
    mode, d = _attribute(descriptor, "POINTER_MODE"), _matrices(d_layout)
    if mode >= _DEVICE_VECTOR:
        stride = _attribute(descriptor, "ALPHA_VECTOR_BATCH_STRIDE")
        need = _Need(lt_scale(descriptor), repeated(d.rows, stride, d.batch), None)
        need.check(alpha, f"{where}(alpha)")
        if mode == _DEVICE_VECTOR:
            need.check(beta, f"{where}(beta)")
    arrays = setting(descriptor, "arrays")
    if not arrays or may_be_stale(descriptor):
        return
    a, c, answers = _matrices(a_layout), _matrices(c_layout), _answers(descriptor)
    if answers.get("fitted") == (a, c, d):
        return
    for name, value in arrays.items():
        if name == "BIAS":
            label, wanted = "the bias", _bias(descriptor, a, c, d)
        elif name == "EPILOGUE_AUX":
            label, wanted = "the auxiliary buffer", _auxiliary(descriptor, c, d)
        elif name.endswith("_SCALE"):
            label, wanted = f"{name}_POINTER", _scales(descriptor, name, a, d)
        else:  # one of the two greatest magnitudes
            label, wanted = f"{name}_POINTER", _Need("f4", 1)
        if wanted:
            wanted.check(value, f"{where}: {label}")
    answers["fitted"] = a, c, d


def _for_batch(each: _Need, stride: int, d: _Matrices) -> _Need | None:
    """Extend the need of one product to a batch whose items are `stride` apart."""
    if d.batch_mode == _STRIDED:
        return each._replace(elements=repeated(each.elements, stride, d.batch))
    if stride:
        return _Need("u8", d.batch)
    return None if d.batch_mode == _GROUPED else each


def _bias(descriptor: Handle, a: _Matrices, c: _Matrices, d: _Matrices) -> _Need | None:
    epilogue = _attribute(descriptor, "EPILOGUE")
    if not epilogue & (_BIAS | _WRITES_BIAS):
        return None
    if a.data_type in _NARROW_FLOATS:
        default: str | None = "f2" if data_type(c.data_type) == "f2" else "bfloat16"
    elif data_type(d.data_type) == "i1":
        default = lt_scale(descriptor)
    else:
        default = data_type(d.data_type)
    element = data_type(_attribute(descriptor, "BIAS_DATA_TYPE")) or default
    length = d.columns if epilogue & _GRADIENT_OF_B else d.rows
    stride = _attribute(descriptor, "BIAS_BATCH_STRIDE")
    return _for_batch(_Need(element, length, [stride], bool(epilogue & _WRITES_BIAS)), stride, d)


def _auxiliary(descriptor: Handle, c: _Matrices, d: _Matrices) -> _Need | None:
    epilogue = _attribute(descriptor, "EPILOGUE")
    if not epilogue & _AUXILIARY:
        return None
    kind, ld, stride = (
        _attribute(descriptor, f"EPILOGUE_AUX_{name}")
        for name in ("DATA_TYPE", "LD", "BATCH_STRIDE")
    )
    count = matrix(d.rows, d.columns, ld)
    written = not epilogue & (_BACKWARD_RELU | _BACKWARD_GELU)
    if epilogue & (_RELU | _BACKWARD_RELU):  # a mask of bits
        return _for_batch(_Need(None, -(-count // 8), None, written), -(-stride // 8), d)
    if kind < 0:  # The manual says D's type, but for an 8-bit float the library writes C's.
        kind = c.data_type if d.data_type in _NARROW_FLOATS else d.data_type
    element = data_type(kind)
    if element is None:
        return None
    return _for_batch(_Need(element, count, [ld, stride], written), stride, d)


def _scales(descriptor: Handle, name: str, a: _Matrices, d: _Matrices) -> _Need | None:
    """A block of elements that share a factor runs along the `inner` dimension."""
    mode = _attribute(descriptor, f"{name}_MODE")
    if mode == _SCALAR:
        return _Need("f4", 1)
    if d.batch_mode != _STRIDED:
        return None
    depth = a.rows if _attribute(descriptor, "TRANSA") else a.columns
    dimensions = {"A_SCALE": (d.rows, depth), "B_SCALE": (d.columns, depth)}
    outer, inner = dimensions.get(name, (d.columns, d.rows))
    if mode in _TILED_SCALES:
        element, block = _TILED_SCALES[mode]
        return _Need(element, _rounded_up(outer, 128) * _rounded_up(-(-inner // block), 4))
    if mode in _PACKED_SCALES:
        per_row = _rounded_up(-(-inner // _PACKED_SCALES[mode]), 4)
        return _Need(None, _rounded_up(outer, 4) * per_row, [_rounded_up(outer, 4)])
    blocks = -(-inner // 128)
    if mode == _PER_128_BY_128:
        ld = _rounded_up(blocks, 4)
        return _Need("f4", matrix(blocks, -(-outer // 128), ld), [ld])
    counts = {_PER_ROW: outer, _PER_128: outer * blocks, _PER_BATCH: d.batch}
    return _Need("f4", counts[mode]) if mode in counts else None
