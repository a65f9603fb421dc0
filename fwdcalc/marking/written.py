"""What a person wrote, as arrays: each value, the digits that it claims, and what it should have been."""

import re
from collections.abc import Iterator
from statistics import median_high, median_low
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Mask, Matrix
from fwdcalc.core.graph import Graph
from fwdcalc.core.sheet import Answer, Answers, Sheet, answer_values
from fwdcalc.core.steps import Quantity

FLOAT32 = 2.0**29  # its noise is this many times that of float64
MAX_SLACK = 5e-4  # of a value's size: where float32 would do worse, it is no way to work the problem
MIN_FIGURES = 3  # nobody works to fewer significant figures
WHOLE_DECIMALS = 3  # the most that a whole number is padded to: people do write 0.9996 as 1
PRINTED_FIGURES = 8  # values this long were printed by a program, which never writes 0.9996 as 1
UNLIMITED = 300  # as a number of decimals or figures, since a float has none beyond


class WrittenStep(NamedTuple):
    values: Matrix  # NaN where there is no value
    shown: Mask  # where there is one
    decimals: Matrix  # padded to the fewest allowed; infinite for a fraction, and where there is no value
    typed_decimals: Matrix  # before that padding
    noise: Matrix  # of float64 arithmetic, in these cells
    slack: Matrix  # the same, or that of float32 if these are its digits
    expected: Matrix  # what this step comes to, exactly, from the writer's own earlier values

    @property
    def unit(self) -> Matrix:
        """The size of each value's last digit."""
        return 10.0**-self.decimals

    @property
    def is_whole(self) -> Mask:
        return self.values == np.rint(self.values)

    @property
    def needed_rounding(self) -> Mask:
        """Where the exact result has more digits than were written."""
        nearest = np.rint(self.expected / self.unit) * self.unit
        return self.shown & (np.abs(self.expected - nearest) > 4 * self.noise)

    @property
    def figures(self) -> Matrix:
        """The significant figures of each value; 0 where there is no telling."""
        figures = self.decimals + np.floor(np.log10(np.abs(self.values))) + 1
        return np.where(np.isfinite(figures), figures, 0)

    @property
    def is_off_by_neuron(self) -> bool:
        """Whether each neuron's error is the same in samples that differ, as when only its bias is wrong."""
        is_whole_step = self.shown.all() and self.shown.size >= 3
        samples_differ = (np.ptp(self.expected, axis=0) > 10 * self.unit).any()
        errors_agree = np.ptp(self.values - self.expected, axis=0) <= (self.unit + self.slack).max(axis=0)
        return bool(is_whole_step and samples_differ and errors_agree.all())

    def filled(self, otherwise: Array) -> Array:
        """The values where there are any, and these in the other cells."""
        return np.where(self.shown, self.values, otherwise)

    def is_rounding_of(self, number: Array) -> Mask:
        """Where the value is the number rounded as on paper, with a tie going away from zero."""
        lost, half = self._lost(number), self.unit / 2
        return ((lost >= -half - self.noise) & (lost < half - self.noise)) | (np.abs(lost) <= self.noise)

    def agrees_with(self, number: Array) -> Mask:
        """Where the value is the number rounded either way at a tie, cut short, or worked in float32."""
        lost, unit = self._lost(number), self.unit
        cut_short = (lost > 0) & (lost < unit - 4 * self.noise)
        return cut_short | (np.abs(lost) <= unit / 2 + self.slack)

    def _lost(self, number: Array) -> Array:
        """How much nearer to zero the value is than the number."""
        return np.copysign(1.0, number) * (number - self.values)


WrittenSteps = dict[Quantity, WrittenStep]  # those that have any value written, in the order of the pass


class Digits(NamedTuple):
    """How finely each cell of a step was worked: to so many decimals, or significant figures."""

    decimals: Matrix  # in the step's shape, or (1, 1) for all alike
    figures: Matrix

    @property
    def unit(self) -> Matrix:
        return 10.0**-self.decimals


def written_steps(graph: Graph, sheet: Sheet, min_decimals: int) -> WrittenSteps:
    """Follow the sheet through the pass, doing each step exactly from the values written before it."""
    written: WrittenSteps = {}

    def as_written(quantity: Quantity, result: Array) -> Array:
        answers = sheet.steps.get(quantity, [])
        if not any(answer and answer.value is not None for row in answers for answer in row):
            return result
        step = written[quantity] = _written_step(answers, min_decimals, graph.noise[quantity], result)
        return step.filled(result)

    graph.walk(as_written)
    return _with_zeros_restored(graph, written, min_decimals)


def digits_kept(graph: Graph, written: WrittenSteps) -> dict[Quantity, Digits]:
    """How finely each step was worked. Someone who wrote 0.5695 may have kept 4 decimals, or 4 figures."""
    rounded = {quantity: step.needed_rounding for quantity, step in written.items()}
    figures = [each for quantity, step in written.items() for each in step.figures[rounded[quantity]]]
    fewest, most = (MIN_FIGURES, max(MIN_FIGURES, *figures)) if figures else (UNLIMITED, UNLIMITED)
    kept = _decimals_kept(graph, written, _usual_decimals(written, rounded, default=UNLIMITED))
    return {quantity: Digits(decimals, np.clip(decimals, fewest, most)) for quantity, decimals in kept}


