"""Keep compiled code on disk. An entry that is damaged or out of date is simply not found."""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from importlib.util import source_hash  # loading hashlib takes longer than a hit does
from typing import Any

Stamp = bytes | tuple[int, int] | None
"""A hash of a file's content and place, or its size and time, or None if it did not exist."""

_DEFAULT_MEBIBYTES = 512
_SUFFIX = ".cubind-kernel"
"""It marks the files that are the cache's to delete, in a folder that may hold others."""
_DIGEST_SIZE = len(source_hash(b""))


def folder() -> str:
    root = os.environ.get("CUBIND_CACHE_DIR")
    if not root:
        shared = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
        root = os.path.join(shared or os.path.expanduser("~/.cache"), "cubind")
    return os.path.join(root, "kernels")


def _limit() -> int:
    return int(float(os.environ.get("CUBIND_CACHE_MB") or _DEFAULT_MEBIBYTES) * 2**20)


def _spelled(key: object) -> bytes:
    return ascii((sys.version, key)).encode()


def _path(spelled: bytes) -> str:
    return os.path.join(folder(), source_hash(spelled).hex() + _SUFFIX)


def stamp(path: str, by_content: bool) -> Stamp:
    try:
        if by_content:
            with open(path, "rb") as file:
                # Where a link leads decides which files lie beside it.
                places = os.path.realpath(path), os.path.realpath(os.path.dirname(path))
                return source_hash(ascii(places).encode() + file.read())
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _unchanged(files: dict[str, Stamp]) -> bool:
    return all(stamp(path, not isinstance(was, tuple)) == was for path, was in files.items())


def load(key: object) -> Any:
    """Return what was stored under `key`, unless a file that it was made from has changed."""
    if not _limit():
        return None
    path = _path(spelled := _spelled(key))
    try:
        with open(path, "rb") as file:
            digest, data = file.read(_DIGEST_SIZE), file.read()
    except OSError:
        return None
    if source_hash(data) != digest:
        return None
    stored, files, value = marshal.loads(data)
    if stored != spelled or not _unchanged(files):
        return None
    with suppress(OSError):
        os.utime(path)
    return value


def store(key: object, files: dict[str, Stamp], value: Any) -> None:
    """Store a value that was made from `files`, which were stamped before they were read."""
    from tempfile import mkstemp

    spelled = _spelled(key)
    data = marshal.dumps((spelled, files, value))
    if _DIGEST_SIZE + len(data) > _limit() or not _unchanged(files):
        return
    with suppress(OSError):  # a cache that cannot be written only costs time
        os.makedirs(folder(), mode=0o700, exist_ok=True)
        descriptor, temporary = mkstemp(_SUFFIX, dir=folder())
        with open(descriptor, "wb") as file:
            file.write(source_hash(data) + data)
        os.replace(temporary, _path(spelled))
    _evict()


def _evict() -> None:
    """Delete the least recently used entries, and the leftovers of writers that were killed."""
    entries = []
    with suppress(OSError), os.scandir(folder()) as found:
        for entry in found:
            if not entry.name.endswith(_SUFFIX):
                continue
            with suppress(OSError):
                entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    room = _limit()
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with suppress(OSError):
                os.remove(path)
