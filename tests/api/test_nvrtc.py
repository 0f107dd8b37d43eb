"""The real NVRTC, which needs no GPU."""

import gc
import itertools
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cubind import nvrtc
from cubind.errors import ReleasedError
from tests.api.processes import python

PI = 'extern "C" __global__ void pi(float *x) { *x = 3.14f; }'
PI_BITS = str(0x4048F5C3), "0f4048F5C3"


@pytest.fixture
def program():
    with nvrtc.nvrtcCreateProgram(PI, "pi.cu") as program:
        yield program


def ptx_of(source, *options, **keywords):
    with nvrtc.nvrtcCreateProgram(source, "kernel.cu", **keywords) as program:
        nvrtc.nvrtcCompileProgram(program, options)
        return nvrtc.nvrtcGetPTX(program)


def test_ptx_is_text_and_a_cubin_is_bytes(program):
    nvrtc.nvrtcCompileProgram(program, ["-arch=sm_90"])
    ptx, cubin = nvrtc.nvrtcGetPTX(program), nvrtc.nvrtcGetCUBIN(program)
    assert ".target sm_90" in ptx
    assert len(ptx) == nvrtc.nvrtcGetPTXSize(program) - 1
    assert (cubin[:4], len(cubin)) == (b"\x7fELF", nvrtc.nvrtcGetCUBINSize(program))


def test_supported_architectures_come_in_one_call():
    architectures = nvrtc.nvrtcGetSupportedArchs()
    assert 90 in architectures
    assert len(architectures) == nvrtc.nvrtcGetNumSupportedArchs()


def test_a_failed_compile_raises_with_its_log():
    with pytest.raises(nvrtc.CompilationError) as caught:
        ptx_of("\n__global__ void f() { missing = 1; } // π")
    assert 'kernel.cu(2): error: identifier "missing" is undefined' in caught.value.log
    assert "π" in caught.value.log
    assert caught.value.log in str(caught.value)


def test_an_unknown_option_is_named():
    with pytest.raises(nvrtc.InvalidOptionError, match="--no-such-option"):
        ptx_of(PI, "--no-such-option")


def test_warnings_are_in_the_log():
    with nvrtc.nvrtcCreateProgram("__global__ void f() { int idle; }") as program:
        nvrtc.nvrtcCompileProgram(program)
        assert '"idle" was declared but never referenced' in nvrtc.nvrtcGetProgramLog(program)


def test_a_template_is_found_by_its_lowered_name_which_outlives_the_program():
    with nvrtc.nvrtcCreateProgram("template <class T> __global__ void f(T *x) {}") as program:
        nvrtc.nvrtcAddNameExpression(program, "f<float>")
        nvrtc.nvrtcCompileProgram(program)
        name, ptx = nvrtc.nvrtcGetLoweredName(program, "f<float>"), nvrtc.nvrtcGetPTX(program)
        with pytest.raises(nvrtc.NameExpressionNotValidError):
            nvrtc.nvrtcGetLoweredName(program, "f<int>")
    assert name == "_Z1fIfEvPT_"
    assert f".entry {name}(" in ptx


def test_headers_come_from_memory_and_from_folders(tmp_path):
    folder = tmp_path / "en-têtes with spaces"
    folder.mkdir()
    (folder / "c.h").write_text("#define C 7")
    source = '#include "a.h"\n#include "c.h"\n__global__ void f(int *x) { *x = A + B + C; }'
    headers = ['#include "b.h"\n#define A 12000', "#define B 340"]
    assert "12347" in ptx_of(source, f"-I{folder}", headers=headers, includeNames=["a.h", "b.h"])


