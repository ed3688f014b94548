"""complex64 and complex128 against NumPy, which gets its special values from the C library."""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import clave
import numpy as np
import pytest
from programs import THOROUGH, in_turn

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

DEVICE = clave.Device.best()
TYPES = [np.dtype("c8"), np.dtype("c16")][: 1 + DEVICE.info.has_double]
KEEPS_DENORMALS = clave.Device.best().info.platform != "rusticl"
SOME_TYPES = TYPES if THOROUGH else TYPES[:1]
SAMPLES = 10**6 if THOROUGH else 5000
rng = np.random.default_rng(24)

# The greatest error of the result's modulus, in ULP. docs/maths.md lists the same.
LIMITS = {
    **dict.fromkeys(["abs", "angle", "sign", "sqrt", "reciprocal"], 4),
    **dict.fromkeys(["exp", "exp2", "log", "log2", "log10", "log1p", "sin", "cos", "sinh", "cosh"], 6),
    **dict.fromkeys(["expm1", "asin", "acos", "atan", "asinh", "acosh", "atanh"], 8),
    **dict.fromkeys(["tan", "tanh"], 12),
}


def joined(real: Any, imaginary: Any, dtype: np.dtype) -> np.ndarray:  # noqa: ANN401
    items = np.empty(np.broadcast(real, imaginary).shape, dtype)
    items.real, items.imag = real, imaginary
    return items


def normal(shape: Any, dtype: np.dtype) -> np.ndarray:  # noqa: ANN401
    return joined(rng.normal(size=shape), rng.normal(size=shape), dtype)


def specials(dtype: np.dtype) -> np.ndarray:
    parts = np.array([0.0, -0.0, 0.5, -0.5, 1, -1, 2, -2, 30, -30, np.inf, -np.inf, np.nan])
    return joined(parts[:, None], parts, dtype).ravel()


