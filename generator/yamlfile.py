"""Read a YAML file as plain data that remembers the line of every key."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from json import detect_encoding
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from cubind.generator.problems import Place, Problem, Problems, shown

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000
MAX_DEPTH = 20

# Text copied from a web page has them, and YAML would take them for a part of a key.
_INVISIBLE = re.compile(r"^ *(\w+:)?\xa0", re.MULTILINE)
_MERGE = "tag:yaml.org,2002:merge"
# No key takes a fraction or a date, and the release 13.10 is not 13.1.
_TEXT = ("tag:yaml.org,2002:float", "tag:yaml.org,2002:timestamp")


@dataclass
class Document:
    file: str
    text: str = ""
    data: Any = None
    lines: dict[tuple[Any, ...], int] = field(default_factory=dict)

    def place(self, path: Sequence[Any]) -> Place:
        """Return the place of the deepest key on `path` that is written in the file."""
        known: tuple[Any, ...] = ()
        for step in path:
            if (*known, step) in self.lines:
                known = (*known, step)
        return Place(self.file, self.lines.get(known, 1))


def read_yaml(path: Path, problems: Problems) -> Document:
    document = Document(shown(path))
    yaml = YAML(typ="safe", pure=True)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Problem(Place(document.file), f"larger than the limit of {MAX_BYTES} bytes")
        data = path.read_bytes()
        document.text = data.decode(detect_encoding(data), errors="replace")
        if found := _INVISIBLE.search(document.text):
            place = Place(document.file, document.text.count("\n", 0, found.end()) + 1)
            raise Problem(place, "a no-break space, where YAML takes only plain spaces")
        root = yaml.compose(data)
        if root is not None:
            document.data = _Builder(document, yaml, problems).build(root, ())
    except ReaderError as error:
        line = path.read_bytes().count(b"\n", 0, error.position) + 1
        message = f"not UTF-8 text: {error.reason}. Save the file as UTF-8."
        raise Problem(Place(document.file, line), message) from None
    except YAMLError as error:
        mark, reason = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        if "'\\t'" in str(reason):
            reason = "a tab, where YAML takes only spaces"
        raise Problem(
            Place(document.file, mark.line + 1 if mark else 0), f"not YAML: {reason}"
        ) from None
    except RecursionError:
        raise Problem(Place(document.file), f"nested deeper than {MAX_DEPTH} levels") from None
    except OSError as error:
        raise Problem(Place(document.file), f"cannot be read: {error.strerror}") from None
    return document


class _Builder:
    def __init__(self, document: Document, yaml: YAML, problems: Problems) -> None:
        self.document, self.yaml, self.problems = document, yaml, problems
        self.values = 0

    def place(self, node: Any) -> Place:
        return Place(self.document.file, node.start_mark.line + 1)

    def build(self, node: Any, path: tuple[Any, ...], depth: int = 0) -> Any:
        self.values += 1
        if self.values > MAX_VALUES:
            raise Problem(self.place(node), f"aliases expand to more than {MAX_VALUES} values")
        if depth > MAX_DEPTH:
            raise Problem(self.place(node), f"nested deeper than {MAX_DEPTH} levels")
        self.document.lines.setdefault(path, self.place(node).line)
        if isinstance(node, SequenceNode):
            return [self.build(item, (*path, at), depth + 1) for at, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self.mapping(node, path, depth + 1)
        if node.tag in _TEXT:
            return node.value
        try:
            return self.yaml.constructor.construct_object(node)
        except (ValueError, KeyError):
            raise Problem(self.place(node), f"{node.value[:40]!r} is not a valid value") from None

    def mapping(self, node: Any, path: tuple[Any, ...], depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in sorted(node.value, key=lambda pair: pair[0].tag == _MERGE):
            if key.tag == _MERGE:
                for source in value.value if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(source, MappingNode):
                        raise Problem(self.place(key), "<< takes a mapping, or a list of them")
                    merged = self.build(source, path, depth) | merged
            elif not isinstance(key.value, str):
                self.problems.add(
                    self.place(key), "a key must be a name; quote one that starts with {"
                )
            elif key.value in own:
                first = self.document.lines[(*path, key.value)]
                self.problems.add(
                    self.place(key), f"duplicate key {key.value}, first on line {first}"
                )
            else:
                self.document.lines[(*path, key.value)] = self.place(key).line
                own[key.value] = self.build(value, (*path, key.value), depth)
        return merged | own
