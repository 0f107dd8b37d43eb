"""Find CUDA's headers, and every file that a compilation may read.

A search of the text finds what may be included, and where a new file would take its place.
NVRTC's time trace then confirms that the search missed nothing that was really read.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TextIO

from cubind.gpu.cache import Stamp, stamp

_SPLICE = re.compile(r"\\[ \t]*\r?\n")
_GAP = r"(?:[^\S\n]|/\*(?:[^*]|\*(?!/))*+\*/)*+"
_INCLUDE = re.compile(
    rf"(?:(?:#|%:){_GAP}(?:include(?:_next)?|embed)\b|__has_include(?:_next)?{_GAP}\(){_GAP}"
    r"""(?:"([^"\n]+)"|<([^>\n]+)>|(\w))"""
)
_READ_HEADER = "Processing Header File"


def _open(path: str) -> TextIO:
    """Bytes that are not UTF-8 survive as they do in Python's file names."""
    return open(path, encoding="utf-8", errors="surrogateescape")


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
        for quoted, bracketed, macro in _INCLUDE.findall(_SPLICE.sub("", text)):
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
                if not found:
                    continue
                # Links to one file from two folders include different neighbours.
                beside = os.path.dirname(path)
                if (real := (os.path.realpath(path), os.path.realpath(beside))) not in visited:
                    visited.add(real)
                    with suppress(OSError), _open(path) as file:
                        pending.append((file.read(), beside, by_content))
    return files


def all_known(trace: str, files: Iterable[str]) -> bool:
    """Return whether `files` has every header that NVRTC's time trace names."""
    try:
        with _open(trace) as file:
            events = json.load(file)["traceEvents"]
    except (OSError, ValueError):
        return False
    headers = [event["args"]["detail"] for event in events if event.get("name") == _READ_HEADER]
    # Those that are no files are built into NVRTC.
    read = {os.path.realpath(header) for header in headers if os.path.isfile(header)}
    return read <= set(map(os.path.realpath, files))
