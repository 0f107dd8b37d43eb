"""Every library under specs/, against the C compiler."""

import os
import shutil

import pytest

from cubind._compiled.build import LIBRARIES
from cubind.generator import output, pipeline
from cubind.generator.render import render
from tests.conformance.layout import COMPILERS
from tests.conformance.reports import examine


@pytest.fixture(scope="module", params=pipeline.spec_folders(pipeline.SPECS), ids=lambda p: p.name)
def report(request, tmp_path_factory):
    return examine(request.param, tmp_path_factory.mktemp(request.param.name))


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def conforms(report, record_property):
    record_property("count", report.counts())
    if report.failures:
        pytest.fail("\n".join(report.problems()), pytrace=False)
    assert report.functions_passed == report.functions > 0
    assert report.fields_passed == report.fields


def test_every_function_and_field_conforms(report, record_property):
    conforms(report, record_property)


def test_it_does_on_the_plain_build_too(report, tmp_path, monkeypatch, record_property):
    if report.library in LIBRARIES and not report.compiled:
        missing("the library was not compiled: run `make compile`")
    monkeypatch.setenv("CUBIND_PURE", "1")
    monkeypatch.setenv("CUBIND_DEBUG", "1")  # guard bytes show an output with too little room
    pure = examine(report.specs, tmp_path)
    assert not pure.compiled
    conforms(pure, record_property)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_compiler_confirms_every_layout_and_constant(report, compiler, record_property):
    if not shutil.which(compiler):
        missing(f"{compiler} is not installed")
    if errors := report.layout_errors(compiler):
        pytest.fail("\n".join(errors), pytrace=False)
    record_property("count", f"{report.library}: {compiler} confirms {report.facts} layout facts")


def test_a_package_generated_elsewhere_is_the_one_examined(tmp_path):
    specs, out = shutil.copytree(pipeline.SPECS / "nvrtc", tmp_path / "mine"), tmp_path / "out"
    include = pipeline.include_folders(pipeline.Builder().resolve(specs).values.spec)
    package = render(pipeline.build_api(specs, include), "mine")
    package["program.py"] = package["program.py"].replace("c_minor.get()", "c_major.get()")
    output.write(out / "mine", package)
    assert list(examine(specs, tmp_path, include, out).failures) == ["nvrtcVersion"]
