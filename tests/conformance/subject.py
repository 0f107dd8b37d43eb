"""The library under test: what its header says, what its specs say, and its generated package."""

import keyword
from functools import cached_property
from importlib import import_module

from cubind.generator import ctree, model, pipeline
from cubind.generator.preprocess import LIBC

# The compiler's own word on how a value is held. An enum matches the integer that holds it.
_FORM = """
#define FORM(x) _Generic((x), float: 'f', double: 'f', _Bool: 'b', char: 'c', \\
    signed char: 'i', short: 'i', int: 'i', long: 'i', long long: 'i', unsigned char: 'u', \\
    unsigned short: 'u', unsigned: 'u', unsigned long: 'u', unsigned long long: 'u', default: 'o')
#define FIELD(type, name) (((type *)0)->name)
"""


class Subject:
    def __init__(self, folder, include, prefix, release=None):
        self.api, values = pipeline.Builder(include, release).resolve(folder)
        self.header, spec = values.header, values.spec
        folders = pipeline.include_folders(spec, include)
        self.package_name = prefix + self.api.name
        self.flags = ["-w", "-idirafter", str(LIBC), *(f"-I{path}" for path in folders)]
        self.flags += [f"-D{define}" for define in spec.library.defines]
        headers = ["stddef.h", *spec.library.headers]
        self.preamble = "".join(f"#include <{name}>\n" for name in headers) + _FORM
        self.declared = {declaration.name: declaration for declaration in self.api.declarations}
        self.functions = {function.name: function for function in self.api.functions}
        self.generated = [f for f in self.api.functions if not (f.skip or f.manual)]
        self.checks_elements = spec.library.elements is not None
        self.getters = {getter for handle in self.api.handles for _, getter in handle.getters}
        self.structs = self.all(model.StructType)
        self.own_structs = [struct for struct in self.structs if not struct.home]

    def all(self, kind):
        return [found for found in self.api.declarations if isinstance(found, kind)]

    @cached_property
    def package(self):
        return import_module(self.package_name)

    def __getitem__(self, name):
        return getattr(self.package, name)

    def module(self, name):
        return import_module(f"{self.package_name}.{name}")

    def record(self, struct):
        """Return the header's declaration of a struct."""
        root, *steps = struct.path.split(".")
        if root in self.header.typedefs:
            record = ctree.bare(self.header.typedefs[root])
        else:
            record = next(r for r in self.header.records if ctree.spell(r) == root)
        for step in steps:
            record = ctree.bare(members(record)[step])
        return record


def c_name(struct):
    """Spell a struct's type, even one that has no name in C."""
    root, _, steps = struct.path.partition(".")
    return f"__typeof__(FIELD({root}, {steps}))" if steps else root


def members(record):
    """Return the type of each field that C can name, with those of anonymous members."""
    found = {}
    for member in record.members:
        found |= {member.name: member.type} if member.name else members(ctree.bare(member.type))
    return found


def python_name(name):
    return f"{name}_" if keyword.iskeyword(name) else name
