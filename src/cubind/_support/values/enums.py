"""Base classes of the generated enums."""

from __future__ import annotations

import enum
from typing import Any, Self

from cubind._support.core.numbers import INT32, UINT32, UINT64, Integer, member


class _Checked:
    """Conversion of arguments, for both kinds of enum."""

    @classmethod
    def _storage(cls) -> Integer:
        return UINT32

    @classmethod
    def _accept(cls, value: Any, where: str, storage: Integer | None = None) -> int:
        return member(cls, value, where, storage or cls._storage())


class _ChoiceType(enum.EnumType):
    def __contains__(cls, value: object) -> bool:
        """Accept a plain number too, which Python 3.11 does not."""
        return isinstance(value, cls) or value in cls.__members__.values()


class Choice(_Checked, enum.IntEnum, metaclass=_ChoiceType):
    """One value of several. A value newer than the bindings is kept, and named by its number."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, int):
            return None
        newer = int.__new__(cls, value)
        newer._name_, newer._value_ = str(value), value
        return newer

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self.name}: {self.value}>"

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (int(self),)


class SignedChoice(Choice):
    """A choice with a negative member, which C stores as `int`."""

    @classmethod
    def _storage(cls) -> Integer:
        return INT32


class Flags(_Checked, enum.IntFlag):
    """A set of bits. The bits under `_choices` hold one choice instead.

    `enum` gives each subclass the standard operators again, so each names these two itself.
    """

    _choices = enum.nonmember(0)

    def __str__(self) -> str:
        value, mask = int(self), self._choices
        names = {int(known): name for name, known in [*self.__class__.__members__.items()][::-1]}
        if not value:
            return names.get(0, "0")
        choice, bits = value & mask, value & ~mask
        parts = [1 << bit for bit in range(bits.bit_length()) if bits >> bit & 1]
        return "|".join(names.get(part, hex(part)) for part in [choice, *parts] if part)

    def __format__(self, specification: str) -> str:
        return format(int(self), specification) if specification else str(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self}: {int(self)}>"

    def __or__(self, other: int) -> Self:
        if type(other) is not type(self):
            other = self._accept(other, f"a value combined with {self}")
        return type(self)(int(self) | int(other))

    def __invert__(self) -> Self:
        """Flip every bit, so that `flags & ~bit` keeps those that are newer than the bindings."""
        wide = max(self, *self.__class__.__members__.values()) > UINT32.highest
        return type(self)(int(self) ^ (UINT64 if wide else UINT32).highest)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (int(self),)
