"""Importing a binding is light."""

import pytest

from cubind.generator import pipeline
from tests.api.processes import python

LIBRARIES = [folder.name for folder in pipeline.spec_folders(pipeline.SPECS)]
HEAVY = {"cubind.generator", "pycparser", "jinja2", "ruamel", "yaml", "numpy", "cuda.pathfinder"}


def modules_after(code):
    return set(python(f"{code}\nimport sys; print(*sys.modules)").split())


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_whole_binding_imports_nothing_heavy(library):
    loaded = modules_after(f"from cubind.{library} import *; from cubind.{library} import raw")
    assert f"cubind.{library}.errors" in loaded
    assert not loaded & HEAVY


def test_a_topic_is_imported_only_when_one_of_its_names_is_used():
    assert "_cffi_backend" not in modules_after("import cubind.driver")
    loaded = modules_after("from cubind.driver import cuEventCreate")
    assert "cubind.driver.event" in loaded
    assert "cubind.driver.graph_nodes" not in loaded
