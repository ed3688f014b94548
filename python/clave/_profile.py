"""Where a program's time on its devices goes."""

from __future__ import annotations

from typing import Literal, NamedTuple

from . import _core


class ProfileRow(NamedTuple):
    """All work of one kind and name. A figure that is not known is 0."""

    kind: Literal["build", "transfer", "launch", "wait"]
    name: str
    count: int  # type: ignore[assignment]
    host_seconds: float
    device_seconds: float
    bytes: int
    bytes_per_second: float


class Profile:
    """Adds up the work that any thread queues on any device, from now until `stop` or the end of its `with`.

    It prints as a table. A pending array is not yet work, so `compute` what you want counted.
    """

    def __init__(self) -> None:
        self._running: _core.Profile | None = _core.Profile()
        self._rows: list[ProfileRow] = []
        self._table = ""

    def rows(self) -> list[ProfileRow]:
        """Wait for the work so far, and give its rows, the longest first."""
        running = self._running
        return list(self._rows) if running is None else [ProfileRow(*row) for row in running.rows()]

    def stop(self) -> None:
        """Wait for the work so far, keep its figures, and count no more."""
        try:
            self._rows, self._table = self.rows(), str(self)
        finally:
            self._running = None

    def __enter__(self) -> Profile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        running = self._running
        return self._table if running is None else running.table().rstrip("\n")
