"""Marking sheets against one pass. Start reading the package here."""

import math
from functools import cached_property

import numpy as np

from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.quantities import Quantity
from fwdcalc.core.sheet import Sheet
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted
from fwdcalc.marking.diagnosis import diagnose
from fwdcalc.marking.replay import Page, closest_replay, replay_as_shown
from fwdcalc.marking.results import Diagnosis, Marks, Rules
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.suspects import Suspect, all_suspects, in_batches, outcomes
from fwdcalc.marking.verdicts import count, is_required, judge, marked_cells
from fwdcalc.marking.written import Written


class Marker:
    def __init__(self, trace: Trace, rules: Rules) -> None:
        self.trace = trace
        self.rules = rules
        self._steps = Steps(trace)

    def mark(self, sheet: Sheet) -> Marks:
        steps, rules, lenient = self._steps, self.rules, self.rules._replace(strict=False)
        with np.errstate(all="ignore"):  # a wrong value may overflow, and then it just matches nothing
            page = self._page(sheet)
            replays = [replay_as_shown(steps, page)]
            verdicts = judge(steps, page, replays, lenient)
            if count(verdicts, "wrong"):  # most sheets need no search
                replays.append(closest_replay(steps, page, rules.min_decimals))
                verdicts = judge(steps, page, replays, lenient)

            diagnosis = Diagnosis()
            if count(verdicts, "wrong"):
                wrong = {quantity: cells["wrong"] for quantity, cells in verdicts.items()}
                diagnosis = diagnose(steps, self._suspects, page, replays[0], wrong, rules.min_decimals)
                diagnosis = diagnosis._replace(
                    notes=self._turned(page, wrong) or self._layout_doubt(diagnosis)
                )
            if rules.strict and (rounded := count(verdicts, "rounded")):
                note = f"Strict marking refuses the {counted(rounded, 'value')} off only by rounding."
                diagnosis = diagnosis._replace(notes=(*diagnosis.notes, note))
                verdicts = judge(steps, page, replays, rules)
            marks = Marks(marked_cells(steps, sheet, verdicts, rules), diagnosis)
            return marks._replace(diagnosis=Diagnosis(notes=self._lookalike(page))) if marks.passed else marks

    @property
    def max_score(self) -> int:
        """For a sheet that could not be read."""
        required = [each for each in self._steps.order if is_required(self._steps, each, self.rules)]
        return sum(self.trace.value(quantity).size for quantity in required)

    def _page(self, sheet: Sheet) -> Page:
        page = {
            quantity: Written.of(sheet[quantity], self.rules.min_decimals, self._steps.noise[quantity])
            for quantity in self._steps.order
            if quantity in sheet
        }
        return {quantity: written for quantity, written in page.items() if written.shown.any()}

    @cached_property
    def _suspects(self) -> list[Suspect]:
        return all_suspects(self._steps)

    @cached_property
    def _misunderstandings(self) -> list[tuple[list[Suspect], dict[Quantity, Array]]]:
        """In batches, each whole-layer mistake with every step as it would then be."""
        suspects = [each for each in all_suspects(self._steps, slips=False) if len(each.layers) == 1]
        return [
            (
                list(batch),
                {
                    quantity: values
                    for quantity, values, _ in outcomes(self._steps, batch, {}, with_gain=False)
                },
            )
            for batch in in_batches(self._steps, suspects)
        ]

    def _lookalike(self, page: Page) -> tuple[str, ...]:
        """A note, if a whole-layer mistake would have been written down just as this passing sheet was."""
        for suspects, predicted in self._misunderstandings:
            alike, gap = np.ones(len(suspects), dtype=bool), np.zeros(len(suspects))
            for quantity, written in page.items():
                alike &= (written.fits(predicted[quantity]) | ~written.shown).all(axis=(1, 2))
                off = np.abs(predicted[quantity] - self.trace.value(quantity))
                gap = np.maximum(gap, np.where(written.shown & (off > 1e-12), off, 0.0).max(axis=(1, 2)))
            if (alike := alike & (gap > 0)).any():
                index = int(alike.argmax())
                name, (layer,) = suspects[index].entry.id, suspects[index].layers
                typed = min(each.decimals.min() for each in page.values())
                decimals = max(math.ceil(-math.log10(gap[index] / 2)), int(min(typed, 12)) + 1)
                note = f"The mistake {name} in layer {layer} would give these digits too"
                return (f"{note}; {counted(decimals, 'decimal')} would tell the two apart.",)
        return ()

    def _turned(self, page: Page, wrong: dict[Quantity, Mask]) -> tuple[str, ...]:
        """A square answer has the right shape even when it is written the wrong way round."""
        for quantity, written in page.items():
            true = self.trace.value(quantity)
            if true.shape != true.T.shape or np.allclose(true, true.T, atol=0.02):
                continue
            if wrong[quantity].any() and np.allclose(written.values, true.T, atol=0.01):
                line = self.trace.network.samples_in.removesuffix("s")
                return (f"Your {quantity} looks transposed: give one {line} for each sample.",)
        return ()

    def _layout_doubt(self, diagnosis: Diagnosis) -> tuple[str, ...]:
        """If every square layer looks transposed, the file may be at fault and not the student."""
        network = self.trace.network
        square = {
            number
            for number, layer in enumerate(network.layers, 1)
            if layer.inputs == layer.neurons and (layer.weights != layer.weights.T).any()
        }
        blamed = {
            layer for each in diagnosis.mistakes if each.id == "weights-transposed" for layer in each.layers
        }
        if not blamed or not blamed >= square:
            return ()
        row, other = ("an input", "inputs") if network.weight_rows == "neurons" else ("a neuron", "neurons")
        return (
            "Every square layer looks transposed, so the network file may be at fault: "
            f"if each row of its weights is {row}, it needs `weight_rows: {other}`.",
        )
