import gc

import cupy as cp
import numpy as np
import pytest
from scipy import stats
from scipy.stats import qmc

from cubind import curand
from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.lifetimes.tools import allocated, held_back, isolated, new_stream

COUNT = 1 << 16


def generator(kind=curand.CURAND_RNG_PSEUDO_DEFAULT, create=curand.curandCreateGenerator):
    made = create(kind)
    if "PSEUDO" in kind.name:
        curand.curandSetPseudoRandomGeneratorSeed(made, 7)
    return made


def draw(function, dtype, *parameters, source=None):
    values = cp.zeros(COUNT, dtype)
    function(source or generator(), values, COUNT, *parameters)
    return values.get()


@pytest.mark.parametrize(("suffix", "dtype"), [("", "f4"), ("Double", "f8")])
@pytest.mark.parametrize(
    ("name", "parameters", "distribution"),
    [
        ("Uniform", (), stats.uniform()),
        ("Normal", (3, 2), stats.norm(3, 2)),
        ("LogNormal", (1, 0.5), stats.lognorm(0.5, scale=np.e)),
    ],
)
def test_values_follow_their_distribution(name, parameters, distribution, suffix, dtype):
    values = draw(getattr(curand, f"curandGenerate{name}{suffix}"), dtype, *parameters)
    assert stats.kstest(values, distribution.cdf).statistic < 0.01


def test_poisson_values_follow_their_distribution():
    values = draw(curand.curandGeneratePoisson, "u4", 4.0)
    shares = np.bincount(values) / COUNT
    np.testing.assert_allclose(shares, stats.poisson(4).pmf(range(len(shares))), atol=0.006)


def test_the_device_gives_the_sequence_of_the_host():
    on_host = np.zeros(COUNT + 10, "u4")
    curand.curandGenerate(generator(create=curand.curandCreateGeneratorHost), on_host, COUNT + 10)
    source = generator()
    curand.curandSetGeneratorOrdering(source, curand.CURAND_ORDERING_PSEUDO_LEGACY)
    curand.curandSetGeneratorOffset(source, 10)
    curand.curandGenerateSeeds(source)
    np.testing.assert_array_equal(draw(curand.curandGenerate, "u4", source=source), on_host[10:])
    curand.curandDestroyGenerator(source)


@pytest.mark.parametrize(("bits", "function"), [(32, "Generate"), (64, "GenerateLongLong")])
def test_sobol_points_are_scipys_and_follow_from_the_tables(bits, function):
    dtype = f"u{bits // 8}"

    def points(kind):
        source = generator(getattr(curand, f"CURAND_RNG_QUASI_{kind}{bits}"))
        curand.curandSetQuasiRandomGeneratorDimensions(source, 4)
        return draw(getattr(curand, f"curand{function}"), dtype, source=source).reshape(4, -1)

    plain = points("SOBOL")
    np.testing.assert_array_equal(plain.T / 2.0**bits, qmc.Sobol(4, scramble=False).random(1 << 14))
    chosen = getattr(curand, f"CURAND_DIRECTION_VECTORS_{bits}_JOEKUO6")
    vectors = np.frombuffer(
        getattr(curand, f"curandGetDirectionVectors{bits}")(chosen).view(), dtype
    )
    np.testing.assert_array_equal(plain[:, 2] ^ plain[:, 1], vectors.reshape(-1, bits)[:4, 1])
    constants = np.frombuffer(getattr(curand, f"curandGetScrambleConstants{bits}")().view(), dtype)
    np.testing.assert_array_equal(points("SCRAMBLED_SOBOL")[:, 0], constants[:4])


def test_a_distribution_is_a_table_in_device_memory():
    distribution = curand.curandCreatePoissonDistribution(4.0)
    assert allocated(distribution.address)
    curand.curandDestroyDistribution(distribution)
    with pytest.raises(ReleasedError):
        curand.curandDestroyDistribution(distribution)


def test_the_version_has_its_parts():
    major, minor, patch = map(curand.curandGetProperty, range(3))
    assert curand.curandGetVersion() == 1000 * major + 100 * minor + patch


def test_each_generator_takes_only_its_own_memory():
    with pytest.raises(TypeError, match="curandCreateGeneratorHost"):
        curand.curandGenerateUniform(generator(), np.zeros(8, "f4"), 8)
    on_host = generator(create=curand.curandCreateGeneratorHost)
    with pytest.raises(TypeError, match="must be host memory"):
        curand.curandGenerateUniform(on_host, cp.zeros(8, "f4"), 8)


def test_both_generators_write_pinned_memory():
    found = []
    for create in (curand.curandCreateGenerator, curand.curandCreateGeneratorHost):
        pinned = cu.cuMemAllocHost(32)
        curand.curandGenerate(generator(create=create), pinned, 8)
        cu.cuCtxSynchronize()
        found.append(bytes(pinned.view()))
    assert found[0] == found[1] != bytes(32)


def test_a_short_array_or_another_type_is_refused():
    with pytest.raises(ValueError, match="has 28 bytes, but the call needs 32"):
        curand.curandGenerateUniform(generator(), cp.zeros(7, "f4"), 8)
    with pytest.raises(TypeError, match="must hold float64, not float32"):
        curand.curandGenerateUniformDouble(generator(), cp.zeros(16, "f4"), 8)


@isolated
def test_dropped_memory_lasts_until_it_has_been_written():
    source, stream, memory = generator(), new_stream(), cu.cuMemAlloc(4 * COUNT)
    curand.curandSetStream(source, stream)
    curand.curandGenerateUniform(source, memory, COUNT)
    cu.cuStreamSynchronize(stream)
    address = memory.address
    with held_back(stream):
        curand.curandGenerateUniform(source, memory, COUNT)
        del memory, source
        gc.collect()
        assert allocated(address)
    cu.cuCtxSynchronize()
    assert not allocated(address)
