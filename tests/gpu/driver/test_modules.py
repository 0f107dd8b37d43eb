"""Modules, the linker and libraries, and what they say about their functions."""

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.compiler import architecture, compile_cubin, compile_ptx
from tests.gpu.driver.support import APPEND, appended, launch, poisoned, words

SOURCE = f"""{APPEND}
__device__ unsigned table[3] = {{5, 6, 7}};
__managed__ unsigned shared = 9;
extern "C" __global__ void __launch_bounds__(96) total(char, double, unsigned *out) {{
    *out = table[0] + table[1] + table[2] + shared;
}}"""
CALLER = """extern __device__ unsigned ten();
extern "C" __global__ void append(unsigned *p, unsigned digit) { *p = *p * ten() + digit; }"""
CALLEE = "__device__ unsigned ten() { return 10; }"
BROKEN = ".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { nonsense; }"
DYNAMIC = cu.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES


def total(function):
    out = poisoned(4)
    launch(function, np.int8(0), np.float64(0), out)
    return words(out)[0]


@pytest.fixture
def module():
    return cu.cuModuleLoadData(compile_cubin(SOURCE))


@pytest.fixture
def library():
    return cu.cuLibraryLoadData(compile_cubin(SOURCE))


def test_a_module_is_loaded_from_a_file_until_it_is_unloaded(tmp_path):
    path = tmp_path / "noyau é.cubin"
    path.write_bytes(compile_cubin(APPEND))
    module = cu.cuModuleLoad(path)
    function = cu.cuModuleGetFunction(module, "append")
    assert appended(function) == 47
    cu.cuModuleUnload(module)
    with pytest.raises(ReleasedError):
        appended(function)


def test_a_module_lists_its_functions(module):
    functions = cu.cuModuleEnumerateFunctions(module)
    assert cu.cuModuleGetFunctionCount(module) == 2
    assert sorted(map(cu.cuFuncGetName, functions)) == ["append", "total"]
    assert [cu.cuFuncGetModule(function) for function in functions] == [module] * 2


def load_one_function():
    function = cu.cuModuleEnumerateFunctions(cu.cuModuleLoadData(compile_cubin(APPEND)))[0]
    before = cu.cuFuncIsLoaded(function)
    cu.cuFuncLoad(function)
    return cu.cuModuleGetLoadingMode(), before, cu.cuFuncIsLoaded(function)


def test_a_lazy_function_is_loaded_on_request(in_child):
    assert in_child(load_one_function, env={"CUDA_MODULE_LOADING": "LAZY"}) == (
        cu.CU_MODULE_LAZY_LOADING,
        cu.CU_FUNCTION_LOADING_STATE_UNLOADED,
        cu.CU_FUNCTION_LOADING_STATE_LOADED,
    )


def test_a_global_of_a_module_is_read_and_written(module):
    table, nbytes = cu.cuModuleGetGlobal(module, "table")
    assert (words(table), nbytes) == ([5, 6, 7], 12)
    cu.cuMemsetD32(table + 4, 100, 1)
    assert total(cu.cuModuleGetFunction(module, "total")) == 121


def test_a_function_describes_its_parameters_and_limits(module):
    function = cu.cuModuleGetFunction(module, "total")
    assert [cu.cuFuncGetParamInfo(function, n) for n in range(3)] == [(0, 1), (8, 8), (16, 8)]
    assert cu.cuFuncGetAttribute(cu.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function) == 96
    cu.cuFuncSetAttribute(function, DYNAMIC, 1234)
    assert cu.cuFuncGetAttribute(DYNAMIC, function) == 1234


