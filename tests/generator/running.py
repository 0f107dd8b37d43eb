"""Run `cubind generate` on the toy library, or on a smaller one that a test writes."""

from pathlib import Path

from click.testing import CliRunner

from cubind.generator.cli import main

TOY = Path(__file__).with_name("toy")

HEADER = """\
typedef enum { OK, BAD } Status;
typedef enum { RED, GREEN } Colour;
typedef struct Box_st *Box;
typedef struct Stream_st *Queue;
typedef unsigned long long Device;
typedef struct { int x, y; } Point;
"""

LIBRARY = """\
format: 1
title: tiny
headers: [tiny.h]
files: {linux: libtiny.so, windows: tiny.dll}
status: {type: Status, success: OK, base: TinyError}
handles: {Box: {}, Queue: {base: Stream}, Device: {base: Pointer}}
"""


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def generate(*arguments):
    return run("generate", *arguments)


def write_library(folder, c="", topic="", library=LIBRARY):
    """Write the library `tiny` below `folder`, with `c` after the common declarations."""
    tiny = folder / "tiny"
    tiny.mkdir(parents=True, exist_ok=True)
    (tiny / "tiny.h").write_text(HEADER + c)
    (tiny / "library.yaml").write_text(library)
    (tiny / "topic.yaml").write_text(topic)
    return tiny


def generate_from(library, out, *arguments):
    """Generate from a folder that holds both specs and headers."""
    return generate("--specs", library, "--include", library, "--out", out, *arguments)


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
