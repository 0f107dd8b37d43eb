"""Say what to paste, and where, for each unreviewed declaration."""

from __future__ import annotations

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from cubind.generator import ctree, ledger
from cubind.generator.ctree import Member, bare
from cubind.generator.guesses import Guesser, closest, target_of
from cubind.generator.problems import Paste, Unreviewed, shown
from cubind.generator.spec import HISTORY, Item, Source
from cubind.generator.values import Site, Values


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


class _Adviser(Guesser):
    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.new_handles: set[str] = set()

    def file(self, topic: str) -> str:
        return shown(self.spec.folder / f"{topic}.yaml")

    def pastes(self, problem: Unreviewed) -> Iterator[Paste]:
        name, about = problem.name, problem.about
        match about:
            case ctree.Function():
                yield from self._handles(about.signature.parameters)
                entry = self.twin(about) or self.entries(about)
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
                case = "int" if about.members is None else self._member_for(name, about.members)
                yield _paste(about.source.document.file, about.source.path, {name: case})
            case Arm():
                problem.declaration = ctree.declare(about.member)
                yield from self._arm(name.rpartition(".")[0], about)
            case None if self.spec.release and self.spec.supported:
                # The header lacks it: this release is older or newer than those recorded.
                first, last = self.spec.supported[0], self.spec.supported[-1]
                path = ("since", str(first)) if self.spec.release < first else ("until", str(last))
                yield Paste(shown(self.spec.folder / HISTORY), path, f"- {name}")

    def _member_for(self, tag: str, members: Sequence[str]) -> str | None:
        """A new tag most likely selects a new member."""
        arms = [p.about for p in self.values.problems.unreviewed if isinstance(p.about, Arm)]
        new = [arm.member.name for arm in arms if arm.member.name in members]
        return closest(tag, new) or closest(tag.rpartition("_")[2], members)

    def _declaration(self, site: Site) -> str:
        function = self.header.functions.get(site.label.rpartition(".")[0])
        member = Member(site.name, site.type, site.place)
        return function.prototype if function else ctree.declare(member)

    def _change(self, name: str, change: Change) -> Iterator[Paste]:
        release, supported = self.spec.release, self.spec.supported
        older = release if release and supported and release < supported[-1] else None
        line = ledger.Line(name, change.now, older)
        yield Paste(shown(self.spec.folder / ledger.FILE), (), str(line))
        if not change.fits:
            function, item = self.header.functions[name], self.spec.functions[name]
            yield from self._handles(function.signature.parameters)
            entry = self.entries(function)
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
        guess = {site.name: self.guess(member, siblings, section)}
        if guess[site.name] is None and isinstance(union := bare(site.type), ctree.Record):
            owner, item = site.label, self.spec.structs.get(site.label)  # it has no tag
            guess = {"unions": [{"members": [inner.name for inner in ctree.flatten(union)]}]}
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
            union = self.union(arm.siblings, others) or {"members": list(arm.siblings)}
            if arm.member.name == arm.siblings[0]:
                item = self.spec.structs.get(owner)
                yield self._add("structs", owner, item, {"unions": [union]})

    def _handles(self, members: Sequence[Member]) -> Iterator[Paste]:
        for member in members:
            name = self.opaque(member.type) or self.opaque(target_of(member.type))
            if name and name not in self.new_handles:
                self.new_handles.add(name)
                yield Paste(self.spec.source.document.file, ("handles",), f"{name}: {{}}")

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
