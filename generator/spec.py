"""Load and validate one library's folder of specs."""

from __future__ import annotations

import keyword
import re
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from cubind.generator import schema
from cubind.generator.problems import GenerationError, Place, Problem, Problems, did_you_mean, shown
from cubind.generator.releases import History, Release, covers
from cubind.generator.yamlfile import Document, read_yaml

T = TypeVar("T")

MAX_FAMILY = 256
TAKEN_MODULES = ("constants", "errors", "extras", "handles", "manual", "raw", "unreviewed")
HISTORY = "releases.yaml"


@dataclass(frozen=True)
class Source:
    """A position in a spec file."""

    document: Document
    path: tuple[Any, ...] = ()

    def __truediv__(self, step: Any) -> Source:
        return Source(self.document, (*self.path, step))

    @property
    def place(self) -> Place:
        return self.document.place(self.path)


@dataclass(frozen=True, eq=False)
class Item(Generic[T]):
    """One entry, shared by the `names` of its family. `value` is None if it is invalid."""

    value: T | None
    source: Source
    topic: str
    names: tuple[str, ...]
    inherited: frozenset[str] = frozenset()
    """The keys that it has from the entry that it is `like`."""


@dataclass
class Spec:
    name: str
    library: schema.LibrarySpec
    source: Source
    folder: Path
    wheels: list[schema.Wheel] = field(default_factory=list)
    """Those of the release that was asked for, or else the pinned ones."""
    release: Release | None = None
    """The release of the header, if that is known."""
    supported: list[Release] = field(default_factory=list)
    """The releases that the specs serve, up to the pinned one."""
    history: History = field(default_factory=History)
    dormant: set[str] = field(default_factory=set)
    """The topics that have entries for other releases."""
    functions: dict[str, Item[schema.FunctionSpec]] = field(default_factory=dict)
    structs: dict[str, Item[schema.StructSpec]] = field(default_factory=dict)
    callbacks: dict[str, Item[schema.CallbackSpec]] = field(default_factory=dict)
    enums: dict[str, Item[schema.EnumSpec]] = field(default_factory=dict)
    tables: dict[str, Item[dict[str, Any]]] = field(default_factory=dict)
    shorthands: dict[str, Item[schema.Entry]] = field(default_factory=dict)
    used: dict[str, Spec] = field(default_factory=dict)
    named: dict[str, Any] = field(default_factory=dict)
    """The shorthands as they are written."""

    def entry(self, data: Any, source: Source, problems: Problems) -> schema.Entry | None:
        return validate(schema.EntryLike, data, source, problems, self.named)  # type: ignore[no-any-return]


def family(pattern: str, place: Place) -> tuple[str, ...]:
    """Expand `get{A,B}{,_64}` as a shell would."""
    parts = re.split(r"\{([^{}]*)\}", pattern)
    choices = [
        [s.strip() for s in part.split(",")] if at % 2 else [part] for at, part in enumerate(parts)
    ]
    names = tuple("".join(choice) for choice in islice(product(*choices), MAX_FAMILY + 1))
    if len(names) > MAX_FAMILY:
        raise Problem(place, f"{pattern} names more than {MAX_FAMILY} declarations")
    return names


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def validate(model: Any, data: Any, source: Source, problems: Problems, named: Any = None) -> Any:
    try:
        return _adapter(model).validate_python(data, context=named)
    except ValidationError as error:
        reported = set()
        for detail in error.errors():
            path = (*source.path, *detail["loc"])
            # Leave out the names that pydantic gives to the arms of a union.
            keys = [
                str(step) for step in path[1:] or path if re.fullmatch(r"[\w{},. ]+", str(step))
            ]
            keys = [key for key in keys if key not in ("int", "str", "bool", "Extent")]
            message = detail["msg"].removeprefix("Value error, ")
            if detail["type"] == "extra_forbidden":
                kinds = [*schema.Model.__subclasses__(), *schema.Dated.__subclasses__()]
                known = {key for kind in kinds for key in kind.model_fields}
                message = f"unknown key.{did_you_mean(keys[-1], known - {keys[-1]})}"
            if tuple(keys) not in reported:
                reported.add(tuple(keys))
                problems.add(
                    source.document.place(path), f"{'.'.join(keys) or 'the file'}: {message}"
                )
        return None


def load_library(folder: Path, problems: Problems) -> Spec:
    """Load library.yaml, which says where the header is."""
    document = read_yaml(folder / "library.yaml", problems)
    library = validate(schema.LibrarySpec, document.data, Source(document), problems)
    name = folder.resolve().name
    if library is None or not _is_module_name(name):
        if library:
            problems.add(Place(shown(folder)), "the folder's name must be a Python module name")
        problems.raise_if_any()
    return Spec(name, library, Source(document), folder, library.wheels)