def samples(dtype: np.dtype) -> np.ndarray:
    """Parts of every size, of moderate ones, near 1 and where e^x overflows; and points near two circles."""
    info = np.finfo(dtype)
    least = info.minexp - (info.nmant if KEEPS_DENORMALS else -30)

    def parts() -> np.ndarray:
        kinds = [
            np.exp2(rng.uniform(least, info.maxexp - 0.001, SAMPLES)),
            np.exp2(rng.uniform(-12, 6, SAMPLES)),
            1 + rng.normal(size=SAMPLES) * np.exp2(rng.uniform(-info.nmant, 0, SAMPLES)),
            np.log(info.max) + rng.normal(size=SAMPLES),
        ]
        return np.choose(rng.integers(0, 4, SAMPLES), kinds) * rng.choice([-1, 1], SAMPLES)

    circle = np.exp(1j * rng.uniform(-4, 4, SAMPLES // 10)).astype(dtype)
    return np.concatenate([joined(parts(), parts(), dtype), circle, circle - 1, specials(dtype)])


def exact(name: str, items: np.ndarray) -> np.ndarray:
    """In long doubles. NumPy's own formulas for these two lose small operands."""
    z = items.astype(np.clongdouble)
    x, y = z.real, z.imag
    result: np.ndarray = getattr(np, name)(z)
    if name == "log1p":
        result.real = np.where(abs(z) < 0.5, np.log1p(x * (2 + x) + y * y) / 2, result.real)
    if name == "expm1":
        result = np.where(np.isfinite(z) & (abs(x) < 1), result, np.exp(z) - 1)
    return result


def errors(got: object, wanted: np.ndarray) -> np.ndarray:
    """In ULP of the modulus. A part that is not finite must be the same."""
    items = np.asarray(got)
    info = np.finfo(items.dtype)
    pairs = [(items.real, wanted.real), (items.imag, wanted.imag)]
    size = np.hypot(*(np.where(np.isfinite(part), part, 0) for _, part in pairs))
    least = info.smallest_subnormal if KEEPS_DENORMALS else info.smallest_normal
    ulp = np.maximum(np.exp2(np.floor(np.log2(np.minimum(size, np.finfo(size.dtype).max)))) * info.eps, least)

    def distance(own: np.ndarray, part: np.ndarray) -> np.ndarray:
        is_same = (own == part.astype(own.dtype)) & np.isinf(own) | (np.isnan(own) & np.isnan(part))
        return np.where(is_same, 0, np.nan_to_num(abs(own - part), nan=np.inf, posinf=np.inf))

    result: np.ndarray = np.hypot(*itertools.starmap(distance, pairs)) / ulp
    return result


@pytest.mark.parametrize(("name", "dtype"), in_turn(LIMITS, TYPES))
def test_a_function_keeps_its_limit_its_cuts_and_its_special_values(name: str, dtype: np.dtype) -> None:
    items = samples(dtype)
    if name == "reciprocal":
        items = items[items != 0]
    if name == "exp2":
        items = items[~(abs(items.imag) > 2) | np.isinf(items.imag)]  # its angle is rounded
    got, wanted = np.asarray(getattr(clave, name)(items)), exact(name, items)
    assert got.dtype == getattr(np, name)(items[:1]).dtype
    # C leaves the sign of an infinity open beside a NaN.
    is_open = ~np.isfinite(items) & np.isnan(wanted)
    unsigned = [
        np.where(is_open, joined(abs(z.real), abs(z.imag), np.result_type(z, 1j)), z) for z in (got, wanted)
    ]
    error = errors(*unsigned)
    worst = error.argmax()
    print(f"{name} {dtype}: {error[worst]:.2f} ULP")
    assert error[worst] <= LIMITS[name], (items[worst], got[worst], wanted[worst])
    if name in ("reciprocal", "expm1", "log1p"):
        return
    info = np.finfo(dtype)
    for own, part in ((got.real, wanted.real), (got.imag, wanted.imag)):
        # A small part beside a large or infinite one has its own digits too.
        is_plain = (abs(part) > info.tiny * 2**30) & (abs(part) < info.max / 2) & np.isfinite(items)
        is_plain &= np.minimum(abs(items.real), abs(items.imag)) > info.tiny * 2**30
        if not name.startswith(("log", "exp2")):
            np.testing.assert_allclose(own[is_plain], part[is_plain], 16 * info.eps)
        differs = (np.signbit(own) != np.signbit(part)) & np.isfinite(items) & (part == 0)
        assert not differs.any(), items[differs][:5]


@pytest.mark.parametrize("dtype", SOME_TYPES, ids=str)
def test_division_does_not_overflow_on_the_way(dtype: np.dtype) -> None:
    a, b = samples(dtype), rng.permutation(samples(dtype))
    a, b = (each[np.isfinite(a) & np.isfinite(b) & (b != 0)] for each in (a, b))
    wanted = a.astype(np.clongdouble) / b
    fits = abs(wanted) < np.finfo(dtype).max
    assert errors(clave.array(a) / b, wanted)[fits].max() <= 4
    edges = specials(dtype)
    got, expected = np.asarray(clave.array(edges)[:, None] / edges), edges[:, None] / edges
    for part in ("real", "imag"):
        np.testing.assert_allclose(getattr(got, part), getattr(expected, part), 1e-6, 1e-7)


def test_the_modulus_and_quotient_of_a_huge_number() -> None:
    z = clave.array([3e25 + 4e25j], "c8")
    assert errors(abs(z), np.array([5e25])) <= 2
    assert errors(z / z, np.array([1.0])) <= 2


@pytest.mark.parametrize("dtype", SOME_TYPES, ids=str)
def test_powers(dtype: np.dtype) -> None:
    z, w = normal(999, dtype), normal(999, dtype)
    w[:300] = rng.integers(-9, 9, 300)
    z[::50] = 0
    eps = np.finfo(dtype).eps
    np.testing.assert_allclose(clave.array(z) ** w, z.astype(np.clongdouble) ** w, 40 * eps)
    bases, exponents = np.array([[1 + 1j, 2j, np.nan, 1e30 + 1e30j], [8, -2, 0, -11]], dtype)
    assert np.asarray(clave.array(bases) ** exponents).tolist() == [16, -0.25, 1, 0]


@pytest.mark.parametrize("dtype", SOME_TYPES, ids=str)
def test_order_is_lexical(dtype: np.dtype) -> None:
    a, b = (each.ravel() for each in np.meshgrid(specials(dtype), specials(dtype)))
    x, y = clave.array(a), clave.array(b)
    relations = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]
    names = ["isnan", "isinf", "isfinite", "logical_not", "conj", "round", "real", "imag"]
    got = clave.compute(
        *(f(x, y) for f in relations),
        *(getattr(clave, name)(x) for name in names),
        clave.minimum(x, y),
        clave.maximum(x, y),
    )
    expected = [
        *(f(a, b) for f in relations),
        *(getattr(np, name)(a) for name in names),
        np.minimum(a, b),
        np.maximum(a, b),
    ]
    for own, wanted in zip(got, expected, strict=True):
        np.testing.assert_array_equal(np.asarray(own), wanted, strict=True)


def test_integers_compare_exactly() -> None:
    z = clave.array([2**24, 2**24 + 1j, 2**24 - 1j, complex(0, np.nan)], "c8")
    whole = clave.array([2**24 + 1, 2**24, 2**24, 1], "i8")
    assert np.asarray(z < whole).tolist() == [True, False, True, False]
    assert np.asarray(whole != 1 + 0j).tolist() == [True, True, True, False]


LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "offset": lambda z: z.reshape(-1)[1:] * z.reshape(-1)[:-1],
    "tiles": lambda z: z.T + z.reshape(z.shape[::-1]),
    "short strides": lambda z: z.reshape(-1, 3)[:, 1] - 2j,
    "short rows": lambda z: z.reshape(-1, 3) * z[0, :3] + z.reshape(-1, 3)[:, :1],
    "reversed": lambda z: z[::-1, ::-2] + z[0, 0],
    "stencil": lambda z: z[2:] + z[1:-1] + z[:-2],
    "rank 0": lambda z: z[1, 2, ...] * z[3, 4, ...],
    "empty": lambda z: z[:0] * 2,
}


