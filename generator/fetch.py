"""Get headers out of wheels, by range requests, into a cache."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile
from zlib import error as ZlibError

from packaging.version import InvalidVersion, Version
from platformdirs import user_cache_path
from pypi_simple import (
    PYPI_SIMPLE_ENDPOINT,
    NoSuchProjectError,
    PyPISimple,
    UnsupportedContentTypeError,
)
from remotezip import RemoteZip, RemoteZipError
from tqdm import tqdm
from urllib3.exceptions import HTTPError

from cubind.generator.problems import Place, Problem
from cubind.generator.schema import FILE_NAME, Wheel

TIMEOUT_SECONDS = 60

_FAILURES = (
    *(OSError, HTTPError, NoSuchProjectError, UnsupportedContentTypeError),
    *(RemoteZipError, BadZipFile, ZlibError, EOFError),
)
_COMPLETE = ".complete"


def cache_folder() -> Path:
    return Path(os.environ.get("CUBIND_CACHE_DIR") or user_cache_path("cubind")) / "headers"


@contextmanager
def failing_as(what: str, place: Place) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        advice = "To use an installed toolkit instead, pass --include DIR."
        raise Problem(place, f"cannot fetch {what}: {error}. {advice}") from None


def wheels_on_index(name: str) -> dict[Version, str]:
    """Return an address for each version, always of one platform: Windows has other line ends."""
    with PyPISimple(os.environ.get("PIP_INDEX_URL") or PYPI_SIMPLE_ENDPOINT) as index:
        files = index.get_project_page(name, timeout=TIMEOUT_SECONDS).packages
    found: dict[Version, str] = {}
    for file in files:
        if re.search(r"(linux.*x86_64|-any)\.whl$", file.filename):
            with suppress(InvalidVersion):
                found.setdefault(Version(file.version or ""), file.url)
    return found


def open_wheel(url: str) -> RemoteZip:
    # Some indexes refuse a range that counts from the end, so a HEAD request finds the size first.
    # Unlike GET, it follows redirects only when it is told to.
    return RemoteZip(url, support_suffix_range=False, allow_redirects=True, timeout=TIMEOUT_SECONDS)


def fetch(wheels: Sequence[Wheel], place: Place) -> list[Path]:
    """Return each wheel's include folder, downloading the headers that the cache lacks.

    A wheel that pins no headers gives all that it has.
    """
    folders = []
    for wheel in wheels:
        folder = cache_folder() / f"{wheel.name}-{wheel.version}{'-all' * (not wheel.headers)}"
        pins = wheel.headers
        missing = [name for name in pins if not _intact(folder / name, pins[name])]
        if missing or not (pins or (folder / _COMPLETE).exists()):
            with failing_as(f"{wheel.name} {wheel.version}", place):
                _download(wheel, missing, folder, place)
        folders.append(folder)
    return folders


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _intact(path: Path, pinned: str) -> bool:
    return path.is_file() and digest(path.read_bytes()) == pinned


def _download(wheel: Wheel, names: list[str], folder: Path, place: Place) -> None:
    title = f"{wheel.name} {wheel.version}"
    urls = {str(version): url for version, url in wheels_on_index(wheel.name).items()}
    if wheel.version not in urls:
        raise Problem(place, f"the package index has no Linux wheel of {title}")
    with open_wheel(urls[wheel.version]) as archive:
        members = {path.partition("/include/")[2]: path for path in archive.namelist()}
        names = names or [name for name in members if re.fullmatch(FILE_NAME, name)]
        for name in tqdm(names, desc=title, unit="header", mininterval=1):
            if name not in members:
                raise Problem(place, f"{title} has no header {name}")
            data = archive.read(members[name])
            if wheel.headers and digest(data) != wheel.headers[name]:
                raise Problem(
                    place,
                    f"{name} of {title} has the SHA-256 {digest(data)}, "
                    f"but is pinned to {wheel.headers[name]}",
                )
            _store(folder / name, data)
    if not wheel.headers:
        _store(folder / _COMPLETE, b"")


def _store(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as staged:
        staged.write(data)
    os.replace(staged.name, path)
