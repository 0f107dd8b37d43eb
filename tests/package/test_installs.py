"""Each way to install gives a working package. Everything is built offline."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from cubind._compiled.build import LIBRARIES
from tests.api.processes import stand_in
from tests.generator.running import TOY

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

# Without PYTHONPATH, and with `python -S`, nothing can come from this checkout.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
ENVIRONMENT["CUBIND_PURE"] = "1"


def run(*command, cwd=None, fails=False, **variables):
    environment = ENVIRONMENT | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stderr if fails else done.stdout


def build(source, out, kind, **variables):
    command = sys.executable, "-m", "build", "--no-isolation", f"--{kind}", "--outdir", out, source
    run(*command, **variables)
    return next(out.glob("cubind-*"))


def pip_install(what, target, **keywords):
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--no-cache-dir"
    command = sys.executable, "-m", "pip", "install", *offline, "--target", target, what
    return run(*command, **keywords)


def link_dependencies(requirements, folder, extras=("",)):
    """Make a folder that holds what these requirements bring, and nothing else."""
    for requirement in map(Requirement, requirements):
        marker = requirement.marker
        if marker and not any(marker.evaluate({"extra": extra}) for extra in extras):
            continue
        found = metadata.distribution(requirement.name)
        assert found.version in requirement.specifier
        for file in found.files:
            # Scripts lie outside site-packages; `pip --target` would put them in bin.
            link = folder / (Path("bin", file.name) if file.parts[0] == ".." else file.parts[0])
            if not link.is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(found.locate_file(file if file.parts[0] == ".." else file.parts[0]))
        link_dependencies(found.requires or (), folder, ("", *requirement.extras))
    return folder


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return link_dependencies(PROJECT["dependencies"], tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def extra(tmp_path_factory):
    requirements = PROJECT["optional-dependencies"]["generator"]
    return link_dependencies(requirements, tmp_path_factory.mktemp("extra"))


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository with the working tree's files."""
    folder = tmp_path_factory.mktemp("checkout")
    junk = shutil.ignore_patterns(".*", "__pycache__", "built.*", "build", "dist", "tests")
    shutil.copytree(ROOT, folder, symlinks=True, ignore=junk, dirs_exist_ok=True)
    settings = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *settings, *command, cwd=folder, GIT_CONFIG_GLOBAL=os.devnull)
    return folder


