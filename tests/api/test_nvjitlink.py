"""The real nvJitLink, on what the real NVRTC compiles."""

import pytest

from cubind import nvjitlink as link
from cubind import nvrtc

CALLER = '__device__ int answer(); extern "C" __global__ void ask(int *x) { *x = answer(); }'
CALLEE = "__device__ int answer() { return 424242; }"


def compiled(source, read, *options):
    with nvrtc.nvrtcCreateProgram(source) as program:
        nvrtc.nvrtcCompileProgram(program, ["-arch=sm_90", "-rdc=true", *options])
        return read(program)


@pytest.fixture
def linker():
    with link.nvJitLinkCreate(["-arch=sm_90", "-verbose"]) as linker:
        yield linker


def test_ptx_text_links_with_a_cubin_file(linker, tmp_path):
    path = tmp_path / "callee é.cubin"
    path.write_bytes(compiled(CALLEE, nvrtc.nvrtcGetCUBIN))
    link.nvJitLinkAddData(linker, link.NVJITLINK_INPUT_PTX, compiled(CALLER, nvrtc.nvrtcGetPTX))
    link.nvJitLinkAddFile(linker, link.NVJITLINK_INPUT_CUBIN, path)
    link.nvJitLinkComplete(linker)
    cubin = link.nvJitLinkGetLinkedCubin(linker)
    assert (cubin[:4], len(cubin)) == (b"\x7fELF", link.nvJitLinkGetLinkedCubinSize(linker))
    assert (424242).to_bytes(4, "little") in cubin
    assert "'ask'" in link.nvJitLinkGetInfoLog(linker)


def test_link_time_optimization_inlines_across_programs():
    with link.nvJitLinkCreate(["-arch=sm_90", "-lto", "-ptx"]) as linker:
        for source in (CALLER, CALLEE):
            code = compiled(source, nvrtc.nvrtcGetLTOIR, "-dlto")
            link.nvJitLinkAddData(linker, link.NVJITLINK_INPUT_LTOIR, code)
        link.nvJitLinkComplete(linker)
        kernel = link.nvJitLinkGetLinkedPtx(linker).partition(".entry ask")[2].partition("}")[0]
    assert "424242" in kernel
    assert "call" not in kernel


def test_a_failed_link_raises_with_its_log(linker):
    link.nvJitLinkAddData(linker, link.NVJITLINK_INPUT_PTX, compiled(CALLER, nvrtc.nvrtcGetPTX))
    with pytest.raises(link.NvJitLinkError) as caught:
        link.nvJitLinkComplete(linker)
    assert "Undefined reference to '_Z6answerv'" in caught.value.log


def test_bad_ptx_raises_with_its_log(linker):
    ptx = compiled(CALLEE, nvrtc.nvrtcGetPTX).replace("ret;", "frobnicate;")
    with pytest.raises(link.PtxCompileError, match="frobnicate"):
        link.nvJitLinkAddData(linker, link.NVJITLINK_INPUT_PTX, ptx, name="bad.ptx")
        link.nvJitLinkComplete(linker)


def test_a_failed_creation_raises_with_its_log():
    with pytest.raises(link.UnrecognizedOptionError, match="-no-such-option"):
        link.nvJitLinkCreate(["-arch=sm_90", "-no-such-option"])


def test_a_missing_architecture_says_what_to_give():
    with pytest.raises(link.MissingArchError, match="-arch=sm_90"):
        link.nvJitLinkCreate(["-lto"])


def test_a_size_beyond_the_data_is_refused(linker):
    with pytest.raises(ValueError, match=r"nvJitLinkAddData\(data\)"):
        link.nvJitLinkAddData(linker, link.NVJITLINK_INPUT_CUBIN, b"\x7fELF", 1 << 20)
