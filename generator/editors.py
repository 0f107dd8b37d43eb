"""JSON Schemas of the spec files, made from the validator's own model, for editors."""

from __future__ import annotations

import json
from pathlib import Path
from types import GenericAlias
from typing import Any

from pydantic import create_model

from cubind.generator import schema
from cubind.generator.output import not_ours

_SIGNS = b'"#/$defs/FunctionSpec"', b'"#/$defs/StatusSpec"'
"""JSON has no comments for a banner, so cubind's schemas are known by what they refer to."""


def write_schemas(folder: Path) -> None:
    files = {folder / name: text for name, text in json_schemas().items()}
    for path in filter(Path.exists, files):
        if not any(sign in path.read_bytes() for sign in _SIGNS):
            raise not_ours(path)
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_bytes(text.encode())


def json_schemas() -> dict[str, str]:
    """Return the text of each schema, by the name of its file."""
    sections: dict[str, Any] = {
        section: (GenericAlias(dict, (str, kind | None)) | None, None)
        for section, kind in schema.SECTIONS.items()
    }
    models: dict[str, type[schema.Model]] = {
        "topic": create_model("Topic", __base__=schema.Model, **sections),
        "library": schema.LibrarySpec,
    }
    found = {name: model.model_json_schema() for name, model in models.items()}
    # What `schema._expand` accepts before the model sees it.
    definitions = found["topic"]["$defs"]
    shorthand = {"type": "string", "examples": sorted(schema.SHORTHANDS)}
    definitions["Entry"]["properties"]["like"] = shorthand
    definitions["Entry"] = {"anyOf": [shorthand, definitions["Entry"]]}
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    return {
        f"{name}.schema.json": json.dumps(draft | _trimmed(data), indent=1) + "\n"
        for name, data in found.items()
    }


def _trimmed(data: Any) -> Any:
    """Drop the titles, which only repeat the keys."""
    if isinstance(data, list):
        return [*map(_trimmed, data)]
    if not isinstance(data, dict):
        return data
    return {k: _trimmed(v) for k, v in data.items() if k != "title" or not isinstance(v, str)}
