"""Checking the values of options, for the command line and for Python alike."""

from collections.abc import Collection, Iterable
from numbers import Integral

from fwdcalc.core.noise import MAX_DECIMALS
from fwdcalc.errors import InputError, listed

DEFAULT_DECIMALS = 6


def whole_number(name: str, value: int | None, least: int, most: int | None = None) -> None:
    if value is None:
        return
    if not isinstance(value, Integral) or value < least or (most is not None and value > most):
        wanted = f"{least} or more" if most is None else f"from {least} to {most}"
        raise InputError(f"{option_name(name)} must be a whole number, {wanted}, but it is {value}")


def one_of(name: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{option_name(name)} must be {listed(choices, last='or')}, but it is {value}")


def decimals_to_show(precision: int | None, default: int = DEFAULT_DECIMALS) -> int:
    whole_number("precision", precision, 0, MAX_DECIMALS)
    return default if precision is None else int(precision)


def refuse_precision(precision: int | None, what: str) -> None:
    if precision is not None:
        raise InputError(f"--precision does not apply to {what}", hint="leave it out")


def as_names(value: str | int | Iterable[str | int] | None) -> tuple[str, ...]:
    """One name or number, or several of them, as a tuple of strings."""
    return tuple(map(str, [value] if isinstance(value, str | int) else () if value is None else value))


def option_name(name: str) -> str:
    return {"sizes": "SIZES", "pages": "--format"}.get(name, f"--{name.replace('_', '-')}")
