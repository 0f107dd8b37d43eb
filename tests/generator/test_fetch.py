"""Fetching headers, from a package index that these tests serve on loopback."""

import hashlib
import io
import random
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.generator.running import HEADER, LIBRARY, generate, write_library
from tests.generator.running import run as command

WHEEL = "tiny_headers-1.2-py3-none-manylinux2014_x86_64.whl"
OTHERS = ["tiny_headers-1.2-py3-none-win_amd64.whl", WHEEL.replace("1.2", "1.3")]
DIGEST = hashlib.sha256(HEADER.encode()).hexdigest()


def wheel(header=HEADER):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("tiny/include/tiny.h", header)
        archive.writestr("tiny/lib/libtiny.so", random.Random(0).randbytes(2 << 20))
    return data.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index, headers = self.server, {"Content-Type": "text/html"}
        body = index.files.get(self.path)
        status = index.status or (404 if body is None else 200)
        asked = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if self.path in index.moved:
            status, headers["Location"] = 302, index.moved[self.path]
        elif asked and not asked[1] and not index.suffixes:
            status = 501
        if status != 200:
            body = b""
        elif asked and index.ranges:
            size, (first, last) = len(body), asked.groups()
            start = int(first) if first else max(size - int(last), 0)
            end = min(int(last), size - 1) if first and last else size - 1
            status, body = 206, body[start : end + 1]
            headers["Content-Range"] = f"bytes {start}-{end}/{size}"
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            index.sent.append(len(body))
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def index(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        links = "".join(f'<a href="/{name}">{name}</a>' for name in [*OTHERS, WHEEL])
        server.files = {"/simple/tiny-headers/": links.encode(), f"/{WHEEL}": wheel()}
        server.status, server.ranges, server.sent = None, True, []
        server.suffixes, server.moved = True, {}
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/simple/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("CUBIND_CACHE_DIR", str(tmp_path / "cache"))
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def run(tmp_path, index):
    def run(*arguments, name="tiny-headers", version="1.2", header="tiny.h"):
        pin = f"wheels: [{{name: {name}, version: '{version}', headers: {{{header}: {DIGEST}}}}}]"
        tiny = write_library(tmp_path, library=LIBRARY + pin)
        return generate("--specs", tiny, "--out", tmp_path / "out", *arguments)

    return run


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def assert_refused(result, tmp_path, *phrases):
    assert result.exit_code == 1
    assert all(phrase in result.stderr for phrase in ("library.yaml:7: ", *phrases)), result.stderr
    assert not cached(tmp_path)
    assert not (tmp_path / "out").exists()


def test_only_the_header_is_read_out_of_the_wheel(run, index, tmp_path):
    assert run().exit_code == 0
    assert [path.read_text() for path in cached(tmp_path)] == [HEADER]
    assert 0 < sum(index.sent) < len(index.files[f"/{WHEEL}"]) / 10


def test_a_wheel_is_followed_to_where_it_has_moved(run, index, tmp_path):
    index.files["/mirror.whl"], index.moved[f"/{WHEEL}"] = wheel(), "/mirror.whl"
    assert run().exit_code == 0
    assert [path.read_text() for path in cached(tmp_path)] == [HEADER]


def test_a_cached_header_needs_no_index(run, index):
    run()
    index.sent.clear()
    assert run().exit_code == 0
    assert not index.sent


def test_a_damaged_cache_is_mended(run, tmp_path):
    run()
    [path] = cached(tmp_path)
    path.write_text(HEADER.replace("GREEN", "BLUE"))
    assert run().exit_code == 0
    assert path.read_text() == HEADER


def test_include_needs_no_index_and_no_matching_hash(run, index, tmp_path):
    (tmp_path / "tiny.h").write_text(HEADER.replace("GREEN", "BLUE"))
    assert run("--include", tmp_path).exit_code == 0
    assert "BLUE" in (tmp_path / "out/tiny/listing.txt").read_text()
    assert not index.sent


def test_a_header_with_another_hash_is_refused(run, index, tmp_path):
    index.files[f"/{WHEEL}"] = wheel("other")
    assert_refused(run(), tmp_path, hashlib.sha256(b"other").hexdigest(), f"pinned to {DIGEST}")


@pytest.mark.parametrize(
    ("pin", "message"),
    [
        ({"name": "absent"}, "cannot fetch absent 1.2"),
        ({"version": "9.9"}, "no Linux wheel of tiny-headers 9.9"),
        ({"header": "absent.h"}, "tiny-headers 1.2 has no header absent.h"),
    ],
)
def test_a_pin_that_the_index_lacks_is_named(run, tmp_path, pin, message):
    assert_refused(run(**pin), tmp_path, message)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda index: setattr(index, "status", 503), id="server error"),
        pytest.param(lambda index: setattr(index, "ranges", False), id="no range requests"),
        pytest.param(lambda index: index.files.pop(f"/{WHEEL}"), id="dead link"),
        pytest.param(lambda index: index.files.update({f"/{WHEEL}": b"?" * 99}), id="not a zip"),
    ],
)
def test_a_failed_download_suggests_include(run, index, tmp_path, damage):
    damage(index)
    assert_refused(run(), tmp_path, "cannot fetch tiny-headers 1.2", "--include DIR")


