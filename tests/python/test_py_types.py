"""Every pair of types, kind of scalar, order and operation against NumPy 2. It also runs without doubles.

Types need no kernel, so all are checked. Values are a seeded sample, which CLAVE_PROPERTY_ROUNDS widens.
"""

import itertools
import operator
import os
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import clave
import numpy as np
import pytest
from comparing import ARITY, refused, same
from numpy_types import RELATIONS, expected, is_plain

HAS_DOUBLE = clave.Device.best().info.has_double
REAL = np.dtype(np.float64 if HAS_DOUBLE else np.float32)
ALL_TYPES = [np.dtype(code) for code in "?bBhHiIlLfdeFD"]
TYPES = [dtype for dtype in ALL_TYPES if HAS_DOUBLE or dtype.char not in "dD"]
ROUNDS = int(os.environ.get("CLAVE_PROPERTY_ROUNDS", "8"))
LENGTH = 67
# Where integers and floats part company, and the ends of each range.
EDGES = [
    sign * (2**bits + step)
    for bits in (7, 8, 24, 31, 32, 53, 63, 64)
    for step in (-1, 0, 1)
    for sign in (1, -1)
]


def items(dtype: np.dtype, seed: int) -> np.ndarray:
    rng = random.Random(f"{dtype} {seed}")
    if dtype.kind == "b":
        return np.array([rng.random() < 0.5 for _ in range(LENGTH)])
    # Arrays of all types start with the same numbers, as near as they can hold them.
    tied = [2**24 + 1, 2**31 - 1, 2**53 + 1, 2**63 - 1, 2**64 - 1, -(2**63), -1, 0]
    numbers = tied + [rng.choice([rng.choice(EDGES), rng.randint(-9, 9)]) for _ in range(LENGTH - len(tied))]
    if dtype.kind in "fc":
        fractions = [rng.uniform(-9, 9) for _ in range(LENGTH - 43)]
        with np.errstate(over="ignore"):
            return np.array([*numbers[:40], *fractions, np.nan, np.inf, -np.inf], dtype)
    return np.array([min(max(x, np.iinfo(dtype).min), np.iinfo(dtype).max) for x in numbers], dtype)


HOSTS = {(dtype, place): items(dtype, place) for dtype in TYPES for place in range(3)}
ARRAYS = {id(host): clave.array(host) for host in HOSTS.values()}
PLAIN = [True, 2, 3, -1, 300, 1700000000, 2**63, 0.1, -2.0, 1.7e9, 2j]
SCALARS = [dtype.type(0.1 if dtype.kind == "f" else 3) for dtype in ALL_TYPES] + [
    np.int64(2**53 + 1),
    np.int8(-3),
]


@dataclass
class Case:
    name: str
    operands: Sequence[Any]
    scalar_on_device: bool = False

    def __repr__(self) -> str:
        shown = (f"{x.dtype}[]" if np.ndim(x) else repr(x) for x in self.operands)
        return f"{self.name}({', '.join(shown)}){' with rank 0' * self.scalar_on_device}"

    def actual(self) -> clave.Array:
        def given(x: Any) -> Any:
            if np.ndim(x):
                return ARRAYS[id(x)] if id(x) in ARRAYS else clave.array(x)
            return clave.array(x) if self.scalar_on_device else x

        return getattr(clave, self.name)(*map(given, self.operands))

    def expected(self) -> np.ndarray:
        return expected(self.name, self.operands, HAS_DOUBLE)


def cases_of(name: str) -> Iterator[Case]:
    if ARITY[name] == 1:
        yield from (Case(name, [HOSTS[dtype, 0]]) for dtype in TYPES)
        return
    for dtype in TYPES:
        others = [(HOSTS[other, 1], False) for other in TYPES]
        others += [(x, False) for x in [*PLAIN, *SCALARS, *map(np.array, SCALARS)]]
        others += [(x, True) for x in SCALARS if x.dtype in TYPES]
        for (other, on_device), order in itertools.product(others, (1, -1)):
            pair = [HOSTS[dtype, 0], other][::order]
            if name == "power" and np.ndim(pair[1]) and pair[1].dtype.kind == "i":
                pair[1] = pair[1] & np.iinfo(pair[1].dtype).max
            if name == "power" and on_device and np.any(pair[1] < 0):
                continue  # an error at the next wait, which has a test of its own
            third = [HOSTS[dtype, 2]] * (ARITY[name] - 2)
            yield Case(name, third + pair, on_device)


def is_refused(case: Case) -> bool:
    try:
        dtype = case.expected().dtype
    except (TypeError, OverflowError):
        return True
    # NumPy's `where` wraps a number that does not fit.
    plain = [x for x in case.operands if type(x) is int and case.name == "where" and dtype.kind in "iu"]
    return any(not np.iinfo(dtype).min <= x <= np.iinfo(dtype).max for x in plain)


