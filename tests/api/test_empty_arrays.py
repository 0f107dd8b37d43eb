"""An empty output is not NULL, which these libraries refuse."""

from cubind import nvjitlink, nvrtc

SOURCE = 'extern "C" __global__ void k() {}'


def test_a_program_without_a_cubin_gives_no_bytes():
    with nvrtc.nvrtcCreateProgram(SOURCE) as program:
        nvrtc.nvrtcCompileProgram(program, ["-arch=compute_90"])
        assert nvrtc.nvrtcGetCUBIN(program) == nvrtc.nvrtcGetLTOIR(program) == b""


def test_a_clean_link_has_empty_logs():
    with nvrtc.nvrtcCreateProgram(SOURCE) as program:
        nvrtc.nvrtcCompileProgram(program, ["-arch=sm_90", "-rdc=true"])
        cubin = nvrtc.nvrtcGetCUBIN(program)
    with nvjitlink.nvJitLinkCreate(["-arch=sm_90"]) as linker:
        nvjitlink.nvJitLinkAddData(linker, nvjitlink.NVJITLINK_INPUT_CUBIN, cubin)
        nvjitlink.nvJitLinkComplete(linker)
        assert nvjitlink.nvJitLinkGetErrorLog(linker) == nvjitlink.nvJitLinkGetInfoLog(linker) == ""
