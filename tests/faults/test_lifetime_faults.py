"""The tests on the simulated driver have to catch each fault in lifetimes and bounds."""

import re

import pytest
from ruamel.yaml import YAML

from tests.conformance.reports import ROOT
from tests.faults import boundary
from tests.faults.copies import plant, python, regenerate
from tests.faults.planted import ORDERING_FAULTS


def assert_caught(run, report):
    assert run.returncode == pytest.ExitCode.TESTS_FAILED, run.stdout
    assert re.search(report, run.stdout), run.stdout


@pytest.mark.parametrize("fault", boundary.FAULTS, ids=lambda fault: fault.name)
def test_a_fault_at_the_driver_s_boundary_is_caught(fault, monkeypatch):
    monkeypatch.setenv(boundary.VARIABLE, fault.name)
    chosen = [f"tests/lifetimes/{w}" if w.endswith(".py") else w for w in fault.tests.split()]
    options = "-p", boundary.__name__, "-p", "no:cacheprovider", "--exitfirst"
    assert_caught(python(ROOT, "pytest", *options, *chosen), fault.report)


@pytest.mark.parametrize("fault", ORDERING_FAULTS, ids=lambda fault: fault.name)
def test_a_fault_in_the_order_of_work_is_caught(project, fault):
    plant(project, fault)
    run = python(project, "pytest", "--exitfirst", "tests/lifetimes/test_programs.py")
    assert_caught(run, fault.report)


@pytest.mark.parametrize(
    ("topic", "function", "parameter", "key"),
    [
        ("memory", "cuMemsetD32", "dstDevice", "item"),
        ("memory", "cuMemsetD2D8", "dstDevice", "pitch"),
    ],
)
def test_a_spec_whose_extent_is_too_small_is_caught(project, topic, function, parameter, key):
    path, yaml = project / "specs/driver" / f"{topic}.yaml", YAML()
    spec = yaml.load(path)
    del spec["functions"][function][parameter]["size"][key]
    yaml.dump(spec, path)
    regenerate(project)
    run = python(project, "pytest", "tests/lifetimes/test_bounds.py")
    assert_caught(run, f"FAILED .*one_byte_less_never_reaches_cuda.{function}-")
