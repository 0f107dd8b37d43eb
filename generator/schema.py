"""The vocabulary of spec files. docs/specs.md explains each key."""

from __future__ import annotations

import re
from re import Pattern
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
)


def _compile(pattern: Any) -> Any:
    try:
        return re.compile(pattern) if isinstance(pattern, str) else pattern
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None


Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Path = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_]\w*)*$")]
FILE_NAME = r"^\w[\w.+ -]*(/\w[\w.+ -]*)*$"
FileName = Annotated[str, StringConstraints(pattern=FILE_NAME)]
RELEASE = r"^[0-9]{1,4}\.[0-9]{1,4}$"
# An editor's YAML parser takes 13.0 for a number.
ReleaseName = Annotated[
    str, StringConstraints(pattern=RELEASE), WithJsonSchema({"type": ["string", "number"]})
]
Count = Annotated[int, Field(ge=0, lt=1 << 32)]
Reason = Annotated[str, StringConstraints(min_length=1)]
Regex = Annotated[Pattern[str], BeforeValidator(_compile)]
Ask = dict[Name, list[Name | int | None]]
"""A rule, with the parameters and numbers to give it."""

SHORTHANDS: dict[str, dict[str, Any]] = {
    **{word: {"direction": word} for word in ("in", "out", "inout")},
    **{word: {"memory": word} for word in ("host", "device", "either")},
    **{word: {word: True} for word in ("string", "address", "nullable", "queue", "releases")},
    **{word: {word: True} for word in ("reserved", "closure", "launchable", "extra")},
    **{word: {"type": word} for word in ("int", "bool")},
}


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Extent(Model):
    """A box in memory. Each value is a number, or the parameter or field that gives it."""

    width: Path | Count
    item: Path | Count | None = None
    height: Path | Count | None = None
    pitch: Path | Count | None = None
    depth: Path | Count | None = None
    rows: Path | Count | None = None
    x: Path | Count | None = None
    y: Path | Count | None = None
    z: Path | Count | None = None


class WorkspaceSpec(Model):
    """The function that says how large a buffer must be, and how to ask it."""

    query: Annotated[str, StringConstraints(pattern=r"^\*?[A-Za-z0-9_]*$", min_length=1)]
    without: list[Name] = []
    result: Name | None = None
    size: Name | None = None
    arguments: dict[Name, Name] = {}
    scratch: Name | None = None


def _expand(value: Any, info: ValidationInfo) -> Any:
    """Replace a shorthand, or the key `like`, by the entry that it names."""
    named = {**SHORTHANDS, **(info.context or {})}
    if isinstance(value, str):
        value = {"like": value}
    if not isinstance(value, dict) or "like" not in value:
        return value
    like = value["like"]
    if not isinstance(like, str) or not isinstance(named.get(like), dict):
        raise ValueError(f"{like!r} is not a shorthand; there are: {', '.join(sorted(named))}")
    return {**named[like], **{key: item for key, item in value.items() if key != "like"}}


class Entry(Model):
    """The meaning of a parameter, a result, a field or an attribute's value."""

    direction: Literal["in", "out", "inout", "value", "error"] | None = None
    nullable: bool = False
    default: int | Name | None = None
    failure: bool = False
    note: Reason | None = None

    type: Name | None = None
    ctype: Annotated[str, StringConstraints(pattern=r"^[\w ]+\**(\[\d{1,6}\])?$")] | None = None
    string: bool = False
    address: bool = False
    reserved: bool = False
    items: EntryLike | None = None
    terminator: Name | None = None

    memory: Literal["host", "device", "either"] | None = None
    access: Literal["read", "write"] = "read"
    size: Path | Count | Extent | None = None
    image: bool = False
    strided: bool = False

    length: Name | Count | None = None
    single: bool = False
    less: Count = 0
    filled: Name | None = None
    per: Name | None = None
    capacity: Name | Count | None = None

    selector: Name | None = None
    cases: Name | dict[str, Any] | None = None
    defaults: list[Name] = []
    values: Name | None = None
    log: bool = False

    release: Name | None = None
    arguments: list[Name | Count] = []
    context: bool = False
    lasts: bool = False
    shared: bool = False
    releases: bool = False
    owner: Name | None = None
    beside: Name | None = None
    part: bool = False
    keep: Name | None = None
    at: Name | None = None
    queue: Name | bool = False

    element: Ask | None = None
    shape: Ask | None = None
    layout: Ask | None = None
    steps: list[Name] = []
    increment: bool = False
    scalar: Literal["in", "out", "inout"] | None = None
    on_device: Ask | None = None
    batch: Name | Ask | None = None
    count: Name | None = None
    remember: Path | None = None
    workspace: WorkspaceSpec | None = None

    scope: Literal["call", "stream", "once", "kept"] | None = None
    closure: Name | bool = False
    launchable: bool = False
    kernel: list[Name] = []
    extra: bool = False


