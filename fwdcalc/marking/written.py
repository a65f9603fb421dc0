"""What a person wrote, as arrays; what each step comes to from it; and how many digits they kept."""

import re
from statistics import median_high, median_low
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Mask, Matrix
from fwdcalc.core.sheet import Answer, Answers, Sheet, answer_values
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.steps import Steps

FLOAT32 = 2.0**29  # its noise is this many times that of float64
MAX_SLACK = 5e-4  # of a value's size: where float32 would do worse, it is no way to work the problem
MIN_FIGURES = 3  # nobody works to fewer significant figures
WHOLE_DECIMALS = 3  # the most that a whole number is padded to: people do write 0.9996 as 1
PRINTED_DECIMALS = 8  # as NumPy prints; no program writes 0.9996 as 1
MAX_DECIMALS = 300  # a float has no digits beyond


class Written(NamedTuple):
    """One step of a sheet."""

    values: Matrix  # NaN where there is no value
    shown: Mask  # where there is one
    decimals: Matrix  # padded to the fewest allowed; infinite for a fraction, and where there is no value
    typed_decimals: Matrix  # before that padding
    noise: Matrix  # of float64 arithmetic, in these cells
    slack: Matrix  # and the allowance for float32
    source: Matrix  # the step before, as this writer has it
    expected: Matrix  # what this step comes to from that, exactly

    @property
    def unit(self) -> Matrix:
        """Of the last digit."""
        return 10.0**-self.decimals

    @property
    def is_whole(self) -> Mask:
        whole: Mask = self.values == np.rint(self.values)
        return whole

    @property
    def needed_rounding(self) -> Mask:
        """Where the exact result has more digits than were written."""
        nearest = np.rint(self.expected / self.unit) * self.unit
        return np.abs(self.expected - nearest) > 4 * self.noise

    @property
    def is_off_by_neuron(self) -> bool:
        """Whether each neuron's error is the same in samples that differ, as when only its bias is wrong."""
        if (
            self.shown.sum() < max(3, self.shown.size)
            or (np.ptp(self.expected, axis=0) <= 10 * self.unit).all()
        ):
            return False
        return bool(
            (np.ptp(self.values - self.expected, axis=0) <= (self.unit + self.slack).max(axis=0)).all()
        )

    def is_rounding_of(self, number: Array) -> Mask:
        """Where the value is the number rounded as on paper, with a tie going away from zero."""
        lost, half = self._lost(number), self.unit / 2
        return ((lost >= -half - self.noise) & (lost < half - self.noise)) | (np.abs(lost) <= self.noise)

    def fits(self, number: Array) -> Mask:
        """Where the value is the number rounded either way at a tie, cut short, or worked in float32."""
        lost, unit = self._lost(number), self.unit
        cut_short = (lost > 0) & (lost < unit - 4 * self.noise)
        return cut_short | (np.abs(lost) <= unit / 2 + self.slack)

    def or_else(self, numbers: Array) -> Array:
        """The values written, with `numbers` in the gaps."""
        return np.where(self.shown, self.values, numbers)

    def _lost(self, number: Array) -> Array:
        """How much nearer to zero the value is than the number."""
        return np.copysign(1.0, number) * (number - self.values)


Page = dict[Quantity, Written]  # the steps that have any value written, in the order of the pass


class Digits(NamedTuple):
    """How finely each cell of a step was worked: to so many decimals, or significant figures."""

    decimals: Matrix  # (samples, neurons), or (1, 1) for all alike
    figures: Matrix

    @property
    def unit(self) -> Matrix:
        return 10.0**-self.decimals


def page_of(steps: Steps, sheet: Sheet, min_decimals: int) -> Page:
    """Follow the sheet through the pass, doing each step exactly from the values written before it."""
    page, source = {}, steps.trace.raw
    for quantity in steps.order:
        result = steps.do(quantity, source)
        answers = sheet.steps.get(quantity, [])
        if any(answer and answer.value is not None for row in answers for answer in row):
            page[quantity] = _written(answers, min_decimals, steps.noise[quantity], source, result)
            result = page[quantity].or_else(result)
        source = result
    return _with_zeros_restored(page, min_decimals)


