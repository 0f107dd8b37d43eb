"""A `.pxd` agrees with its module in the ways that Cython finds only when the code runs."""

import ast
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src/cubind"
MODULES = [*SOURCE.glob("_[ms]*/**/*.py"), *SOURCE.glob("gpu/*.py")]
DECLARATIONS = [path for path in SOURCE.glob("[_g][sp]*/**/*.pxd") if path.stem != "native"]
_CLASS = re.compile(r"^cdef class (\w+)(?:\((\w+)\))?:\n((?:(?:    .*)?\n)*)", re.MULTILINE)
_ATTRIBUTES = re.compile(r"cdef (public )?(?:long )?\w+ ([\w, ]+)$", re.MULTILINE)
CLASSES = {
    name: (path.with_suffix(".py"), base, body)
    for path in [*DECLARATIONS, SOURCE / "_support/core/native.pxd"]
    for name, base, body in _CLASS.findall(path.read_text())
}


def attributes(name):
    """Return the attributes of a class and its bases, and whether Python can see each."""
    _, base, body = CLASSES[name]
    own = {
        attribute: bool(public)
        for public, names in _ATTRIBUTES.findall(body)
        for attribute in names.split(", ")
    }
    return (attributes(base) if base else {}) | own


def members_used(tree, context=ast.expr_context):
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return [node for node in nodes if isinstance(node.ctx, context)]


def on_self(node):
    return isinstance(node.value, ast.Name) and node.value.id == "self"


@pytest.mark.parametrize("name", [n for n in CLASSES if CLASSES[n][0].stem != "native"])
def test_every_attribute_that_a_class_assigns_is_declared(name):
    tree = ast.parse(CLASSES[name][0].read_text())
    (definition,) = (node for node in tree.body if getattr(node, "name", None) == name)
    assigned = {node.attr for node in members_used(definition, ast.Store) if on_self(node)}
    assert assigned <= attributes(name).keys()


def test_no_python_class_uses_a_member_that_only_c_can_see():
    """A subclass that is not in a `.pxd` would find no such member, or override it in vain."""
    found, looked_at = [], 0
    for path in MODULES:
        for node in ast.parse(path.read_text()).body:
            if not isinstance(node, ast.ClassDef) or node.name in CLASSES:
                continue
            for base in {ast.unparse(base) for base in node.bases} & CLASSES.keys():
                looked_at += 1
                hidden = {name for name, public in attributes(base).items() if not public}
                hidden |= set(re.findall(r"cdef [\w ]*?(\w+)\(", CLASSES[base][2]))
                used = {each.attr for each in members_used(node) if on_self(each)}
                used |= {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
                found += [f"{node.name}.{name}" for name in used & hidden]
    assert looked_at > 10 and not found
