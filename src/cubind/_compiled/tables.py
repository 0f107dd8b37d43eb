"""Write the Cython module through which compiled code calls a library's functions.

Each function has a slot for its address, which `find` fills at the first call.
"""

from __future__ import annotations

import re

_DECLARATION = re.compile(r"^(.*) (\w+)\((.*)\);$", re.MULTILINE)
_TEXT = "const char *"

_HEAD = """\
from libc.string cimport memset

cdef void *slots[{count}]
find = None

def forget():
    memset(slots, 0, sizeof(slots))

cdef void *fill(int index, const char *symbol) except NULL:
    slots[index] = <void *><size_t>find(symbol.decode())
    return slots[index]

cdef const char *text(object given) except? NULL:
    return <const char *>given if isinstance(given, bytes) else <const char *>NULL
"""

_FUNCTION = """
{prototype}:
    cdef void *function = slots[{index}] if slots[{index}] else fill({index}, "{symbol}")
{texts}    with nogil:
        {returns}(<{result} (*)({types}) noexcept nogil>function)({arguments})
"""


def table_files(declarations: str, wanted: set[str] | None) -> tuple[str, str]:
    """Return the `.pxd` and the `.pyx` for the `wanted` symbols of a `calls.cdef`, or for all."""
    functions = _DECLARATION.findall(declarations)
    functions = [each for each in functions if wanted is None or each[1] in wanted]
    prototypes, bodies = ["from libc.stdint cimport *"], [_HEAD.format(count=len(functions) + 1)]
    for index, (result, symbol, parameters) in enumerate(functions):
        types = [] if parameters == "void" else parameters.split(", ")
        given = [f"{'object' if ctype == _TEXT else ctype} a{at}" for at, ctype in enumerate(types)]
        failure = "except *" if result == "void" else f"except? <{result}>-1"
        prototypes.append(f"cdef {result} {symbol}({', '.join(given)}) {failure}")
        texts = [at for at, ctype in enumerate(types) if ctype == _TEXT]
        body = _FUNCTION.format(
            prototype=prototypes[-1],
            index=index,
            symbol=symbol,
            texts="".join(f"    cdef const char *t{at} = text(a{at})\n" for at in texts),
            returns="" if result == "void" else "return ",
            result=result,
            types=", ".join(types),
            arguments=", ".join(f"{'t' if at in texts else 'a'}{at}" for at in range(len(types))),
        )
        bodies.append(body)
    return "\n".join(prototypes) + "\n", "".join(bodies)
