"""Generate the driver's bindings from cuda.h, and from ten renamed copies of it and its specs."""

from __future__ import annotations

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Table

ROUNDS = 3
_HEADERS = ("cuda.h", "cudaGL.h", "cudaProfiler.h")


def multiply(folder: Path, copies: int) -> None:
    """Write a library that declares everything in the driver this many times."""
    from cubind.generator import pipeline

    spec = pipeline.Builder().resolve(pipeline.SPECS / "driver").values.spec
    include = pipeline.include_folders(spec)
    header = "".join(
        next(path for home in include if (path := home / name).exists()).read_text("latin-1")
        for name in _HEADERS
    )
    header = re.sub(r"#include .cuda\.h.", "", header)
    # The names that do not start as CUDA's do are those of constants, tables and shorthands.
    own = "|".join([*spec.tables, *spec.shorthands])
    names = re.compile(rf"\b(?=_*(cu|CU(?!RRENT))|(STREAM_)?CIG_|NVCL_|cl_|({own})\b)")
    topics = {path.stem: path.read_text() for path in spec.folder.glob("*.yaml")}
    library = topics.pop("library")
    handles = library.partition("\nhandles:\n")[2]
    settings = "format: 1\ntitle: big\nheaders: [big.h]\nfiles: {linux: a, windows: a}\n"
    settings += f"reserved: '{spec.library.reserved and spec.library.reserved.pattern}'\n"
    settings += "status: {type: K0CUresult, success: K0CUDA_SUCCESS, base: BigError}\nhandles:\n"
    folder.mkdir()
    texts = []
    for copy in (f"K{number}" for number in range(copies)):
        texts.append(re.sub(rf"{copy}CUresult(?!;)", "K0CUresult", names.sub(copy, header)))
        settings += names.sub(copy, handles)
        for topic, text in topics.items():
            if not topic.startswith("release"):
                (folder / f"{copy.lower()}_{topic}.yaml").write_text(names.sub(copy, text))
    (folder / "big.h").write_text("".join(texts), "latin-1")
    (folder / "library.yaml").write_text(settings)


def _seconds(folder: Path) -> float:
    with TemporaryDirectory() as out:
        options = ["--specs", str(folder), "--include", str(folder), "--out", out]
        start = time.perf_counter()
        command = [sys.executable, "-m", "cubind", "generate", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def tables() -> Iterator[Table]:
    if not find_spec("pypi_simple"):
        yield Table("Generating, seconds", {"the generator": None})
        return
    with TemporaryDirectory() as scratch:
        readings: dict[str, list[float]] = {}
        folders = {"cuda.h": Path(scratch, "once"), "ten times cuda.h": Path(scratch, "tenfold")}
        for folder, copies in zip(folders.values(), (1, 10), strict=True):
            multiply(folder, copies)
        for _ in range(ROUNDS):
            for row, folder in folders.items():
                readings.setdefault(row, []).append(_seconds(folder))
    yield Table("Generating, seconds", {"cubind": readings}, decimals=1)