@pytest.fixture(scope="module", params=["checkout", "wheel", "sdist", "git"])
def installed(request, checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    what = {"checkout": checkout, "git": f"git+{checkout.as_uri()}"}.get(request.param)
    pip_install(what or build(checkout, folder, request.param), folder / "site")
    return folder / "site"


def python(installed, dependencies, *arguments, **keywords):
    path = os.pathsep.join(map(str, [installed, *dependencies]))
    return run(sys.executable, "-S", *arguments, cwd=installed.parent, PYTHONPATH=path, **keywords)


def test_the_driver_binding_works_with_the_plain_dependencies(installed, plain, tmp_path):
    library = stand_in(tmp_path, "int cuDeviceGet(int *device, int n) { *device = n; return 0; }")
    code = (
        "from cubind.driver import *; import cubind.driver as m; print(cuDeviceGet(7), m.__file__)"
    )
    output = python(installed, [plain], "-c", code, CUBIND_DRIVER_LIBRARY=library)
    assert output.split() == ["7", str(installed / "cubind/driver/__init__.py")]


def test_the_package_has_types_and_specs_but_no_links(installed):
    assert (installed / "cubind/driver/py.typed").is_file()
    assert (installed / "cubind/generator/specs/driver/library.yaml").is_file()
    assert not any(path.is_symlink() for path in installed.rglob("*"))
    assert {path.name.partition("-")[0] for path in installed.iterdir()} == {"bin", "cubind"}


def test_the_package_has_every_module_of_the_checkout(installed, checkout):
    def modules(folder):
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*.py")}

    wanted = modules(checkout / "src") | modules(checkout / "generated")
    assert {"cubind/_facts/__init__.py", "cubind/_support/core/handles.py"} <= wanted
    assert wanted <= modules(installed)


def test_the_command_generates_with_the_extra(installed, plain, extra):
    arguments = "generate", "--specs", TOY, "--include", TOY, "--out", "out"
    python(installed, [plain, extra], installed / "bin/cubind", *arguments)
    assert "def toyPaint(" in (installed.parent / "out/toy/inputs.py").read_text()


def test_without_the_extra_generate_names_it_and_doctor_works(installed, plain):
    command = installed / "bin/cubind"
    assert "[generator]" in python(installed, [plain], command, "generate", fails=True)
    assert "CUDA 13" in python(installed, [plain], command, "doctor")


def test_a_checkout_without_links_fails_the_build(checkout, tmp_path):
    run("git", "clone", "--config", "core.symlinks=false", checkout, tmp_path / "clone")
    assert "core.symlinks=true" in pip_install(tmp_path / "clone", tmp_path / "site", fails=True)


@pytest.fixture(scope="module")
def compiled_wheel(checkout, tmp_path_factory):
    """What `make compile` left is taken along, so that little is compiled again."""
    folder = tmp_path_factory.mktemp("compiled")
    shutil.copytree(checkout, folder / "checkout", symlinks=True)
    (folder / "checkout/src/cubind/_compiled/a.users.so").touch()
    if (ROOT / "build").exists():
        shutil.copytree(ROOT / "build", folder / "checkout/build")
    return build(folder / "checkout", folder, "wheel", CUBIND_PURE=0)


def call_path(wheel, plain, folder, change=lambda site: None, pure=0):
    """Install a wheel, make a call, and return what `doctor` says that it went through."""
    site = folder / "site"
    pip_install(wheel, site)
    change(site)
    source = """
    int cuInit(unsigned flags) { return 100; }
    int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
    """
    variables = {"CUBIND_DRIVER_LIBRARY": stand_in(folder, source), "CUBIND_PURE": pure}
    report = python(site, [plain], "-m", "cubind", "doctor", **variables)
    assert "version 13000" in report
    return re.search(r"called through (compiled code|libffi)", report)[1]


def modules_in(wheel):
    """List the packages that have compiled modules."""
    names = (Path(name) for name in zipfile.ZipFile(wheel).namelist())
    return {name.name.split(".")[1] for name in names if name.suffix == ".so"}


def test_a_compiler_gives_a_wheel_for_this_python(compiled_wheel, plain, tmp_path):
    assert "-cp{0}{1}-cp{0}{1}-".format(*sys.version_info) in compiled_wheel.name
    assert modules_in(compiled_wheel) == {"_compiled", "_support", "gpu", *LIBRARIES}
    assert call_path(compiled_wheel, plain, tmp_path) == "compiled code"


def test_compiling_neither_deletes_nor_ships_other_modules(compiled_wheel):
    assert (compiled_wheel.parent / "checkout/src/cubind/_compiled/a.users.so").exists()
    assert "users" not in modules_in(compiled_wheel)


def test_the_compiled_build_can_be_turned_off_at_run_time(compiled_wheel, plain, tmp_path):
    assert call_path(compiled_wheel, plain, tmp_path, pure=1) == "libffi"


@pytest.mark.parametrize(("compiler", "pure"), [("absent", 0), ("gcc", 1)])
def test_otherwise_the_wheel_is_universal(checkout, plain, tmp_path, compiler, pure):
    wheel = build(checkout, tmp_path, "wheel", CUBIND_PURE=pure, CC=compiler)
    assert wheel.name.endswith("-py3-none-any.whl")
    assert not modules_in(wheel)
    assert call_path(wheel, plain, tmp_path) == "libffi"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("driver/event.py", "libffi"),
        ("driver/calls.cdef", "libffi"),
        ("_support/core/handles.py", "libffi"),
        ("_support/core/handles.pxd", "libffi"),
        ("_support/core/native.py", "libffi"),
        ("cublas/gemm.py", "compiled code"),
        ("gpu/cache.py", "compiled code"),
    ],
)
def test_compiled_code_lapses_with_its_source(compiled_wheel, plain, tmp_path, source, expected):
    def edit(site):
        with (site / "cubind" / source).open("a") as file:
            file.write("\n")

    assert call_path(compiled_wheel, plain, tmp_path, edit) == expected
