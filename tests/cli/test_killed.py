"""SIGKILL at each step of writing a file leaves the old file or the whole new one."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pytest
from preloading import preloaded
from programs import CLAVE, clave, run

# The C library's own calls of `write` cannot be replaced, so its streams are watched too.
KILLER = r"""
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

static bool is_fatal(const char* path) {
    static int steps = 0;
    return strstr(path, getenv("KILL_IN")) && __sync_add_and_fetch(&steps, 1) == atoi(getenv("KILL_AT"));
}

static bool is_fatal(int file) {
    char link[40], path[PATH_MAX] = {};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY &&
           is_fatal(path);
}

static void die(const char* call) {
    dprintf(2, "\n%s", call);
    raise(SIGKILL);
}

size_t fwrite(const void* data, size_t size, size_t count, FILE* file) {
    if (is_fatal(fileno(file))) REAL(fwrite)(data, 1, size * count / 2, file), fflush(file), die("write");
    return REAL(fwrite)(data, size, count, file);
}

ssize_t write(int file, const void* data, size_t size) {
    if (is_fatal(file)) REAL(write)(file, data, size / 2), die("write");
    return REAL(write)(file, data, size);
}

ssize_t pwrite(int file, const void* data, size_t size, off_t at) {
    if (is_fatal(file)) REAL(pwrite)(file, data, size / 2, at), die("write");
    return REAL(pwrite)(file, data, size, at);
}

int fsync(int file) {
    if (is_fatal(file)) die("fsync");
    return REAL(fsync)(file);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
    if (is_fatal(to)) die("link");
    return REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) noexcept {
    if (is_fatal(to)) die("rename");
    return REAL(rename)(from, to);
}

