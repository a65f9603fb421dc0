"""The few names that the reader knows: of a step, a layer, a sample, a neuron, and the writer."""

import re
from collections.abc import Mapping
from functools import cache
from typing import TypedDict

from fwdcalc.core.calculation import ACTIVATIONS, ARITHMETIC
from fwdcalc.core.expression import Operation, Symbol, divide
from fwdcalc.core.gradients import DX, DZ, GRADIENTS, NEW, SLOPE
from fwdcalc.core.network import Network
from fwdcalc.core.steps import (
    BIAS,
    CLASS,
    INPUT,
    LOSS,
    LOSSES,
    RAW,
    THRESHOLD,
    WEIGHTS,
    XW,
    A,
    Quantity,
    Step,
    Z,
)
from fwdcalc.read.answers.grammar import Side
from fwdcalc.read.answers.results import Item

_ID = r"(?:student[ _-]?)?id|student[ _-]?(?:number|no\.?)"
_KEY = rf"(?P<id>{_ID})|(?P<name>(?:student|full|my)?[ _]?name)|student"
_MARKS = "[*\"' ]{0,9}"  # of Markdown or JSON
_IN_TEXT = (
    rf"(?:^|[,;\t{{-]|  ){_MARKS}(?P<key>{_KEY}){_MARKS}[:=,;\t]{_MARKS}(?P<value>(?:[^\s,;\"'*#]| (?! ))*)"
)


class Label(TypedDict, total=False):
    """What is said of a value. Numbers are as typed, and so may count from 0."""

    step: Step
    layer: int
    sample: int
    fed: int  # the sample whose inputs start the line, from 1
    neuron: int
    named: int  # the neuron that has this class's name, from 1
    index: tuple[int, ...]  # bare numbers, as in `Z1[2,3]`
    column: int  # of a table
    heads: str  # the axis that a column headed `sample`, `neuron` or `layer` counts
    is_firm: bool  # the name is one that nobody uses for anything else
    is_loose: bool  # other words stand beside the name, so it may be another thing's
    is_a_neuron: bool  # it is called by a neuron's own name, such as `h2`
    is_turned: bool
    is_an_error: bool  # which may be the loss, or the target less the output
    numbered: str  # the digits in the name of a gradient, which count in the writer's own way
    updated: Quantity  # what the weights that it names become, should these values be the new ones


GIVEN = WEIGHTS  # stands for any part of the problem
PREDICTION = Step("prediction", "prediction")  # the class or the output: its values tell which

WORDS = {
    r"outputs?|y[_ -]?(?:hat|pred)|ŷ|y": A,
    r"(?:predicted[_ ])?class|predicted[_ ]classes": CLASS.step,
    r"losses": LOSSES.step,
    r"(?:total[_ ])?(?:loss|cost)|e_?total": LOSS.step,
    r"predictions?|preds?|predicted": PREDICTION,
    r"pre[-_ ]?activations?|weighted[_ ]sums?|sums?|net": Z,
    r"activations?": A,
    r"(?:inputs?|weights?|bias(?:es)?|thresholds?|targets?|classes|raw|subtract|divide)(?:_?\d+)?": GIVEN,
    r"(?:[wb]|theta|θ)(?:[\d_^\[(].*|[lho])?|x[\d_^].*": GIVEN,
    r"x": INPUT,
}
_PARAMETERS = {"w": WEIGHTS, "b": BIAS, "threshold": THRESHOLD, "x": INPUT}
_ALSO_CALLED = dict.fromkeys(("y", "ŷ", "o", "out"), A) | {"net": Z, "v": WEIGHTS, "θ": WEIGHTS}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
COUNTED = rf"""(?:(?P<ordinal>{"|".join(_ORDINALS)})[ ])?
    (?: (?P<sample>sample|example|observation|instance|s(?=\d)) | (?P<neuron>neuron|unit|node|n(?=_?\d))
      | (?P<layer>(?:hidden[ ])?layer) | (?P<index>row) ) (?:[ _]?\#?(?P<number>\d{{1,6}}))?"""
SYMBOL = re.compile(
    r"""(?x)(?P<symbol>[A-Za-z]+?) (?: _?(?P<unit>\d{1,6}) (?=\^) )?
    (?: [ _^]?[\[(]?(?P<layer>\d{1,6}|[Ll])[\])]? )?
    (?: _n?(?P<after>\d{1,6}) | [\[(](?P<index>\d{1,6}(?:(?:,|\]\[)\d{1,6})?)[\])] )? (?P<turned>[.^]T)?"""
)


