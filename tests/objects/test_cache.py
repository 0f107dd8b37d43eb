"""The compile cache, with the real NVRTC."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cubind.gpu import cache, compiler
from cubind.gpu.building import build
from cubind.gpu.program import Program

KERNEL = "template <class T> __global__ void t(T *) {} __global__ void k(int *x) { *x = VALUE; }"
PLAIN = Program(KERNEL, "source.cu", ("-DVALUE=1",), 90)


@pytest.fixture
def compiles(monkeypatch):
    """The programs that NVRTC was really given."""
    seen, original = [], compiler.compile_program
    monkeypatch.setattr(compiler, "compile_program", lambda *a: seen.append(a) or original(*a))
    return seen


def test_a_second_compile_comes_from_the_cache(compiles):
    assert build(PLAIN) == build(PLAIN)
    assert len(compiles) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"source": KERNEL.replace("VALUE", "-VALUE")},
        {"options": ("-DVALUE=2",)},
        {"architecture": 80},
        {"names": ("t<int>",)},
    ],
)
def test_whatever_changes_the_code_changes_the_key(change):
    assert build(PLAIN).image != build(PLAIN._replace(**change)).image


def test_keys_whose_hashes_collide_are_told_apart(monkeypatch):
    path = cache._path(b"one")
    monkeypatch.setattr(cache, "_path", lambda key: path)
    cache.store("one", {}, 1)
    assert (cache.load("one"), cache.load("two")) == (1, None)


@pytest.mark.parametrize(
    ("include", "options"),
    [
        ('#include "outer.h"', []),
        ("# include <outer.h>", ["-I{}"]),
        ("#include /* it */ <outer.h>", ["--include-path={}"]),
        ("#include <outer.h>", ["-I", "{}"]),
        ("", ["--pre-include={}/outer.h"]),
        ('#define NAME "outer.h"\n#include NAME', []),
    ],
)
def test_an_edit_to_a_nested_header_is_noticed(tmp_path, include, options):
    (tmp_path / "deep").mkdir()
    (tmp_path / "outer.h").write_text('#include "deep/inner.h"\n')
    inner = tmp_path / "deep/inner.h"
    options = tuple(option.format(tmp_path) for option in options)
    program = Program(f"{include}\n{KERNEL}", str(tmp_path / "k.cu"), options, 90)
    images = []
    for value in (1, 2):
        inner.write_text(f"#define VALUE {value}\n")
        os.utime(inner, ns=(0, 0))  # neither size nor time tells them apart
        images.append(build(program).image)
    assert images[0] != images[1]


def test_a_header_that_comes_to_shadow_another_is_noticed(tmp_path, compiles):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir(), second.mkdir()
    (second / "v.h").write_text("#define VALUE 1\n")
    program = Program(f"#include <v.h>\n{KERNEL}", "k.cu", (f"-I{first}", f"-I{second}"), 90)
    before = build(program)
    assert build(program) == before and len(compiles) == 1
    (first / "v.h").write_text("#define VALUE 2\n")
    assert build(program).image != before.image


def test_the_toolkit_is_among_the_dependencies():
    files = compiler.dependencies(PLAIN._replace(source="#include <cuda_fp16.h>"))
    names = {os.path.basename(path).partition(".so")[0] for path, was in files.items() if was}
    assert {"cuda_fp16.h", "cuda_fp16.hpp", "libnvrtc"} <= names


def test_a_file_that_changes_during_the_compile_is_not_stored(tmp_path):
    header = tmp_path / "h"
    files = {str(header): cache.stamp(str(header), True)}
    header.write_text("new")
    cache.store("key", files, "value")
    header.unlink()
    assert cache.load("key") is None


@pytest.mark.parametrize(
    "damage", [lambda d: b"", lambda d: d[:-9], lambda d: d[:99] + d[100:] + b"x"]
)
def test_a_damaged_entry_is_replaced(cache_folder, compiles, damage):
    good = build(PLAIN)
    (entry,) = cache_folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert build(PLAIN) == build(PLAIN) == good
    assert len(compiles) == 2


def test_the_least_recently_used_entries_make_room(cache_folder, monkeypatch):
    monkeypatch.setenv("CUBIND_CACHE_MB", "1")
    for key in range(3):
        cache.store(key, {}, bytes(300_000))
        os.utime(cache._path(cache._spelled(key)), (key, key))
    assert cache.load(0)
    cache.store(3, {}, bytes(300_000))
    cache.store(4, {}, bytes(2_000_000))
    assert [key for key in range(5) if cache.load(key)] == [0, 2, 3]
    assert sum(entry.stat().st_size for entry in cache_folder.iterdir()) <= 2**20


def test_readers_see_whole_entries_while_others_write():
    def work(value):
        for _ in range(30):
            cache.store("key", {}, bytes([value]) * 100_000)
            assert len(set(cache.load("key"))) == 1

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))


@pytest.mark.parametrize("setting", [("CUBIND_CACHE_DIR", os.devnull), ("CUBIND_CACHE_MB", "0")])
def test_compiling_works_without_a_cache(monkeypatch, compiles, setting):
    monkeypatch.setenv(*setting)
    assert build(PLAIN).image == build(PLAIN).image
    assert len(compiles) == 2


def test_a_warm_process_loads_neither_nvrtc_nor_pathfinder():
    code = f"""