@pytest.mark.parametrize(("layout", "dtype"), in_turn(LAYOUTS, [TYPES[0], np.dtype("f2"), TYPES[-1]]))
def test_layouts(layout: str, dtype: np.dtype) -> None:
    whole = rng.integers(-9, 9, (2, 132, 129))
    items = joined(*whole, dtype) if dtype.kind == "c" else whole[0].astype(dtype)
    got = np.asarray(LAYOUTS[layout](clave.array(items)))
    np.testing.assert_array_equal(got, LAYOUTS[layout](items), strict=True)


REDUCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sum", "prod", "min", "argmax", "mean", "var", "any")},
    "norm": np.linalg.norm,
    "logsumexp": lambda z, axis: np.log(np.exp(z).sum(axis)),
    "softmax": lambda z, axis: np.exp(z) / np.exp(z).sum(axis, keepdims=True),
}


@pytest.mark.parametrize(("name", "dtype"), in_turn(REDUCTIONS, TYPES))
def test_reductions(name: str, dtype: np.dtype) -> None:
    items = 1 + np.round(normal((37, 203), dtype) * 4) / 128  # with many ties
    if name in ("min", "argmax"):
        items[5, [7, 90]] = complex(1, np.nan), complex(np.nan, 0)
    axes = [None, 0, 1]
    for axis in axes if THOROUGH else [axes[[*REDUCTIONS].index(name) % 3]]:
        got, expected = np.asarray(getattr(clave, name)(items, axis)), REDUCTIONS[name](items, axis=axis)
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        np.testing.assert_allclose(got, expected, np.finfo(dtype).eps * (2000 if name == "prod" else 50))


def test_reductions_of_nothing_and_of_extremes() -> None:
    nothing = clave.zeros(0, dtype="c8")
    assert (clave.sum(nothing), clave.prod(nothing), clave.norm(nothing)) == (0, 1, 0)
    assert np.isnan(clave.mean(nothing))
    assert clave.norm(np.complex64([3e30j, 4e30])) == pytest.approx(5e30)
    assert clave.dot(np.complex64([1j, 2]), np.complex64([1j, 3j])) == -1 + 6j


def test_parts_are_views() -> None:
    items = normal((4, 5), TYPES[0])
    z = clave.array(items)
    for each in (items, z):
        each.T[::2].imag = 7
        each.real[1] += each.imag[2]
    assert np.array_equal(z, items)
    assert np.array_equal(z.conj(), items.conj())
    assert complex(z[1, 1, ...]) == items[1, 1] == z[1, 1, ...].real.item() + 1j * z[1, 1, ...].imag.item()
    assert np.array_equal(z.real.imag, np.zeros((4, 5)))


