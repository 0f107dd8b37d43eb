"""Vectors. Each test also calls the `Ex` form, which names its types."""

import numpy as np
import pytest
from scipy.linalg import blas as reference

from tests.gpu.cublas.operands import variants, vector

LENGTH = 9
REAL_RESULT = {"S": "S", "D": "D", "C": "Sc", "Z": "Dz"}
REAL_FACTOR = {"S": "S", "D": "D", "C": "Cs", "Z": "Zd"}

both_forms = pytest.mark.parametrize("extended", [False, True], ids=["typed", "Ex"])


def pair(blas):
    return vector(blas.random(LENGTH), 2), vector(blas.random(LENGTH), -3)


def magnitudes(values):
    return abs(values.real) + abs(values.imag)


def spread(blas, extended, *vectors):
    """Return the arguments for some vectors."""
    return [item for v in vectors for item in (v, *[blas.data_type] * extended, v.step)]


@variants("SDCZ")
@both_forms
@pytest.mark.parametrize("name", ["nrm2", "asum"])
def test_norms(blas, name, extended):
    x, place = pair(blas)[0], blas.place(blas.real)
    arguments = LENGTH, *spread(blas, extended, x), place
    if extended:
        execution = blas.real_type if name == "nrm2" else blas.data_type
        found = blas(f"{name.title()}Ex", *arguments, blas.real_type, execution)
    else:
        found = blas(REAL_RESULT[blas.letter] + name, *arguments)
    expected = np.linalg.norm(x.values) if name == "nrm2" else magnitudes(x.values).sum()
    blas.check(blas.result(found, place), expected)


@variants("SDCZ")
@both_forms
@pytest.mark.parametrize("which", ["max", "min"])
def test_the_index_of_an_extreme_counts_from_one(blas, which, extended):
    x, place = pair(blas)[0], blas.place("i8" if blas.suffix else "i4")
    name = f"Ia{which}Ex" if extended else f"I{blas.letter.lower()}a{which}"
    found = blas(name, LENGTH, *spread(blas, extended, x), place)
    assert blas.result(found, place) == getattr(np, f"arg{which}")(magnitudes(x.values)) + 1


@variants("SDCZ")
@both_forms
@pytest.mark.parametrize("conjugate", [False, True])
def test_dot(blas, conjugate, extended):
    (x, y), place = pair(blas), blas.place()
    arguments = LENGTH, *spread(blas, extended, x, y), place
    if extended:
        found = blas("DotcEx" if conjugate else "DotEx", *arguments, *[blas.data_type] * 2)
    else:
        found = blas("?dot" + "uc"[conjugate] * blas.complex, *arguments)
    expected = (np.vdot if conjugate else np.dot)(x.values, y.values)
    blas.check(blas.result(found, place), expected)


@variants("SDCZ")
def test_scal(blas):
    x, alpha, kind = pair(blas)[0], blas.factor(blas.alpha), blas.data_type
    blas("?scal", LENGTH, alpha, x, 2)
    blas(REAL_FACTOR[blas.letter] + "scal", LENGTH, blas.factor(3, blas.real), x, 2)
    blas("ScalEx", LENGTH, alpha, kind, x, kind, 2, kind)
    blas.check(x, x.values * 3 * blas.alpha**2)


@variants("SDCZ")
def test_axpy(blas):
    (x, y), alpha, kind = pair(blas), blas.factor(blas.alpha), blas.data_type
    blas("?axpy", LENGTH, alpha, x, 2, y, -3)
    blas("AxpyEx", LENGTH, alpha, kind, *spread(blas, True, x, y), kind)
    blas.check(y, 2 * blas.alpha * x.values + y.values)


@variants("SDCZ")
@both_forms
@pytest.mark.parametrize("name", ["copy", "swap"])
def test_copy_and_swap(blas, name, extended):
    x, y = pair(blas)
    blas(f"{name.title()}Ex" if extended else f"?{name}", LENGTH, *spread(blas, extended, x, y))
    blas.check([x, y], [x.values if name == "copy" else y.values, x.values])


@variants("SDCZ")
@pytest.mark.parametrize("form", ["typed", "real", "Ex"])
def test_rot(blas, form):
    x, y = pair(blas)
    c, s = 0.6, blas.alpha if form == "typed" else 0.8
    factors = blas.factor(c, blas.real), blas.factor(s, None if form == "typed" else blas.real)
    name = {"typed": "?rot", "real": REAL_FACTOR[blas.letter] + "rot", "Ex": "RotEx"}[form]
    types = [blas.real_type, blas.data_type] * (form == "Ex")
    blas(name, LENGTH, *spread(blas, form == "Ex", x, y), *factors, *types)
    blas.check([x, y], [c * x.values + s * y.values, c * y.values - np.conj(s) * x.values])


@variants("SD")
@both_forms
def test_rotm(blas, extended):
    (x, y), param = pair(blas), blas.factor([-1, 0.5, 0.25, 2, 3])
    types = [blas.data_type] * 2 * extended
    blas("RotmEx" if extended else "?rotm", LENGTH, *spread(blas, extended, x, y), param, *types)
    blas.check([x, y], [0.5 * x.values + 2 * y.values, 0.25 * x.values + 3 * y.values])


def rotg(blas, extended):
    """Return r, c and s."""
    a, b = blas.factors()
    c, s, kind = blas.place(blas.real), blas.place(), blas.data_type
    found = blas("RotgEx", a, b, kind, c, s, kind, kind) if extended else blas("?rotg", a, b, c, s)
    return blas.result(found.a, a), blas.result(found.c, c), blas.result(found.s, s)


def check_rotation(blas, r, c, s):
    a, b = blas.alpha, blas.beta
    blas.check([c * a + s * b, c * b - np.conj(s) * a, c**2 + abs(s) ** 2], [r, 0, 1])


@variants("SDCZ", widths=[""])
def test_rotg_finds_the_rotation_that_clears_b(blas):
    check_rotation(blas, *rotg(blas, extended=False))


@variants("SD", widths=[""])
def test_rotg_ex_finds_it_too(blas):
    check_rotation(blas, *rotg(blas, extended=True))


@variants("SD", widths=[""])
@both_forms
def test_rotmg(blas, extended):
    given, place = [4.0, 3.0, 2.0, 1.0], blas.place(count=5)
    arguments = [*map(blas.factor, given), place]
    if extended:
        typed = [item for argument in arguments for item in (argument, blas.data_type)]
        found = blas("RotmgEx", *typed, blas.data_type)
    else:
        found = blas("?rotmg", *arguments)
    blas.check(blas.result(found.param, place), reference.drotmg(*given))
    blas.check(blas.result(found.x1, arguments[2]), 2 * (1 + 3 / 16))
