"""Guess entries, from a library's reviewed ones and from types and names. No guess is applied."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from cubind.generator import ctree
from cubind.generator.ctree import CType, Member, bare
from cubind.generator.schema import Entry, FunctionSpec
from cubind.generator.values import Values, is_byte, is_integer

_COUNT = re.compile(r"(?i:^count|_count$|^n$|^len|length)|^n(um)?[A-Z_]|Num")
_EXPLAINING = ("length", "closure", "values", "filled")
_SIZE = re.compile(r"(?i)size|bytes|^len|length")


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)}


def _overlap(these: set[str], those: set[str]) -> float:
    return len(these & those) / len(these | those)


def _named(data: Any) -> set[str]:
    """Return every word in the values of an entry, among them the parameters that it names."""
    if isinstance(data, dict | list):
        return set().union(*map(_named, data.values() if isinstance(data, dict) else data))
    return set(re.findall(r"\w+", data)) if isinstance(data, str) else set()


def closest(name: str, candidates: Sequence[str]) -> str | None:
    """Return the candidate most of whose words are in `name`, in full or abbreviated."""
    words, initials = _words(name), "".join(part[:1] for part in name.lower().split("_"))

    def weight(word: str) -> float:
        short = any(re.match(".*".join(word[:5]), other) for other in words) or word in initials
        return 1 if word in words else 0.75 * (short and len(word) > 1)

    scored = [
        (sum(map(weight, _words(other))) / max(len(_words(other)), 1), len(other), other)
        for other in candidates
    ]
    return max(scored)[2] if scored and max(scored)[0] >= 0.5 else None


class Guesser:
    def __init__(self, values: Values) -> None:
        self.values, self.spec, self.header = values, values.spec, values.header

    def opaque(self, ctype: CType | None) -> str | None:
        """Name a pointer to an undefined struct that is not yet a handle."""
        if not isinstance(ctype, ctree.Typedef) or self.values.names.handle(ctype):
            return None
        target = bare(target_of(ctype) or ctree.VOID)
        return ctype.name if isinstance(target, ctree.Record) and target.members is None else None

    def twin(self, function: ctree.Function) -> dict[str, Any] | None:
        twins = self.spec.library.twins
        if twins is None or twins.library not in self.values.used:
            return None
        library = self.values.used[twins.library]
        name = twins.prefix[1] + function.name.removeprefix(twins.prefix[0])
        other = library.header.functions.get(name)
        alike = other and len(other.signature.parameters) == len(function.signature.parameters)
        return {"twin": True} if alike and name in library.spec.functions else None

    def entries(self, function: ctree.Function) -> dict[str, Any]:
        if function.signature.variadic:
            return {"skip": "it is variadic"}
        parameters, entries = function.signature.parameters, {}
        like, inherited = self._predecessor(function)
        for member in parameters:
            if member.name not in inherited:
                found, guess = self._precedent(function, member)
                entries[member.name] = (
                    guess if found else self.guess(member, parameters, "functions")
                )
        for entry in [*entries.values(), *inherited.values()]:
            for key in _EXPLAINING if isinstance(entry, dict) else ():
                entries.pop(entry.get(key), None)  # that entry explains it
        entries = {
            name + "_" * (name in FunctionSpec.model_fields): entry
            for name, entry in entries.items()
            if entry is not None
        }
        if is_byte(target_of(function.signature.result) or ctree.INT):
            entries["returns"] = "string"
        return ({"like": like} if like else {}) | entries

    def _predecessor(self, function: ctree.Function) -> tuple[str | None, dict[str, Any]]:
        """Return another version of the function whose entry this can be `like`, and its keys."""
        name = re.sub(r"_v\d+$", "", function.name)
        item, own = self.spec.functions.get(name), {p.name for p in function.signature.parameters}
        if not (item and item.value and self.spec.release) or item.inherited or item.value.twin:
            return None, {}
        if item.value.skip or item.value.manual or item.value.since or item.value.until:
            return None, {}
        data = item.value.model_dump(exclude_unset=True)
        kept = {key: data[key] for key in data.keys() & own}
        whole = {key: data[key] for key in data.keys() & FunctionSpec.model_fields.keys()}
        lost = item.value.entries.keys() - own
        return (None, {}) if _named([kept, whole]) & lost else (name, kept)

    def _precedent(self, function: ctree.Function, member: Member) -> tuple[bool, Any]:
        """Return the entry of a parameter of this name and type, in the most similar function."""
        own, best = {p.name for p in function.signature.parameters}, None
        for other, entry in self._parameters.get(_likeness(member), ()):
            theirs = {parameter.name for parameter in other.signature.parameters}
            data = (
                entry.model_dump(exclude_unset=True, exclude={"default", "note"}) if entry else {}
            )
            words = _words(function.name), _words(other.name)
            # Only the same verb says who owns what.
            foreign = data.keys() & {"release", "releases"} and words[1] - words[0]
            explained = (
                not entry and target_of(member.type) and not self.values.names.handle(member.type)
            )
            if not (foreign or explained or "cases" in data or _named(data) & theirs - own):
                score = _overlap(*words) + _overlap(own, theirs)
                best = max(best or (score, data), (score, data), key=lambda pair: pair[0])
        if best is None:
            return False, None
        return True, best[1]["direction"] if list(best[1]) == ["direction"] else best[1] or None

    def guess(self, member: Member, siblings: Sequence[Member], section: str) -> Any:
        """Go by the type and the name."""
        handle = self.values.names.handle(member.type)
        if handle:
            return "device" if handle.base == "Pointer" else None
        if isinstance(union := bare(member.type), ctree.Record) and union.union:
            return self.union([inner.name for inner in ctree.flatten(union)], siblings)
        if target_of(member.type) and not self.opaque(member.type):
            return self._pointer(member, siblings, section)
        return "int" if is_integer(member.type) and member.name.lower().endswith("flags") else None

    def _pointer(self, member: Member, siblings: Sequence[Member], section: str) -> Any:
        pointer = bare(member.type)
        assert isinstance(pointer, ctree.Pointer)
        target = bare(pointer.target)
        integers = [other.name for other in siblings if is_integer(other.type)]
        count = next(filter(_COUNT.search, integers), None)
        if isinstance(target, ctree.Signature):
            data = next((m.name for m in siblings if target_of(m.type) == ctree.VOID), None)
            scope = {"scope": "call"} if section == "functions" else {}
            return scope | {"closure": data} if data else "address"
        if target == ctree.VOID:
            size = next(filter(_SIZE.search, integers), None)
            if size is None:
                return "closure" if section == "callbacks" else "address"
            return {"memory": "host", "size": size} | ({} if pointer.const else {"access": "write"})
        if section == "functions" and (pointer.declared_length or 0) > 1:
            return _array(pointer, pointer.declared_length)
        if is_byte(target) and pointer.const and not count:
            return "string"
        is_struct = isinstance(target, ctree.Record) and target.members is not None
        if section != "functions":
            return {"length": count} if count else "in" if is_struct else "address"
        if not pointer.const and (is_byte(target) or pointer.declared_length == 0):
            if length := next(filter(_SIZE.search, integers), count):
                return _array(pointer, length)
            return {"memory": "host", "access": "write"}  # Only the caller knows how long it is.
        if count and (pointer.const or re.search("(?<!Param)s$|Array$|List$", member.name)):
            return _array(pointer, count)
        if pointer.declared_length == 0:
            return "host"
        if is_struct and member.name.lower().endswith(("params", "desc", "config")):
            return "in"
        if pointer.const:
            return "in" if is_struct else {"direction": "in", "length": 1}
        inner = target_of(pointer.target)
        if inner is None or self.opaque(pointer.target) or self.values.names.handle(pointer.target):
            flags = is_integer(target) and member.name.lower().endswith("flags")
            return {"direction": "out", "type": "int"} if flags else "out"
        return {"direction": "out", "string" if is_byte(inner) else "address": True}

    @cached_property
    def _parameters(self) -> dict[tuple[str, str], list[tuple[ctree.Function, Entry | None]]]:
        """Map a name and a type to the reviewed functions that take it, with its entry there."""
        found = defaultdict(list)
        for name, item in self.spec.functions.items():
            function, entry = self.header.functions.get(name), item.value
            if (
                function
                and entry
                and not (entry.skip or entry.manual or name in self.values.left_out)
            ):
                for member in function.signature.parameters:
                    found[_likeness(member)].append((function, entry.entries.get(member.name)))
        return found

    def union(self, members: Sequence[str], beside: Sequence[Member]) -> dict[str, Any] | None:
        for tag in beside:
            if isinstance(enum := bare(tag.type), ctree.Enum):
                cases = {name: closest(name, members) for name in enum.members}
                if any(cases.values()):
                    return {"selector": tag.name, "cases": cases}
        return None


def _array(pointer: ctree.Pointer, length: int | str | None) -> dict[str, Any]:
    entry: dict[str, Any] = {"direction": "in" if pointer.const else "out", "length": length}
    if not pointer.const and ctree.spell(bare(pointer.target)) == "char":
        entry["string"] = True
    return entry


def _likeness(member: Member) -> tuple[str, str]:
    """A parameter's name and type, with pointers to any struct alike."""
    if isinstance(member.type, ctree.Pointer) and member.type.declared_length is not None:
        return member.name, f"{ctree.spell(member.type)}[{member.type.declared_length}]"
    target = bare(target_of(member.type) or ctree.VOID)
    is_struct = isinstance(target, ctree.Record) and target.members is not None
    const = "const" in ctree.spell(member.type)
    return member.name, f"{'const ' * const}struct *" if is_struct else ctree.spell(member.type)


def target_of(ctype: CType) -> CType | None:
    pointer = bare(ctype)
    return pointer.target if isinstance(pointer, ctree.Pointer) else None
