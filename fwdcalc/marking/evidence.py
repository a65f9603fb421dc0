"""Setting suspects' predictions against a sheet, cell by cell.

Evidence is the logarithm of how much likelier the values written are under a suspect than without it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from fwdcalc.core.arrays import Array, Matrix, Vector
from fwdcalc.core.steps import A, Quantity, Z
from fwdcalc.marking.chance import blur, by_chance, chance_of_error, digit_slips, roundness
from fwdcalc.marking.mistakes.record import FreeNumber
from fwdcalc.marking.mistakes.uncommon import unlisted
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.suspects import RETAKES, Suspect, Unsolved, outcomes
from fwdcalc.marking.verdicts import Verdicts
from fwdcalc.marking.written import Page, digits_kept

MAX_CELLS = 200_000  # on the pages of the suspects that are worked together
SLIP_ON_TOP = -3.0  # the evidence of a wrong cell that a suspect changes, but to some other value
CONTRADICTION = -30.0  # and of a sound one
ANY_NUMBER = 0.1  # the weight of a term that is wrong in some unlisted way, beside that of a miscopied one
_NUDGE, _SECANT_STEPS = 0.01, 3


class Evidence:
    """One sheet, with its written steps side by side: (samples, cells)."""

    def __init__(self, steps: Steps, page: Page, verdicts: Verdicts) -> None:
        self._steps, self._page, self._digits = steps, page, digits_kept(steps, page)
        wrong = [verdicts[quantity].wrong for quantity in page]
        from_unseen = [step == A and Quantity(Z, layer) not in page for step, layer in page]
        self.wrong = np.hstack(wrong)
        self.chance = np.hstack([*map(by_chance, page.values(), wrong, from_unseen)])
        self.values = np.hstack([written.values for written in page.values()])
        self.shown = np.hstack([written.shown for written in page.values()])
        self.expected = np.hstack([written.expected for written in page.values()])
        self.blur = np.hstack([blur(written) for written in page.values()])

    def of(self, suspects: Sequence[Suspect]) -> Iterator[tuple[Sequence[Suspect], Array]]:
        """Batches of suspects, with the evidence of each cell: (suspects, samples, cells)."""
        for batch in self._batches(suspects):
            predicted, spread = self._predictions(batch, rounding=True)
            fit = self._likelihood(predicted, spread)
            if_wrong = np.maximum(fit - np.log(self.chance), SLIP_ON_TOP)
            if_sound = np.clip(fit - self._likelihood(self.expected, spread), CONTRADICTION, 0)
            changed = self.shown & ~(np.abs(predicted - self.expected) <= self.blur / 100)
            yield batch, np.where(changed, np.where(self.wrong, if_wrong, if_sound), 0.0)

    def solved(self, unsolved: Sequence[Unsolved]) -> Iterator[Suspect]:
        """Each suspect, with the numbers that would account for the wrong cell that it moves most."""
        solutions, margins = self._solutions(unsolved) if unsolved else np.empty((2, 0))
        errors = solutions - [each.number.true for each in unsolved]
        is_any = [each.kind is unlisted for each in unsolved]
        chances = chance_of_error(errors, margins, roundness(errors, margins) * is_any)
        for index in np.flatnonzero(np.isfinite(margins)).tolist():
            suspect, solution = unsolved[index], float(solutions[index])
            for reading, share in _readings(suspect.number, solution, 4 * margins[index]).items():
                yield suspect.taken_as(reading, share)
            weight = 1 if is_any[index] else ANY_NUMBER
            any_other = suspect.taken_as(solution, weight * float(chances[index]))
            yield any_other._replace(kind=unlisted, variant=any_other.variant._replace(what=""))

    def _solutions(self, unsolved: Sequence[Unsolved]) -> tuple[Vector, Vector]:
        """By the secant method; each with its margin of error, which is infinite if there is no solution."""
        numbers = np.array([each.number.true for each in unsolved], dtype=float) + _NUDGE
        moves = np.nan_to_num(self._moves(unsolved, numbers), posinf=0, neginf=0) * self.wrong.ravel()
        cells = np.abs(moves / self.blur.ravel()).argmax(axis=1)
        wanted, unit = (self.values - self.expected).ravel()[cells], self.blur.ravel()[cells]
        moved = moves[np.arange(len(cells)), cells]
        slopes = moved / _NUDGE
        for _ in range(_SECANT_STEPS):
            steps = (wanted - moved) / slopes
            unsettled = np.flatnonzero(np.isfinite(steps) & (np.abs(wanted - moved) > unit / 4))
            if not unsettled.size:
                break
            numbers[unsettled] += steps[unsettled]
            moves = self._moves([unsolved[index] for index in unsettled.tolist()], numbers[unsettled])
            latest = moves[np.arange(len(unsettled)), cells[unsettled]]
            slopes[unsettled], moved[unsettled] = (latest - moved[unsettled]) / steps[unsettled], latest
        numbers += np.nan_to_num((wanted - moved) / slopes, posinf=0, neginf=0)
        return numbers, np.where(np.abs(wanted - moved) < 20 * unit, unit / np.abs(slopes), np.inf)

    def _likelihood(self, predicted: Array, spread: Array) -> Array:
        """Most people come within rounding of a prediction, and a few within four times that."""
        deviation = np.hypot(0.45 * self.blur, spread)
        distance = np.nan_to_num((predicted - self.values) / deviation, nan=1e6, posinf=1e6, neginf=1e6)
        distance[np.broadcast_to(predicted == self.values, distance.shape)] = 0  # as two infinities are
        density = np.logaddexp(np.log(0.36) - distance**2 / 2, np.log(0.01) - distance**2 / 32)
        likelihood: Array = density + np.log(self.blur / deviation)
        return likelihood

    def _moves(self, unsolved: Sequence[Unsolved], values: Array) -> Matrix:
        suspects = [each.taken_as(value) for each, value in zip(unsolved, values.tolist(), strict=True)]
        predicted = np.concatenate([self._predictions(batch)[0] for batch in self._batches(suspects)])
        moves: Matrix = (predicted - self.expected).reshape(len(suspects), -1)
        return moves

    def _batches(self, suspects: Sequence[Suspect]) -> Iterator[Sequence[Suspect]]:
        widest = len(self.values) * max(self._steps.trace.network.sizes)
        size = max(1, MAX_CELLS // max(widest, self.values.size // 10))
        return (suspects[start : start + size] for start in range(0, len(suspects), size))

    def _predictions(self, suspects: Sequence[Suspect], rounding: bool = False) -> Array:
        """What each suspect would have written, and about how far rounding on the way could move it."""
        worked = outcomes(self._steps, suspects, self._page, self._digits if rounding else None)
        parts = []
        for takes in islice((takes for quantity, takes in worked if quantity in self._page), len(self._page)):
            spread = np.sqrt(np.sum((takes - takes[:, :1]) ** 2, axis=1) / RETAKES)
            both = np.array([takes[:, 0], np.where(np.isfinite(spread), spread, 0)])
            parts.append(np.broadcast_to(both, (2, len(suspects), *both.shape[2:])))
        return np.concatenate(parts, axis=-1)


def _readings(number: FreeNumber, solved: float, margin: float) -> dict[float, float]:
    """The numbers near a solution that someone might have taken, each with its share of all miscopies."""
    if not number.printed_with:
        return {}
    shares = _miscopies(number.true, number.printed_with)
    nearest = min(shares, key=lambda each: abs(each - solved))
    readings = defaultdict(float, {nearest: shares[nearest]})
    decimals = min(2, max(len(f"{each:.4f}".rstrip("0").partition(".")[2]) for each in number.printed_with))
    largest = 1 + max(map(abs, number.printed_with))
    if abs(solved) <= largest:  # any number that looks like those around it
        readings[round(solved, decimals)] += 0.1 / (10**decimals * largest)
    return {
        value: share
        for value, share in readings.items()
        if abs(value - solved) <= margin and value not in (0, round(number.true, 4))
    }


@lru_cache(maxsize=4096)
def _miscopies(true: float, printed_with: tuple[float, ...]) -> dict[float, float]:
    """With a digit, the sign or the point wrong, or a number beside it."""
    shares: dict[float, float] = defaultdict(float)
    for number, share in digit_slips(np.format_float_positional(true, precision=4, trim="-")).items():
        shares[number] += 0.5 * share
    for number in (-true, 10 * true, true / 10):
        shares[float(f"{number:.4g}")] += 0.05
    for number in printed_with:
        shares[round(number, 4)] += 0.25 / len(printed_with)
    return shares
