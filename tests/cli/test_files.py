"""Array files through the command line, against NumPy. tests/formats has the tables' many forms."""

import contextlib
import os
import pty
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from programs import BUILD, CLAVE, check_eval, clave, public_files, refusal, run


def piped(text: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([CLAVE, *arguments], input=text, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("path", "answer"), public_files(".csv"))
def test_public_tables(path: Path, answer: dict[str, Any]) -> None:
    names = path.read_text().splitlines()[0].split(",")[2:6]
    clave("eval", "x", f"x={path}:{','.join(names)}", "-o", "x.npy")
    x = np.load("x.npy")
    assert [list(x.shape), np.isnan(x).sum()] == [answer["shape"], answer["nan"]]
    assert np.nansum(x) == pytest.approx(answer["nansum"])
    assert "line 2, column 1 (species): 'Adelie' is not a number" in refusal("eval", "x", f"x={path}")


@pytest.mark.parametrize(("name", "delimiter"), [("données 1.CSV", ","), ("a.tsv", "\t"), ("a.txt", " ")])
def test_numpy_and_clave_read_each_other(name: str, delimiter: str) -> None:
    x = np.random.default_rng(1).normal(size=(101, 3)) ** 21
    x[3] = [np.nan, np.inf, -np.inf]
    np.savetxt(name, x, delimiter=delimiter, header=delimiter.join("abc"))
    clave("eval", "x", f"x={name}:c,a", "-o", name)
    np.testing.assert_array_equal(np.loadtxt(name, delimiter=delimiter), x[:, [2, 0]])


def test_standard_input_and_pipes() -> None:
    done = piped("a;b\n1,5;\n2;3\n", "eval", "x", "x=-:b,a", "-o", "-")
    assert done.stdout == "nan 1.5\n3 2\n"
    assert (
        done.stderr == "clave: warning: standard input, line 2, column 2 (b): an empty cell is read as NaN\n"
    )
    assert "read already" in piped("1\n", "eval", "x + y", "x=-", "y=-").stderr
    assert run("bash", "-c", '"$0" eval x x=<(echo 4 5)', CLAVE).stdout == "4 5\n"


def test_the_locale_changes_nothing() -> None:
    run("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8")
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    assert run("locale", "decimal_point", **german).stdout == ",\n"
    Path("a.csv").write_text("1.5,2.25e3\n")
    assert clave("eval", "x", "x=a.csv", **german) == "1.5 2250\n"
    # A thousand scalars give exact values from one program.
    assert run(BUILD / "tests/process_cases", "scalars", **german).stdout == "0,5 1\n"


def test_options_apply_to_every_table_or_to_one() -> None:
    Path("y.csv").write_text("2019;2020\n1,5;2\n")
    Path("t.xyz").write_text("10 20\n")
    assert "set --header y=1 if it does" in refusal("eval", "y", "y=y.csv")
    assert clave("eval", "y + t", "y=y.csv", "t=t.xyz", "--header", "y=1") == "11.5 22\n"
    assert clave("eval", "y", "y=y.csv", "--header", "1", "--memory", "64M") == "1.5 2\n"
    assert clave("eval", "y[0]", "y=y.csv", "--header", "y=0", "--header", "1") == "2019 2020\n"
    assert "number of lines" in refusal("eval", "y", "y=y.csv", "--header", "yes")
    assert "nothing is named 'T'" in refusal("eval", "t", "t=t.xyz", "--header", "T=1")
    Path("r.dat").write_bytes("! Зонд\nДлина:n\n1.234:7\n".encode("cp1251"))
    options = ["--separator", ":", "--decimal", ",", "--comment", "!", "--encoding", "cp1251"]
    assert clave("eval", "r", "r=r.dat:Длина", *options) == "1234\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(encoding: str) -> None:
    rows = "".join(f"{'𝑥' * (i % 3)}é\t{i}\r\n" for i in range(30_000))
    Path("a.txt").write_bytes(f"\ufeffwho\tGröße\r\n{rows}".encode(encoding))
    clave("eval", "x", "x=a.txt:Größe", "-o", "x.npy")
    np.testing.assert_array_equal(np.load("x.npy"), np.arange(30_000))


def test_a_vector_stays_one_in_matrix_market() -> None:
    clave("eval", "[5.0, 11]", "-o", "b.mtx")
    assert clave("eval", "norm(A @ x - b)", "A=[[1.0, 2], [3, 4]]", "x=[1.0, 2]", "b=b.mtx") == "0\n"
    clave("eval", "[[5], [11]]", "-o", "c.mtx")
    assert clave("eval", "c", "c=c.mtx") == "5\n11\n"


def test_a_spread_that_float32_would_lose_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLAVE_TESTING", "has_double=0")
    random = np.random.default_rng(4)
    for times in (1.7e9 + np.arange(3), 1.7e9 + 60 * np.arange(50_000), 1.7e9 + 86400 * random.random(99)):
        np.savetxt("t.csv", np.c_[random.random(times.size), times], "%.17g", ",", header="v,t", comments="")
        assert "column 2 (t): the device has no doubles" in refusal("eval", "t", "t=t.csv")
    clave("eval", "t", "t=t.csv", "--type", "f32", "-o", "t.npy")
    np.testing.assert_array_equal(np.load("t.npy")[:, 1], times.astype("f4"))

    Path("row.txt").write_text("1700000000.0 1700000060.0\n")
    Path("t.mtx").write_text("%%MatrixMarket matrix array real general\n2 1\n1700000000\n1700000060\n")
    Path("s.mtx").write_text(
        "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 1.7e9\n1 2 1700000060\n"
    )
    for name in ("row.txt", "t.mtx", "s.mtx"):
        assert "--type f32" in refusal("eval", "t", f"t={name}", "--memory", "64M")
    np.save("t.npy", times)
    np.savez("t.npz", times)
    for words in (["t=t.npy"], ["t=t.npz"], ["t=t.npy", "--memory", "64M"]):
        assert "float64" in refusal("eval", "t - t[0]", *words)

    count = 50_000
    kept = [random.normal(1000, 1, count), np.linspace(0, 1, count), np.full(count, 1.7e9 + 0.5)]
    kept.append(random.uniform(47.1, 47.2, count))
    np.savetxt("k.txt", np.transpose(kept))
    clave("eval", "k", "k=k.txt", "-o", "k.npy")
    np.testing.assert_array_equal(np.load("k.npy"), np.transpose(kept).astype("f4"))


def test_every_value_may_be_a_table() -> None:
    Path("k.cl").write_text("kernel void k(global float* a, float s) { a[get_global_id(0)] *= s; }")
    Path("t.csv").write_text("who,a,twice\nx,0.1,0.2\ny,3,6\n")
    Path("s.txt").write_text("2")
    clave(
        "run", "k.cl", "--global", 2, "a=t.csv:a", "s=s.txt", "--expect", "a=t.csv:twice", "--save", "a=a.csv"
    )
    assert Path("a.csv").read_text() == "0.2\n6.0\n"
    Path("m.csv").write_text("2;0;0\n0;0,5;0\n0;0;1\n")
    np.save("p.npy", [[1.0, 1, 1]])
    clave("transform", "p.npy", "--matrix", "m.csv", "-o", "p.npy")
    assert np.load("p.npy").tolist() == [[2, 0.5, 1]]


def test_structs_get_a_header() -> None:
    np.save("s.npy", np.array([(1, [2, 3])], [("id", "i4"), ("at", "f4", 2)]))
    clave("eval", "s", "s=s.npy", "-o", "s.csv")
    assert Path("s.csv").read_text() == "id,at[0],at[1]\n1,2.0,3.0\n"
    np.save("s.npy", np.zeros(1, [("=1+1", "i4")]))
    assert "cannot name a table's column" in refusal("eval", "s", "s=s.npy", "-o", "s.csv")


def test_each_wrong_file_has_its_own_message() -> None:
    Path("folder.csv").mkdir()
    for name, content in {"empty.csv": "", "book.XLSX": "PK\3\4", "a.json": "[1]", "a.mtx": ""}.items():
        Path(name).write_text(content)
    np.savez("a.npz", x=[1], y=[2])
    for value, cause in {
        "none.csv:a": "'none.csv': No such file",
        "folder.csv": "a folder",
        "empty.csv": "is empty",
        "a.mtx": "is empty",
        "book.XLSX": "save the sheet as CSV",
        "a.npz": "as in a.npz:x, from x, y",
        "a.npz:z": "no array named 'z'",
        "a.json": ".npy, .mtx, .csv",
        "a.npy:x": "only a table's columns",
        "empty.csv:": "names no column",
    }.items():
        assert cause in refusal("eval", "x", f"x={value}")


def test_matrix_market_is_written_as_the_specification_says() -> None:
    clave("eval", "[[1, 2, 3], [4, 5, 6]]", "-o", "a.mtx")
    assert Path("a.mtx").read_text() == "%%MatrixMarket matrix array integer general\n2 3\n1\n4\n2\n5\n3\n6\n"
    Path("s.mtx").write_text(
        "%MatrixMarket matrix coordinate real general\n3 4 3\n1.0 4 1.5D+01\n3 2 -1\n3 4 .1\n"
    )
    clave("eval", "A.T", "A=s.mtx", "-o", "s.mtx")
    expected = "%%MatrixMarket matrix coordinate real general\n4 3 3\n2 3 -1.0\n4 1 15.0\n4 3 0.1\n"
    assert Path("s.mtx").read_text() == expected
    assert "ends in .mtx" in refusal("eval", "A", "A=s.mtx", "-o", "s.npy")


@pytest.mark.parametrize("testing", ["", "unified_memory=0"])
def test_large_npy_files_load_on_several_threads(testing: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLAVE_TESTING", testing)
    x = np.random.default_rng(2).integers(0, 1 << 30, (1009, 1, 5003, 1), dtype="i4")
    check_eval("x", x, x=np.asfortranarray(x.astype(">i4")))
    check_eval("x", x, x=x)


def test_any_byte_but_zero_is_true() -> None:
    np.save("x.npy", np.array([0, 2, 255], "u1").view(bool))
    clave("eval", "x", "x=x.npy", "-o", "x.npy")
    assert np.load("x.npy").view("u1").tolist() == [0, 1, 1]


def test_a_closed_pipe_ends_quietly() -> None:
    np.save("x.npy", np.zeros((300_000, 1)))
    done = run("bash", "-c", 'trap "" PIPE; "$0" eval x x=x.npy | head -1', CLAVE)
    assert (done.stdout, done.stderr) == ("0\n", "")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(how: signal.Signals) -> None:
    np.save("x.npy", np.random.default_rng(3).random(8_000_000))
    Path("out").mkdir()
    Path("out/y.csv").write_text("old")

    def is_writing(pid: int) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return any("/out/" in os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir())
        return False

    command = ["env", "--default-signal=INT", CLAVE, "eval", "x", "x=x.npy", "-o", "out/y.csv"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not is_writing(process.pid):
            time.sleep(0.005)
        process.send_signal(how)
    assert process.returncode == -how
    assert [(each.name, each.read_text()) for each in Path("out").iterdir()] == [("y.csv", "old")]


def test_a_long_read_shows_progress_on_a_terminal() -> None:
    screen, terminal = pty.openpty()
    command = [CLAVE, "eval", "x[0]", "x=-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal) as process:
        assert process.stdin is not None
        for _ in range(3):
            process.stdin.write(b"7\n" * 2_000_000)
            time.sleep(0.3)
        assert process.communicate()[0] == b"7\n"
    shown = os.read(screen, 1 << 16)
    assert b"MB reading standard input" in shown
    assert shown.endswith(b"\r\x1b[K")
