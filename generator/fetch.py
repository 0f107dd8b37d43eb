"""Get pinned headers out of NVIDIA's wheels, by range requests, into a cache."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

from platformdirs import user_cache_path
from pypi_simple import PYPI_SIMPLE_ENDPOINT, NoSuchProjectError, PyPISimple
from remotezip import RemoteZip, RemoteZipError
from requests import RequestException
from tqdm import tqdm

from cubind.generator.problems import Place, Problem
from cubind.generator.schema import Wheel

_TIMEOUT_SECONDS = 60


def cache_folder() -> Path:
    return Path(os.environ.get("CUBIND_CACHE_DIR") or user_cache_path("cubind")) / "headers"


def fetch(wheels: Sequence[Wheel], place: Place) -> list[Path]:
    """Return each wheel's include folder, downloading the headers that the cache lacks."""
    folders = []
    for wheel in wheels:
        folder = cache_folder() / f"{wheel.name}-{wheel.version}"
        missing = [
            name for name in wheel.headers if not _intact(folder / name, wheel.headers[name])
        ]
        try:
            if missing:
                _download(wheel, missing, folder, place)
        except (RequestException, RemoteZipError, BadZipFile, NoSuchProjectError, OSError) as error:
            raise Problem(
                place,
                f"cannot fetch {wheel.name} {wheel.version}: {error}. "
                "To use an installed toolkit instead, pass --include DIR.",
            ) from None
        folders.append(folder)
    return folders


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _intact(path: Path, digest: str) -> bool:
    return path.is_file() and _digest(path.read_bytes()) == digest


def _download(wheel: Wheel, names: list[str], folder: Path, place: Place) -> None:
    with PyPISimple(os.environ.get("PIP_INDEX_URL") or PYPI_SIMPLE_ENDPOINT) as index:
        files = index.get_project_page(wheel.name, timeout=_TIMEOUT_SECONDS).packages
    # Always the same platform's wheel: the Windows one has other line endings.
    urls = [
        file.url
        for file in files
        if file.version == wheel.version and "linux" in file.filename and "x86_64" in file.filename
    ]
    if not urls:
        raise Problem(
            place, f"the package index has no Linux wheel of {wheel.name} {wheel.version}"
        )
    with RemoteZip(urls[0], timeout=_TIMEOUT_SECONDS) as archive:
        members = {path.partition("/include/")[2]: path for path in archive.namelist()}
        for name in tqdm(names, desc=f"{wheel.name} {wheel.version}", unit="header", disable=None):
            if name not in members:
                raise Problem(place, f"{wheel.name} {wheel.version} has no header {name}")
            data = archive.read(members[name])
            if _digest(data) != wheel.headers[name]:
                raise Problem(
                    place,
                    f"{name} of {wheel.name} {wheel.version} has the SHA-256 {_digest(data)}, "
                    f"but is pinned to {wheel.headers[name]}",
                )
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, delete=False) as staged:
                staged.write(data)
            os.replace(staged.name, path)
