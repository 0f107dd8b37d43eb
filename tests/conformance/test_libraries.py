"""Every library under specs/, against the C compiler."""

import os
import shutil

import pytest

from cubind.generator import pipeline
from tests.conformance.layout import COMPILERS
from tests.conformance.reports import examine


@pytest.fixture(scope="module", params=pipeline.spec_folders(pipeline.SPECS), ids=lambda p: p.name)
def report(request, tmp_path_factory):
    return examine(request.param, tmp_path_factory.mktemp(request.param.name))


def test_every_function_and_field_conforms(report, record_property):
    record_property("count", report.counts())
    if report.failures:
        pytest.fail("\n".join(report.problems()), pytrace=False)
    assert report.functions_passed == report.functions > 0
    assert report.fields_passed == report.fields


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_compiler_confirms_every_layout_and_constant(report, compiler, record_property):
    if not shutil.which(compiler):
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing(f"{compiler} is not installed")
    if errors := report.layout_errors(compiler):
        pytest.fail("\n".join(errors), pytrace=False)
    record_property("count", f"{report.library}: {compiler} confirms {report.facts} layout facts")
