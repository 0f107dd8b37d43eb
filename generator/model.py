"""The resolved API: every value has one meaning, and every parameter and field one role."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from cubind.generator.problems import Place

# Values: what some bytes mean, wherever they are.


@dataclass(frozen=True)
class Number:
    form: str
    """"int", "uint" or "float"."""
    size: int


WORD = Number("uint", 8)


@dataclass(frozen=True)
class Bool:
    storage: Number


@dataclass(frozen=True)
class Member:
    enum: str
    storage: Number


@dataclass(frozen=True)
class Handle:
    name: str
    storage: Number = WORD
    stream: bool = False
    also: str | None = None
    """The other handle class that can be launched in its place."""
    part: bool = False
    descriptor: bool = False


@dataclass(frozen=True)
class Memory:
    space: str
    writable: bool = False
    strided: bool = False
    image: bool = False


@dataclass(frozen=True)
class String:
    pass


@dataclass(frozen=True)
class Chars:
    """A `char` array, of text or of bytes."""

    size: int
    text: bool


@dataclass(frozen=True)
class Struct:
    name: str
    plain: bool = False
    """Whether it holds only numbers, so that a tuple can stand for it."""


@dataclass(frozen=True)
class Array:
    item: Value
    length: int
    terminator: int | None = None


@dataclass(frozen=True)
class Reference:
    """A pointer to one item, or to `many`."""

    item: Value
    many: bool = False


Value: TypeAlias = (
    Number | Bool | Member | Handle | Memory | String | Chars | Struct | Array | Reference
)

Extent: TypeAlias = tuple[tuple[str, str | int], ...]
"""The dimensions of a box in memory, each a number or the name of what gives it."""

Call: TypeAlias = tuple[str, tuple[str, ...]]
"""Another function of the same topic, and the parameters to pass on to it."""

# Roles of parameters.


@dataclass(frozen=True)
class Input:
    """Passed by value. Memory is checked against `extent`."""

    value: Value
    nullable: bool = False
    extent: Extent = ()
    releases: bool = False
    queue: bool = False
    by_address: bool = False


@dataclass(frozen=True)
class ByteCount:
    """The size of a copy, by default all of the host buffer `buffer`."""

    value: Number
    buffer: str


@dataclass(frozen=True)
class StructInput:
    """Passed by pointer. CUDA fills in a `completed` one's output fields, or rewrites it all."""

    value: Struct
    nullable: bool = False
    completed: bool = False
    owner: str | None = None
    queue: str | None = None
    """Its field that names the stream of the work."""


@dataclass(frozen=True)
class Ownership:
    function: str
    symbol: str
    position: int | None
    arguments: tuple[str | int, ...]
    context: bool
    lasts: bool
    shared: bool
    ordered: bool
    """Whether it is released on the stream that allocated it."""
    by_address: bool


@dataclass(frozen=True)
class Output:
    """Written through a pointer. `initial` makes it an input too."""

    value: Value
    nullable: bool = False
    initial: bool = False
    ownership: Ownership | None = None
    owner: str | None = None
    beside: str | None = None
    extent: Extent = ()
    returned: bool = True
    field: str | None = None
    """The field of a struct that `ownership` is about."""


@dataclass(frozen=True)
class ArrayInput:
    item: Value
    length: str | int
    less: int = 0
    nullable: bool = False
    completed: bool = False
    sizes: str | None = None


@dataclass(frozen=True)
class ArrayOutput:
    """`lent` is an array of CUDA's, which is copied. `form` says what it is returned as."""

    item: Value
    length: str | int
    form: Literal["list", "text", "bytes"] = "list"
    per: str | None = None
    lent: bool = False
    filled: str | None = None
    ownership: Ownership | None = None
    measured_by: Call | None = None
    owner: str | None = None
    beside: str | None = None
    optional: bool = False
    """Whether the caller can decline it, so that C receives NULL."""


@dataclass(frozen=True)
class Length:
    """The count that follows from the array argument `array`."""

    value: Number
    array: str
    plus: int = 0


@dataclass(frozen=True)
class Capacity:
    """The count of output arrays: a number, "query", "caller", "lent", or a function's name."""

    value: Number
    source: str | int
    by_address: bool
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Callback:
    type: str
    scope: str
    nullable: bool = False


