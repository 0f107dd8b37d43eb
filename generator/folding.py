"""Evaluate C's integer constant expressions."""

from __future__ import annotations

import operator
from ast import literal_eval
from collections.abc import Callable, Mapping
from typing import Any

from pycparser import c_ast

from cubind.generator import ctree
from cubind.generator.ctree import INT, CType, Primitive

_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": operator.not_,
}
_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    "<<": lambda a, b: a << min(b, 64),
    ">>": operator.rshift,
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
}
_INTEGERS = [Primitive("", form, size) for size in (4, 8) for form in ("int", "uint")]


class NotConstant(Exception):
    pass


def fold(node: Any, values: Mapping[str, int], type_of: Callable[[Any], CType]) -> int:
    def evaluate(node: Any) -> tuple[int, Primitive]:
        match node:
            case c_ast.Constant():
                return _literal(node.type, node.value)
            case c_ast.ID() if node.name in values:
                return _fit(values[node.name], _INTEGERS)
            case c_ast.UnaryOp(op="sizeof") if isinstance(node.expr, c_ast.Typename):
                return ctree.size_of(type_of(node.expr)), _INTEGERS[-1]
            case c_ast.UnaryOp() if node.op in _UNARY:
                value, kind = evaluate(node.expr)
                return _wrap(int(_UNARY[node.op](value)), kind)
            case c_ast.BinaryOp() if node.op in _BINARY:
                (left, kind), (right, other) = evaluate(node.left), evaluate(node.right)
                if node.op not in ("<<", ">>"):
                    kind = max(kind, other, key=lambda k: (k.size, k.form == "uint"))
                return _wrap(_BINARY[node.op](left, right), kind)
            case c_ast.Cast():
                target = ctree.bare(type_of(node.to_type))
                if not isinstance(target, Primitive):
                    target = INT if isinstance(target, ctree.Enum) else _INTEGERS[-1]
                if target.form != "float":
                    value, kind = _wrap(evaluate(node.expr)[0], target)
                    return value, kind if kind.size >= 4 else INT
        raise NotConstant

    try:
        return evaluate(node)[0]
    except (ZeroDivisionError, ValueError):
        raise NotConstant from None


def _literal(kind: str, text: str) -> tuple[int, Primitive]:
    if kind == "char":
        return ord(literal_eval(text)), INT
    if "int" not in kind:
        raise NotConstant
    digits = text.rstrip("uUlL")
    suffix = text[len(digits) :].lower()
    octal = len(digits) > 1 and digits.isdigit() and digits.startswith("0")
    candidates = [
        candidate
        for candidate in _INTEGERS
        if (candidate.size == 8 or "l" not in suffix)
        and (
            candidate.form == "uint" if "u" in suffix else candidate.form == "int" or text[0] == "0"
        )
    ]
    return _fit(int(digits, 8 if octal else 0), candidates)


def _fit(value: int, candidates: list[Primitive]) -> tuple[int, Primitive]:
    return next(
        (fit for kind in candidates if (fit := _wrap(value, kind))[0] == value),
        (value, _INTEGERS[-1]),
    )


def _wrap(value: int, kind: Primitive) -> tuple[int, Primitive]:
    half = 1 << 8 * kind.size - 1
    shift = half if kind.form == "int" else 0
    return (value + shift) % (2 * half) - shift, kind
