"""Homes that are missing, read-only or full, folders that others may write, and files that nobody may."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from programs import CLAVE, clave, refusal, run

JOB = (CLAVE, "eval", "iota(3) + 1")
FULL = 'mount -t tmpfs -o size=4k none "$HOME" && head -c 4096 /dev/zero >"$HOME/x"'
KERNEL = "kernel void k(global int* out) { *out = 42; }"
LAUNCH = ("run", "k.cl", "--global", "1", "out=[0]")


@pytest.fixture(scope="module")
def temporary(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """One for all tests, so that PoCL compiles once."""
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture
def home(temporary: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty one, and nothing that would lead a cache elsewhere."""
    for name in (
        "CLAVE_CACHE_DIR",
        "CLAVE_CONFIG_DIR",
        "POCL_CACHE_DIR",
        "XDG_CACHE_HOME",
        "XDG_CONFIG_HOME",
    ):
        monkeypatch.delenv(name, raising=False)
    folder = Path("home").resolve()
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TMPDIR", str(temporary))
    return folder


def after_mounting(mounts: str, *command: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    """Run a command that alone sees what a line of shell has mounted."""
    private = ["unshare", "-rm", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*private, mounts], capture_output=True).returncode:
        pytest.skip("a private file system cannot be mounted here")
    return run(*private, mounts + ' && "$@"', "sh", *command, status=status)


def require_pocl() -> None:
    [device] = [each for each in json.loads(clave("devices", "--json")) if each["chosen"]]
    if device["platform"] != "Portable Computing Language":
        pytest.skip("only PoCL needs a folder")


@pytest.mark.usefixtures("home")
@pytest.mark.parametrize("setting", ["-uHOME", "HOME=", "HOME=/proc/absent", "HOME=/dev/null"])
def test_it_runs_without_a_home(setting: str) -> None:
    assert run("env", setting, *JOB).stdout == "1 2 3\n"


@pytest.mark.usefixtures("home")
@pytest.mark.parametrize(
    "mounts",
    [FULL, 'mount -t tmpfs -o ro none "$HOME"', 'mount -t tmpfs -o noexec none "$HOME"'],
    ids=["full", "read-only", "noexec"],
)
def test_it_runs_in_a_home_that_is(mounts: str) -> None:
    assert after_mounting(mounts, *JOB).stdout == "1 2 3\n"


def test_with_no_room_anywhere_the_disk_is_named(home: Path) -> None:
    require_pocl()
    shut = (
        'for d in "$TMPDIR" /tmp /var/tmp /dev/shm; do'
        ' mount --bind "$d" "$d" && mount -o remount,bind,ro "$d" || exit; done'
    )
    message = after_mounting(f"{shut} && {FULL}", *JOB, status=3).stderr
    assert str(home) in message
    assert "its disk is full" in message


def test_pocl_loads_nothing_from_a_folder_that_others_may_write(home: Path, temporary: Path) -> None:
    require_pocl()
    folder = home / "open"
    folder.mkdir()
    folder.chmod(0o777)
    assert run(*JOB, POCL_CACHE_DIR=str(folder)).stdout == "1 2 3\n"
    assert not list(folder.iterdir())
    assert (temporary / f"clave-{os.geteuid()}").stat().st_mode & 0o777 == 0o700


def test_a_cache_that_others_may_write_is_not_used(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLAVE_CACHE_DIR", "cache")
    monkeypatch.delenv("CLAVE_CACHE_SIZE", raising=False)
    Path("k.cl").write_text(KERNEL)

    def is_loaded() -> bool:
        clave("build", "k.cl", CLAVE_TRACE="run.json")
        return "(from the cache)" in Path("run.json").read_text()

    run("sh", "-c", 'umask 0 && "$@"', "sh", CLAVE, "build", "k.cl")
    assert is_loaded()
    [entry] = Path("cache").iterdir()
    entry.chmod(0o666)
    assert not is_loaded()
    assert is_loaded()  # the entry was replaced
    for mode in (0o777, 0o1777):
        Path("cache").chmod(mode)
        assert not is_loaded()
        assert "other users may write" in clave("cache")
    entry.unlink()
    clave("build", "k.cl")
    assert not list(Path("cache").iterdir())


def test_a_trace_on_a_full_disk_gives_a_message(home: Path) -> None:
    done = after_mounting(FULL, "env", f"CLAVE_TRACE={home}/run.json", *JOB)
    assert done.stdout == "1 2 3\n"
    assert f"CLAVE_TRACE: cannot write '{home}/run.json': No space left" in done.stderr


def test_a_capture_on_a_full_disk_gives_a_message(home: Path) -> None:
    Path("k.cl").write_text(KERNEL)
    done = after_mounting(FULL, "env", f"CLAVE_CAPTURE={home}", CLAVE, *LAUNCH, status=2)
    assert str(home) in done.stderr
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("y.npy", ("eval", "[1, 2]", "-o", "y.npy")),
        ("y.csv", ("eval", "[1, 2]", "-o", "y.csv")),
        ("y.csv.gz", ("eval", "[1, 2]", "-o", "y.csv.gz")),
        ("y.npz", ("eval", "[1, 2]", "-o", "y.npz")),
        ("y.mtx", ("eval", "[1, 2]", "-o", "y.mtx")),
        ("y.npy", ("eval", "x", "x=x.npy", "--memory", "1M", "-o", "y.npy")),
        ("y.npy", ("eval", "[1, 2]", "-o", "link.npy")),
        ("y.obj", ("transform", "x.obj", "--scale", "2", "-o", "y.obj")),
        ("tuning.json", ("tune", "--only", "sparse")),
    ],
)
def test_a_read_only_file_is_refused(name: str, command: tuple[str, ...]) -> None:
    np.save("x.npy", np.arange(300_000, dtype="i4"))
    Path("x.obj").write_text("v 1 2 3\n")
    Path("link.npy").symlink_to("y.npy")
    Path(name).write_text("old")
    Path(name).chmod(0o444)
    assert "it is read-only" in refusal(*command, CLAVE_CONFIG_DIR=str(Path.cwd()))


def test_a_read_only_trace_is_refused() -> None:
    Path("run.json").write_text("old")
    Path("run.json").chmod(0o444)
    assert "it is read-only" in refusal("eval", "[1, 2]", CLAVE_TRACE="run.json")


def test_a_replaced_file_keeps_its_owner_and_permissions() -> None:
    path = Path("y.csv")
    path.write_text("old")
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    old = path.stat()
    clave("eval", "[1, 2]", "-o", path)
    new = path.stat()
    assert path.read_text() == "1\n2\n"
    assert (new.st_mode, new.st_uid, new.st_gid) == (old.st_mode, old.st_uid, old.st_gid)


def test_a_link_to_a_file_that_is_not_there_yet_stays_a_link() -> None:
    Path("link.csv").symlink_to("y.csv")
    clave("eval", "[1, 2]", "-o", "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("y.csv").read_text() == "1\n2\n"