def test_cache_preferences_are_validated_and_leave_the_result(device, module, library):
    function, kernel = (
        cu.cuModuleGetFunction(module, "total"),
        cu.cuLibraryGetKernel(library, "total"),
    )
    cu.cuFuncSetCacheConfig(function, cu.CU_FUNC_CACHE_PREFER_L1)
    cu.cuFuncSetSharedMemConfig(function, cu.CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
    cu.cuKernelSetCacheConfig(kernel, cu.CU_FUNC_CACHE_PREFER_SHARED, device)
    assert total(function) == total(kernel) == 27
    with pytest.raises(cu.InvalidDeviceError):
        cu.cuKernelSetCacheConfig(kernel, cu.CU_FUNC_CACHE_PREFER_SHARED, 4096)


def test_jit_options_go_in_and_reports_come_out():
    log = bytearray(b"?" * 4096)
    options = {
        cu.CU_JIT_INFO_LOG_BUFFER: log,
        cu.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: len(log),
        cu.CU_JIT_LOG_VERBOSE: 1,
        cu.CU_JIT_WALL_TIME: -1.0,
        cu.CU_JIT_MAX_THREADS_PER_BLOCK: 64,
    }
    # The name is new each time, so that the driver's cache cannot answer.
    name = f"k{np.random.default_rng().integers(2**62)}"
    module = cu.cuModuleLoadDataEx(compile_ptx(APPEND).replace("append", name), options)
    function = cu.cuModuleGetFunction(module, name)
    assert appended(function) == 47
    assert cu.cuFuncGetAttribute(cu.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function) == 64
    assert name.encode() in log[: options[cu.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES]]
    assert options[cu.CU_JIT_WALL_TIME] >= 0


@pytest.mark.parametrize(
    "load",
    [
        lambda: cu.cuModuleLoadDataEx(BROKEN),
        lambda: cu.cuLinkAddData(cu.cuLinkCreate(), cu.CU_JIT_INPUT_PTX, BROKEN),
    ],
    ids=["module", "linker"],
)
def test_broken_ptx_raises_with_the_log(load):
    with pytest.raises(cu.InvalidPtxError) as caught:
        load()
    assert "nonsense" in caught.value.log


def test_the_linker_joins_data_and_a_file(tmp_path):
    state, path = cu.cuLinkCreate(), tmp_path / "ten.cubin"
    path.write_bytes(compile_cubin(CALLEE, "-rdc=true"))
    cu.cuLinkAddData(state, cu.CU_JIT_INPUT_PTX, compile_ptx(CALLER, "-rdc=true"), name="caller")
    cu.cuLinkAddFile(state, cu.CU_JIT_INPUT_CUBIN, path)
    cubin = cu.cuLinkComplete(state)
    cu.cuLinkDestroy(state)
    assert appended(cu.cuModuleGetFunction(cu.cuModuleLoadData(cubin), "append")) == 47


def test_a_failed_link_names_the_missing_symbol():
    with cu.cuLinkCreate() as state:
        cu.cuLinkAddData(state, cu.CU_JIT_INPUT_CUBIN, compile_cubin(CALLER, "-rdc=true"))
        with pytest.raises(cu.DriverError, match="_Z3tenv"):
            cu.cuLinkComplete(state)


def test_a_library_is_loaded_from_a_file_until_it_is_unloaded(tmp_path):
    path = tmp_path / "append.ptx"
    path.write_text(compile_ptx(APPEND))
    library = cu.cuLibraryLoadFromFile(path, {cu.CU_JIT_TARGET: int(architecture())})
    kernel = cu.cuLibraryGetKernel(library, "append")
    assert appended(kernel) == 47
    cu.cuLibraryUnload(library)
    with pytest.raises(ReleasedError):
        appended(kernel)


def test_a_library_lists_its_kernels(library):
    kernels = cu.cuLibraryEnumerateKernels(library)
    assert cu.cuLibraryGetKernelCount(library) == 2
    assert sorted(map(cu.cuKernelGetName, kernels)) == ["append", "total"]
    assert [cu.cuKernelGetLibrary(kernel) for kernel in kernels] == [library] * 2


def test_a_kernel_and_its_function_agree(device, library):
    kernel = cu.cuLibraryGetKernel(library, "total")
    assert cu.cuKernelGetParamInfo(kernel, 2) == (16, 8)
    cu.cuKernelSetAttribute(DYNAMIC, 1234, kernel, device)
    function = cu.cuKernelGetFunction(kernel)
    assert cu.cuKernelGetAttribute(DYNAMIC, kernel, device) == 1234
    assert cu.cuFuncGetAttribute(DYNAMIC, function) == 1234
    assert cu.cuModuleGetFunction(cu.cuLibraryGetModule(library), "total") == function


def test_the_module_of_a_librarys_function_keeps_the_library():
    options = {cu.CU_LIBRARY_BINARY_IS_PRESERVED: 1}
    library = cu.cuLibraryLoadData(bytearray(compile_cubin(SOURCE)), None, options)
    module = cu.cuFuncGetModule(cu.cuKernelGetFunction(cu.cuLibraryGetKernel(library, "total")))
    assert appended(cu.cuModuleGetFunction(module, "append")) == 47
    library.close()
    with pytest.raises(ReleasedError):
        cu.cuModuleGetFunctionCount(module)


def test_variables_of_a_library_are_read_and_written(library):
    table, nbytes = cu.cuLibraryGetGlobal(library, "table")
    assert (words(table), nbytes) == ([5, 6, 7], 12)
    shared, nbytes = cu.cuLibraryGetManaged(library, "shared")
    assert (shared.view().cast("I").tolist(), nbytes) == ([9], 4)
    shared.view()[0] = 100
    assert total(cu.cuLibraryGetKernel(library, "total")) == 118


def test_a_library_that_is_compiled_late_raises_with_the_log():
    with pytest.raises(cu.InvalidPtxError) as caught:
        cu.cuLibraryGetKernel(cu.cuLibraryLoadData(BROKEN), "k")
    assert "nonsense" in caught.value.log