import sys
from cubind.gpu.building import build
from cubind.gpu.program import Program
build(Program(*{tuple(PLAIN)!r}))
from cubind.nvrtc._library import _library
print(_library.loaded is not None, "cuda.pathfinder" in sys.modules)
"""
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(2)]
    assert runs == ["True True\n", "False False\n"]


def test_only_the_cache_s_own_files_are_evicted(cache_folder, monkeypatch):
    cache_folder.mkdir(parents=True)
    theirs = [cache_folder / name for name in ("mine.cu", "0123456789abcdef", "tmpabcdefgh")]
    for path in theirs:
        path.write_bytes(bytes(2 << 20))
    monkeypatch.setenv("CUBIND_CACHE_MB", "1")
    build(PLAIN)
    assert all(path.exists() for path in theirs)
    assert len(list(cache_folder.iterdir())) == len(theirs) + 1


def images_as_it_changes(program, header):
    images = []
    for value in (1, 1, 2):
        header.write_text(f"#define VALUE {value}\n")
        images.append(build(program).image)
    return images


@pytest.mark.parametrize(
    ("text", "name", "cached"),
    [
        ('#include "größe.h"', "größe.h", True),
        ('%:include "v.h"', "v.h", True),
        ('#inc\\\r\nlude \\\r\n"v.h"\r', "v.h", True),
        ('#include /* over\ntwo lines */ "v.h"', "v.h", True),
        ('# /* a\nb */ include "v.h"', "v.h", True),
        ('??=include "v.h"', "v.h", False),
    ],
)
@pytest.mark.parametrize("nested", [False, True])
def test_every_spelling_of_an_include_is_followed(tmp_path, compiles, text, name, cached, nested):
    if nested:
        (tmp_path / "outer.h").write_bytes(f"{text}\n".encode())
        text = '#include "outer.h"'
    program = Program(f"{text}\n{KERNEL}", str(tmp_path / "k.cu"), ("--std=c++14",), 90)
    first, same, changed = images_as_it_changes(program, tmp_path / name)
    assert first == same != changed
    assert len(compiles) == (2 if cached else 3)


@pytest.fixture
def linked(tmp_path):
    """Two folders have links to one header, which includes its neighbour."""
    (tmp_path / "shared.h").write_text('#include "config.h"\n')
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "shared.h").symlink_to(tmp_path / "shared.h")
        (tmp_path / folder / "config.h").write_text("")
    return tmp_path


@pytest.mark.parametrize("folder", ["a", "b"])
def test_a_header_behind_two_links_has_two_neighbours(linked, folder):
    source = f'#include "a/shared.h"\n#include "b/shared.h"\n{KERNEL}'
    program = Program(source, str(linked / "k.cu"), (), 90)
    first, same, changed = images_as_it_changes(program, linked / folder / "config.h")
    assert first == same != changed


def test_a_link_that_comes_to_lead_elsewhere_is_noticed(linked):
    (linked / "a/config.h").write_text("#undef VALUE\n#define VALUE 1\n")
    (linked / "b/config.h").write_text("#undef VALUE\n#define VALUE 2\n")
    source = f'#include "a/shared.h"\n#include "chosen/shared.h"\n{KERNEL}'
    images = []
    for folder in ("a", "b"):
        (linked / "chosen").unlink(missing_ok=True)
        (linked / "chosen").symlink_to(folder)
        images.append(build(Program(source, str(linked / "k.cu"), (), 90)).image)
    assert images[0] != images[1]


def test_the_toolkit_s_headers_do_not_keep_a_program_out_of_the_cache(compiles):
    headers = "cuda_fp16.h", "cooperative_groups.h", "cuda/std/complex", "cub/block/block_scan.cuh"
    source = "".join(f"#include <{header}>\n" for header in headers) + "__global__ void k() {}"
    program = Program(source, "source.cu", (), 90)
    assert build(program) == build(program)
    assert len(compiles) == 1