@dataclass(frozen=True)
class Attribute:
    """A value whose type the parameter `selector` picks from `table`."""

    table: str
    selector: str
    direction: str
    owner: str | None = None
    structs: bool = False
    """Whether any case is a struct."""
    many: bool = False
    """Whether it is a sequence of such values."""


@dataclass(frozen=True)
class Selectors:
    """The attributes to read in one call."""

    table: str
    enum: str


@dataclass(frozen=True)
class Attributes:
    selectors: str
    owner: str | None = None


@dataclass(frozen=True)
class Options:
    table: str
    enum: str
    log: bool = False


@dataclass(frozen=True)
class KernelArguments:
    kernel: str
    extra: str | None = None


@dataclass(frozen=True)
class Extra:
    pass


@dataclass(frozen=True)
class Supplied:
    """One `part` of the parameter `by`, such as a callback's user data."""

    by: str
    part: Literal["token", "values", "count", "size", "sizes"]
    storage: Number | None = None
    by_address: bool = False


@dataclass(frozen=True)
class Typed:
    """Memory whose `element` type is checked. `shape` gives how many elements the call touches."""

    memory: Memory
    element: str | Hook | None
    nullable: bool = False
    shape: Hook | None = None
    steps: tuple[str, ...] = ()
    layout: Hook | None = None
    """Gives the check of an array's strides, where a plan or a descriptor holds them."""
    extent: Extent = ()
    increment: bool = False
    """The first of `steps` leads from one element to the next."""


@dataclass(frozen=True)
class Batch:
    """A sequence of arrays, passed as a table that the device can read."""

    item: Typed
    length: str | Hook


@dataclass(frozen=True)
class Scalar:
    """`count` numbers by pointer: on the host, unless `on_device` says otherwise."""

    direction: str
    element: str | Hook
    on_device: Hook | None = None
    count: int | str = 1
    nullable: bool = False


Role: TypeAlias = (
    Typed
    | Batch
    | Scalar
    | Input
    | ByteCount
    | StructInput
    | Output
    | ArrayInput
    | ArrayOutput
    | Length
    | Capacity
    | Callback
    | Attribute
    | Selectors
    | Attributes
    | Options
    | KernelArguments
    | Extra
    | Supplied
)


@dataclass(frozen=True)
class Default:
    """A number, None, an enum member's name, or "allocating"."""

    value: int | str | None
    enum: str | None = None


@dataclass(frozen=True)
class Null:
    """NULL, for an array or a `scalar` that a size query can do without."""


@dataclass(frozen=True)
class Scratch:
    """A handle that serves only size queries, made by the symbol `create`."""

    create: str


QueryArgument: TypeAlias = str | Number | Null | Scratch
"""A string names a parameter of the function that asks, and a `Number` is an output's type."""


@dataclass(frozen=True)
class SizeQuery:
    name: str
    symbol: str
    arguments: tuple[tuple[str, QueryArgument], ...]


@dataclass(frozen=True)
class Workspace:
    """The buffer, and the parameter `size`, must reach the query's `result`, in `unit` bytes."""

    query: SizeQuery
    result: str
    size: str | None
    unit: int


@dataclass(frozen=True)
class Parameter:
    name: str
    role: Role
    place: Place
    default: Default | None = None
    keep: str | None = None
    keep_at: str | None = None
    remember: tuple[str, str] | None = None
    """The handle, and the name of its setting, that this value becomes."""
    failure: bool = False
    note: str | None = None
    workspace: Workspace | None = None


@dataclass(frozen=True)
class Hook:
    when: str
    module: str
    name: str
    arguments: tuple[str | int | None, ...]


@dataclass(frozen=True)
class Function:
    name: str
    symbol: str
    topic: str
    prototype: str
    place: Place
    parameters: tuple[Parameter, ...] = ()
    result: Value | Literal["status", "void"] = "status"
    false_on: int | None = None
    launches: bool = False
    on_default_stream: bool = False
    log_of: str | None = None
    log_from: Call | None = None
    calls_back: str | None = None
    hooks: tuple[Hook, ...] = ()
    since: str = ""
    link: str = ""
    deprecated: bool = False
    skip: str | None = None
    manual: str | None = None


# Roles of fields, and the types.