def _with_zeros_restored(page: Page, min_decimals: int) -> Page:
    """Among longer values, `0` stands for 0.000, and so not for 0.004."""
    whole = {
        quantity: (it.typed_decimals < min_decimals) & (it.decimals >= min_decimals) & it.is_whole
        for quantity, it in page.items()
    }
    others = {quantity: it.shown & it.needed_rounding & ~whole[quantity] for quantity, it in page.items()}
    usual = _usual_decimals(page, others, default=0)
    is_printed = any(_most_figures(it, it.shown) >= PRINTED_DECIMALS for it in page.values())
    padded = max(min_decimals, PRINTED_DECIMALS if is_printed else min(WHOLE_DECIMALS, usual))
    return {
        quantity: it._replace(decimals=np.where(whole[quantity], padded, it.decimals))
        for quantity, it in page.items()
    }


def _usual_decimals(page: Page, cells: dict[Quantity, Mask], default: float) -> float:
    """Those of the middle one of these cells; or if there are none, the most that any value has."""
    if chosen := [each for quantity, it in page.items() for each in it.decimals[cells[quantity]].tolist()]:
        return float(median_low(chosen))
    typed = (each for it in page.values() for each in it.decimals[np.isfinite(it.decimals)].tolist())
    return max(typed, default=default)


def steps_to_last_written(steps: Steps, page: Page) -> list[Quantity]:
    return steps.order[: steps.order.index(next(reversed(page))) + 1] if page else []


def digits_kept(steps: Steps, page: Page) -> dict[Quantity, Digits]:
    """For each step, read from the values that needed rounding. An exact 0.75 says nothing of them.

    A value counts as no coarser than its step, since it may have lost a trailing zero; and a step with
    only one such value as no coarser than the sheet. A step not shown has the digits of the next that is.
    """
    rounded = {quantity: written.needed_rounding & written.shown for quantity, written in page.items()}
    decimals = {quantity: page[quantity].decimals[cells].tolist() for quantity, cells in rounded.items()}
    usual = _usual_decimals(page, rounded, default=MAX_DECIMALS)
    any_rounded = any(decimals.values())
    most_figures = max((_most_figures(page[each], cells) for each, cells in rounded.items()), default=0)

    digits, of_step, of_cells, layer = {}, usual, np.zeros((1, 1)), 0
    for quantity in reversed(steps_to_last_written(steps, page)):
        if quantity in page:
            own, layer = decimals[quantity], quantity.layer
            of_step = median_high(own) if len(own) > 1 else max([usual, *own])
            of_cells = np.maximum(of_step, np.nan_to_num(page[quantity].decimals, posinf=0))
        places = np.minimum(of_cells if quantity.layer == layer else np.full((1, 1), of_step), MAX_DECIMALS)
        figures = np.maximum(MIN_FIGURES, np.minimum(places, most_figures))
        digits[quantity] = Digits(places, figures if any_rounded else figures + MAX_DECIMALS)
    return digits


def _most_figures(written: Written, cells: Mask) -> float:
    figures = written.decimals + np.floor(np.log10(np.abs(written.values))) + 1
    return float(figures.max(where=cells & np.isfinite(figures), initial=0))


def _written(answers: Answers, min_decimals: int, noise: Matrix, source: Matrix, expected: Matrix) -> Written:
    shown = np.array([[bool(answer and answer.value is not None) for answer in row] for row in answers])
    values = answer_values(answers)
    typed = np.array([[answer and answer.decimals for answer in row] for row in answers], dtype=float)
    typed[np.isnan(typed) | ~np.isfinite(values)] = np.inf
    decimals = np.maximum(typed, min_decimals)
    for row, column in np.argwhere(typed < min_decimals):
        if _is_scientific(answers[row][column], min_decimals):
            decimals[row, column] = typed[row, column]
    in_float32 = np.minimum(FLOAT32 * noise, MAX_SLACK * np.fmax(1, np.abs(expected)))
    is_decimal = np.isfinite(decimals)
    slack = (
        np.where(is_decimal & could_be_float32(values, 10.0**-decimals)[is_decimal].all(), in_float32, 0)
        + 4 * noise
    )
    return Written(values, shown, decimals, typed, noise, slack, source, expected)


def could_be_float32(values: Array, unit: Array) -> Mask:
    """Where some float32 is printed so. Any value of up to 7 figures is, and few longer ones are."""
    near: Mask = np.abs(values.astype(np.float32) - values) <= unit / 2 + np.spacing(np.abs(values))
    return near


def _is_scientific(answer: Answer | None, min_decimals: int) -> bool:
    """PyTorch prints 1234.56 as `1.2346e+03`. Those are four decimals, and not one."""
    return bool(answer and re.search(rf"\.[0-9]{{{min_decimals},}}[eE]", answer.text))