def _decimals_kept(graph: Graph, written: WrittenSteps, usual: float) -> Iterator[tuple[Quantity, Matrix]]:
    """From the last step written, back. One that is not shown has the decimals of the next that is."""
    for quantity in reversed(graph.up_to(list(written)[-1])):
        if step := written.get(quantity):  # a value with more decimals than its step was worked to those
            of_step, of_hidden = _decimals_of_step(step, usual)
            decimals = np.maximum(of_step, np.nan_to_num(step.decimals, posinf=0))
        elif quantity.step.phase == "gradient":  # a small one keeps a figure more
            is_small = np.abs(graph.trace.value(quantity)) < 10.0 ** (1 - of_hidden)
            decimals = np.where(is_small, of_hidden + 1, of_hidden)
        else:
            decimals = np.full((1, 1), of_hidden)
        yield quantity, np.minimum(decimals, UNLIMITED)


def _decimals_of_step(step: WrittenStep, usual: float) -> tuple[float, float]:
    """The usual decimals of the values that needed rounding, and those of any hidden steps before them."""
    decimals: list[float] = step.decimals[step.needed_rounding].tolist()
    # One value alone may have lost a trailing zero.
    of_step = median_high(decimals) if len(decimals) > 1 else max([usual, *decimals])
    is_uneven = decimals and max(decimals) - min(decimals) >= 2  # the writer keeps no fixed number
    return of_step, min(decimals) if is_uneven else of_step


def roundness(values: Array, within: Array) -> Array:
    """The largest of 1, 0.1, 0.01 and 0.001 that each value is a multiple of; or else 0."""
    grains = 10.0 ** -np.arange(4).reshape(-1, *[1] * values.ndim)
    is_multiple = np.abs(np.rint(values / grains) * grains - values) <= within
    return (is_multiple * grains).max(axis=0)


def _written_step(answers: Answers, min_decimals: int, noise: Matrix, expected: Matrix) -> WrittenStep:
    shown = np.array([[bool(answer and answer.value is not None) for answer in row] for row in answers])
    values = answer_values(answers)
    typed = np.array([[answer and answer.decimals for answer in row] for row in answers], dtype=float)
    typed[np.isnan(typed) | ~np.isfinite(values)] = np.inf  # NumPy makes NaN of a fraction's None
    decimals = np.maximum(typed, min_decimals)
    for row, column in np.argwhere(typed < min_decimals):
        if _is_scientific(answers[row][column], min_decimals):
            decimals[row, column] = typed[row, column]
    slack = 4 * noise
    if _could_be_float32(values, decimals):
        float32_noise = np.minimum(FLOAT32 * noise, MAX_SLACK * np.fmax(1, np.abs(expected)))
        slack = slack + np.where(np.isfinite(decimals), float32_noise, 0)
    return WrittenStep(values, shown, decimals, typed, noise, slack, expected)


def _could_be_float32(values: Matrix, decimals: Matrix) -> bool:
    """Whether each decimal is how some float32 is printed. Any of up to 7 figures is, but few longer ones."""
    off = np.abs(values.astype(np.float32) - values) - np.spacing(np.abs(values))
    return bool((off <= 10.0**-decimals / 2)[np.isfinite(decimals)].all())


def _is_scientific(answer: Answer | None, min_decimals: int) -> bool:
    """Whether it has enough decimals before a power of ten, as PyTorch's `1.2346e+03` has."""
    return bool(answer and re.search(rf"\.[0-9]{{{min_decimals},}}[eE]", answer.text))


def _with_zeros_restored(graph: Graph, written: WrittenSteps, min_decimals: int) -> WrittenSteps:
    """The steps with the trailing zeros put back that people drop from two kinds of value.

    A whole number: among values such as 0.573, `0` stands for 0.000, and so not for 0.004.
    A value that is unchanged: a gradient of 0, or a new weight that is the old one.
    """
    whole, unchanged, telling = {}, {}, {}  # the telling cells are those that show the sheet's own decimals
    for quantity, step in written.items():
        whole[quantity] = step.is_whole & (step.typed_decimals < step.decimals)
        unchanged[quantity] = _is_unchanged(graph, quantity, step) & (step.decimals <= min_decimals)
        telling[quantity] = step.needed_rounding & ~whole[quantity] & ~unchanged[quantity]
    usual = _usual_decimals(written, telling)
    is_printed = any(step.figures.max() >= PRINTED_FIGURES for step in written.values())
    whole_decimals = max(min_decimals, PRINTED_FIGURES if is_printed else min(WHOLE_DECIMALS, usual))
    # An unchanged value gets the sheet's usual decimals, but not the extra ones that gradients often have.
    but_for_gradients = {each: cells & (each.step.phase != "gradient") for each, cells in telling.items()}
    unchanged_decimals = max(whole_decimals, min(usual, _usual_decimals(written, but_for_gradients)))

    def restored(quantity: Quantity, step: WrittenStep) -> WrittenStep:
        decimals = np.where(whole[quantity], whole_decimals, step.decimals)
        return step._replace(decimals=np.where(unchanged[quantity], unchanged_decimals, decimals))

    return {quantity: restored(quantity, step) for quantity, step in written.items()}


def _is_unchanged(graph: Graph, quantity: Quantity, step: WrittenStep) -> Mask:
    """Where a gradient is 0, or a new weight is the old one."""
    old = {"gradient": 0, "update": graph.given.get(graph.sources[quantity][0], np.nan)}
    return np.equal(step.values, old.get(quantity.step.phase, np.nan))


def _usual_decimals(written: WrittenSteps, cells: dict[Quantity, Mask], default: float = 0) -> float:
    """The decimals of the middle one of these cells; or if there are none, the most that any value has."""
    chosen = [each for quantity, step in written.items() for each in step.decimals[cells[quantity]].tolist()]
    typed = [each for step in written.values() for each in step.decimals[np.isfinite(step.decimals)].tolist()]
    return float(median_low(chosen) if chosen else max(typed, default=default))
