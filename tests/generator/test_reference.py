"""docs/specs.md explains every key of the schema, and no other."""

import re
from pathlib import Path

import pytest

from cubind.generator import schema
from cubind.generator.naming import HANDLE_BASES

REFERENCE = (Path(__file__).parents[2] / "docs/specs.md").read_text()
SECTIONS = dict(part.split("\n", 1) for part in REFERENCE.split("\n## ")[1:])

HEADINGS = {
    schema.Entry: "Entries",
    schema.Extent: "Boxes",
    schema.WorkspaceSpec: "Workspaces",
    schema.FunctionSpec: "Functions",
    schema.StructSpec: "Structs",
    schema.UnionSpec: "Anonymous unions",
    schema.CallbackSpec: "Callback types",
    schema.EnumSpec: "Enums",
    schema.LibrarySpec: "library.yaml",
    schema.Wheel: "Wheels",
    schema.StatusSpec: "Status",
    schema.HandleSpec: "Handles",
    schema.Dated: "Dated entries",
    schema.HistorySpec: "releases.yaml",
    schema.ToolkitSpec: "toolkit.yaml",
}


def own_keys(model):
    return sorted(model.model_fields.keys() - model.__base__.model_fields.keys())


MODELS = [
    model
    for model in vars(schema).values()
    if isinstance(model, type) and issubclass(model, schema.Model) and own_keys(model)
]


def documented(heading):
    cells = re.findall(r"^\| (`.*?`) \| \S", SECTIONS[heading], re.MULTILINE)
    return sorted(re.findall(r"`(\w+)`", " ".join(cells)))


@pytest.mark.parametrize("model", MODELS)
def test_each_key_has_one_row_in_its_section(model):
    assert documented(HEADINGS.get(model, model.__name__)) == own_keys(model)


def test_each_section_of_a_topic_has_a_row():
    assert documented("Topic files") == sorted(schema.SECTIONS)


def test_each_shorthand_and_base_is_named():
    assert [word for word in schema.SHORTHANDS if f"`{word}`" not in SECTIONS["Entries"]] == []
    assert [base for base in HANDLE_BASES if f"`{base}`" not in SECTIONS["Handles"]] == []
