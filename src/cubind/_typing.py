"""What the bindings use of `typing`, without its import.

That import, with `re` and the compiler that reads string annotations, would add a quarter to the
time to a program's first call. Type checkers see the real names.
"""

from __future__ import annotations

TYPE_CHECKING = False

__all__ = [
    "TYPE_CHECKING",
    "Any",
    "ClassVar",
    "Generic",
    "NamedTuple",
    "NoReturn",
    "Protocol",
    "Self",
    "TypeAlias",
    "TypeVar",
    "dataclass_transform",
    "overload",
]

if TYPE_CHECKING:
    from typing import (
        Any,
        ClassVar,
        Generic,
        NamedTuple,
        NoReturn,
        Protocol,
        Self,
        TypeAlias,
        TypeVar,
        dataclass_transform,
        overload,
    )
else:
    from collections import namedtuple
    from types import GenericAlias

    class Generic:
        __slots__ = ()
        __class_getitem__ = classmethod(GenericAlias)

    class _NamedTupleType(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            defaults = [body.pop(field) for field in fields if field in body]
            result = namedtuple(name, fields, defaults=defaults)
            for key, value in body.items():
                setattr(result, key, value)
            return result

    class NamedTuple(metaclass=_NamedTupleType):
        pass

    def TypeVar(name, bound=object):
        return object

    def overload(function):
        return function

    def dataclass_transform(**options):
        return overload

    Any = NoReturn = Protocol = Self = TypeAlias = object
    ClassVar = Generic