@pytest.mark.parametrize(
    ("keywords", "error"),
    [
        ({"src": "int a;\0int b;"}, ValueError),
        ({"src": None}, TypeError),
        ({"src": "", "headers": ["", ""], "includeNames": ["a.h"]}, ValueError),
        ({"src": "", "headers": [""]}, ValueError),
        ({"src": "", "includeNames": ["a.h"]}, ValueError),
        ({"src": "", "headers": [None], "includeNames": ["a.h"]}, TypeError),
    ],
)
def test_misuse_is_refused_before_nvrtc_sees_it(keywords, error):
    with pytest.raises(error, match="nvrtcCreateProgram"):
        nvrtc.nvrtcCreateProgram(**keywords)


def test_one_string_is_not_taken_for_a_list_of_options(program):
    with pytest.raises(TypeError, match=r"nvrtcCompileProgram\(options\)"):
        nvrtc.nvrtcCompileProgram(program, "-arch=sm_90")


def test_a_destroyed_program_cannot_be_used(program):
    nvrtc.nvrtcDestroyProgram(program)
    with pytest.raises(ReleasedError):
        nvrtc.nvrtcCompileProgram(program)


def test_a_flow_callback_is_kept_alive_and_can_let_the_compile_finish(program):
    calls = []
    nvrtc.nvrtcSetFlowCallback(program, lambda: calls.append(1))
    gc.collect()
    nvrtc.nvrtcCompileProgram(program)
    assert calls
    assert ".entry pi" in nvrtc.nvrtcGetPTX(program)


def test_a_flow_callback_cancels(program):
    nvrtc.nvrtcSetFlowCallback(program, lambda: True)
    with pytest.raises(nvrtc.CancelledError):
        nvrtc.nvrtcCompileProgram(program)


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_the_compile_raises_what_its_flow_callback_raised(program, error):
    def interrupt():
        raise error("from the callback")

    nvrtc.nvrtcSetFlowCallback(program, interrupt)
    with pytest.raises(error, match="from the callback"):
        nvrtc.nvrtcCompileProgram(program)
    assert ".entry pi" in ptx_of(PI)


def test_two_compiles_on_two_threads_overlap():
    # Neither compile can go on until the other one is under way too.
    both = threading.Barrier(2, timeout=60)

    def build(value):
        met, calls = [], itertools.count()

        def meet():
            if next(calls) == 10:  # NVRTC holds a lock of its own during the first one
                met.append(both.wait())

        with nvrtc.nvrtcCreateProgram(f"__global__ void f(int *x) {{ *x = {value}; }}") as program:
            nvrtc.nvrtcSetFlowCallback(program, meet)
            nvrtc.nvrtcCompileProgram(program)
            return met[0], str(value) in nvrtc.nvrtcGetPTX(program)

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(build, [11111, 22222])) == [(0, True), (1, True)]


def test_a_french_locale_changes_no_number_and_is_left_as_it_was(tmp_path):
    subprocess.run(
        ["localedef", "-i", "fr_FR", "-f", "UTF-8", tmp_path / "fr_FR.UTF-8"], check=True
    )
    code = f"""
    import locale
    from cubind import nvjitlink as link, nvrtc
    before = locale.setlocale(locale.LC_ALL, "")
    assert locale.localeconv()["decimal_point"] == ","
    def compiled(*options):
        program = nvrtc.nvrtcCreateProgram({PI!r})
        nvrtc.nvrtcCompileProgram(program, options)
        return program
    linker = link.nvJitLinkCreate(["-arch=sm_90", "-lto", "-ptx"])
    code = nvrtc.nvrtcGetLTOIR(compiled("-dlto"))
    link.nvJitLinkAddData(linker, link.NVJITLINK_INPUT_LTOIR, code)
    link.nvJitLinkComplete(linker)
    print(nvrtc.nvrtcGetPTX(compiled()), link.nvJitLinkGetLinkedPtx(linker), sep="@@@")
    assert locale.setlocale(locale.LC_ALL) == before
    assert locale.localeconv()["decimal_point"] == ","
    """
    compiled, linked = python(code, LOCPATH=tmp_path, LC_ALL="fr_FR.UTF-8").split("@@@")
    assert any(bits in compiled for bits in PI_BITS)
    assert any(bits in linked for bits in PI_BITS)
