"""cubind replaces and deletes only the files that it wrote."""

import shutil

import pytest

from tests.generator.running import contents, generate_from, run, write_library

C = "Status f(int *a);\nStatus g(int *b);\n"
TOPIC = "functions:\n  f: {a: out}\n  g: {b: out}\n"
REFUSAL = "cubind did not write this file"


@pytest.fixture
def tiny(tmp_path):
    return write_library(tmp_path, C, TOPIC)


@pytest.fixture
def package(tmp_path, tiny):
    assert generate_from(tiny, tmp_path / "out").exit_code == 0
    return tmp_path / "out/tiny"


def rename_topic(tiny, name):
    (tiny / "topic.yaml").rename(tiny / f"{name}.yaml")


@pytest.mark.parametrize("name", ["helpers.py", ".gitignore", "data/table.bin", "calls.cdef"])
def test_a_file_that_was_added_to_a_package_stays_and_is_not_stale(tiny, package, name):
    (package / name).parent.mkdir(exist_ok=True)
    (package / name).write_bytes(b"\xff mine")
    rename_topic(tiny, "other")
    assert generate_from(tiny, package.parent).exit_code == 0
    assert contents(package).get(name) == b"\xff mine"
    assert {"topic.py", "other.py"} & contents(package).keys() == {"other.py"}
    assert generate_from(tiny, package.parent, "--check").exit_code == 0


@pytest.mark.parametrize("name", ["my_topic.py", "topic.py.orig", "topic.bak"])
def test_a_copy_of_a_generated_module_stays(tiny, package, name):
    shutil.copy(package / "topic.py", package / name)
    rename_topic(tiny, "other")
    assert generate_from(tiny, package.parent).exit_code == 0
    assert name in contents(package)


@pytest.mark.parametrize("options", [[], ["--check"]])
@pytest.mark.parametrize("name", ["helpers.py", "helpers.py/inner.txt", "raw.py", "py.typed"])
def test_a_file_with_the_name_of_a_generated_one_stops_all_writing(tiny, package, name, options):
    (package / name).parent.mkdir(exist_ok=True)
    (package / name).write_text("mine")
    before = contents(package)
    rename_topic(tiny, "helpers")
    result = generate_from(tiny, package.parent, *options)
    assert result.exit_code == 1
    assert f"{package / name.partition('/')[0]}: {REFUSAL}" in result.stderr
    assert contents(package) == before


def test_a_link_in_a_package_is_not_replaced(tiny, package, tmp_path):
    (package / "helpers.py").symlink_to(tmp_path / "absent.py")
    rename_topic(tiny, "helpers")
    assert REFUSAL in generate_from(tiny, package.parent).stderr
    assert (package / "helpers.py").is_symlink()


def test_a_package_that_is_a_link_is_updated_where_it_lies(tiny, package, tmp_path):
    package.symlink_to(package.rename(tmp_path / "elsewhere"))
    rename_topic(tiny, "other")
    assert generate_from(tiny, package.parent).exit_code == 0
    assert package.is_symlink()
    assert "other.py" in contents(tmp_path / "elsewhere")


def test_the_declarations_for_the_compiled_path_are_replaced(tmp_path):
    for c in (C, C + "Status h(int n);\n"):
        shutil.rmtree(tmp_path / "driver", ignore_errors=True)
        driver = write_library(tmp_path, c, TOPIC + "  h:\n" * (c != C)).rename(tmp_path / "driver")
        assert generate_from(driver, tmp_path / "cubind").exit_code == 0
    assert "int h(" in (tmp_path / "cubind/driver/calls.cdef").read_text()


def test_another_file_named_signatures_is_not_replaced(tiny, tmp_path):
    (tiny / "signatures.txt").write_text("Ada: signed on Monday\n")
    assert f"signatures.txt: {REFUSAL}" in generate_from(tiny, tmp_path / "out").stderr
    assert (tiny / "signatures.txt").read_text() == "Ada: signed on Monday\n"


def test_a_comment_among_the_signatures_stays(tiny, package):
    with (tiny / "signatures.txt").open("a") as file:
        file.write("# Checked against the manual of 2.1.\n")
    assert generate_from(tiny, package.parent).exit_code == 0
    assert "# Checked against the manual of 2.1.\n" in (tiny / "signatures.txt").read_text()
    assert generate_from(tiny, package.parent, "--check").exit_code == 0


def test_schemas_replace_older_ones_and_nothing_else(tmp_path):
    assert run("schema", tmp_path).exit_code == 0
    fresh = contents(tmp_path)
    for name, text in fresh.items():
        (tmp_path / name).write_bytes(text.replace(b"nullable", b"optional") + b"\n")
    assert run("schema", tmp_path).exit_code == 0
    assert contents(tmp_path) == fresh
    (tmp_path / "library.schema.json").write_text('{"title": "Books"}')
    assert f"library.schema.json: {REFUSAL}" in run("schema", tmp_path).stderr
    assert (tmp_path / "library.schema.json").read_text() == '{"title": "Books"}'