def test_parts_of_a_pending_array_fuse_and_alias_it() -> None:
    items = normal((4, 5), TYPES[0])
    z = clave.array(items) * 2
    part = clave.imag(z.T[1:])
    assert clave.explain(part + z.T.real[1:]).count("kernel") == 1
    assert np.array_equal(part + z.T.real[1:], 2 * (items.T.imag + items.T.real)[1:])
    assert np.array_equal(z.view("f4") + 0, 2 * items.view("f4"))
    z = clave.array(items) * 2
    clave.real(z)[0] = 0
    assert np.array_equal(z[0], 2j * items[0].imag)
    with pytest.raises(clave.UsageError, match="read-only"):
        z.real.imag[0] = 1


def test_the_power_of_a_half_is_the_root() -> None:
    items = np.array([-4, np.inf, -np.inf], "c8")
    assert np.array_equal(clave.array(items) ** 0.5, np.sqrt(items))
    assert clave.eval("((-4 + 0j) ** 0.5).imag").item() == 2


def test_an_imaginary_part_is_never_dropped() -> None:
    z, x = clave.array([1 + 2j], "c8"), clave.array([5], "f4")
    mistakes: dict[str, Callable[[], object]] = {
        "cast: .*complex64 to float32": lambda: z.astype("f4"),
        "add: complex numbers": lambda: operator.iadd(x, 1j),
        r"1\+2j to float32": lambda: x.__setitem__(0, 1 + 2j),
        "complex numbers cannot": lambda: x.__setitem__(..., [1j]),
        "floor: .*complex64": lambda: clave.floor(z),
        "histogram: .*complex64": lambda: clave.histogram(z, 3),
        "random_uniform: .*complex64": lambda: clave.random_uniform(3, 1, "c8"),
        "var: ddof": lambda: clave.var(x, ddof=1j),  # type: ignore[arg-type]
    }
    for words, mistake in mistakes.items():
        with pytest.raises(clave.UsageError, match=words):
            mistake()
    assert x.item() == 5
    assert np.asarray(clave.array([0, 1j], "c8").astype(bool)).tolist() == [False, True]


def test_sources_and_text() -> None:
    assert np.array_equal(clave.linspace(1j, 2, 5), np.linspace(1j, 2, 5))
    assert np.array_equal(clave.full(2, 3j) + clave.iota(2, dtype="c8"), [3j, 1 + 3j])
    got = clave.eval("complex64(x) * 2j + (1 - 0.5j) + [1j, 2]", {"x": np.float32([1, 2])})
    assert np.asarray(got).tolist() == [1 + 2.5j, 3 + 3.5j]


def test_searchsorted_has_the_order_of_a_sort() -> None:
    keys, values = np.sort(specials(TYPES[0])), specials(TYPES[-1])
    assert np.array_equal(clave.searchsorted(keys, values), np.searchsorted(keys, values))
    assert np.array_equal(clave.searchsorted(keys, 1, "right"), np.searchsorted(keys, 1, "right"))


def test_numbers_that_differ_only_in_their_imaginary_parts_stay_apart() -> None:
    z = clave.array([[1, 2]], TYPES[-1])
    for a, b in ((1j, 1j), (1j, 2j), (0, 3j)):
        assert np.asarray(clave.sum(z * a, 1) + clave.sum(z * b, 1)).tolist() == [3 * (a + b)]
    z[...] = 4j
    assert np.asarray(z).tolist() == [[4j, 4j]]


def test_a_compiled_function_takes_other_complex_numbers_with_no_new_trace(
    capsys: pytest.CaptureFixture[str],
) -> None:
    def turned(z: clave.Array, by: complex) -> clave.Array:
        print("traced")
        return z * (by * 2) + by

    compiled = clave.compile(turned)
    z = clave.array([1, 1j], TYPES[-1])
    for by in (1j, 2j, 1 + 2j):
        assert np.asarray(compiled(z, by)).tolist() == [3 * by, 2j * by + by]
    assert capsys.readouterr().out == "traced\n"


@pytest.mark.parametrize("dtype", SOME_TYPES, ids=str)
def test_kernels_and_functions_see_vectors(dtype: np.dtype) -> None:
    vector = "float2" if dtype == np.complex64 else "double2"
    items = normal(37, dtype)
    source = f"kernel void shift(global {vector}* z, {vector} by) {{ z[get_global_id(0)] += by; }}"
    z = clave.array(items)
    DEVICE.build(source).kernel("shift")(36, z[1:], 1 + 2j)
    items[1:] += 1 + 2j
    swap = clave.Function(f"{vector} swap({vector} z) {{ return z.yx; }}", "swap", dtype, [dtype])
    assert np.array_equal(swap(z) + 1, 1j * items.conj() + 1)