@pytest.mark.parametrize("name", ARITY)
def test_types_are_numpys(name: str) -> None:
    wrong = []
    for case in cases_of(name):
        wanted = None if is_refused(case) else case.expected().dtype.name
        try:
            got = case.actual().dtype.name
        except clave.UsageError:
            got = None
        if got != wanted:
            wrong.append(f"{case} gives {got}, not {wanted}")
    assert not wrong, "\n".join(wrong)


def check_values(cases: Sequence[Case]) -> None:
    """Results of one type become the rows of one array, so that several share a kernel."""
    row = clave.iota((len(cases), 1), "int8")
    joined = cases[0].actual()
    for i, case in enumerate(cases):
        joined = clave.where(row == i, case.actual(), joined)
    for case, got in zip(cases, np.asarray(joined), strict=True):
        wanted = case.expected()
        if wanted.dtype.kind != "f":
            np.testing.assert_array_equal(got, wanted, str(case), strict=True)
            continue
        limits = np.finfo(wanted.dtype)
        ulps = (
            0 if case.name in ("add", "subtract", "multiply", "where", "minimum", "maximum", "clip") else 16
        )
        np.testing.assert_allclose(got, wanted, ulps * limits.eps, ulps * limits.tiny, err_msg=str(case))


@pytest.mark.parametrize("family", ["comparisons", "others"])
def test_values_are_numpys(family: str) -> None:
    rng = random.Random(21)
    names = [name for name in ARITY if (name in RELATIONS) == (family == "comparisons")]
    by_type = defaultdict(list)
    for name in names:
        # test_py_complex.py has the values of complex numbers.
        cases = [case for case in cases_of(name) if not any(map(np.iscomplexobj, case.operands))]
        count = (
            ROUNDS
            * (2 if family == "comparisons" else ARITY[name] - 1)
            // (1 if family == "comparisons" else 2)
        )
        for case in rng.sample(cases, min(max(count, ROUNDS // 8), len(cases))):
            if not is_refused(case):
                by_type[case.expected().dtype].append(case)
    for cases in by_type.values():
        for first in range(0, len(cases), 6):
            check_values(cases[first : first + 6])


@pytest.mark.parametrize("name", ["add", "mul", "truediv", "floordiv", "pow", "lt", "eq"])
def test_operators_have_one_type_whichever_side_numpy_is_on(name: str) -> None:
    function = {"mul": "multiply", "truediv": "divide", "floordiv": "floor_divide", "pow": "power"}
    function |= {"add": "add", "lt": "less", "eq": "equal"}
    for case in cases_of(function[name]):
        if not case.scalar_on_device and not is_refused(case):
            first, second = case.operands
            given = (first, clave.array(second)) if np.ndim(second) else (clave.array(first), second)
            if HAS_DOUBLE or not np.ndim(first) or first.dtype.char not in "dD":
                assert getattr(operator, name)(*given).dtype == case.expected().dtype, case


@pytest.mark.parametrize("name", ARITY)
def test_text_makes_wide_floats_and_powers(name: str) -> None:
    for case in cases_of(name):
        if (
            case.scalar_on_device
            or is_refused(case)
            or not all(np.ndim(x) or is_plain(x) for x in case.operands)
        ):
            continue
        wanted = case.expected().dtype
        if wanted.kind in "fc" and not any(
            np.ndim(x) and x.dtype.kind in "fc" for x in case.operands[name == "where" :]
        ):
            wanted = np.result_type(REAL, 1j if wanted.kind == "c" else 1)
        elif name == "power" and wanted.kind not in "fc":
            wanted = np.dtype(np.uint64 if wanted.name in ("uint32", "uint64") else np.int64)
        names = {f"x{i}": x[:0] if np.ndim(x) else x for i, x in enumerate(case.operands)}
        assert clave.eval(f"{name}({', '.join(names)})", names).dtype == wanted, case


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_types_of_reductions_scans_and_products(dtype: np.dtype) -> None:
    def stand_in(result: Any) -> np.dtype:
        return REAL if result.dtype == np.float64 else result.dtype

    # With no rows, nothing is launched.
    host = np.empty((0, 2), dtype)
    for name in "sum", "prod", "min", "max", "mean", "argmin", "any", "count_nonzero":
        assert getattr(clave, name)(host, 1).dtype == stand_in(getattr(np, name)(host, 1)), name
    assert clave.norm(host, 1).dtype == stand_in(np.linalg.norm(host, axis=1))
    assert clave.inclusive_scan(host, clave.sum).dtype == (
        np.cumsum(host).dtype if dtype.itemsize < 4 else dtype
    )
    for other in (each for each in TYPES if each.kind == "f"):
        for right in np.ones(2, other), np.ones((2, 3), other):
            assert (clave.array(host) @ right).dtype == stand_in(host @ right)


def test_a_mean_of_equal_integers_is_that_integer() -> None:
    np.testing.assert_array_equal(
        clave.mean(clave.full((299, 299), 255, "uint8")), REAL.type(255), strict=True
    )


def test_powers_of_integers_are_exact() -> None:
    same(clave.array([4097], "int32") ** 2, np.int32([16785409]))
    same(clave.array([3, -7]) ** 22, np.array([3**22, 7**22]))
    same(clave.eval("x ** 2", {"x": np.int32([94906267])}), np.array([9007199515875289]))
    same(clave.array([2, 4]) ** -1, np.array([0.5, 0.25], REAL))


def test_a_negative_item_among_integer_exponents_is_an_error_at_the_next_wait() -> None:
    powers = 2 ** clave.array([3, -1, 2])
    with refused("power", "negative", "float"):
        np.asarray(powers)
    with refused("power", "negative"):
        int(clave.sum(2 ** clave.array([3, -1, 2])))
    same(2 ** clave.array([3, 0, 2]), np.array([8, 1, 4]))


def test_a_reduction_keeps_its_type_in_what_follows() -> None:
    x = clave.array([50000, 60000], "int32")
    same(x * clave.sum(x), np.array([5500000000, 6600000000]))
    same(clave.array([200], "uint8") * np.int64(2), np.array([400]))
    same(np.int64(2) * clave.array([200], "uint8"), np.array([400]))


@pytest.mark.skipif(not HAS_DOUBLE, reason="float32 cannot tell these apart")
def test_integers_with_a_fraction_lose_nothing() -> None:
    same(clave.array([1700000000, 1700000060]) - 1.7e9, np.array([0.0, 60.0]))


def test_scans_do_not_wrap_narrow_integers() -> None:
    flags = clave.array([True, True, False, True])
    with refused("bools", "sum counts"):
        clave.inclusive_scan(flags)
    same(clave.inclusive_scan(flags, clave.sum), np.array([1, 2, 2, 3]))
    same(clave.exclusive_scan(flags, out=clave.zeros(4, "int32")), np.int32([0, 1, 2, 2]))
    same(clave.inclusive_scan(np.uint8([200, 100])), np.uint64([200, 300]))
    with refused("uint8", "narrow"):
        clave.inclusive_scan([300, 100], clave.max, out=clave.zeros(2, "uint8"))


def test_a_numpy_scalar_is_sought_exactly() -> None:
    keys = np.float32([0.1, 0.7, 2**24])
    for side, sought in itertools.product(
        ("left", "right"), (np.float64(0.1), np.float64(0.7), np.int64(2**24 + 1))
    ):
        same(clave.searchsorted(keys, sought, side), np.searchsorted(keys, sought, side))


def test_a_numpy_scalar_serves_as_a_number_in_text() -> None:
    names = {"k": np.int64(2), "low": np.float32(1), "x": np.uint8([200, 4])}
    assert clave.eval("zeros(k + 1, k)", names).shape == (3, 2)
    same(clave.eval("linspace(low, k, k)", names), np.array([1, 2], REAL))
    same(clave.eval("x * k", names), np.array([400, 8]))
    assert clave.eval("x ** k", names | {"k": np.int64(-1)}).dtype == REAL
    assert clave.linspace(np.float64(0), 1, 3).dtype == REAL


@pytest.mark.skipif(HAS_DOUBLE, reason="nothing stands in for doubles")
def test_float32_stands_in_only_for_a_list_that_it_can_hold() -> None:
    same(clave.array([0.1, 6.02e23]), np.float32([0.1, 6.02e23]))
    for numbers in [1.7e9, 1.7e9 + 60], [1e300]:
        with refused("no doubles", "float32"):
            clave.array(numbers)
    times = clave.array([1700000000, 1700000030, 1700000060])
    with refused("float64"):
        clave.searchsorted(times, [1.7e9 + 40]).compute()
    same(clave.searchsorted(times, [0.1, 1.7e9]), np.array([0, 0]))


def test_a_dtype_of_none_is_the_default() -> None:
    for make, arguments in [
        (clave.zeros, [3]),
        (clave.iota, [3]),
        (clave.full, [3, 1.5]),
        (clave.linspace, [0, 1, 3]),
        (clave.random_uniform, [3, 1]),
        (clave.random_normal, [3, 1]),
        (clave.Array.uninitialized, [3]),
        (clave.array, [[1.5]]),
    ]:
        assert make(*arguments, dtype=None).dtype == make(*arguments).dtype, make
    with refused("None"):
        clave.zeros(3).astype(None)
