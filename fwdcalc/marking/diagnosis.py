"""Naming the mistakes behind the wrong cells of a sheet, by Bayes' rule.

Each suspect predicts the numbers that it would lead to. Its rivals are the other suspects for the same
cells, and chance. It is named only if it clearly beats them.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Mask
from fwdcalc.core.steps import Quantity, Z
from fwdcalc.marking.cases import Case, Examiner
from fwdcalc.marking.mistakes.uncommon import unlisted
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.suspects import Suspect, Suspects, Unsolved
from fwdcalc.marking.verdicts import Verdicts
from fwdcalc.marking.written import Page

SURE = 0.8  # the probability that the mistakes named for a cause must have between them
ALSO_NAMED = 0.1  # a rival is named too if it is this likely, beside the likeliest
ALSO_SAID = 0.4  # and another way to make the same mistake
MAX_NAMED, MAX_CAUSES = 3, 5  # for one cause, and for one sheet
MAX_LAYERS = 6  # that are each suspected by themselves
MAX_TERMS = 1000  # that are each suspected of a slip


class Explanation(NamedTuple):
    """Some wrong cells, and the suspects that between them are sure to be behind them, likeliest first."""

    cells: Mapping[Quantity, Mask]
    suspects: tuple[Suspect, ...]
    is_named: bool  # or else errors with no id are too likely, and it is only offered


def diagnose(
    steps: Steps, suspects: Suspects, page: Page, verdicts: Verdicts, min_decimals: int
) -> list[Explanation]:
    """The strongest case, then the strongest for other cells, and so on; in the order of the pass."""
    examiner = Examiner(steps, page, verdicts)
    known, unsolved = _relevant(steps, suspects, page, _suspected_steps(steps, page, verdicts))
    cases = [*examiner.cases([*known, *examiner.evidence.solved(unsolved)]), *examiner.digit_slips()]
    cases += examiner.short_values(min_decimals)
    cases = [case for case in cases if math.isfinite(case.odds)]  # others have overflowed
    found = list(islice(_explanations(examiner, cases), MAX_CAUSES))
    return sorted(found, key=lambda each: np.argwhere(np.hstack([*each.cells.values()]).T)[0].tolist())


def cells_of(page: Page, explanations: Iterable[Explanation]) -> dict[Quantity, Mask]:
    cells = {quantity: np.zeros_like(written.shown) for quantity, written in page.items()}
    for explanation in explanations:
        cells = {quantity: cells[quantity] | explanation.cells[quantity] for quantity in page}
    return cells


def _suspected_steps(steps: Steps, page: Page, verdicts: Verdicts) -> set[Quantity]:
    """Those with a wrong cell, and those before them back to a step that is written in full."""
    suspected, open_ended = set(), False
    for quantity in reversed(steps.order):
        if quantity in page:
            open_ended = bool(
                verdicts[quantity].wrong.any() or (open_ended and not page[quantity].shown.all())
            )
        if open_ended:
            suspected.add(quantity)
    return suspected


def _relevant(
    steps: Steps, suspects: Suspects, page: Page, suspected: set[Quantity]
) -> tuple[list[Suspect], list[Unsolved]]:
    """The suspects that could show. Of a deep network, only the first and the last layers are searched."""
    layers = sorted({max(quantity.layer, 1) for quantity in suspected})
    if len(layers) > MAX_LAYERS:
        layers = layers[: MAX_LAYERS // 2] + layers[-MAX_LAYERS // 2 :]
    found: list[Suspect | Unsolved] = [
        *suspects.misunderstandings({each - 1 for each in layers} - {0, *layers})
    ]
    terms = 0
    for layer in layers:
        found += suspects.in_layer(layer, False)
        step = steps.trace.layers[layer - 1]
        if terms + step.layer.parameters <= MAX_TERMS and step.inputs.size <= MAX_TERMS:
            sums_shown = Quantity(Z, layer) in page  # and then chance itself stands for unlisted errors
            found += [
                it for it in suspects.in_layer(layer, True) if it.kind is not unlisted or not sums_shown
            ]
            terms += step.layer.parameters

    def shows(suspect: Suspect) -> bool:
        return any(change.quantity in suspected for change in suspect.variant.changes)

    known = [each for each in found if isinstance(each, Suspect) and shows(each)]
    if len(layers) > 1:
        known += [each for each in suspects.repeated if shows(each) and {*each.layers} & {*layers}]
    sources = (None, *(quantity for quantity, written in page.items() if written.shown.all()))
    unsolved = [each for each in found if isinstance(each, Unsolved) and each.number.copied_from in sources]
    return known, [each for each in unsolved if shows(each.taken_as(0))]


def _explanations(examiner: Examiner, cases: Sequence[Case]) -> Iterator[Explanation]:
    cases = sorted(cases, key=lambda case: -case.odds)
    while cases and cases[0].odds > 0:
        overlaps = [bool((case.explains & cases[0].explains).any()) for case in cases]
        rivals = [case for case, overlap in zip(cases, overlaps, strict=True) if overlap]
        cases = [case for case, overlap in zip(cases, overlaps, strict=True) if not overlap]
        named = _sure(rivals, _id)
        if sure := named or _sure(rivals, _id_or_words):
            cells = sure[0].explains
            suspects = tuple(case.suspect for case in sure if named or (case.explains >= cells).all())
            yield Explanation(examiner.by_step(cells), suspects, bool(named))


def _id(suspect: Suspect) -> str:
    return suspect.kind.id if suspect.kind.is_catalogued else ""


def _id_or_words(suspect: Suspect) -> str:
    return _id(suspect) or suspect.variant.what


def _sure(rivals: Sequence[Case], name_of: Callable[[Suspect], str]) -> list[Case]:
    """Of rivals, strongest first: the best case for each of the few names that are sure between them."""
    most = rivals[0].odds
    weights: dict[tuple[str, tuple[int, ...]], float] = defaultdict(float)
    alike: dict[tuple[str, tuple[int, ...]], list[Case]] = defaultdict(list)
    for case in rivals:
        key = name_of(case.suspect), case.suspect.layers
        weights[key] += math.exp(case.odds - most)
        alike[key].append(case)
    ranked = sorted((key for key in weights if key[0]), key=lambda key: -weights[key])
    if not ranked:
        return []
    chosen, room = ranked[:1], MAX_NAMED - len(ranked[0][1])
    for key in ranked[1:]:
        if weights[key] >= ALSO_NAMED * weights[ranked[0]] and len(key[1]) <= room:
            chosen, room = [*chosen, key], room - len(key[1])
    names = {name for name, _ in chosen}
    total = sum(weights.values()) + math.exp(-most)  # the last is chance
    share = sum(weights[key] for key in weights if key[0] in names) / total
    return [_as_one(alike[key]) for key in chosen] if share >= SURE else []


def _as_one(cases: Sequence[Case]) -> Case:
    """The best way to make one mistake, in words that take in any others that fit about as well."""
    best, suspect = cases[0], cases[0].suspect
    ways = dict.fromkeys(
        case.suspect.variant.what
        for case in cases
        if case.odds > best.odds + math.log(ALSO_SAID)
        and case.suspect.only == suspect.only
        and (case.explains == best.explains).all()
    )
    variant = suspect.variant._replace(what=", or ".join(islice(ways, MAX_NAMED)))
    return best._replace(suspect=suspect._replace(variant=variant))
