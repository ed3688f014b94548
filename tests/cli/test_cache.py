"""The disk cache of programs: it is used, and nothing that happens to it changes a result."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from programs import CLAVE, clave, refusal, run

SOURCE = """#include "factor.h"
typedef struct { int a; short b; } Pair;
kernel void k(global int* out, Pair pair) { out[0] = pair.b * FACTOR + EXTRA; }
"""
RUN = ("run", "k.cl", "--global", "1", "out=[0]", "pair=[0,2]", "--print", "out", "-DEXTRA=0")


@pytest.fixture(autouse=True)
def cache(in_a_scratch_folder: None, monkeypatch: pytest.MonkeyPatch) -> Path:
    Path("k.cl").write_text(SOURCE)
    Path("factor.h").write_text("#define FACTOR 21\n")
    monkeypatch.setenv("CLAVE_CACHE_DIR", str(Path("my cache").resolve()))
    monkeypatch.delenv("CLAVE_CACHE_SIZE", raising=False)
    return Path("my cache")


def inodes(cache: Path) -> dict[str, int]:
    return {path.name: path.stat().st_ino for path in cache.iterdir()}


def test_a_warm_start_compiles_nothing_and_still_checks(cache: Path) -> None:
    Path("factor.h").write_text("#define FACTOR 21.1f\n#warning caf\xe9\n", encoding="latin-1")
    command = [CLAVE, *RUN]
    cold = subprocess.run(command, capture_output=True, check=True)
    stored = inodes(cache)
    warm = subprocess.run(command, capture_output=True, check=True)
    assert inodes(cache) == stored != {}
    assert cold.stdout == warm.stdout == b"42\n"
    assert b"factor.h:2" in warm.stderr
    assert warm.stderr in cold.stderr
    wrong = subprocess.run([str(word).replace("[0,2]", "[0,2.5]") for word in command], capture_output=True)
    assert b"2.5, which would not keep its value as int16" in wrong.stderr


def test_the_key_covers_headers_and_options() -> None:
    assert clave(*RUN) == "42\n"
    assert clave(*RUN[:-1], "-DEXTRA=1") == "43\n"
    Path("factor.h").write_text("#define FACTOR 22\n")
    assert clave(*RUN) == "44\n"


@pytest.mark.parametrize(
    "include", ['/* why */ # /* a\nb */ inc\\\nlude "factor.h"', '#define NAME "factor.h"\n#include NAME']
)
def test_a_header_is_seen_however_it_is_included(include: str) -> None:
    Path("k.cl").write_text(include + "\nkernel void k(global int* out) { out[0] = FACTOR; }")
    for factor in (1, 2):
        Path("factor.h").write_text(f"#define FACTOR {factor}\n")
        assert clave("run", "k.cl", "--global", "1", "out=[0]", "--print", "out") == f"{factor}\n"


def test_damaged_entries_are_built_again(cache: Path) -> None:
    clave(*RUN)
    whole = {path: path.read_bytes() for path in cache.iterdir()}
    largest = max(whole.values(), key=len)
    for damage in (
        lambda data: data[: len(data) * 2 // 3],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: b"" if data == largest else largest,
    ):
        for path, data in whole.items():
            path.write_bytes(damage(data))
        assert clave(*RUN) == "42\n"
        assert all(path.read_bytes() != damage(data) for path, data in whole.items())


def test_a_folder_that_cannot_be_written_fails_nothing(cache: Path) -> None:
    assert clave(*RUN, CLAVE_CACHE_DIR="k.cl/cache") == "42\n"
    assert clave(*RUN, CLAVE_CACHE_DIR="/proc") == "42\n"  # which refuses root too
    assert clave(*RUN, CLAVE_CACHE_SIZE="0") == "42\n"
    assert not cache.exists()


def test_a_full_disk_fails_nothing(cache: Path) -> None:
    cache.mkdir()
    full = 'mount -t tmpfs -o size=4k none "$0" && head -c 4096 /dev/zero >"$0/x"'
    private = ["unshare", "-rm", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*private, full, cache], capture_output=True).returncode:
        pytest.skip("a private file system cannot be mounted here")
    assert run(*private, full + ' && "$@" && ls -A "$0"', cache, CLAVE, *RUN).stdout == "42\nx\n"


def test_eight_processes_race(cache: Path) -> None:
    racers = [subprocess.Popen([CLAVE, *RUN], stdout=subprocess.PIPE, text=True) for _ in range(8)]
    assert [(racer.communicate()[0], racer.returncode) for racer in racers] == [("42\n", 0)] * 8
    assert {path.suffix for path in cache.iterdir()} == {".clave"}
    assert clave(*RUN) == "42\n"


def test_eviction_and_clearing_touch_only_entries(cache: Path) -> None:
    clave(*RUN)
    used = set(cache.iterdir())
    old, abandoned, other = cache / ("0" * 32 + ".clave"), cache / ".clave-1.tmp", cache / "notes.clave"
    for path in (old, abandoned, other):
        path.write_bytes(bytes(4 << 20))
    for age, path in enumerate([old, abandoned, other, *used]):
        os.utime(path, (time.time() - 86400 * (2 + age),) * 2)
    assert f"entries  {len(used) + 1}\n" in clave("cache")

    clave(*RUN)
    clave("eval", "iota(3) + 1", CLAVE_CACHE_SIZE="4M")
    assert used | {other} < set(cache.iterdir())
    assert not old.exists()
    assert not abandoned.exists()
    assert "entries  0\n" in clave("cache", "--clear")
    assert list(cache.iterdir()) == [other]


def test_settings() -> None:
    assert "/x/clave\n" in clave("cache", CLAVE_CACHE_DIR="", XDG_CACHE_HOME="/x")
    assert "/h/.cache/clave\n" in clave("cache", CLAVE_CACHE_DIR="", XDG_CACHE_HOME="relative", HOME="/h")
    assert "2048.00 MiB" in clave("cache", CLAVE_CACHE_SIZE="2G")
    assert "CLAVE_CACHE_SIZE='lots'" in refusal("cache", CLAVE_CACHE_SIZE="lots")


def test_a_linked_header_has_the_neighbours_of_each_link() -> None:
    Path("body.h").write_text('#include "own.h"\n')
    for folder in map(Path, "ab"):
        folder.mkdir()
        (folder / "body.h").symlink_to("../body.h")
        (folder / "own.h").write_text("+ 1\n")
    Path("k.cl").write_text(
        'kernel void k(global int* n) { *n = 0\n#include "a/body.h"\n#include "b/body.h"\n; }'
    )
    command = ("run", "k.cl", "--global", "1", "n=[0]", "--print", "n")
    clave(*command)
    Path("b/own.h").write_text("+ 20\n")
    assert clave(*command) == clave(*command, CLAVE_CACHE_SIZE="0")