EntryLike = Annotated[Entry, BeforeValidator(_expand)]


class Dated(Model):
    """An entry with `since` or `until` replaces the plain one in those releases."""

    since: ReleaseName | None = None
    until: ReleaseName | None = None


class _Members(Dated):
    """Every key that is not listed is the name of a parameter or a field.

    One that is named like a listed key is written with an underscore at its end.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, EntryLike] = Field(init=False)

    @property
    def entries(self) -> dict[str, Entry]:
        keys = type(self).model_fields
        return {
            name[:-1] if name.endswith("_") and name[:-1] in keys else name: entry
            for name, entry in self.__pydantic_extra__.items()
        }


class FunctionSpec(_Members):
    like: Name | None = None
    twin: Name | bool = False
    skip: Reason | None = None
    manual: Reason | None = None
    returns: EntryLike | None = None
    false_on: Name | None = None
    launches: bool = False
    on_default_stream: bool = False
    log_of: Name | None = None
    log_from: Name | None = None
    calls_back: Name | None = None
    before: Ask = {}
    around: Ask = {}
    after: Ask = {}


class UnionSpec(Model):
    """A union without a name, or fields that act as one."""

    selector: Name | None = None
    cases: Name | dict[str, Any] | None = None
    defaults: list[Name] = []
    members: list[Name] = []


class StructSpec(_Members):
    skip: Reason | None = None
    opaque: bool = False
    initial: dict[Name, int | Name] = {}
    rule: Name | None = None
    unions: list[UnionSpec] = []


class CallbackSpec(_Members):
    returns: EntryLike | None = None
    on_error: int | Name | None = None


class EnumSpec(Dated):
    flags: bool = False
    choices: Name | Count | None = None
    macros: str | list[str] | None = None


class HandleSpec(Model):
    base: Name = "Handle"
    waits: bool = True
    same: Path | None = None
    getters: dict[Name, Name] = {}


class Wheel(Model):
    name: FileName
    version: FileName
    headers: dict[FileName, Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]]


class Stamps(Model):
    """Where to read the release of each function: `pattern` captures its name and a number."""

    headers: list[FileName]
    pattern: Regex


class StatusSpec(Model):
    type: Name
    ctype: Reason | None = None
    success: Name
    prefix: str = ""
    base: Name
    describe: Name | None = None
    clear: Name | None = None
    hints: dict[str, str] = {}


class Files(Model):
    linux: str
    windows: str


class Installed(Model):
    """How to ask a library for its version, whose major number must be `major`.

    `function` returns a tuple that starts with it, or a number that is it times `scale`.
    """

    function: Name
    arguments: list[Count] = []
    scale: Annotated[int, Field(ge=1)] = 1
    major: Count | None = None


class Twins(Model):
    """The library whose entries `twin` borrows. `names` maps its enums and constants to ours."""

    library: Name
    prefix: Annotated[list[Name], Field(min_length=2, max_length=2)]
    names: dict[Name, Name] = {}


class LibrarySpec(Model):
    """library.yaml."""

    format: Literal[1]
    title: str
    product: str = ""
    version: Name | None = None
    release_function: Name | None = None
    uses: list[Name] = []
    twins: Twins | None = None
    wheels: list[Wheel] = []
    headers: list[FileName]
    defines: list[str] = []
    stamps: Stamps | None = None
    files: Files | None = None
    pathfinder: Name | None = None
    installed: Installed | None = None
    functions: Regex | None = None
    install: str = ""
    manual: str = ""
    status: StatusSpec
    reserved: Regex | None = None
    elements: (
        dict[Name, Annotated[str, StringConstraints(pattern=r"^([iufcV]\d+|bfloat16)$")]] | None
    ) = None
    provides_driver: bool = False
    facts: list[str] = []
    handles: dict[Name, HandleSpec] = {}


class HistorySpec(Model):
    """releases.yaml: the declarations that each release was the first, or the last, to have."""

    since: dict[ReleaseName, list[Path]] = {}
    until: dict[ReleaseName, list[Path]] = {}


class ToolkitSpec(Model):
    """toolkit.yaml."""

    package: FileName
    suffix: str = ""
    formerly: dict[FileName, FileName] = {}
    libraries: list[Name]
    releases: Annotated[list[ReleaseName], Field(min_length=1)]


SECTIONS: dict[str, Any] = {
    "functions": FunctionSpec,
    "structs": StructSpec,
    "callbacks": CallbackSpec,
    "enums": EnumSpec,
    "tables": dict[str, Any],
    "shorthands": Entry,
}
"""The keys of a topic file, and what each maps names to."""

Entry.model_rebuild()
