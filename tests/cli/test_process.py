"""Programs that exit, fork or queue work in the ways that crash drivers."""

from pathlib import Path

import pytest
from programs import BUILD, THOROUGH, run

CASES = BUILD / "tests/process_cases"


@pytest.mark.parametrize("case", ["pending", "exit_in_thread"])
def test_exit_with_a_first_launch_pending(case: str, tmp_path: Path) -> None:
    # An empty driver cache keeps the compiler busy while the program ends.
    for attempt in range(4 if THOROUGH else 2):
        assert run(CASES, case, POCL_CACHE_DIR=str(tmp_path / str(attempt))).stderr == ""


def test_a_launch_from_a_static_destructor_is_refused() -> None:
    assert "exiting" in run(CASES, "static_destructor").stdout


def test_a_forked_child_gets_an_error_and_the_parent_goes_on() -> None:
    assert "forked" in run(CASES, "fork").stdout


def test_queued_work_takes_bounded_memory() -> None:
    growth_kib = int(run(CASES, "fills", ASAN_OPTIONS="quarantine_size_mb=0:detect_leaks=0").stdout)
    assert growth_kib < 8192
