"""The record of a mistake: its advice, and each way to make it, with the sentence that tells it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from fwdcalc.core.layer import Layer
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.mistakes.missteps import InLayer, Misstep


class Variant(NamedTuple):
    """One way to make a mistake in one layer."""

    sentence: str  # what was done, with the field {place} for where
    missteps: tuple[Misstep, ...]
    fields: Mapping[str, object]  # the sentence's others, and any place that is not a layer
    is_rare: bool = False  # exercises are not drawn to expose a rare one
    advice: str = ""  # in place of its kind's
    only_shifts_a_sum: bool = False  # by a round amount, as in one sample a slip in adding would too


class FreeNumber(NamedTuple):
    """A variant in which one number of the problem was taken as another, which has to be solved for."""

    true: float
    taken_as: Callable[[float], Variant]
    decimals: int  # that such a number has
    copied_from: Quantity | None = None  # the step of the writer's own that it is in, if it is not given


Variants = Iterator[Variant | FreeNumber]


class MistakeKind(NamedTuple):
    id: str
    advice: str
    variants: Callable[[InLayer], Variants] = lambda _: iter(())
    is_slip: bool = False  # made once, perhaps in one sample alone; or else a misunderstanding of a step
    in_one_cell: bool = False  # a misunderstanding that may also be made in one cell alone
    is_of_code: bool = False  # a bug in a program
    is_convention: bool = False  # some books do it so
    is_basic: bool = False  # every course meets it, so an exercise is drawn on which it cannot hide
    is_backward: bool = False  # only a pass with gradients has room for it

    @property
    def has_id(self) -> bool:
        """Whether it may be named by its id. An uncommon error may not, and is known by having no advice."""
        return bool(self.advice)


def mistake(advice: str = "", **traits: bool) -> Callable[[Callable[[InLayer], Variants]], MistakeKind]:
    """Make a function into the record of a mistake, whose id is the function's name."""
    return lambda variants: MistakeKind(variants.__name__.replace("_", "-"), advice, variants, **traits)


def variant(sentence: str, *missteps: Misstep, advice: str = "", **fields: Any) -> Variant:
    return Variant(sentence, missteps, fields, advice=advice)


def rare(sentence: str, *missteps: Misstep, **fields: Any) -> Variant:
    return Variant(sentence, missteps, fields, is_rare=True)


def advice_on_bias(layer: Layer) -> str:
    """Advice to add a bias would be wrong of a threshold, so that has its own."""
    return "Subtract each neuron's threshold from its sum, once." if layer.bias_form == "threshold" else ""
