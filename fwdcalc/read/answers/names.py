"""What the names and labels on a sheet stand for, in one network and its notation."""

import re
from typing import NamedTuple

from fwdcalc.core.network import Network
from fwdcalc.core.prediction import class_count, class_labels
from fwdcalc.core.steps import CLASS, INPUT, LOSS, LOSSES, WEIGHTS, XW, A, Quantity, Step, X, Z, in_order
from fwdcalc.errors import InputError, counted, quoted
from fwdcalc.read.answers.entry import Axis, Labels
from fwdcalc.read.text.names import name_at

# A sheet may also hold these, which are no steps of the pass.
PREDICTION = Quantity(Step("prediction", "prediction"))  # the class or the output: its values tell which
Y = Quantity(Step("y", "y"))  # the output, unless that has another name there: then it is the target
GIVEN = Quantity(WEIGHTS)  # any part of the problem, copied out

_LAYER_0 = -2  # as typed, and to be refused; 0 itself stands for no layer
_OUTPUT = Quantity(A, -1)  # the last layer's, unless its line names another
_WORDS = {
    r"outputs?|y[_ -]?(?:hat|pred)|ŷ": _OUTPUT,
    r"(?:predicted[_ ])?class|predicted[_ ]classes": CLASS,
    r"losses": LOSSES,
    r"(?:total[_ ])?(?:loss|cost)|e_?total": LOSS,
    r"predictions?|preds?|predicted(?= ?[:=])": PREDICTION,
    r"y": Y,
    r"pre[-_ ]?activations?|weighted[_ ]sums?": Quantity(Z),
    r"activations?": Quantity(A),
    r"(?:inputs?|weights?|bias(?:es)?|thresholds?|targets?|classes|raw|subtract|divide)(?:_?\d{1,6})?": GIVEN,
}
_WORD = re.compile("|".join(f"({words})(?![\\w^])" for words in _WORDS), re.IGNORECASE)
_GIVEN = re.compile(
    r"(?:[wb]|theta|θ|x(?=[_^(]{0,2}\d))(?:[_^]?[\[(]?[\dLho][\d,]{0,9}(?<!,)[\])]?){0,3}(?!\w)", re.I
)
_WITH_CONSTANT = re.compile(
    r"\[1[,;] [A-Za-z]{1,12}\d{0,6}\](?= +\()|\[[A-Za-z]{1,12}\d{0,6}[,;] 1\](?= +\()"
)
_FACTOR = r"(?:\[(?:1[,;] )?)?(?:x|[^\W\d]{1,12}\d{1,6})(?:(?:[,;] 1)?\])?"  # with any constant 1: `[1, X]`
_WEIGHTS = r"w_?(\d{1,6})(?:\.T|\^T)?"
_PRODUCT = re.compile(
    rf"(?:{_FACTOR} ?[@·] ?{_WEIGHTS}|{_WEIGHTS} ?[@·] ?{_FACTOR})( ?\+ ?b_?\d{{1,6}})?(?!\w)", re.I
)
_CALL = re.compile(r"(\w{1,20})\(")
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_LABEL = re.compile(
    rf"""(?: (?: (?P<sample>sample|example|observation|instance|s(?=\d))
               | (?P<neuron>neuron|unit|node|n(?=_?\d)) | (?P<layer>(?:hidden[ ])?layer) | (?P<row>row)
             )[ _]?\#?(?P<number>\d{{1,6}})(?!\.\d)
           | (?P<ordinal>{"|".join(_ORDINALS)})[ ](?P<of>sample|neuron|layer|row)
           | (?P<last>output[ ]layer) | (?P<hidden>hidden(?:[ ]layer)?)
         )(?!\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_INDEX = re.compile(
    r"_(\d{1,6})(?![\w.])|[\[(](\d{1,6})(?:(?:, ?|\]\[)(\d{1,6}))?[\])](?=\s*(?:[:=≈,;\t]|$))"
)
_WRITER = re.compile(
    r"(?P<id>(?:student[ _-]?)?id|student[ _-]?(?:number|no\.?))"
    r"|(?P<name>(?:student|full|my)?[ _]?name)|student",
    re.IGNORECASE,
)


class Found(NamedTuple):
    """A name in a line."""

    quantity: Quantity  # a Z or an A may be without its layer yet
    end: int
    labels: Labels
    is_symbol: bool = True  # `Z1`, which prose has no other use for, and not a word such as `output`


def writer_key(text: str) -> str:
    """`id`, `student` or `name`, if the text is one of these or the like."""
    match = _WRITER.fullmatch(text.strip())
    return (match.lastgroup or "student") if match else ""


def label_at(text: str, start: int, depth: int) -> tuple[Labels, int] | None:
    """`sample 2`, `n3` or `Layer 1`, and where it ends."""
    match = _LABEL.match(text, start)
    if not match:
        return None
    if match["last"] or match["hidden"]:  # of several hidden layers, none is "the" one
        return {"layer": depth if match["last"] else 1 if depth == 2 else 0}, match.end()
    axes: tuple[Axis, ...] = ("sample", "neuron", "layer", "row")
    axis = next(axis for axis in axes if match[axis] or axis == (match["of"] or "").casefold())
    number = match["number"] or _ORDINALS.index(match["ordinal"].casefold()) + 1
    return {axis: int(number)}, match.end()


class Names:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.depth = len(network.layers)
        own = {network.notation.symbol(step).lower(): step for step in (XW, Z, A)}
        self.output = Quantity(A, self.depth)
        self.steps = frozenset(in_order(self.depth))
        self._steps = {"xw": XW, "wx": XW, "z": Z, "a": A} | own  # the course's own symbols win
        self._labels: dict[int, dict[str, int]] = {}  # by layer
        self._loss_names = {"e", "j", "l", "error", network.loss.name} if network.loss else set()
        labels = class_labels(network) if class_count(network) else ()
        self.classes = {label.casefold(): number for number, label in enumerate(labels)}

    def at(self, text: str, start: int = 0) -> Found | None:
        """The name that starts here, if one does."""
        return self._formula_at(text, start) or self._name_at(text, start)

    def _formula_at(self, text: str, start: int) -> Found | None:
        """A step called by how it is made: `X @ W1`, `X @ W1 + b1` or `sigmoid(Z1)`."""
        if product := _PRODUCT.match(text, start):
            return Found(
                Quantity(Z if product[3] else XW, int(product[1] or product[2]) or _LAYER_0),
                product.end(),
                {},
            )
        call = _CALL.match(text, start)
        z = self._name_at(text, call.end()) if call else None
        if not (
            call and z and z.quantity.step == Z and z.quantity in self.steps and text.startswith(")", z.end)
        ):
            return None
        activation = self.network.layers[z.quantity.layer - 1].activation
        if call[1].lower() not in ("g", "f", "σ", "sigma", activation.name, activation.symbol.lower()):
            return None
        return z._replace(quantity=Quantity(A, z.quantity.layer), end=z.end + 1)

    def _name_at(self, text: str, start: int) -> Found | None:
        name, word = name_at(text, start), _WORD.match(text, start)
        if name and not name.layer and name.symbol.lower() in self._loss_names:
            return Found(LOSS, name.end, {}, is_symbol=False)
        symbol = name.symbol.lower() if name else ""
        if name and not name.layer and symbol[:-1] in self._steps and symbol[-1] == "l":  # `al`
            name, symbol = name._replace(layer="L"), symbol[:-1]
        is_step = symbol in self._steps or symbol == "h"
        if word and not (name and is_step and name.end >= word.end()):
            quantity = list(_WORDS.values())[(word.lastindex or 1) - 1]
            return Found(quantity, word.end(), {}, is_symbol=False)
        if name and is_step:
            layer = self.depth if name.layer == "L" else (int(name.layer) or _LAYER_0) if name.layer else 0
            if symbol not in self._steps:  # an H is a hidden layer's A
                layer = layer or (1 if self.depth == 2 else 0)
                if layer >= self.depth:
                    return None
            labels: Labels = {} if name.unit is None else {"neuron": name.unit}
            found = Found(Quantity(self._steps.get(symbol, A), layer), name.end, labels, bool(name.layer))
            return _with_index(found, text)
        if given := _GIVEN.match(text, start) or _WITH_CONSTANT.match(text, start):
            return Found(GIVEN, given.end(), {})
        return Found(X, name.end, {}, is_symbol=False) if name and symbol == "x" and not name.layer else None

    def whole(self, text: str) -> Found:
        """A key, which is a name and nothing else."""
        found = self.at(text.strip())
        if not found or found.end < len(text.strip()):
            raise self.unknown(text)
        return found._replace(quantity=self.in_layer(found.quantity, text))

    def in_layer(self, quantity: Quantity, typed: str, line: int = 0, heading: int = 0) -> Quantity:
        """The quantity with its layer: its own, else the one on its line, else that of the heading above."""
        if quantity == _OUTPUT:
            quantity = Quantity(A, line or self.depth)
        if quantity.step not in (XW, Z, A):
            return quantity
        layer = quantity.layer or line or heading or (1 if self.depth == 1 else 0)
        if not layer:
            raise self.unknown(typed)
        if not 1 <= layer <= self.depth:
            raise InputError(
                f"there is no {quoted(typed)}: the network has {counted(self.depth, 'layer')}",
                hint=f"layers count from 1, so the output is {self.shown(self.output)}; "
                "give all of a layer's neurons under one name",
            )
        return Quantity(quantity.step, layer)

    def unknown(self, typed: str, or_else: str = "") -> InputError:
        first, last = (self.shown(each) for each in (Quantity(Z, 1), self.output))
        words = "`output` or `loss`" if self.network.loss else "`output`"
        hint = f"name a step with its layer, such as {first} or {last}, or use {words}{or_else}"
        return InputError(f"unknown quantity {quoted(typed.strip())}", hint=hint)

    def shown(self, quantity: Quantity) -> str:
        return self.network.notation.name(quantity)

    def width(self, quantity: Quantity) -> int:
        """How many values each sample has."""
        return self.network.width(quantity.layer) if quantity.layer or quantity.step == INPUT else 1

    def neuron_names(self, quantity: Quantity) -> dict[str, int]:
        """What labels a step's neurons, and their numbers."""
        layer = self.depth if quantity in (_OUTPUT, Y, PREDICTION) else quantity.layer
        if quantity != X and not (layer == self.depth or quantity in self.steps):
            return {}
        if layer not in self._labels:
            self._labels[layer] = {
                label.casefold(): n for n, label in enumerate(self.network.labels(layer), 1)
            }
        return self._labels[layer]


def _with_index(found: Found, text: str) -> Found:
    """`Z1_2`, `Z1[2]` or `Z1[2,3]`."""
    index = _INDEX.match(text, found.end)
    if not index:
        return found._replace(end=found.end + text.startswith("_", found.end))  # as in `Z1_n2`
    labels: Labels = {"row": int(index[1] or index[2])}
    if index[3]:
        labels["column"] = int(index[3])
    elif index[1] and "^" in text[max(0, found.end - 9) : found.end]:  # under a layer, as in `a^(1)_2`
        labels = {"neuron": int(index[1])}
    return found._replace(end=index.end(), labels=labels)
