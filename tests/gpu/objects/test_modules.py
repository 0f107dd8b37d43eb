import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind.errors import CudaError, ReleasedError
from tests.gpu.compiler import compile_cubin, compile_ptx
from tests.gpu.objects.kernels import SLOW_FILL

FILL = """
namespace lib { template <class T> __global__ void fill(T *x, T value) { x[threadIdx.x] = value; } }
template __global__ void lib::fill(unsigned *, unsigned);
__global__ void set(float *x, float value) { *x = value; }
__global__ void set(int *x, int value) { *x = -value; }
extern "C" __global__ void plain(double *x, double value) { *x = value; }
"""


def run(dev, kernel, dtype, value):
    x = dev.zeros(1, dtype)
    kernel[1, 1](x, value)
    return x.to_host()[0]


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("lib::fill<double>", "f8"), ("lib::fill< short >", "i2"), ("lib::fill<unsigned>", "u4")],
)
def test_a_template_is_found_by_name(dev, name, dtype):
    assert run(dev, dev.compile(FILL).kernel(name), dtype, 7) == 7


def test_a_late_template_never_gets_its_own_copy_of_a_variable(dev):
    source = "__device__ int total; template <int N> __global__ void add() { total += N; }"
    with pytest.raises(ValueError, match=r"own copy of total.*names="):
        dev.compile(source).kernel("add<2>")
    module = dev.compile(source, names=["add<2>", "add<1 + 2>"])
    module.kernel("add<2>")[1, 1]()
    module.kernel("add<1 + 2>")[1, 1]()
    assert module.variable("total", "i4").to_host() == [5]


def test_overloads_are_chosen_by_signature(dev):
    module = dev.compile(FILL)
    with pytest.raises(LookupError, match=r"overloaded.*'int \*, int'"):
        module.kernel("set")
    assert run(dev, module.kernel("set", "int *x, int value"), "i4", 2) == -2
    with pytest.raises(LookupError, match=r"no such kernel.*plain"):
        module.kernel("plane")


def test_headers_options_and_files(dev, tmp_path):
    (tmp_path / "twice.h").write_text("#include <cuda_fp16.h>\n#define TWICE(x) __hadd(x, x)\n")
    path = tmp_path / "k.cu"
    path.write_text('#include "twice.h"\n__global__ void NAME(half *x, half v) { *x = TWICE(v); }')
    assert run(dev, dev.compile(path, options=["-DNAME=k"]).kernel("k"), "f2", 1.5) == 3


def test_warnings_are_kept(dev):
    assert "idle" in dev.compile("__global__ void k() { int idle; }").log


@pytest.mark.parametrize("form", ["ptx", "cubin", "fatbin"])
def test_loaded_code_has_the_types_of_its_symbols(dev, tmp_path, form):
    path = tmp_path / f"code.{form}"
    if form == "fatbin":
        if not shutil.which("nvcc"):
            pytest.skip("needs nvcc")
        (tmp_path / "code.cu").write_text(FILL)
        subprocess.run(["nvcc", "-fatbin", "-arch=native", "code.cu"], cwd=tmp_path, check=True)
    else:
        path.write_bytes(compile_ptx(FILL).encode() if form == "ptx" else compile_cubin(FILL))
    for code in [
        path,
        str(path),
        path.read_bytes(),
        *([path.read_text()] if form == "ptx" else []),
    ]:
        kernel = dev.load(code).kernel("lib::fill<unsigned int>")
        assert kernel.signature == "unsigned int *, unsigned int"
        assert run(dev, kernel, "u4", 2**32 - 1) == 2**32 - 1


def test_a_loaded_c_kernel_takes_a_signature_that_fits_its_sizes(dev):
    module = dev.load(compile_cubin(FILL))
    assert run(dev, module.kernel("plain", "double *, double"), "f8", 0.1) == 0.1
    assert run(dev, module.kernel("plain").with_signature("double *, double"), "f8", 2) == 2
    assert run(dev, module.kernel("plain"), "f8", np.float64(0.1)) == 0.1
    with pytest.raises(TypeError, match="not known"):
        run(dev, module.kernel("plain"), "f8", 0.1)
    with pytest.raises(TypeError, match="has 8 bytes, so is no float"):
        module.kernel("plain", "double *, float")
    with pytest.raises(TypeError, match="has 2 parameter"):
        module.kernel("plain", "double *")


def test_bad_ptx_raises_with_the_log(dev):
    with pytest.raises(CudaError, match="nonsense"):
        dev.load(".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { nonsense; }")


def test_variables_have_their_true_size_and_follow_any_stream(dev):
    module = dev.compile(
        SLOW_FILL
        + """
        __constant__ float table[5];
        namespace out { __device__ double sum; }
        __global__ void add() {
            for (auto start = now(); now() - start < 50000000;) {}
            for (float x : table) out::sum += x;
        }"""
    )
    table, total = module.variable("table", "f4"), module.variable("out::sum", "f8")
    assert (table.shape, total.shape) == ((5,), (1,))
    table.copy_from([1, 2, 3, 4, 5])
    module.kernel("add")[1, 1, dev.stream()]()
    table.copy_from(0)
    assert_array_equal(total.to_host(), [15])
    with pytest.raises(ValueError, match="whole number"):
        module.variable("table", "f8")
    with pytest.raises(LookupError, match="no such variable"):
        module.variable("absent", "f4")


def test_nothing_of_a_closed_module_can_be_used(dev):
    with dev.compile("__device__ int v; __global__ void k() { v = 1; }") as module:
        launch, variable = module.kernel("k")[1, 1], module.variable("v", "i4")
        launch(), launch()
    for use in (launch, variable.to_host, lambda: module.kernel("k")):
        with pytest.raises(ReleasedError):
            use()
