"""`clave eval` over files that pass through the device in chunks."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from programs import CLAVE, clave, in_turn, refusal, run
from splitting import BINDINGS, CASES, check_output, save_arrays

BEHIND_A_BUS = "unified_memory=0"


@pytest.mark.parametrize(("text", "variant"), in_turn(CASES, [(4096, BEHIND_A_BUS), (1, "")]))
def test_chunks_give_what_numpy_does(text: str, variant: tuple[int, str]) -> None:
    for rows, device in (20011, ""), variant:
        arrays = save_arrays(rows)
        words = [text.replace("ROWS", str(rows)), *BINDINGS, "-o", "y.npy", "--memory", "200K"]
        clave("eval", *words, CLAVE_TESTING=device)
        check_output(CASES[text], arrays)


def test_sums_and_random_numbers_keep_their_bits() -> None:
    np.save("x.npy", np.random.default_rng(1).normal(size=300007).astype("f4"))
    words = ["eval", "sum(x * r)", "x=x.npy", "r=float32(random(300007))"]
    assert {clave(*words, "--memory", size) for size in ("100k", "0.7MB", "1GiB")} == {clave(*words)}


def test_sums_along_the_rows_keep_their_bits() -> None:
    np.save("A.npy", np.random.default_rng(1).normal(size=(30011, 7)).astype("f4"))
    words = ["eval", "sum(A, axis=0) + sum(A)", "A=A.npy"]
    assert clave(*words, "--memory", "100k") == clave(*words)


def test_the_terms_of_an_integer_product_take_no_memory() -> None:
    wide = np.random.default_rng(1).integers(-9, 9, (301, 70))
    np.save("W.npy", wide)
    clave("eval", "W.T @ W", "W=W.npy", "-o", "y.npy", "--memory", "300K")
    np.testing.assert_array_equal(np.load("y.npy"), wide.T @ wide, strict=True)


def test_data_that_does_not_fit_takes_chunks_by_itself() -> None:
    x = np.arange(3_000_001, dtype="i4")
    np.save("x.npy", x)
    for limit in "max_allocation=4194304", "global_memory=16777216":
        clave("eval", "x + x", "x=x.npy", "-o", "y.npy", CLAVE_TESTING=limit)
        np.testing.assert_array_equal(np.load("y.npy"), x + x, strict=True)
    counted = clave("eval", "bincount(iota(3000001) % 2)", CLAVE_TESTING="max_allocation=1048576")
    assert counted == "1500001 1500000\n"


def test_the_output_may_be_the_input() -> None:
    np.save("x.npy", np.arange(100003))
    clave("eval", "x - max(x)", "x=x.npy", "-o", "x.npy", "--memory", "64K")
    np.testing.assert_array_equal(np.load("x.npy"), np.arange(-100002, 1))


def test_small_results_and_odd_files() -> None:
    np.save("none.npy", np.zeros((0, 3)))
    np.save("one.npy", np.float64(2))
    np.save("x.npy", np.array([3, 1, np.nan, 0]))
    words = ["e=none.npy", "s=one.npy", "x=x.npy", "--memory", "1M"]
    assert clave("eval", "sum(e, axis=0) + s", *words) == "2 2 2\n"
    assert clave("eval", "sort(x) * s", *words) == "0 2 6 nan\n"
    clave("eval", "argmin(x)", *words, "-o", "y.csv")
    assert Path("y.csv").read_text() == "2\n"


def peak_memory(*words: str, device: str) -> int:
    # A child's peak starts from its parent's, so a small program starts it.
    script = "import os, sys; print(*os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[1:])"
    output = run(sys.executable, "-S", "-c", script, CLAVE, *words, CLAVE_TESTING=device).stdout
    [kilobytes] = re.findall(r"^0 .*ru_maxrss=(\d+)", output)
    return int(kilobytes) << 10


@pytest.mark.parametrize("device", ["", BEHIND_A_BUS])
def test_ten_times_the_budget_runs_within_it(device: str) -> None:
    budget = 16 << 20
    peaks = []
    for items in 1 << 16, 10 * budget // 4:
        np.save("x.npy", np.ones(items, "f4"))
        words = ["eval", "x / sum(x)", "x=x.npy", "-o", "y.npy", "--memory", str(budget)]
        clave(*words, CLAVE_TESTING=device)  # so that no compiler runs below
        peaks.append(peak_memory(*words, device=device))
    assert peaks[1] <= peaks[0] + budget + (8 << 20)
    assert np.all(np.load("y.npy") == np.float32(1 / items))


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["sort(x)", "--memory", "64K"], 3, "is needed whole"),
        (["x + 1", "--memory", "64K"], 3, "only a .npy file takes a result in chunks"),
        (["x.sum(0)", "--memory", "64K"], 3, "the widest row has 156.2 KiB"),
        (["bincount(iota(10**6))", "--memory", "16M"], 3, "each partial result 7.629 MiB"),
        (["x", "--memory", "64K", "-o", "y.abc"], 2, "ends in .npy"),
        (["x.sum(2)", "--memory", "1M"], 2, "axis 2"),
        (["x + [1, 2]", "--memory", "1M", "-o", "y.npy"], 2, "(10, 20000)"),
        (["c", "c=cut.npy", "--memory", "1M", "-o", "y.npy"], 2, "cut.npy"),
        (["iota(2**55)", "--memory", "1M", "-o", "y.npy"], 2, "the disk has"),
        (["x", "--memory", "0"], 2, "--memory"),
        (["x", "--memory", "-5M"], 2, "--memory"),
        (["x", "--memory", "5 pages"], 2, "--memory"),
        (["x", "--memory", "1M", "--mpi"], 2, "excludes"),
    ],
)
def test_refusals(words: list[str], status: int, cause: str) -> None:
    np.save("x.npy", np.ones((10, 20000) if words[0] != "sort(x)" else 200000))
    Path("cut.npy").write_bytes(Path("x.npy").read_bytes()[:-1])
    Path("y.npy").write_text("old")
    assert cause in refusal("eval", *words, "x=x.npy", status=status)
