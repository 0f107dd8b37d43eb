"""Guess the entry of an unreviewed declaration, for a person to check. Nothing applies a guess."""

from __future__ import annotations

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from cubind.generator import ctree, ledger
from cubind.generator.ctree import CType, Member, bare
from cubind.generator.problems import Paste, Unreviewed, shown
from cubind.generator.schema import Entry, FunctionSpec
from cubind.generator.spec import HISTORY, Item, Source
from cubind.generator.values import Site, Values, is_byte, is_integer

_COUNT = re.compile(r"(?i:^count|_count$|^n$|^len|length)|^n(um)?[A-Z_]|Num")
_EXPLAINING = ("length", "closure", "values", "filled")
_SIZE = re.compile(r"(?i)size|bytes|^len|length")


@dataclass(frozen=True)
class Change:
    """A declaration that no longer reads as it did. `fits` says whether its entry still does."""

    was: str
    now: str
    fits: bool = True


@dataclass(frozen=True)
class Case:
    """A member of `enum` without a case. `members` are those of the union that it may select."""

    enum: str
    source: Source
    members: Sequence[str] | None


@dataclass(frozen=True)
class Arm:
    """A member of a union that nothing selects."""

    member: Member
    siblings: Sequence[str]
    source: Source | None
    """The `unions` entry that lists its siblings, if it has no tag."""
    tagged: bool


def advise(values: Values) -> None:
    """Give each unreviewed declaration its C text, and something to paste."""
    adviser = _Adviser(values)
    for problem in values.problems.unreviewed:
        problem.pastes = list(adviser.pastes(problem))


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)}


def _overlap(these: set[str], those: set[str]) -> float:
    return len(these & those) / len(these | those)


def _named(data: Any) -> set[str]:
    """Return every word in the values of an entry, among them the parameters that it names."""
    if isinstance(data, dict | list):
        return set().union(*map(_named, data.values() if isinstance(data, dict) else data))
    return set(re.findall(r"\w+", data)) if isinstance(data, str) else set()


def _closest(name: str, candidates: Sequence[str]) -> str | None:
    """Return the candidate most of whose words are in `name`."""
    words = _words(name)
    scored = [
        (len(words & _words(other)) / max(len(_words(other)), 1), len(other), other)
        for other in candidates
    ]
    return max(scored)[2] if scored and max(scored)[0] >= 0.5 else None


def _paste(file: str, path: Sequence[Any], data: dict[str, Any]) -> Paste:
    """Spell `data` as the specs do: a line for each key and for each key of its own."""

    def styled(value: Any, depth: int) -> Any:
        if not isinstance(value, dict):
            return value
        mapping = CommentedMap({key: styled(item, depth + 1) for key, item in value.items()})
        if depth > 1:
            mapping.fa.set_flow_style()
        return mapping

    yaml, text = YAML(), io.StringIO()
    yaml.width, yaml.default_flow_style = 1000, False
    yaml.representer.ignore_aliases = lambda value: True
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(styled(data, 0), text)
    return Paste(file, tuple(path), text.getvalue().rstrip())


