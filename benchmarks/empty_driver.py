"""Build a driver that does no work, so that what a binding adds can be timed without a GPU.

It does not show what the calls cost that cubind makes on its own account, such as to record an
event, so figures from it are no substitute for those from a GPU.
"""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from cubind.driver._library import _library

_SOURCE = Path(__file__).with_suffix(".c")


def build(folder: Path) -> None:
    """Make `libcuda.so.1` in a folder, which has to be on LD_LIBRARY_PATH when Python starts."""
    written = set(re.findall(r"\bcu[A-Z]\w+", _SOURCE.read_text()))
    rest = "".join(f"int {name}() {{ return 0; }}\n" for name in _library.symbols.keys() - written)
    command = [
        "gcc",
        "-O2",
        "-shared",
        "-fPIC",
        "-ftls-model=initial-exec",
        "-Wl,-soname,libcuda.so.1",
    ]
    command += ["-o", str(folder / "libcuda.so.1"), str(_SOURCE), "-x", "c", "-"]
    subprocess.run(command, input=rest, text=True, check=True)
