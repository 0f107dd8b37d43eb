"""Parameter types, from text, from symbols and from the real NVRTC."""

import pytest

from cubind import nvrtc
from cubind._support.kernels.signatures import Parameter, parse
from cubind.gpu.building import build
from cubind.gpu.mangling import demangle, mangle_variable
from cubind.gpu.program import Program


@pytest.mark.parametrize(
    ("text", "typestr", "pointer", "constant", "size"),
    [
        ("float a", "f4", False, False, 4),
        ("unsigned", "u4", False, False, 4),
        ("unsigned n", "u4", False, False, 4),
        ("unsigned long long int n", "u8", False, False, 8),
        ("const std::size_t n", "u8", False, True, 8),
        ("const float * __restrict__ x", "f4", True, True, 4),
        ("float const *x", "f4", True, True, 4),
        ("float *const x", "f4", True, False, 4),
        ("double x[]", "f8", True, False, 8),
        ("float m[][4]", "f4", True, False, 4),
        ("float (*m)[4]", "f4", True, False, 4),
        ("const float *const *rows", "f4*", True, True, 8),
        ("float *rows[]", "f4*", True, False, 8),
        ("Body **rows", "*", True, False, 8),
        ("void *", None, True, False, 0),
        ("char *bytes", None, True, False, 0),
        ("unsigned char *pixels", "u1", True, False, 1),
        ("uchar4 *pixels", "u1", True, False, 4),
        ("__half2 *x", "f2", True, False, 4),
        ("__nv_bfloat16 *x", "bfloat16", True, False, 2),
        ("__nv_fp8_e4m3 *x", "float8_e4m3fn", True, False, 1),
        ("cuda::std::__4::complex<double> z", "c16", False, False, 16),
        ("struct Body b", None, False, False, 0),
        ("Span<const float *, 3> s", None, False, False, 0),
        ("float (*f)(float, int)", None, True, False, 0),
    ],
)
def test_a_declaration_is_read(text, typestr, pointer, constant, size):
    (parameter,) = parse(text)
    assert parameter[1:5] == (typestr, pointer, constant, size)


def test_an_empty_parameter_is_refused():
    assert parse("void") == parse(" ") == []
    with pytest.raises(ValueError, match="not a parameter type"):
        parse("float *, , int")


def compiled(source, *names):
    kernels = build(Program(source, "source.cu", (), 90, names)).kernels
    return {spellings[0]: (symbol, types) for symbol, spellings, types in kernels}


PRELUDE = """
namespace a { struct P { int i; }; namespace b { template <class T, int N> struct Q { T t[N]; }; } }
enum Colour { red };
"""


@pytest.mark.parametrize(
    "signature",
    [
        "",
        "bool, char, signed char, unsigned char, short, unsigned short, int, unsigned int",
        "long, unsigned long, long long, unsigned long long, float, double",
        "const float *, float *, const float *, float *, float **, const float *const *",
        "a::P, a::P *, const a::P *, Colour, Colour *",
        "a::b::Q<float, 3>, a::b::Q<float, 3> *, a::b::Q<a::P, 1>, a::b::Q<const int *, 2>",
        "float (*)[4], const int (*)[2][3], float (*)(float, int), void *",
        ", ".join(f"a::b::Q<char, {n}> *" for n in [*range(1, 24), *range(1, 24)]),
    ],
)
def test_a_symbol_gives_back_the_declaration(signature):
    source = f"{PRELUDE} namespace a {{ __global__ void k({signature}) {{}} }}"
    name, parameters, _ = demangle(compiled(source)["a::k"][0])
    assert (name, ", ".join(parameters)) == ("a::k", signature)


def test_template_parameters_are_substituted():
    source = """
        template <class T, int N, bool B> __global__ void t(const T *, T *, T, const T *) {}
        template <class... T> __global__ void pack(int, T *...) {}
    """
    found = compiled(source, "t<double, -4, true>", "pack<float, short>")
    assert [demangle(found[name][0])[:2] for name in sorted(found, reverse=True)] == [
        ("t<double, -4, true>", ("const double *", "double *", "double", "const double *")),
        ("pack<float, short>", ("int", "float *", "short *")),
    ]


@pytest.mark.parametrize(
    "symbol", ["plain", "_Z", "_Z1k", "_Z1kPS9_", "_Z99k", "_Z1kIXadE", "_Z1kP"]
)
def test_a_symbol_that_cannot_be_read_gives_no_types(symbol):
    assert demangle(symbol).parameters is None


def test_a_variable_in_a_namespace_is_found_by_its_symbol():
    program = Program("namespace a { namespace b { __device__ int n; } }", "s.cu", (), 90)
    assert mangle_variable("a::b::n").encode() in build(program).image


def test_the_types_of_a_c_kernel_come_from_the_compiler():
    source = """
        #include <cuda_fp16.h>
        #define T double
        typedef float real;
        struct alignas(16) Body { float x, y, z; };
        struct Hidden;
        enum class Mode : short { on };
        extern "C" __global__
        void k(real a, const T *x, Body *b, Body c, Mode m, Hidden *h, half *y) {}
    """
    assert [Parameter(*fields) for fields in compiled(source)["k"][1]] == [
        Parameter("float", "f4", False, False, 4, 4),
        Parameter("const double *", "f8", True, True, 8, 8),
        Parameter("Body *", None, True, False, 16, 16),
        Parameter("Body", None, False, False, 16, 16),
        Parameter("Mode", "i2", False, False, 2),
        Parameter("Hidden *", None, True),
        Parameter("__half *", "f2", True, False, 2, 2),
    ]


def test_a_kernel_that_cannot_be_probed_does_not_spoil_the_others():
    source = """
        namespace hidden { extern "C" __global__ void inner(int) {} }
        extern "C" __global__ void outer(float *) {}
        extern "C" __global__ void none() {}
        namespace { __global__ void unnamed(int) {} }
    """
    found = compiled(source)
    assert found["inner"][1] is None
    assert found["none"][1] == []
    assert [found[name][1][0][0] for name in ("outer", "unnamed")] == ["float *", "int"]


def test_only_variables_that_code_uses_are_listed():
    source = """
        __device__ int used, unused;
        __constant__ float table[4] = {1, 2};
        __global__ void k(float *x) { printf("%d", used); *x = sinf(table[used]); }
    """
    assert sorted(build(Program(source, "s.cu", (), 90)).variables) == ["table", "used"]


def test_an_error_carries_the_log():
    with pytest.raises(nvrtc.CompilationError, match=r"source\.cu\(2\).*nothing"):
        compiled("\n__global__ void k() { nothing(); }")


def test_a_gpu_newer_than_nvrtc_gets_ptx():
    assert b".entry" in build(Program("__global__ void k() {}", "s.cu", (), 9990)).image