class _Adviser:
    def __init__(self, values: Values) -> None:
        self.values, self.spec, self.header = values, values.spec, values.header
        self.new_handles: set[str] = set()

    def file(self, topic: str) -> str:
        return shown(self.spec.folder / f"{topic}.yaml")

    def pastes(self, problem: Unreviewed) -> Iterator[Paste]:
        name, about = problem.name, problem.about
        match about:
            case ctree.Function():
                yield from self._handles(about.signature.parameters)
                entry = self._twin(about) or self._entries(about)
                yield _paste(self.file(self._topic_near(about)), ["functions"], {name: entry})
            case Change():
                problem.declaration = f"was: {about.was}\nnow: {about.now}"
                yield from self._change(name, about)
            case Site():
                problem.declaration = self._declaration(about)
                yield from self._handles([Member(about.name, about.type, about.place)])
                yield from self._site(about)
            case Case():
                value = self.header.values.get(name)
                problem.declaration = f"enum {about.enum} {{ {name} = {value} }}"
                case = "int" if about.members is None else _closest(name, about.members)
                yield _paste(about.source.document.file, about.source.path, {name: case})
            case Arm():
                problem.declaration = f"{ctree.spell(about.member.type)} {about.member.name};"
                yield from self._arm(name.rpartition(".")[0], about)
            case None if self.spec.release and self.spec.supported:
                # The header lacks it: this release is older or newer than those recorded.
                first, last = self.spec.supported[0], self.spec.supported[-1]
                path = ("since", str(first)) if self.spec.release < first else ("until", str(last))
                yield Paste(shown(self.spec.folder / HISTORY), path, f"- {name}")

    def _declaration(self, site: Site) -> str:
        function = self.header.functions.get(site.label.rpartition(".")[0])
        return function.prototype if function else f"{ctree.spell(site.type)} {site.name};"

    def _change(self, name: str, change: Change) -> Iterator[Paste]:
        release, supported = self.spec.release, self.spec.supported
        older = release if release and supported and release < supported[-1] else None
        line = ledger.Line(name, change.now, older)
        yield Paste(shown(self.spec.folder / ledger.FILE), (), str(line))
        if not change.fits:
            function, item = self.header.functions[name], self.spec.functions[name]
            yield from self._handles(function.signature.parameters)
            entry = self._entries(function)
            if release:
                dated = {"until" if older else "since": str(release)} | entry
                topic = f"release_{release.major}_{release.minor}"
                yield _paste(self.file(topic), ["functions"], {name: dated})
            else:
                yield _paste(item.source.document.file, ["functions"], {name: entry})

    def _site(self, site: Site) -> Iterator[Paste]:
        owner = site.label.rpartition(".")[0]
        record = self.values.names.records.get(owner)
        item: Item[Any] | None
        if function := self.header.functions.get(owner):
            section, item = "functions", self.spec.functions.get(owner)
            siblings = function.signature.parameters
        elif record:
            section, item = "structs", self.spec.structs.get(owner)
            siblings = tuple(ctree.flatten(record))
        else:
            section, item, siblings = "callbacks", self.spec.callbacks.get(owner), ()
        member = Member(site.name, site.type, site.place)
        guess = {site.name: self._guess(member, siblings, section) or "address"}
        if section == "callbacks" and site.name == "on_error":
            guess = {"on_error": 0}
        yield self._add(section, owner, item, guess)

    def _add(self, section: str, owner: str, item: Item[Any] | None, keys: dict[str, Any]) -> Paste:
        if item:
            return _paste(item.source.document.file, item.source.path, keys)
        return _paste(self.file(self._topic_of(owner)), [section], {owner: keys})

    def _arm(self, owner: str, arm: Arm) -> Iterator[Paste]:
        if arm.source:
            yield Paste(
                arm.source.document.file, (*arm.source.path, "members"), f"- {arm.member.name}"
            )
        elif not arm.tagged:  # else it comes with the case of its tag
            record = self.values.names.records[owner]
            others = [m for m in ctree.flatten(record) if m.name not in arm.siblings]
            union = self._union(arm.siblings, others) or {"members": list(arm.siblings)}
            if arm.member.name == arm.siblings[0]:
                item = self.spec.structs.get(owner)
                yield self._add("structs", owner, item, {"unions": [union]})

    def _union(self, members: Sequence[str], beside: Sequence[Member]) -> dict[str, Any] | None:
        for tag in beside:
            if isinstance(enum := bare(tag.type), ctree.Enum):
                cases = {name: _closest(name, members) for name in enum.members}
                if any(cases.values()):
                    return {"selector": tag.name, "cases": cases}
        return None

    def _handles(self, members: Sequence[Member]) -> Iterator[Paste]:
        for member in members:
            name = self._opaque(member.type) or self._opaque(_target(member.type))
            if name and name not in self.new_handles:
                self.new_handles.add(name)
                yield Paste(self.spec.source.document.file, ("handles",), f"{name}: {{}}")

    def _opaque(self, ctype: CType | None) -> str | None:
        """Name a pointer to an undefined struct that is not yet a handle."""
        if not isinstance(ctype, ctree.Typedef) or self.values.names.handle(ctype):
            return None
        target = bare(_target(ctype) or ctree.VOID)
        return ctype.name if isinstance(target, ctree.Record) and target.members is None else None

    def _twin(self, function: ctree.Function) -> dict[str, Any] | None:
        twins = self.spec.library.twins
        if twins is None or twins.library not in self.values.used:
            return None
        library = self.values.used[twins.library]
        name = twins.prefix[1] + function.name.removeprefix(twins.prefix[0])
        other = library.header.functions.get(name)
        alike = other and len(other.signature.parameters) == len(function.signature.parameters)
        return {"twin": True} if alike and name in library.spec.functions else None

    def _entries(self, function: ctree.Function) -> dict[str, Any]:
        if function.signature.variadic:
            return {"skip": "it is variadic"}
        parameters, entries = function.signature.parameters, {}
        like, inherited = self._predecessor(function)
        for member in parameters:
            if member.name not in inherited:
                found, guess = self._precedent(function, member)
                entries[member.name] = (
                    guess if found else self._guess(member, parameters, "functions")
                )
        for entry in [*entries.values(), *inherited.values()]:
            for key in _EXPLAINING if isinstance(entry, dict) else ():
                entries.pop(entry.get(key), None)  # that entry explains it
        entries = {
            name + "_" * (name in FunctionSpec.model_fields): entry
            for name, entry in entries.items()
            if entry is not None
        }
        if is_byte(_target(function.signature.result) or ctree.INT):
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
        for other, entry in self._parameters.get((member.name, ctree.spell(member.type)), ()):
            theirs = {parameter.name for parameter in other.signature.parameters}
            data = (
                entry.model_dump(exclude_unset=True, exclude={"default", "note"}) if entry else {}
            )
            words = _words(function.name), _words(other.name)
            # Only the same verb says who owns what.
            foreign = data.keys() & {"release", "releases"} and words[1] - words[0]
            explained = (
                not entry and _target(member.type) and not self.values.names.handle(member.type)
            )
            if not (foreign or explained or "cases" in data or _named(data) & theirs - own):
                score = _overlap(*words) + _overlap(own, theirs)
                best = max(best or (score, data), (score, data), key=lambda pair: pair[0])
        if best is None:
            return False, None
        return True, best[1]["direction"] if list(best[1]) == ["direction"] else best[1] or None

    def _guess(self, member: Member, siblings: Sequence[Member], section: str) -> Any:
        """Go by the type and the name."""
        handle = self.values.names.handle(member.type)
        if handle:
            return "device" if handle.base == "Pointer" else None
        if isinstance(union := bare(member.type), ctree.Record) and union.union:
            return self._union([inner.name for inner in ctree.flatten(union)], siblings)
        if _target(member.type) and not self._opaque(member.type):
            return self._pointer(member, siblings, section)
        return "int" if is_integer(member.type) and member.name.lower().endswith("flags") else None

    def _pointer(self, member: Member, siblings: Sequence[Member], section: str) -> Any:
        pointer = bare(member.type)
        assert isinstance(pointer, ctree.Pointer)
        target = bare(pointer.target)
        integers = [other.name for other in siblings if is_integer(other.type)]
        count = next(filter(_COUNT.search, integers), None)
        if isinstance(target, ctree.Signature):
            data = next((m.name for m in siblings if _target(m.type) == ctree.VOID), None)
            scope = {"scope": "call"} if section == "functions" else {}
            return scope | {"closure": data} if data else "address"
        if target == ctree.VOID:
            size = next(filter(_SIZE.search, integers), None)
            if size is None:
                return "closure" if section == "callbacks" else "address"
            return {"memory": "host", "size": size} | ({} if pointer.const else {"access": "write"})
        if is_byte(target) and pointer.const and not count:
            return "string"
        is_struct = isinstance(target, ctree.Record) and target.members is not None
        if section != "functions":
            return {"length": count} if count else "in" if is_struct else "address"
        if count and (pointer.const or re.search("(?<!Param)s$|Array$|List$", member.name)):
            return {"direction": "in" if pointer.const else "out", "length": count}
        if is_struct and member.name.lower().endswith(("params", "desc", "config")):
            return "in"
        if pointer.const:
            return "in" if is_struct else {"direction": "in", "length": 1}
        inner = _target(pointer.target)
        if (
            inner is None
            or self._opaque(pointer.target)
            or self.values.names.handle(pointer.target)
        ):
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
                    key = member.name, ctree.spell(member.type)
                    found[key].append((function, entry.entries.get(member.name)))
        return found

    def _topic_near(self, function: ctree.Function) -> str:
        """Return the topic of the function's closest neighbour in its header."""
        distances = [
            (other.group != function.group, abs(other.place.line - function.place.line), item.topic)
            for name, item in self.spec.functions.items()
            if (other := self.header.functions.get(name))
            and other.place.file == function.place.file
        ]
        return min(distances)[2] if distances else "functions"

    def _topic_of(self, name: str) -> str:
        """Return the topic of a type: its outer struct's, or that of the functions that take it."""
        outer = name.partition(".")[0]
        if outer in self.spec.structs:
            return self.spec.structs[outer].topic
        topics = Counter(
            item.topic if (item := self.spec.functions.get(f.name)) else self._topic_near(f)
            for f in self.header.functions.values()
            if re.search(rf"\b{outer}\b", f.parameters)
        )
        return topics.most_common(1)[0][0] if topics else "types"


def _target(ctype: CType) -> CType | None:
    pointer = bare(ctype)
    return pointer.target if isinstance(pointer, ctree.Pointer) else None
