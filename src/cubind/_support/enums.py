"""Base classes of the generated enums."""

from __future__ import annotations

import enum

from cubind._support.numbers import INT32, UINT32, UINT64, Integer
from cubind._typing import Any, Self


class _Checked:
    """Conversion of arguments, for both kinds of enum."""

    @classmethod
    def _storage(cls) -> Integer:
        return UINT32

    @classmethod
    def _accept(cls, value: Any, where: str, storage: Integer | None = None) -> int:
        if type(value) is int and storage and storage.lowest <= value <= storage.highest:
            return value
        if isinstance(value, enum.Enum) and not isinstance(value, cls):
            raise TypeError(f"{where} must be a {cls.__name__} or an int, not {value!r}")
        return (storage or cls._storage()).accept(value, where)


class _ChoiceType(enum.EnumType):
    """Adds the members to a finished, empty enum, which is five times as fast as `enum`'s way."""

    @classmethod
    def __prepare__(cls, name: str, bases: tuple[type, ...], **keywords: Any) -> Any:  # type: ignore[override]
        return {}

    def __new__(cls, name: str, bases: tuple[type, ...], body: Any, **keywords: Any) -> Any:
        members = {k: value for k, value in body.items() if type(value) is int and k[-2:] != "__"}
        if any(key[0] == "_" or key.islower() for key in members):
            members = {}  # `enum` has rules of its own for names such as `value`
        rest = super().__prepare__(name, bases)
        rest.update({key: value for key, value in body.items() if key not in members})
        made: Any = super().__new__(cls, name, bases, rest, **keywords)
        names, by_name, by_value = made._member_names_, made._member_map_, made._value2member_map_
        for key, value in members.items():
            if value not in by_value:
                member = by_value[value] = int.__new__(made, value)
                member._name_, member._value_, member._sort_order_ = key, value, len(names)
                member.__objclass__ = made
                names.append(key)
            by_name[key] = by_value[value]
            type.__setattr__(made, key, by_value[value])
        return made

    def __contains__(cls, value: object) -> bool:
        return isinstance(value, cls) or (
            isinstance(value, int) and value in cls._value2member_map_
        )


class Choice(_Checked, enum.IntEnum, metaclass=_ChoiceType):
    """One value of several. A value newer than the bindings is kept, and named by its number."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, int):
            return None
        member = int.__new__(cls, value)
        member._name_, member._value_ = str(value), value
        return member

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self.name}: {self.value}>"

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (int(self),)


class SignedChoice(Choice):
    """A choice with a negative member, which C stores as `int`."""

    @classmethod
    def _storage(cls) -> Integer:
        return INT32


class _FlagsType(enum.EnumType):
    def __init__(cls, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        # `enum` gives every subclass the standard operators again, which would hide ours.
        for name in {"__or__", "__invert__"} & vars(cls).keys() if cls.__members__ else ():
            delattr(cls, name)


class Flags(_Checked, enum.IntFlag, metaclass=_FlagsType):
    """A set of bits. The bits under `_choices` hold one choice instead."""

    _choices = enum.nonmember(0)

    def __str__(self) -> str:
        value, mask = int(self), self._choices
        names = {int(member): name for name, member in [*self.__class__.__members__.items()][::-1]}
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
