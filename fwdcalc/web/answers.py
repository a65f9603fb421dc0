"""A person's own answers, each in its box. They are marked as `check` would mark a sheet of them."""

import re
from collections.abc import Mapping

import numpy as np

from fwdcalc.core.graph import Graph
from fwdcalc.core.sheet import Address, Answer, Answers, Sheet
from fwdcalc.core.steps import Quantity
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, quoted
from fwdcalc.marking.marker import Marker
from fwdcalc.marking.results import Marks, Rules, Verdict
from fwdcalc.read.answers.keyed import typed_answer
from fwdcalc.read.text.matrix import Piece
from fwdcalc.show.document import Block, Cell, Document, Grids, Paragraph, Working
from fwdcalc.show.formats.html_blocks import Markup, element, joined, tag
from fwdcalc.show.math.numbers import decimals_for, sized
from fwdcalc.show.pages import practice
from fwdcalc.show.pages.check import how_sure
from fwdcalc.show.pages.lesson.style import spoken
from fwdcalc.show.pages.marked import MARKS
from fwdcalc.show.pages.worksheet import GIVEN_DECIMALS, questions
from fwdcalc.web.boxes import name_of, with_cells
from fwdcalc.web.problem import THOUSANDS

_RULES = "Work each value out, and type it in its box. Keep 2 decimals or more. For a hint, type ?."
_SLIP = "The cause is not clear. Look for a slip in the arithmetic, or ask for a hint."
_CARRIED = "A value marked ↳ follows rightly from a wrong one."


class Answering:
    """`work` has each box's text; the box in hand (`at`), the one `left`, and any `hint` or `working`."""

    def __init__(self, trace: Trace, work: Mapping[str, str]) -> None:
        self.trace, self.work, self.unread = trace, work, set[Address]()
        graph, steps = Graph(trace), dict[Quantity, Answers]()
        self.cells = [(each, i, j) for each in graph.asked for i, j in np.ndindex(trace.shape(each))]
        for quantity, i, j in self.cells:
            if answer := self._read((quantity, i, j)):
                rows, columns = trace.shape(quantity)
                steps.setdefault(quantity, [[None] * columns for _ in range(rows)])[i][j] = answer
        marker = Marker(graph, Rules(hide_answers=True, has_boxes=True))
        self.marks = marker.mark_as_is(Sheet(steps)) if steps else Marks(())
        marked = {(c.quantity, c.sample - 1, c.neuron - 1): c.verdict for c in self.marks.cells if c.given}
        self.verdicts: dict[Address, Verdict] = marked | dict.fromkeys(self.unread, "wrong")

    def _read(self, cell: Address) -> Answer | None:
        """Working may stand before an `=`. `1,106` is read as whichever of its two numbers is nearer."""
        (quantity, i, j), text = cell, re.split("[=≈]", self.work.get(name_of(cell), ""))[-1].strip()
        true = self.trace.value(quantity).item(i, j)
        marks_thousands = THOUSANDS.search(text) and abs(true) >= 500
        try:
            answer = typed_answer(Piece(text.replace(",", "" if marks_thousands else "."), 0, 0))
        except InputError:
            self.unread.add(cell)
            return None
        if quantity.step.phase == "gradient" and answer.decimals is not None:  # 0.00 must not pass for 0.0004
            needed = min(6, decimals_for(true, 2, figures=1 if answer.value else 2))
            answer = answer._replace(decimals=max(answer.decimals, needed))
        return None if answer.value is None else answer

    def page(self) -> Document:
        asked = set(self.cells)

        def box(cell: Address) -> Cell:
            if cell not in asked:  # a bias among the new weights, that is kept as it was
                return Cell(sized(self.trace.value(cell[0]).item(*cell[1:]), GIVEN_DECIMALS))
            tone = MARKS[self.verdicts[cell]][1] if cell in self.verdicts else "plain"
            return Cell("", tone, box=name_of(cell))

        def with_boxes(block: Block) -> Block:
            if not isinstance(block, Grids):
                return block
            network = self.trace.network
            return Grids([with_cells(g, network, box) if g.cells[0][0].is_blank else g for g in block.grids])

        return [Paragraph(_RULES), *map(with_boxes, questions(self.trace, 4))]

    def coach(self) -> Markup:
        """How it is going, with help for the box in hand and for the wrong one that was last typed."""
        wrong = [cell for cell in self.cells if self.verdicts.get(cell) == "wrong"]
        to_do = [cell for cell in self.cells if self.verdicts.get(cell) not in ("right", "rounded")]
        by_name = {name_of(cell): cell for cell in self.cells}
        at, left, helped = (by_name.get(self.work.get(key, "")) for key in ("at", "left", "hint"))
        in_hand = [at] if at and at in to_do else []
        wrong.sort(key=lambda cell: (cell != at, cell != left))
        said = self._help(helped) if helped else self._on_wrong(wrong[0]) if wrong else []
        buttons = map(self._button, dict.fromkeys([*wrong[:1], *in_hand] or to_do[:1]))
        right, count = len(self.cells) - len(to_do), len(self.cells)
        tally = tag("b", f"{right} of {count} right")
        if not to_do:
            tally = tag("b", f"✓ All {count} right", class_="good")
        another = {"type": "button", "data_edit": "another", "class_": None if to_do else "primary"}
        bar = tag("div", tally, *buttons, tag("button", "Another problem like it", **another), class_="bar")
        return tag("div", tag("div", joined(map(element, said)), role="status"), bar, id="coach")

    def _on_wrong(self, cell: Address) -> Document:
        if cell in self.unread:
            text = quoted(self.work[name_of(cell)])
            return [Paragraph(f"✗ {self._name(cell)}: {text} is not a number, such as 0.25 or 1/4.", "bad")]
        layer = cell[0].layer or len(self.trace.layers)
        of_its_layer = (ties for ties in self.marks.causes if layer in ties[0].layers)
        causes = [f"{how_sure(ties)}: {ties[0].message}" for ties in of_its_layer]
        page: Document = [Paragraph(f"✗ {self._name(cell)} is wrong.", "bad")]
        page += map(Paragraph, causes or [_SLIP])
        return [*page, Paragraph(_CARRIED, "dim")] if "carried" in self.verdicts.values() else page

    def _help(self, cell: Address) -> Document:
        if name_of(cell) == self.work.get("working"):
            lines = practice.lines_to(self.trace, *cell)
            return [Paragraph(f"The working for {self._name(cell)}", "strong"), Working(lines)]
        return [Paragraph(f"A hint for {self._name(cell)}", "strong"), *practice.hint(self.trace, *cell)]

    def _button(self, cell: Address) -> Markup:
        box = name_of(cell)
        kind = "working" if self.work.get("hint") == box else "hint"
        text = f"{kind.capitalize()} for {self._name(cell)}"
        return tag("button", text, type="button", value=box)

    def _name(self, cell: Address) -> str:
        """`Z1, sample 2, h3`, as the grids label it."""
        (quantity, i, j), network = cell, self.trace.network
        parts, axes = [network.notation.name(quantity)], quantity.step.axes
        parts += [f"sample {i + 1}"] if "sample" in axes and len(self.trace.X) > 1 else []
        parts += [network.labels(quantity.layer - 1)[i]] if "input" in axes else []
        return ", ".join(parts + ([spoken(network.labels(quantity.layer)[j])] if "neuron" in axes else []))