def load_topics(spec: Spec, problems: Problems) -> None:
    """Load the entries that hold for `spec.release`."""
    for used in spec.used.values():
        spec.named |= used.named
    topics: dict[str, Document] = {}
    unreadable = Problems()
    for path in sorted(spec.folder.glob("[!.]*.y*ml")):
        with unreadable.collect():
            if path.suffix != ".yaml":
                raise Problem(Place(shown(path)), "the name of a spec file must end in .yaml")
            if path.name == HISTORY:
                spec.history = read_history(path, problems)
            elif path.name != "library.yaml":
                topics[path.stem] = _read_topic(path, problems, unreadable)
    if unreadable.found:  # going on would report each of their entries as missing
        raise GenerationError([*problems.found, *unreadable.found])
    for topic in topics.values():
        spec.named |= topic.data.get("shorthands") or {}
    items = []
    for name, topic in topics.items():
        for section, entries in topic.data.items():
            for key, data in (entries or {}).items():
                with problems.collect():
                    items.append(_item(spec, name, Source(topic, (section, key)), data, problems))
    plain = {
        name: item
        for item in items
        if isinstance(item.value, schema.FunctionSpec)
        and not (item.value.like or any(_dates(item)))
        for name in item.names
    }
    for item in sorted(items, key=lambda item: any(_dates(item))):
        if covers(*_dates(item), spec.release):
            _add(spec, _inherit(item, plain, problems), problems)
        else:
            spec.dormant.add(item.topic)


def read_history(path: Path, problems: Problems) -> History:
    document = read_yaml(path, problems)
    found = validate(schema.HistorySpec, document.data or {}, Source(document), problems)
    since, until = (
        {name: Release.parse(release) for release, names in lists.items() for name in names}
        for lists in ((found.since, found.until) if found else ({}, {}))
    )
    return History(since, until)


def _is_module_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_]*", name)) and not keyword.iskeyword(name)


def _read_topic(path: Path, problems: Problems, unreadable: Problems) -> Document:
    if not _is_module_name(path.stem) or path.stem in TAKEN_MODULES:
        taken = ", ".join(TAKEN_MODULES)
        raise Problem(Place(shown(path)), f"the name must suit a Python module, and not be {taken}")
    document = read_yaml(path, problems)
    shape = dict[str, dict[str, Any] | None]
    data = validate(shape, document.data or {}, Source(document), unreadable) or {}
    for section in (section for section in data if section not in schema.SECTIONS):
        hint = did_you_mean(section, schema.SECTIONS)
        raise Problem(document.place([section]), f"unknown section {ascii(section)[1:-1]}.{hint}")
    document.data = data
    return document


def _item(spec: Spec, topic: str, source: Source, data: Any, problems: Problems) -> Item[Any]:
    section, key = source.path
    value = validate(
        schema.SECTIONS[section], {} if data is None else data, source, problems, spec.named
    )
    return Item(value, source, topic, family(key, source.place))


def _dates(item: Item[Any]) -> tuple[Release | None, Release | None]:
    dated = item.value if isinstance(item.value, schema.Dated) else schema.Dated()
    since, until = (Release.parse(text) if text else None for text in (dated.since, dated.until))
    return since, until


def _inherit(item: Item[Any], plain: dict[str, Item[Any]], problems: Problems) -> Item[Any]:
    """Start a function's entry from the one that it is `like`, and put it in that one's topic."""
    if not isinstance(item.value, schema.FunctionSpec) or not (name := item.value.like):
        return item
    if name not in plain:
        message = f"`like` names {name}, which has no plain entry.{did_you_mean(name, plain)}"
        problems.add((item.source / "like").place, message)
        return replace(item, value=None)
    theirs = (plain[name].value or item.value).model_dump(exclude_unset=True)
    own = item.value.model_dump(exclude_unset=True, exclude={"like"})
    value = schema.FunctionSpec.model_validate(theirs | own)
    return Item(value, item.source, plain[name].topic, item.names, frozenset(theirs.keys() - own))


def _add(spec: Spec, item: Item[Any], problems: Problems) -> None:
    table = getattr(spec, item.source.path[0])
    for name in item.names:
        other = table.get(name)
        if other is None:
            table[name] = item
        elif any(_dates(item)) and not any(_dates(other)):
            table[name] = replace(item, topic=other.topic)  # it stays in its module
        else:
            problems.add(item.source.place, f"{name} already has an entry, at {other.source.place}")