@dataclass(frozen=True)
class Union:
    members: tuple[tuple[str, tuple[int, ...]], ...]
    tag: str | None = None
    enum: str | None = None
    defaults: tuple[int, ...] = ()


@dataclass(frozen=True)
class Plain:
    value: Value
    extent: Extent = ()


@dataclass(frozen=True)
class Counted:
    item: Value
    length: str
    sizes: str | None = None


@dataclass(frozen=True)
class Selected:
    """A named union, whose tag is beside it."""

    value: Struct
    union: Union


@dataclass(frozen=True)
class FunctionPointer:
    type: str
    closure_offset: int


@dataclass(frozen=True)
class ArgumentList:
    kernels: tuple[str, ...]
    extra: str | None


FieldRole: TypeAlias = Plain | Counted | Selected | FunctionPointer | ArgumentList | Extra


@dataclass(frozen=True)
class Field:
    name: str
    offset: int
    role: FieldRole
    place: Place
    output: bool = False
    since: str = ""
    """Its release, if the bindings can load a library that would take it for reserved space."""


@dataclass(frozen=True)
class StructType:
    name: str
    aliases: tuple[str, ...]
    path: str
    """How C names it: a type, followed by the fields that lead to it if it has no name."""
    size: int
    alignment: int
    place: Place
    fields: tuple[Field, ...] = ()
    unions: tuple[Union, ...] = ()
    hidden: tuple[str, ...] = ()
    opaque: bool = False
    initial: tuple[tuple[str, int], ...] = ()
    rule: Hook | None = None
    home: str | None = None
    """The library that it is imported from."""
    leaves: tuple[Number, ...] = ()
    """The members of a flat struct of the same layout, if it is ever passed by value."""


@dataclass(frozen=True)
class EnumType:
    name: str
    aliases: tuple[str, ...]
    members: tuple[tuple[str, int], ...]
    place: Place
    flags: bool = False
    choices: int = 0
    home: str | None = None
    topic: str | None = None
    """Where it has to live, if a spec file without functions names it."""
    synonyms: tuple[tuple[str, str], ...] = ()
    """Macros that stand for a member."""


@dataclass(frozen=True)
class HandleType:
    name: str
    aliases: tuple[str, ...]
    base: str
    storage: Number
    waits: bool
    same: tuple[str, str] | None = None
    """The library and the name of the class that it is."""
    getters: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class CallbackType:
    """A parameter whose value is None is not passed on to the Python callable."""

    name: str
    parameters: tuple[tuple[str, Number, Value | None], ...]
    closure: int | None
    result: Value | None
    on_error: int | None
    place: Place


@dataclass(frozen=True)
class Table:
    name: str
    enum: str
    cases: tuple[tuple[str, Value], ...]
    place: Place
    size: int = 0
    options: bool = False
    sizes: tuple[tuple[str, str], ...] = ()
    outputs: tuple[str, ...] = ()
    log: str | None = None


Declaration: TypeAlias = EnumType | StructType | CallbackType | Table


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    handle: str | None = None


@dataclass(frozen=True)
class Status:
    enum: str
    base: str
    classes: tuple[tuple[str, str], ...]
    """The member and the class of each error."""
    hints: tuple[tuple[str, str], ...]
    describe: str | None
    clear: str | None
    """The symbol that forgets the last error."""


@dataclass(frozen=True)
class Installed:
    function: str
    arguments: tuple[int, ...]
    scale: int
    major: int


@dataclass(frozen=True)
class Api:
    name: str
    title: str
    release: str
    files: tuple[tuple[str, str], ...]
    pathfinder: str | None
    installed: Installed | None
    release_function: str | None
    install: str
    provides_driver: bool
    uses: tuple[str, ...]
    status: Status
    functions: tuple[Function, ...]
    declarations: tuple[Declaration, ...]
    handles: tuple[HandleType, ...]
    integers: tuple[str, ...]
    """Typedefs that are a plain `int`."""
    constants: tuple[Constant, ...]
    raw: tuple[str, ...]
    """The C declarations, as cffi can read them."""


def in_signature(role: Role) -> bool:
    match role:
        case Output():
            return role.initial
        case Capacity():
            return role.source == "caller"
        case Attribute():
            return role.direction != "out"
        case ArrayOutput() | Length() | Supplied() | Attributes():
            return False
        case _:
            return True
