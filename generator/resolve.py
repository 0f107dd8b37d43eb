"""Join a header and its specs into an `Api`, doing all the checking."""

from __future__ import annotations

from dataclasses import replace

from cubind.generator import ctree, model
from cubind.generator.functions import FunctionResolver
from cubind.generator.migration import migrate_functions
from cubind.generator.placement import references
from cubind.generator.problems import Problem, Unreviewed, did_you_mean
from cubind.generator.releases import Release
from cubind.generator.spec import Spec, family
from cubind.generator.structs import check_entries, leaves, resolve_callbacks, resolve_structs
from cubind.generator.suggestions import advise
from cubind.generator.twins import apply_twins
from cubind.generator.unreviewed import check_signatures, why_left_out
from cubind.generator.values import Values


def resolve(values: Values) -> model.Api:
    header, spec, problems = values.header, values.spec, values.problems
    library, names = spec.library, values.names
    check_signatures(values)
    structs = values.structs = resolve_structs(values)
    callbacks = resolve_callbacks(values)
    functions = _functions(values, structs)
    for record, name in names.types.items():
        if name in values.by_value:
            structs[name] = replace(structs[name], leaves=tuple(leaves(record)))
    with problems.collect():
        status = _status(values)
        installed = _installed(values)
        _check_release_function(values, functions)
    _check_tables_are_used(values)
    advise(values)
    problems.raise_if_any()
    declarations: list[model.Declaration] = [*names.enums.values(), *structs.values()]
    own = [d for d in declarations if d.name not in names.homes] + [
        *callbacks,
        *values.tables.values(),
    ]
    needed = set(references((*functions, *own)))
    return model.Api(
        name=spec.name,
        title=library.title,
        release=_release(library.product, spec.release or version_of(spec, header)),
        files=tuple(library.files.model_dump().items()) if library.files else (),
        pathfinder=library.pathfinder,
        installed=installed,
        release_function=library.release_function,
        install=library.install,
        provides_driver=library.provides_driver,
        status=status,
        functions=tuple(functions),
        declarations=(
            *(d for d in declarations if d.name in names.homes and d.name in needed),
            *own,
        ),
        uses=tuple(library.uses),
        handles=tuple(
            h for h in names.handles.values() if h.name in library.handles or h.name in needed
        ),
        integers=names.integers(),
        constants=names.constants(),
        raw=_raw(header),
    )


def version_of(spec: Spec, header: ctree.Header) -> Release | None:
    """Return the release that the header says it is."""
    stamp = _stamp(spec, header)
    return Release.from_stamp(stamp) if stamp else None


def _stamp(spec: Spec, header: ctree.Header) -> int:
    name = spec.library.version
    if name is None:
        return 0
    if name not in header.macros and name not in header.values:
        message = f"the header has no constant {name}.{did_you_mean(name, header.macros)}"
        raise Problem((spec.source / "version").place, message)
    return header.macros[name].value if name in header.macros else header.values[name]


def _check_tables_are_used(values: Values) -> None:
    spec, problems = values.spec, values.problems
    older = values.names.absent & spec.history.since.keys()
    if problems.found or problems.unreviewed or values.left_out or older:
        return  # a table may only look unused because its user is missing
    for name in spec.tables.keys() - values.used_tables:
        if spec.tables[name].topic not in spec.dormant:
            problems.add(spec.tables[name].source.place, f"the table {name} is not used")


def _installed(values: Values) -> model.Installed | None:
    library, source = values.spec.library, values.spec.source
    if (library.files is None) == (library.pathfinder is None):
        raise Problem((source / "pathfinder").place, "give either `files` or `pathfinder`")
    asked = library.installed
    if asked is None:
        return None
    if asked.function not in values.header.functions:
        raise Problem((source / "installed").place, f"there is no function {asked.function}")
    major = (
        _stamp(values.spec, values.header) // asked.scale if asked.major is None else asked.major
    )
    if values.spec.release and values.spec.supported:
        major = values.spec.release.major
    return model.Installed(asked.function, tuple(asked.arguments), asked.scale, major)


def _check_release_function(values: Values, functions: list[model.Function]) -> None:
    name = values.spec.library.release_function
    if name is None:
        return
    place = (values.spec.source / "release_function").place
    if name not in values.header.functions:
        raise Problem(place, f"there is no function {name}")
    for function in functions:
        if function.name == name and any(model.in_signature(p.role) for p in function.parameters):
            raise Problem(place, f"{name} must take no arguments")


def _raw(header: ctree.Header) -> tuple[str, ...]:
    functions = [f"{f.result} {f.symbol}({f.parameters});" for f in header.functions.values()]
    macros = [
        f"#define {name} {macro.value}"
        for name, macro in header.macros.items()
        if name not in header.values
    ]
    return (*header.declarations, *functions, *macros)


def _release(product: str, release: Release | None) -> str:
    return f"{product} {release}".strip() if release else ""


def _functions(values: Values, structs: dict[str, model.StructType]) -> list[model.Function]:
    header, spec = values.header, values.spec
    declared = {
        name: [p.name for p in f.signature.parameters] for name, f in header.functions.items()
    }
    check_entries(values, "function", spec.functions, declared)
    migrate_functions(values)
    apply_twins(values)
    found = []
    for name, function in header.functions.items():
        item, stamp = spec.functions.get(name), header.stamps.get(name)
        since = Release.from_stamp(stamp) if stamp else spec.history.since.get(name)
        outline = model.Function(
            name=name,
            symbol=function.symbol,
            topic=item.topic if item else "unreviewed",
            prototype=function.prototype,
            place=item.source.place if item else function.place,
            since=_release(spec.library.product, since),
            link=spec.library.manual.replace("{group}", function.group.replace("_", "__")),
            deprecated=function.deprecated,
        )
        if reason := why_left_out(values, function):
            found.append(replace(outline, skip=reason))
            continue
        with values.problems.collect():
            if item is None:
                message = f"no spec names this function: {function.prototype}"
                raise Unreviewed(function.place, message, name, function)
            found.append(FunctionResolver(values, structs, function, item).resolve(outline))
    return found


def _status(values: Values) -> model.Status:
    status, source = values.spec.library.status, values.spec.source / "status"
    enum = values.names.enums.get(status.type)
    if enum is None:
        raise Problem(
            source.place,
            f"there is no enum {status.type}.{did_you_mean(status.type, values.names.enums)}",
        )
    members = dict(enum.members)
    if members.get(status.success) != 0:
        raise Problem(
            (source / "success").place, f"{status.success} must be the member that is zero"
        )
    for key in ("describe", "clear"):
        if (name := getattr(status, key)) and name not in values.header.functions:
            raise Problem((source / key).place, f"there is no function {name}")
    hints = []
    for key, hint in status.hints.items():
        place = (source / "hints" / key).place
        for name in family(key, place):
            if name in members:
                hints.append((name, hint))
            elif not values.names.is_absent(name):
                message = f"{enum.name} has no member {name}.{did_you_mean(name, members)}"
                values.names.lacks(name, place, message)
    first = {value: name for name, value in reversed(enum.members)}
    classes = [
        (name, _error_class(name, status.prefix))
        for name, value in enum.members
        if value and first[value] == name
    ]
    return model.Status(
        enum.name, status.base, tuple(classes), tuple(hints), status.describe, status.clear
    )


def _error_class(member: str, prefix: str) -> str:
    words = member.removeprefix(prefix).split("_")
    name = "".join(
        word.capitalize() if word.isupper() else word[:1].upper() + word[1:] for word in words
    )
    return name.removesuffix("Error") + "Error" if name[:1].isalpha() else f"Status{name}Error"
