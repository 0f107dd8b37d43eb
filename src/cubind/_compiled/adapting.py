"""Respell what Cython cannot take, in its copy of a module. No line changes its number."""

from __future__ import annotations

import ast
from collections.abc import Mapping


def adapt(source: str, functions: Mapping[str, ast.arguments]) -> str:
    """`functions` are the C functions that wrappers call as `_s.name`, with their parameters."""
    lines = source.split("\n")
    nodes = list(ast.walk(ast.parse(source)))
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name == "__init_subclass__":
            _alias_hook(lines, node)
    insertions = [_skipped(node, functions) for node in nodes if isinstance(node, ast.Call)]
    for line, column, text in sorted(filter(None, insertions), reverse=True):
        encoded = lines[line - 1].encode()  # Columns count bytes.
        lines[line - 1] = encoded[:column].decode() + text + encoded[column:].decode()
    return "\n".join(lines)


def _alias_hook(lines: list[str], method: ast.FunctionDef) -> None:
    """An extension type may have `__init_subclass__` only as another method's second name.

    The two lines for that take the place of the blank ones around the method.
    """
    first, after = method.lineno - 1, method.end_lineno or 0
    lines[first - 1] = "    @classmethod"
    lines[first] = lines[first].replace(method.name, "_subclassed")
    lines[after] = "    __init_subclass__ = _subclassed"


def _skipped(call: ast.Call, functions: Mapping[str, ast.arguments]) -> tuple[int, int, str] | None:
    """A C function can leave out only its last arguments. Return where to give the others."""
    if not call.keywords or not isinstance(call.func, ast.Attribute):
        return None
    if ast.unparse(call.func.value) != "_s" or call.func.attr not in functions:
        return None
    parameters = functions[call.func.attr]
    names = [parameter.arg for parameter in parameters.args]
    defaults = dict(zip(names[::-1], parameters.defaults[::-1], strict=False))
    given = {keyword.arg for keyword in call.keywords}
    last = max(index for index, name in enumerate(names) if name in given)
    skipped = [name for name in names[len(call.args) : last] if name not in given]
    text = "".join(f"{name}={ast.unparse(defaults[name])}, " for name in skipped)
    return call.keywords[0].lineno, call.keywords[0].col_offset, text
