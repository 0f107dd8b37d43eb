"""The driver's numbers that the support code needs, so that none is typed in."""

from __future__ import annotations

from cubind.generator import model
from cubind.generator.problems import Place, Problem, did_you_mean

PACKAGE = "_facts"


def facts_of(api: model.Api, wanted: list[str], place: Place) -> list[tuple[str, int]]:
    """Look up constants and enum members, a struct's size, and the offset of `Struct.field`."""
    known = {constant.name: (constant.name, constant.value) for constant in api.constants}
    for declaration in api.declarations:
        if isinstance(declaration, model.EnumType):
            known |= {name: (name, value) for name, value in declaration.members}
        elif isinstance(declaration, model.StructType):
            for name in (declaration.name, *declaration.aliases):
                known[name] = f"{name}_SIZE", declaration.size
                for field in declaration.fields:
                    known[f"{name}.{field.name}"] = f"{name}_{field.name}", field.offset
    for name in wanted:
        if name not in known:
            raise Problem(place, f"the headers have no {name}.{did_you_mean(name, known)}")
    return [known[name] for name in wanted]
