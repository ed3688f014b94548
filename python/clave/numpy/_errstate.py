"""NumPy's settings for floating-point errors. A device reports none, so it cannot be asked to stop at one."""

from typing import Any

import numpy

from ._common import unsupported

__all__ = ["errstate", "seterr"]


def _checked(function: str, settings: dict[str, Any]) -> dict[str, Any]:
    for name, value in settings.items():
        if value not in (None, "ignore", "warn"):
            raise unsupported(function, name, value)
    return settings


def errstate(**settings: Any) -> numpy.errstate:
    """NumPy's, for work on the host. It takes 'ignore' and 'warn', and the device never warns."""
    return numpy.errstate(**_checked("errstate", settings))


def seterr(
    all: str | None = None,
    divide: str | None = None,
    over: str | None = None,
    under: str | None = None,
    invalid: str | None = None,
) -> Any:
    """NumPy's, for work on the host. It takes 'ignore' and 'warn', and the device never warns."""
    settings = {"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid}
    return numpy.seterr(**_checked("seterr", settings))