// Like NFS, a file system may have no unnamed files.
int open(const char* path, int flags, ...) {
    const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (unnamed && getenv("ONLY_NAMED_FILES")) return errno = EOPNOTSUPP, -1;
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = unnamed || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return REAL(open)(path, flags, mode);
}
"""

FOLDER = Path("written-here")
KERNEL = "kernel void k(global int* a) { a[0] += 40; }"
LAUNCH = ("run", "k.cl", "--global", "1", "a=[2]", "--print", "a")
NAMED = {"ONLY_NAMED_FILES": "1"}
Files = dict[str, bytes]
Kills = Callable[..., Iterator[None]]


def files() -> Files:
    """What the folder holds, apart from hidden drafts."""
    paths = [path for path in FOLDER.rglob("*") if path.is_file() and "/.clave-" not in str(path)]
    return {str(path.relative_to(FOLDER)): path.read_bytes() for path in paths}


def restore(old: Files) -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for name, content in old.items():
        (FOLDER / name).write_bytes(content)


@pytest.fixture(scope="module")
def kills(tmp_path_factory: pytest.TempPathFactory) -> Kills:
    killer = preloaded(KILLER, tmp_path_factory.mktemp("killer")) | {"KILL_IN": f"{FOLDER}/"}

    def each_kill(old: Files, *arguments: object, **environment: str) -> Iterator[None]:
        """Run a command on the old files, killed at its first step, then its second, until it survives."""
        calls = set()
        for step in itertools.count(1):
            restore(old)
            settings = os.environ | killer | environment | {"KILL_AT": str(step)}
            command = [str(word) for word in (CLAVE, *arguments)]
            result = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=600)
            if result.returncode == 0:
                break
            assert result.returncode == -signal.SIGKILL, result.stderr
            calls.add(result.stderr.splitlines()[-1])
            yield
        assert {"write", "rename"} <= calls

    return each_kill


def npy_of(array: np.ndarray) -> bytes:
    np.save("made.npy", array)
    return Path("made.npy").read_bytes()


@pytest.mark.parametrize(
    ("old", "options", "environment"),
    [(False, (), {}), (False, (), NAMED), (True, (), {}), (True, ("--memory", "1M"), NAMED)],
    ids=["new", "new-named", "replacing", "replacing-in-chunks"],
)
def test_an_array(kills: Kills, old: bool, options: tuple[str, ...], environment: dict[str, str]) -> None:
    x = np.arange(100_000, dtype=np.float32)
    np.save("x.npy", x)
    output = FOLDER / "y.npy"
    before = {output.name: npy_of(x)} if old else {}
    # An old output is the input too, so that there is no other copy of it.
    command = ("eval", "x * 2", f"x={output if old else 'x.npy'}", "-o", output, *options)
    for _ in kills(before, *command, **environment):
        assert files() == before
        clave(*command)  # beside whatever draft was left
        np.testing.assert_array_equal(np.load(output), x * 2)
    np.testing.assert_array_equal(np.load(output), x * 2)


@pytest.mark.parametrize(
    ("name", "old", "command", "new"),
    [
        ("y.csv", b"1,2\n3,4\n", ("eval", "x", "x=whole.csv"), b"5,6\n7,8\n"),
        (
            "y.obj",
            b"v 1 2 3\nv 4 5 6\n",
            ("transform", FOLDER / "y.obj", "--scale", "2"),
            b"v 2 4 6\nv 8 10 12\n",
        ),
    ],
    ids=["table", "mesh"],
)
def test_text(kills: Kills, name: str, old: bytes, command: tuple[object, ...], new: bytes) -> None:
    """A part of such a file would read as a shorter one."""
    Path("whole.csv").write_bytes(new)
    for _ in kills({name: old}, *command, "-o", FOLDER / name, **NAMED):
        assert files() == {name: old}
    assert files() == {name: new}


def test_a_trace(kills: Kills) -> None:
    old = {"run.json": b'{"traceEvents": []}'}
    for _ in kills(old, "eval", "[1, 2]", CLAVE_TRACE=str(FOLDER / "run.json")):
        assert files() == old
    assert any(event["ph"] == "X" for event in json.loads(files()["run.json"])["traceEvents"])


def test_a_cache_entry(kills: Kills) -> None:
    Path("k.cl").write_text(KERNEL)
    cache = {"CLAVE_CACHE_DIR": str(FOLDER), "CLAVE_CACHE_SIZE": "1G"}
    for _ in kills({}, "build", "k.cl", **cache, **NAMED):
        assert files() == {}
        [draft] = FOLDER.iterdir()
        assert "entries  0\n" in clave("cache", **cache)
        assert clave(*LAUNCH, **cache) == "42\n"
        assert draft.exists()  # its writer might still be at work
    assert len(files()) == 1
    assert clave(*LAUNCH, **cache) == "42\n"


def test_the_next_store_removes_a_draft_that_is_a_day_old(kills: Kills) -> None:
    Path("k.cl").write_text(KERNEL)
    cache = {"CLAVE_CACHE_DIR": str(FOLDER), "CLAVE_CACHE_SIZE": "1G"}
    next(kills({}, "build", "k.cl", **cache, **NAMED))
    [draft] = FOLDER.iterdir()
    os.utime(draft, (time.time() - 25 * 3600,) * 2)
    clave("build", "k.cl", **cache)
    assert [path.suffix for path in FOLDER.iterdir()] == [".clave"]


def test_the_tuning_file(kills: Kills) -> None:
    settings = {"CLAVE_CONFIG_DIR": str(FOLDER), "CLAVE_TESTING": "gpu_shape=0,global_memory=1048576"}
    [device] = [each for each in json.loads(clave("devices", "--json")) if each["chosen"]]
    # No search finds a default, so a whole one rewrites this row whatever its timings are.
    stale = {
        "device": device["name"],
        "platform": device["platform"],
        "driver": device["driver_version"],
        "compute_units": device["compute_units"],
        "kind": "cpu",
        "operation": "sparse",
        "size_class": "large",
        "values": {"sparse.items": 16384},
    }
    foreign = stale | {"device": "another"}
    old = {"tuning.json": json.dumps({"version": 1, "rows": [foreign, stale]}).encode()}

    def is_new() -> bool:
        assert list(files()) == ["tuning.json"]
        rows = json.loads(files()["tuning.json"])["rows"]
        return foreign in rows and stale not in rows

    for _ in kills(old, "tune", "--only", "sparse", "--budget", "10000", **settings, **NAMED):
        assert files() == old or is_new()
    assert is_new()


def test_a_capture(kills: Kills) -> None:
    Path("k.cl").write_text(KERNEL)
    capture = {"CLAVE_CAPTURE": str(FOLDER)}
    clave(*LAUNCH, **capture)
    whole = files()
    without_outputs = {name: content for name, content in whole.items() if "/outputs/" not in name}
    replayed = set()
    for _ in kills({}, *LAUNCH, **capture, **NAMED):
        left = files()
        assert left in ({}, without_outputs)
        if left:
            replayed.add(run(CLAVE, "replay", FOLDER, status=1).stdout)
        else:
            assert "no capture" in run(CLAVE, "replay", FOLDER, status=2).stderr
    [report] = replayed
    assert "nothing was compared" in report
    assert files() == whole
    assert "agrees" in clave("replay", FOLDER)
