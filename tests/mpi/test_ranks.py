"""The MPI component, its example and `clave eval --mpi`, on one to four ranks."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from programs import BUILD, CLAVE, ROOT, clave, in_turn, on_library_path, run
from splitting import (
    BINDINGS,
    CASES,
    NARROW_AND_COMPLEX,
    check_exactly,
    check_output,
    save_arrays,
    save_narrow_and_complex,
)

MPIRUN = ROOT / "scripts/mpirun"
ON_RANKS_ONLY = {
    "inclusive_scan(k) + sort(k) + argsort(x)": "np.cumsum(k, dtype='i4') + np.sort(k) + np.argsort(x)",
    "sum(exclusive_scan(A, segments=k[:, None] < 99, initial=x[0]) + sum(sort(k)[:0]))": "A.size * x[0]",
    "inclusive_scan(float16(k % 3))": "np.cumsum(k % 3).astype('f2')",
    "x[::-1] + x[0]": "x[::-1] + x[0]",
}


def on_ranks(count: int, *command: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    return run(MPIRUN, "--quiet", "--timeout", 300, "-np", count, *command, status=status)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_the_library(count: int) -> None:
    # Passing on 2^32 items once is enough.
    left_out = "" if count == 2 else "Sharded.CountsOver*"
    program = [BUILD / "tests/clave_mpi_tests", "--gtest_color=no", f"--gtest_filter=-{left_out}"]
    output = on_ranks(count, "-x", "POCL_DEVICES=pthread pthread", *program).stdout
    assert len(re.findall(r"PASSED  \] \d\d tests", output)) == count


@pytest.mark.parametrize(("text", "sizes"), in_turn(CASES | ON_RANKS_ONLY, [(1009, 3), (1009, 2), (2, 4)]))
def test_eval_gives_what_numpy_does(text: str, sizes: tuple[int, int]) -> None:
    rows, count = sizes
    arrays = save_arrays(rows)
    on_ranks(count, CLAVE, "eval", "--mpi", text.replace("ROWS", str(rows)), *BINDINGS, "-o", "y.npy")
    check_output((CASES | ON_RANKS_ONLY)[text], arrays)


@pytest.mark.parametrize("text", NARROW_AND_COMPLEX)
def test_eval_rounds_once(text: str) -> None:
    arrays = save_narrow_and_complex(1009)
    on_ranks(2, CLAVE, "eval", "--mpi", text, *(f"{name}={name}.npy" for name in arrays), "-o", "y.npy")
    check_exactly(NARROW_AND_COMPLEX[text], arrays)


@pytest.mark.parametrize("component", ["romio321", "ompio"])
def test_a_colon_in_a_path_is_plain_text(component: str, monkeypatch: pytest.MonkeyPatch) -> None:
    if f"io: {component} " not in run("ompi_info").stdout:
        pytest.skip(f"this MPI has no {component}")
    Path("run 12:30").mkdir()
    monkeypatch.chdir("run 12:30")
    x = np.random.default_rng(0).integers(-99, 99, (101, 3))
    np.save("ufs:x.npy", x)
    on_ranks(3, "--mca", "io", component, CLAVE, "eval", "--mpi", "x + 1", "x=ufs:x.npy", "-o", "a:y.npy")
    np.testing.assert_array_equal(np.load("a:y.npy"), x + 1)


def test_a_read_only_file_is_refused() -> None:
    Path("y.npy").write_text("old")
    Path("y.npy").chmod(0o444)
    assert "read-only" in on_ranks(2, CLAVE, "eval", "--mpi", "iota(5)", "-o", "y.npy", status=2).stderr
    assert Path("y.npy").read_text() == "old"


def test_one_rank_speaks_for_all() -> None:
    Path("t.csv").write_text("a,b\n1,\n2,3\n")
    Path("m.mtx").write_text("%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 1.5\n3 1 2\n")
    words = ["eval", "M @ (t[:, 0] + r)", "M=m.mtx", "t=t.csv", "r=random(2)"]
    alone, together = run(CLAVE, *words), on_ranks(3, CLAVE, *words, "--mpi")
    assert "warning" in alone.stderr
    assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)
    on_ranks(2, CLAVE, "eval", "--mpi", "iota(3)", "-o", "y.csv")
    assert Path("y.csv").read_text() == "0\n1\n2\n"


def test_ranks_read_tables_with_options_and_refuse_a_lost_spread(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("t.csv").write_text("2019;2020\n0,5;1700000000\n1,5;1700000060\n")
    words = ["eval", "--mpi", "t[:, 1] - t[0, 1]", "t=t.csv", "--header", "t=1"]
    assert on_ranks(2, CLAVE, *words).stdout == "0 60\n"
    monkeypatch.setenv("CLAVE_TESTING", "has_double=0")
    assert "would lose the spread" in on_ranks(2, CLAVE, *words, status=2).stderr


@pytest.mark.parametrize(
    ("last", "status", "cause"),
    [
        (["x + 1", "x=gone.npy"], 2, "rank 2: .*gone.npy"),
        (["x + 1", "x=gone.csv"], 2, "rank 2: .*gone.csv"),
        (["x + 1", "x=-"], 2, "standard input"),
        (["x + 1", "x=x.npy", "k=2"], 2, "rank 2: .*the same values.* k=2"),
        (["x + 2", "x=x.npy"], 2, "the same calls"),
        (["x + 1", "x=x.npy", "--device", "no such"], 2, "rank 2: .*no such"),
    ],
)
def test_a_failure_on_one_rank_ends_all_and_writes_nothing(last: list[str], status: int, cause: str) -> None:
    np.save("x.npy", np.arange(10))
    Path("y.npy").write_text("old")
    start = [CLAVE, "eval", "--mpi", "-o", "y.npy"]
    done = on_ranks(2, *start, "x + 1", "x=x.npy", ":", "-np", 1, *start, *last, status=status)
    assert re.search(cause, done.stderr)
    assert done.stderr.count("clave: ") == 1
    assert Path("y.npy").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["x.npy", "y.npy"]


def test_a_file_that_one_rank_cannot_reach_ends_all() -> None:
    np.save("x.npy", np.arange(10))
    Path("elsewhere").mkdir()
    command = [CLAVE, "eval", "--mpi", "x + 1", "x=x.npy", "-o", "y.npy"]
    done = on_ranks(2, *command, ":", "-np", 1, "--wdir", Path("elsewhere").resolve(), *command, status=2)
    assert re.search("rank 2: .*x.npy.*No such file", done.stderr)
    assert sorted(path.name for path in Path().rglob("*")) == ["elsewhere", "x.npy"]


@pytest.mark.parametrize("ending", ["npy", "csv"])
def test_ranks_that_name_different_outputs_write_none(ending: str) -> None:
    start = [CLAVE, "eval", "--mpi", "iota(5)", "-o"]
    done = on_ranks(1, *start, f"a.{ending}", ":", "-np", 1, *start, f"b.{ending}", status=2)
    assert f"b.{ending}" in done.stderr
    assert not list(Path().iterdir())


def test_the_command_alone_needs_no_mpi() -> None:
    assert "mpi" not in run("ldd", CLAVE, BUILD / "lib/libclave.so").stdout.replace(str(BUILD), "")
    shutil.copy(CLAVE, "clave")
    library = {"LD_LIBRARY_PATH": on_library_path(BUILD / "lib")}
    assert run("./clave", "eval", "1 + 1", **library).stdout == clave("eval", "2")
    assert "a machine that has MPI" in run("./clave", "eval", "--mpi", "1", status=2, **library).stderr


@pytest.mark.parametrize("count", [1, 3])
def test_conjugate_gradients(count: int) -> None:
    line = 2 * np.eye(24) - np.eye(24, k=1) - np.eye(24, k=-1)
    solution = np.linalg.solve(np.kron(line, np.eye(24)) + np.kron(np.eye(24), line), np.ones(24 * 24))
    output = on_ranks(count, BUILD / "examples/sharded_conjugate_gradients").stdout
    [(iterations, mean, residual)] = re.findall(
        r"(\d+) iterations, mean (\S+), relative residual (\S+)", output
    )
    assert int(iterations) < 60
    assert float(mean) == pytest.approx(solution.mean(), rel=1e-5)
    assert float(residual) < 1e-4


def test_an_installation_has_the_component() -> None:
    run("cmake", "--install", BUILD, "--prefix", "prefix")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(user CXX)\n"
        "find_package(clave REQUIRED COMPONENTS mpi)\n"
        f'add_executable(user "{ROOT}/examples/sharded_conjugate_gradients.cpp")\n'
        "target_link_libraries(user clave::mpi)\n"
    )
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={Path('prefix').resolve()}")
    run("cmake", "--build", "build")
    assert "iterations" in on_ranks(2, "build/user").stdout
    assert on_ranks(2, "prefix/bin/clave", "eval", "--mpi", "sum(iota(5))").stdout == "10\n"
