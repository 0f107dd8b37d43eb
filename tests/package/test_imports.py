"""Importing a binding is light."""

import pickle
import typing

import pytest

from cubind import driver as cu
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


def test_a_part_of_a_name_is_not_found_and_a_replaced_name_stays_replaced():
    assert not any(hasattr(cu, name) for name in ("cuMemAllo", "MemAlloc", "", "cuInit cuInit"))
    code = "from cubind import driver as cu; cu.cuMemFree = 7; cu.cuMemAlloc; print(cu.cuMemFree)"
    assert python(code).strip() == "7"


def test_several_results_are_a_named_tuple_that_pickles_and_has_type_hints():
    result = cu.cuMemGetInfoResult(1, total=2)
    assert pickle.loads(pickle.dumps(result))._asdict() == {"free": 1, "total": 2}
    assert typing.get_type_hints(cu.cuMemGetInfoResult) == {"free": int, "total": int}
    assert typing.get_type_hints(cu.cuMemcpyHtoD)["ByteCount"] == int | None


def test_a_topic_is_imported_only_when_one_of_its_names_is_used():
    assert "_cffi_backend" not in modules_after("import cubind.driver")
    loaded = modules_after("from cubind.driver import cuEventCreate")
    assert cu.cuEventCreate.__module__ in loaded
    assert cu.cuGraphAddKernelNode.__module__ not in loaded
