"""A library that builds on another one: shared handles, and entries borrowed from twins."""

import pytest

from tests.generator.messages import assert_refused
from tests.generator.running import LIBRARY, generate_from, write_library

USES = "uses: [base]\n"
TWINS = USES + "twins: {library: base, prefix: [my, base]}\n"


def library(folder, c="", topic="", settings=TWINS):
    """Write `tiny`, and beside it `base`, which has one function."""
    entry = "functions: {baseCount: {count: out}}"
    base = write_library(folder, topic=entry, library=LIBRARY.replace("tiny.h", "tiny0.h"))
    base.rename(folder / "base")
    own = LIBRARY.partition("handles:")[0].replace("Status, success: OK", "Result, success: FINE")
    tiny = write_library(folder, "typedef enum { FINE } Result;\n" + c, topic, own + settings)
    common = (folder / "base/tiny.h").read_text()
    (tiny / "tiny0.h").write_text(common + "Status baseCount(Box box, int *count);\n")
    return tiny


def test_a_twin_takes_each_entry_by_position(tmp_path):
    tiny = library(tmp_path, "Result myCount(Box b, int *n);", "functions: {myCount: {twin: true}}")
    assert generate_from(tiny, tmp_path / "out").exit_code == 0
    listing = (tmp_path / "out/tiny/listing.txt").read_text()
    assert "function myCount -- b: Box; n: result, int32" in listing


@pytest.mark.parametrize(
    ("parameters", "twin", "settings", "message"),
    [
        ("Box b, int *n", "true", USES, "`twin` needs `twins` in library.yaml"),
        ("Box b, int *n", "baseCont", TWINS, "has no twin baseCont. Did you mean baseCount?"),
        ("Queue b, int *n", "true", TWINS, "myCount.b does not match baseCount.box"),
    ],
)
def test_a_twin_that_does_not_fit_is_refused(tmp_path, parameters, twin, settings, message):
    topic = f"functions:\n  myCount: {{twin: {twin}}}"
    assert_refused(library(tmp_path, f"Result myCount({parameters});", topic, settings), message)


def test_same_must_name_a_handle_of_a_used_library(tmp_path):
    tiny = library(tmp_path, settings=USES + "handles: {Box: {same: base.Crate}}")
    assert_refused(tiny, "base.Crate is not a handle of a library under `uses`", "library.yaml")


def test_a_library_cannot_use_itself(tmp_path):
    tiny = library(tmp_path, settings="uses: [tiny]")
    assert f"{tiny}: it uses itself" in generate_from(tiny, tmp_path / "out").stderr
