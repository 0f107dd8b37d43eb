"""cuRAND's host generators, which need neither a GPU nor a driver."""

import gc

import numpy as np
import pytest

from cubind import curand
from cubind.driver import CUdeviceptr
from cubind.errors import ReleasedError
from tests.api.processes import python

COUNT = 1 << 16
PSEUDO = [kind for kind in curand.curandRngType_t if "PSEUDO" in kind.name]


def generator(kind=curand.CURAND_RNG_PSEUDO_DEFAULT, seed=7):
    made = curand.curandCreateGeneratorHost(kind)
    if "PSEUDO" in kind.name:
        curand.curandSetPseudoRandomGeneratorSeed(made, seed)
    return made


def draw(function, dtype, *parameters, source=None, count=COUNT):
    values = np.zeros(count, dtype)
    function(source or generator(), values, count, *parameters)
    return values


@pytest.mark.parametrize("kind", PSEUDO)
def test_a_seed_decides_the_sequence(kind):
    first, again, other = (
        draw(curand.curandGenerate, "u4", source=generator(kind, seed), count=64)
        for seed in (7, 7, 8)
    )
    assert first.tolist() == again.tolist() != other.tolist()


def test_philox_gives_its_published_first_block():
    source = generator(curand.CURAND_RNG_PSEUDO_PHILOX4_32_10, seed=0)
    values = draw(curand.curandGenerate, "u4", source=source, count=4)
    assert values.tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


def test_all_64_bits_of_a_seed_count():
    low, high = (generator(seed=seed) for seed in (1, 1 + (1 << 63)))
    assert not np.array_equal(*(draw(curand.curandGenerate, "u4", source=s) for s in (low, high)))


def test_an_offset_skips_values():
    skipping = generator()
    curand.curandSetGeneratorOrdering(skipping, curand.CURAND_ORDERING_PSEUDO_LEGACY)
    curand.curandSetGeneratorOffset(skipping, 10)
    curand.curandGenerateSeeds(skipping)
    skipped = draw(curand.curandGenerate, "u4", source=skipping, count=20)
    assert skipped.tolist() == draw(curand.curandGenerate, "u4")[10:30].tolist()


@pytest.mark.parametrize(("suffix", "dtype"), [("", "f4"), ("Double", "f8")])
def test_each_distribution_has_its_moments(suffix, dtype):
    def values(name, *parameters):
        return draw(getattr(curand, f"curandGenerate{name}{suffix}"), dtype, *parameters)

    for found, moments in [
        (values("Uniform"), (0.5, 12**-0.5)),
        (values("Normal", 3, 2), (3, 2)),
        (np.log(values("LogNormal", 1, 0.5)), (1, 0.5)),
    ]:
        assert (found.mean(), found.std()) == pytest.approx(moments, rel=0.02)


def test_poisson_has_its_rate_as_mean_and_variance():
    values = draw(curand.curandGeneratePoisson, "u4", 4.0)
    assert (values.mean(), values.var()) == pytest.approx((4, 4), rel=0.03)


def test_sobol_points_come_dimension_by_dimension():
    source = generator(curand.CURAND_RNG_QUASI_SOBOL64)
    curand.curandSetQuasiRandomGeneratorDimensions(source, 2)
    values = draw(curand.curandGenerateLongLong, "u8", source=source, count=8)
    assert (values >> 62).tolist() == [0, 2, 3, 1, 0, 2, 1, 3]


@pytest.mark.parametrize("bits", [32, 64])
def test_the_tables_are_whole_and_read_only(bits):
    chosen = getattr(curand, f"CURAND_DIRECTION_VECTORS_{bits}_JOEKUO6")
    table = getattr(curand, f"curandGetDirectionVectors{bits}")(chosen)
    vectors = np.frombuffer(table.view(), f"u{bits // 8}").reshape(20_000, bits)
    assert vectors[0].tolist() == [1 << bit for bit in reversed(range(bits))]
    assert (vectors[:, 0] == 1 << bits - 1).all()
    constants = getattr(curand, f"curandGetScrambleConstants{bits}")()
    assert np.count_nonzero(np.frombuffer(constants.view(), vectors.dtype)) == 20_000
    assert table.view().readonly
    assert constants.view().readonly


def test_only_the_count_is_written():
    values = np.zeros(10, "f4")
    curand.curandGenerateUniform(generator(), values, 6)
    assert (values > 0).tolist() == [True] * 6 + [False] * 4


@pytest.mark.parametrize(
    ("output", "error", "message"),
    [
        (np.zeros(7, "f4"), ValueError, "has 28 bytes, but the call needs 32"),
        (np.zeros(8, "f8"), TypeError, "must hold float32, not float64"),
        (np.zeros(16, "f4")[::2], (TypeError, ValueError), "contiguous"),
        (bytes(32), TypeError, "read-only"),
        (CUdeviceptr(0x1000, 32), TypeError, "must be host memory"),
        (0x1000, TypeError, "must be host memory"),
        (None, TypeError, "not None"),
    ],
)
def test_a_wrong_output_is_refused(output, error, message):
    with pytest.raises(error, match=rf"curandGenerateUniform\(outputPtr\).*{message}"):
        curand.curandGenerateUniform(generator(), output, 8)


def test_an_odd_number_of_normal_values_says_what_to_do():
    with pytest.raises(curand.LengthNotMultipleError, match="even number"):
        draw(curand.curandGenerateNormal, "f4", 0, 1, count=3)


def test_a_generator_is_released_once():
    with generator() as source:
        curand.curandDestroyGenerator(source)
    gc.collect()
    with pytest.raises(ReleasedError):
        draw(curand.curandGenerate, "u4", source=source)


def test_a_host_generator_never_loads_the_driver(tmp_path):
    code = """
        from cubind import curand
        generator = curand.curandCreateGeneratorHost(curand.CURAND_RNG_PSEUDO_DEFAULT)
        curand.curandSetStream(generator, None)
        for _ in range(200):
            curand.curandGenerate(generator, values := bytearray(16), 4)
        del generator
        print(any(values))
    """
    assert python(code, CUBIND_DRIVER_LIBRARY=tmp_path / "missing.so") == "True"


def test_the_version_has_its_parts():
    major, minor, patch = map(curand.curandGetProperty, range(3))
    assert curand.curandGetVersion() == 1000 * major + 100 * minor + patch