def counting(axis: str, number: int) -> Label:
    labels = {"sample": Label(sample=number), "neuron": Label(neuron=number), "layer": Label(layer=number)}
    labels["index"] = Label(index=(number,))
    return labels.get(axis, {})


class Names:
    def __init__(self, network: Network) -> None:
        self.network, self.depth = network, len(network.layers)
        own = {network.notation.symbol(step).lower(): step for step in (XW, Z, A)}
        self.symbols = {"xw": XW, "wx": XW, "z": Z, "a": A, "h": A} | own  # the course's own win
        self._of_loss = {"e", "j", "l", "error", network.loss.name} if network.loss else set()
        self.classes = [label.casefold() for label in network.class_labels] if network.class_count else []
        self.outputs = {name.casefold(): n for n, name in enumerate(network.given_names(self.depth), 1)}
        self.of_neurons: set[str] = set()  # the symbols whose number, on this sheet, is no layer's
        self.of_word = cache(self._of_word)

    def of_item(self, item: Item) -> Label:
        """Of a chain, the first of its sides that is a name. A number by itself may be a class's name."""
        if len(item.tokens) == 1:
            return self.of_word(item.text)
        labels = [label for side in item.chain if (label := self._of_side(side))]
        if len(labels) > 1:
            labels[0] = {**labels[-1], "is_firm": False, **labels[0]}
        return labels[0] if labels else {}

    def _of_word(self, word: str) -> Label:
        lower, name = word.casefold(), SYMBOL.fullmatch(word)
        if name and name["symbol"].lower() in self.symbols:
            return self._of_symbol(name, self.symbols[name["symbol"].lower()])
        if label := self._of_the_way_back(word):
            return label
        if (own := re.fullmatch(r"(z|net|sum|a|out)_(h\d+|y\d*)", lower)) and (label := self.of_word(own[2])):
            return {**label, "step": A if own[1] in ("a", "out") else Z}
        if lower in self.outputs:
            return {"named": self.outputs[lower], "layer": self.depth, "is_a_neuron": True}
        if match := re.fullmatch(r"class (\d{1,6})|y_?(\d{1,6})|[hn](\d{1,6})\.(\d{1,6})", lower):
            number = int(match[1]) + 1 if match[1] else int(match[2] or match[4])
            return {"named": number, "layer": int(match[3] or self.depth), "is_a_neuron": True}
        step = next((step for words, step in WORDS.items() if re.fullmatch(words, lower)), None)
        if lower in self._of_loss:
            return {"step": LOSS.step, "is_an_error": word == "e" or lower == "error"}
        if step in (A, PREDICTION) and not lower.startswith("act"):
            return {"step": step, "layer": self.depth}
        if step is GIVEN and (parameter := self._of_step(word, NEW)):
            return {"step": step, "updated": Quantity(parameter["step"], parameter.get("layer", 0))}
        return {"step": step} if step else self._counts(lower)

    def _of_the_way_back(self, word: str) -> Label:
        """`dW2`, `δ2` or `W2_new`. A `d` with only small letters after it, as in `da`, is just a word."""
        if delta := re.fullmatch(r"(?:δ|delta)(?!_?[wWb])(.*)", word):
            label = self._of_step(f"z{delta[1]}", GRADIENTS) or {"step": DZ}
            if neuron := re.fullmatch(r"_?(o|h(?=\d))(\d{0,6})", delta[1]):
                layer = self.depth if neuron[1] == "o" else 1 if self.depth == 2 else 0
                label |= {"layer": layer, "named": int(neuron[2])} if layer and neuron[2] else {}
            return {**label, "is_firm": False}
        if gradient := re.fullmatch(r"(?:d(?=.*[\dA-Z])|[∂∇]|grad)_?(.+)", word):
            return self._of_step(gradient[1], GRADIENTS)
        if slope := re.fullmatch(r"slope(.*)", word):
            return {**self._of_step(f"z{slope[1]}", {Z: SLOPE}), "is_firm": False} if slope[1] else {}
        old = re.sub(r"(?i)^new_|[_^]\(?new\)?|(?<=[\dW])new", "", word)
        if old != word and self.of_word(old).get("step") is LOSS.step:
            return {"step": NEW[LOSS.step]}
        return self._of_step(old, NEW) if old != word else {}

    def _of_step(self, word: str, derived: Mapping[Step, Step]) -> Label:
        """The label of what is derived from the step or the parameter that a word names."""
        if not (step := derived.get(self._stem(word))):
            return {}
        name = SYMBOL.fullmatch(word)
        is_known = name and name["symbol"].lower() in _PARAMETERS | self.symbols
        label = self._of_symbol(name, step) if name and is_known else {}
        if not label or not 0 < label.get("layer", 1) <= self.depth:  # `w5` and `out_h1` count in other ways
            label = {"step": step}
        label["numbered"] = re.sub(r"\D", "", word)
        return {**label, "is_firm": True} if step is DX.step else label

    def _stem(self, word: str) -> Step:
        """The step or the parameter that a name starts with, if any does."""
        stem = "b" if re.match("w_?[0b]", word) else re.split("[^a-zŷθ]", word.lower())[0]
        return (_ALSO_CALLED | _PARAMETERS | self.symbols).get(stem, RAW.step)

    def _counts(self, word: str) -> Label:
        """`sample 2`, `n3`, `first layer`; or, to head a column, the word alone."""
        if word in ("output layer", "hidden layer", "hidden"):  # of several, none is "the" hidden layer
            return {"layer": self.depth if word == "output layer" else 1 if self.depth == 2 else 0}
        if not (match := re.fullmatch(COUNTED, word, re.VERBOSE)):
            return {}
        axis = next(axis for axis in ("sample", "neuron", "layer", "index") if match[axis])
        if match["ordinal"]:
            return counting(axis, _ORDINALS.index(match["ordinal"]) + 1)
        return counting(axis, int(match["number"])) if match["number"] else {"heads": axis}

    def _of_symbol(self, name: re.Match[str], step: Step) -> Label:
        symbol, number, has_superscript = name["symbol"], name["layer"] or "", "^" in name[0]
        own = self.network.notation.symbols
        is_hidden = symbol in "hH" and symbol.lower() not in map(str.lower, own)
        label: Label = {"step": step}
        if symbol in self.of_neurons and number.isdigit() and not (has_superscript or name["after"]):
            label = {"is_a_neuron": True} if is_hidden else label
            label["neuron"] = int(number)
        elif number:
            label["layer"] = int(number) if number.isdigit() else self.depth
            is_vague = is_hidden or symbol in self.of_neurons
            label["is_firm"] = (symbol.isupper() or symbol in own) and not is_vague
        if is_hidden and self.depth == 2:
            label.setdefault("layer", 1)
        if unit := name["unit"] or (has_superscript and name["after"]):
            label["neuron"] = int(unit)
        elif index := name["after"] or name["index"]:
            label["index"] = tuple(map(int, re.findall(r"\d+", index)))
        return {**label, "is_turned": True} if name["turned"] else label

    def _of_side(self, side: Side) -> Label:
        """A name; or a step called by how it is made, as `X @ W1`, `X @ W1 + b1` and `sigmoid(Z1)` are."""
        formula, words = side.cells[0][0], [token.text for token in side.tokens if token.kind == "word"]
        if isinstance(formula, Symbol) or side.entries:
            return self.of_word(words[0]) if len(words) == 1 and not side.entries else {}
        if len(words) == 2 and formula == divide(*map(Symbol, words)) and {w[0] for w in words} <= {*"∂d"}:
            top, bottom = (word[1:] for word in words)
            over = self._stem(top)
            if (over, self._stem(bottom)) == (A, Z) and self.network.loss:
                return {**self._of_step(bottom, {Z: SLOPE}), "is_firm": False}
            return {} if over in (Z, XW) else self._of_step(bottom, GRADIENTS)
        if isinstance(formula, Operation) and formula.name not in ARITHMETIC:
            inner = self.of_word(words[-1]) if len(words) == 2 else {}
            if inner.get("step") is Z and formula.name in (*ACTIVATIONS, "σ", "sigma", "g", "f"):
                return {**inner, "step": A}
            return {**inner, "is_firm": False} if inner else {}  # as in `print(Z1)`
        layers = [int(match[1]) for word in words if (match := re.fullmatch(r"W_?(\d{1,6})([.^]T)?", word))]
        if len(layers) == 1 and layers[0] in self.network.numbers and len(words) in (2, 3):
            return {"step": Z if len(words) == 3 else XW, "layer": layers[0], "is_firm": True}
        return {}


def writer_key(text: str) -> str:
    """Which of the three a key is, if it is one of them or the like."""
    match = re.fullmatch(_KEY, text.strip(), re.IGNORECASE)
    return (match.lastgroup or "student") if match else ""


def writer_in(text: str) -> dict[str, str]:
    """What a write-up first gives for each."""
    matches = [*re.finditer(_IN_TEXT, text, re.IGNORECASE | re.MULTILINE)]
    return {writer_key(match["key"]): match["value"] for match in reversed(matches)}