@pytest.fixture
def kit(tmp_path, index):
    """A toolkit whose releases 2.0 and 2.1 the specs have never heard of."""
    links = []
    for release, wanted in (("1.0", "1.2"), ("2.0.0", "1.2"), ("2.0.1", "1.3"), ("2.1rc1", "1.3")):
        name, data = f"kit-{release}-py3-none-any.whl", io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            metadata = f"Name: kit\nRequires-Dist: tiny-headers=={wanted}.*; extra == 'all'\n"
            archive.writestr(f"kit-{release}.dist-info/METADATA", metadata)
        index.files[f"/{name}"] = data.getvalue()
        links.append(f'<a href="/{name}">{name}</a>')
    index.files["/simple/kit/"] = "".join(links).encode()
    index.files[f"/{OTHERS[1]}"] = wheel(HEADER.replace("GREEN", "BLUE"))
    specs = tmp_path / "specs"
    pin = f"wheels: [{{name: tiny-headers, version: '1.2', headers: {{tiny.h: {DIGEST}}}}}]\n"
    write_library(specs, library=pin + LIBRARY)
    (specs / "toolkit.yaml").write_text("package: kit\nlibraries: [tiny]\nreleases: [1.0]\n")
    return specs


@pytest.mark.parametrize(("release", "colour"), [("2.0", "BLUE"), ("2.0.0", "GREEN")])
def test_a_release_is_found_at_its_latest_update_with_progress(kit, tmp_path, release, colour):
    result = generate("--specs", kit, "--cuda", release, "--out", tmp_path / "out")
    assert colour in (tmp_path / "out/tiny/listing.txt").read_text()
    assert re.search(r"tiny-headers 1\.\d: 100%", result.stderr)


def test_an_index_need_not_serve_ranges_that_count_from_the_end(kit, index, tmp_path):
    index.suffixes = False
    result = generate("--specs", kit, "--cuda", "2.0", "--out", tmp_path / "out")
    assert result.exit_code == 0, result.stderr
    assert "BLUE" in (tmp_path / "out/tiny/listing.txt").read_text()


def test_a_release_that_is_not_final_is_refused_with_those_that_are(kit, tmp_path):
    result = generate("--specs", kit, "--cuda", "2.1", "--out", tmp_path / "out")
    assert "toolkit.yaml:1: kit has no release 2.1, only 1.0, 2.0" in result.stderr


def test_a_newer_release_is_listed_until_it_is_pinned(kit, tmp_path):
    assert command("releases", "--newer", "--specs", kit).stdout == "2.0\n"
    assert command("pin", "2.0", "--specs", kit).exit_code == 0
    assert command("releases", "--newer", "--specs", kit).stdout == ""
    assert command("releases", "--specs", kit).stdout == "1.0\n2.0\n"
    assert (kit / "tiny/library.yaml").read_text().endswith(LIBRARY)
    assert generate("--specs", kit, "--out", tmp_path / "out").exit_code == 0
    assert "BLUE" in (tmp_path / "out/tiny/listing.txt").read_text()
    assert "2.0 is pinned" in command("pin", "1.0", "--specs", kit).stderr


def test_packages_that_stay_at_another_release_are_pointed_out(kit, tmp_path):
    for name, listing in (("other", "# Generated by cubind\n"), ("mine", "apples\n")):
        (tmp_path / "out" / name).mkdir(parents=True)
        (tmp_path / "out" / name / "listing.txt").write_text(listing)
    result = generate("--specs", kit, "--cuda", "2.0", "--out", tmp_path / "out")
    assert "Not generated for 2.0: other\n" in result.stderr


def test_pinning_keeps_the_comments_in_the_files_that_it_rewrites(kit):
    (kit / "tiny/releases.yaml").write_text("since: {}  # Ask Ada.\n")
    (kit / "toolkit.yaml").write_text("package: kit\nlibraries: [tiny]\nreleases: [1.0]  # Why.\n")
    assert command("pin", "2.0", "--specs", kit).exit_code == 0
    assert "# Ask Ada.\n" in (kit / "tiny/releases.yaml").read_text()
    assert (kit / "toolkit.yaml").read_text().endswith("# Why.\nreleases: [1.0, 2.0]\n")
