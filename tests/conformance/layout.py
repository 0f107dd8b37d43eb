"""State the generated package's layouts and constants as assertions for a C compiler.

Nothing has to run, so a cross compiler can judge them too.
"""

import enum
import subprocess

from cubind.generator import ctree, model
from tests.conformance.subject import c_name, members, python_name

COMPILERS = ("gcc", "aarch64-linux-gnu-gcc", "x86_64-w64-mingw32-gcc")

_SHORT_LONG = "sizeof(long) == 4"


def compile_assertions(compiler, path, flags):
    """Return what the compiler disagrees with."""
    command = [compiler, "-fsyntax-only", "-fno-diagnostics-show-caret", *flags, str(path)]
    run = subprocess.run(command, capture_output=True, text=True)
    errors = [line.partition("error: ")[2] for line in run.stderr.splitlines() if "error: " in line]
    return errors or [run.stderr] * bool(run.returncode)


def assertions(subject):
    """Return the C source, and the number of facts in it."""
    sources = (_classes, _raw_structs, _flat_twins, _numbers, _constants)
    facts = dict.fromkeys(fact for source in sources for fact in source(subject))
    lines = [f'_Static_assert({condition}, "{what}: {condition}");' for what, condition in facts]
    return "\n".join([subject.preamble, *lines, ""]), len(facts)


def _placed(ctype, name, offset, size):
    return f"offsetof({ctype}, {name}) == {offset} && sizeof(FIELD({ctype}, {name})) == {size}"


def _held_as(expression, code):
    """Compare with a code of the `struct` module. Plain `char` has either sign, by the target."""
    forms = "f" if code in "fd" else "ic" if code.islower() else "ubco"
    return " || ".join(f"FORM({expression}) == '{form}'" for form in forms)


def _holds_long(ctype):
    """Whether a type holds a plain `long`, rather than a typedef such as `size_t`."""
    match ctype:
        case ctree.Primitive(name):
            return name.split().count("long") == 1
        case ctree.Array(item):
            return _holds_long(item)
    record = ctree.bare(ctype)
    return isinstance(record, ctree.Record) and any(_holds_long(m.type) for m in record.members)


def _classes(subject):
    for struct in subject.structs:
        cls, ctype = subject[struct.name], c_name(struct)
        # Where reserved space is made of `long`, Windows needs less of it. More does no harm.
        roomy = f" || ({_SHORT_LONG} && sizeof({ctype}) < {cls._size})"
        types = members(subject.record(struct))
        spare = roomy * any(_holds_long(types[name]) for name in struct.hidden)
        yield struct.name, f"sizeof({ctype}) == {cls._size}{spare}"
        yield struct.name, f"_Alignof({ctype}) == {cls._alignment}"
        for alias in subject.header.typedefs.keys() & struct.aliases:
            yield alias, f"__builtin_types_compatible_p({alias}, {ctype})"
            yield alias, f"{subject[alias] is cls:d}"
        for name in (field.name for field in struct.fields):
            field, what = getattr(cls, python_name(name)), f"{struct.name}.{name}"
            yield what, _placed(ctype, name, field.offset, field.kind.size)
            if code := getattr(field.kind, "code", None):
                yield what, _held_as(f"FIELD({ctype}, {name})", code)
    for handle in subject.api.handles:
        yield handle.name, f"sizeof({handle.name}) == {subject[handle.name]._storage.size}"


def _raw_structs(subject):
    """cffi cannot declare an alignment, so only sizes and offsets are compared."""
    ffi = subject.package.raw.ffi
    for struct in subject.structs:
        root, *steps = struct.path.split(".")
        raw, ctype, what = ffi.typeof(root), c_name(struct), f"raw {struct.name}"
        for step in steps:
            raw = dict(raw.fields)[step].type
        # cffi lays a struct out when it is loaded, with that system's `long`.
        unless = f"{_SHORT_LONG} || " * _holds_long(subject.record(struct))
        yield what, f"{unless}sizeof({ctype}) == {ffi.sizeof(raw)}"
        fields = dict(raw.fields)
        for name in members(subject.record(struct)):
            offset, size = fields[name].offset, ffi.sizeof(fields[name].type)
            yield what, f"{unless}({_placed(ctype, name, offset, size)})"


def _leaves(ctype, path="", offset=0):
    """Yield the path and offset of each number in a type, apart from those in unions."""
    match ctree.bare(ctype):
        case ctree.Array(item, length):
            for index in range(length):
                yield from _leaves(item, f"{path}[{index}]", offset + index * ctree.size_of(item))
        case ctree.Record() as record:
            for member in () if record.union else record.members:
                inner = f"{path}.{member.name}".strip(".")
                yield from _leaves(member.type, inner, offset + member.offset)
        case _:
            yield path, offset


def _flat_twins(subject):
    """What decides how a struct is passed by value: its size, and where its floats are."""
    for ffi in (subject.module("_ffi").ffi, subject.package.raw.ffi):
        for struct in (struct for struct in subject.structs if struct.leaves):
            twin, ctype = ffi.typeof(f"{struct.name}_flat"), c_name(struct)
            yield twin.cname, f"sizeof({ctype}) == {ffi.sizeof(twin)}"
            types = {field.offset: field.type for _, field in twin.fields}
            for path, offset in _leaves(subject.record(struct)):
                real = types[offset].cname in ("float", "double")
                yield twin.cname, _placed(ctype, path, offset, ffi.sizeof(types[offset]))
                yield twin.cname, f"(FORM(FIELD({ctype}, {path})) == 'f') == {real:d}"


def _numbers(subject):
    """One package serves every target, so each number that a function takes has one width."""
    for function in subject.generated:
        signature = subject.header.functions[function.name].signature
        for ctype in (signature.result, *(p.type for p in signature.parameters)):
            while isinstance(ctype, ctree.Pointer):
                ctype = ctype.target
            bare = ctree.bare(ctype)
            if isinstance(bare, ctree.Primitive | ctree.Enum) and bare != ctree.VOID:
                yield "a parameter", f"sizeof({ctree.spell(ctype)}) == {ctree.size_of(ctype)}"


def _equal(name, value):
    # The sign is compared apart, since C would convert it away.
    magnitude = f"(unsigned long long)({name}) == {value % 2**64}ull"
    return f"{magnitude} && (({name}) < 0) == {value < 0:d}"


def _constants(subject):
    raw = subject.package.raw.ffi
    names = [constant.name for constant in subject.api.constants]
    for declared in subject.all(model.EnumType):
        names += [name for name, _ in (*declared.members, *declared.synonyms)]
    for name in names:
        value, macro = subject[name], subject.header.macros.get(name)
        if macro and macro.cast and isinstance(ctree.bare(macro.cast), ctree.Pointer):
            yield name, f"(size_t)({name}) == {getattr(value, 'address', value)}ull"
        elif isinstance(value, enum.Flag) and 2**31 <= value < 2**32:
            yield name, f"(unsigned)({name}) == {int(value)}u"  # `1 << 31` is negative in C
        else:
            yield name, _equal(name, int(value))
        yield f"raw {name}", f"(unsigned)(size_t)({name}) == {raw.integer_const(name) % 2**32}u"
