"""Find CUDA's headers, and every file that a compilation may read. NVRTC does not list them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cubind.gpu.cache import Stamp, stamp

_GAP = r"(?:[ \t]|/\*.*?\*/)*"
_INCLUDE = re.compile(
    rf"(?:#{_GAP}(?:include(?:_next)?|embed)\b|__has_include(?:_next)?{_GAP}\(){_GAP}"
    r"""(?:"([^"\n]+)"|<([^>\n]+)>|(\w))"""
)


def toolkit_folders(nvrtc_path: str) -> list[str]:
    """List the folders of CUDA's headers, first those that were installed with this NVRTC."""
    from cuda.pathfinder import find_nvidia_header_directory

    beside = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(nvrtc_path))), "include")
    folders = [beside, os.path.join(beside, "cccl")]
    if not os.path.exists(os.path.join(beside, "cuda_fp16.h")):
        folders = []  # it may be the system's folder, whose headers are for the host
    for name in ("cudart", "cccl", "nvcc"):
        with suppress(RuntimeError):
            folders.append(find_nvidia_header_directory(name) or "")
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]


def _values(options: Sequence[str], *names: str) -> Iterator[str]:
    for option, following in zip(options, [*options[1:], ""], strict=False):
        if found := re.match(f"(?:{'|'.join(names)})[= ]?(.*)", option.strip()):
            yield found[1].strip() or following


def dependencies(
    source: str, name: str, options: Sequence[str], toolkit: Sequence[str]
) -> dict[str, Stamp] | None:
    """Stamp what `source` may include, whatever the conditions, and what would shadow that.

    Return None if the user's code includes a file that a macro names.
    """
    own = list(_values(options, "-I", "--include-path"))
    forced = _values(options, "-include", "--pre-?include")
    source += "".join(f'\n#include "{path}"' for path in forced)
    files: dict[str, Stamp] = {}
    visited, pending = set(), [(source, os.path.dirname(name), True)]
    while pending:
        text, here, is_own = pending.pop()
        for quoted, bracketed, macro in _INCLUDE.findall(text.replace("\\\n", "")):
            if macro and is_own:
                return None
            places = [(here, is_own), ("", True)] if quoted else []
            places += [(folder, True) for folder in own] + [(folder, False) for folder in toolkit]
            for folder, by_content in () if macro else places:
                path = os.path.join(folder, quoted or bracketed)
                if path in files:
                    continue
                found = stamp(path, by_content) if os.path.isfile(path) else None
                if found or by_content:
                    files[path] = found
                if found and (real := os.path.realpath(path)) not in visited:
                    visited.add(real)
                    with suppress(OSError), open(path, encoding="latin-1") as file:
                        pending.append((file.read(), os.path.dirname(path), by_content))
    return files
