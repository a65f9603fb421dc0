"""The editor as HTML: the choices, a card for the inputs, and one for each layer."""

from collections.abc import Iterator, Mapping

from fwdcalc.errors import counted
from fwdcalc.show.document import Grid, Grids
from fwdcalc.show.formats.html_blocks import Markup, element, joined, tag, text_box
from fwdcalc.web.boxes import given_grids
from fwdcalc.web.networks import Reading
from fwdcalc.web.problem import choices_of, split_name

LABELS = {
    "notation": "Notation", "loss": "Loss", "backward": "Backward", "learning_rate": "Learning rate",
    "reduction": "Loss over the samples", "update_bias": "Update the biases", "decimals": "Decimals shown",
    "scaled": "Scale the inputs", "symbols": "Letters for Z and A", "features": "Names of the inputs",
    "classes": "Names of the classes", "setting": "Activation",
}  # fmt: skip
_OPTIONS: Mapping[str, Mapping[str, str]] = {
    "notation": {"XW": "X @ W + b", "WX": "W @ X + b", "XWt": "X @ W.T + b", "WtX": "W.T @ X + b"},
    "loss": {"": "none"},
    "backward": {"": "none", "gradients": "gradients", "update": "gradients and update"},
    "g": {"formula": "your formula"},
    "bias": {"apart": "bias apart", "first": "bias first", "last": "bias last"},
}


class Editor:
    def __init__(self, reading: Reading) -> None:
        self.problem, self.network, self.faults = reading.problem, reading.network, reading.faults
        self.grids = given_grids(reading)

    def html(self) -> Markup:
        problem = self.problem
        name = self._control("name", aria_label="Name")
        about = self._control("description", aria_label="Description", placeholder="Add a description")
        heading = tag("div", tag("h1", name), about, id="about")
        names = ["notation", "loss", "backward"] + ["learning_rate"] * (problem["backward"] == "update")
        more = tag("button", "More…", type="button", popovertarget="more")
        choices = tag("div", *map(self._labelled, names), id="choices")
        cards = tag("div", self._inputs(), *map(self._layer, problem.numbers), id="cards")
        layers = _stepper("layers", len(problem.numbers), "layer")
        return joined([tag("div", heading, layers, more, id="heading"), choices, self._more(), cards], "")

    def _inputs(self) -> Markup:
        samples = _stepper("samples", self.problem.samples, "sample")
        return _card("Inputs", [_stepper("width0", self.problem.sizes[0], "input")], self.grids[0], [samples])

    def _layer(self, n: int) -> Markup:
        layer = self.network.layers[n - 1]
        controls = [self._control(f"g{n}", aria_label=f"Activation of layer {n}")]
        if self.problem[f"g{n}"] == "formula":
            controls.append(tag("label", "g(z) = ", self._control(f"setting{n}", class_="long")))
        elif layer.activation.parameter:
            controls.append(tag("label", f"{layer.activation.parameter} ", self._control(f"setting{n}")))
        controls.append(self._control(f"bias{n}", aria_label=f"How the bias of layer {n} is written"))
        title = f"Layer {n}" + f" ({layer.name})" * bool(layer.name)
        return _card(title, [_stepper(f"width{n}", layer.neurons, "neuron")], self.grids[n], controls)

    def _more(self) -> Markup:
        names = ("symbols", "features", "classes", "scaled", "reduction", "update_bias", "decimals")
        return dialog("more", tag("h2", "More choices"), *map(self._labelled, names))

    def _labelled(self, name: str) -> Markup:
        return tag("label", tag("span", LABELS[name]), self._control(name))

    def _control(self, name: str, **about: object) -> Markup:
        about |= {"name": name, "aria_invalid": "true" if name in self.faults else None}
        if choices_of(name):
            return tag("select", *self._options(name), **about)
        return text_box(value=self.problem[name], **about)

    def _options(self, name: str) -> Iterator[Markup]:
        words = _OPTIONS.get(split_name(name)[0], {})
        for each in choices_of(name):
            selected = "" if each == self.problem[name] else None
            yield tag("option", words.get(each, each), value=each, selected=selected)


def dialog(name: str, *content: Markup) -> Markup:
    close = tag("button", "×", type="button", popovertarget=name, aria_label="Close", class_="close")
    return tag("div", close, *content, id=name, popover="")


def _stepper(name: str, count: int, noun: str) -> Markup:
    """At its least the button stays in reach, or the keyboard would lose its place."""
    about, least = {"type": "button", "name": name, "data_edit": "stepped"}, "true" if count == 1 else None
    minus = tag("button", "−", value="-", aria_label=f"Remove the last {noun}", aria_disabled=least, **about)
    plus = tag("button", "+", value="+", aria_label=f"Add one {noun}", **about)
    return tag("span", minus, tag("span", counted(count, noun)), plus, class_="stepper")


def _card(title: str, above: list[Markup], grids: list[Grid], below: list[Markup]) -> Markup:
    top, bottom = tag("div", tag("h2", title), *above, class_="top"), tag("div", *below, class_="bottom")
    return tag("section", top, element(Grids(grids)), bottom, class_="card", aria_label=title)
