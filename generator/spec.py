"""Load and validate one library's folder of specs."""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from cubind.generator import schema
from cubind.generator.problems import Place, Problem, Problems, did_you_mean, shown
from cubind.generator.yamlfile import Document, read_yaml

T = TypeVar("T")

MAX_FAMILY = 256
TAKEN_MODULES = ("constants", "errors", "extras", "handles", "manual", "raw")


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


@dataclass
class Spec:
    name: str
    library: schema.LibrarySpec
    source: Source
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
                known = {key for kind in schema.Model.__subclasses__() for key in kind.model_fields}
                message = f"unknown key.{did_you_mean(keys[-1], known - {keys[-1]})}"
            if tuple(keys) not in reported:
                reported.add(tuple(keys))
                problems.add(
                    source.document.place(path), f"{'.'.join(keys) or 'the file'}: {message}"
                )
        return None


def load_spec(folder: Path, problems: Problems, use: Callable[[str], Spec] | None = None) -> Spec:
    """`use` gives the specs of a library under `uses`."""
    document = read_yaml(folder / "library.yaml", problems)
    library = validate(schema.LibrarySpec, document.data, Source(document), problems)
    if library is None or not _is_module_name(folder.name):
        if library:
            problems.add(Place(shown(folder)), "the folder's name must be a Python module name")
        problems.raise_if_any()
    spec = Spec(folder.name, library, Source(document))
    for name in library.uses:
        spec.used[name] = use(name) if use else load_spec(folder.with_name(name), problems)
        spec.named |= spec.used[name].named
    topics: dict[str, Document] = {}
    for path in sorted(folder.glob("[!.]*.yaml")):
        if path.name != "library.yaml":
            with problems.collect():
                topics[path.stem] = _read_topic(path, problems)
    for topic in topics.values():
        spec.named |= topic.data.get("shorthands") or {}
    for name, topic in topics.items():
        for section, entries in topic.data.items():
            for key, data in (entries or {}).items():
                with problems.collect():
                    _add(spec, name, Source(topic, (section, key)), data, problems)
    return spec


def _is_module_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_]*", name)) and not keyword.iskeyword(name)


def _read_topic(path: Path, problems: Problems) -> Document:
    if not _is_module_name(path.stem) or path.stem in TAKEN_MODULES:
        taken = ", ".join(TAKEN_MODULES)
        raise Problem(Place(shown(path)), f"the name must suit a Python module, and not be {taken}")
    document = read_yaml(path, problems)
    shape = dict[str, dict[str, Any] | None]
    data = validate(shape, document.data or {}, Source(document), problems) or {}
    for section in data.keys() - schema.SECTIONS.keys():
        hint = did_you_mean(section, schema.SECTIONS)
        problems.add(document.place([section]), f"unknown section {section}.{hint}")
    document.data = {section: data[section] for section in data if section in schema.SECTIONS}
    return document


def _add(spec: Spec, topic: str, source: Source, data: Any, problems: Problems) -> None:
    section, key = source.path
    value = validate(
        schema.SECTIONS[section], {} if data is None else data, source, problems, spec.named
    )
    item = Item(value, source, topic, family(key, source.place))
    table = getattr(spec, section)
    for name in item.names:
        if name in table:
            problems.add(
                source.place, f"{name} already has an entry, at {table[name].source.place}"
            )
        else:
            table[name] = item
