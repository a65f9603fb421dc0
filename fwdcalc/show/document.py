"""A document is a list of blocks. It holds what a page says, and nothing about how that looks."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from fwdcalc.core.steps import Quantity
from fwdcalc.show.shown import runs

if TYPE_CHECKING:
    from fwdcalc.show.diagram import Diagram
    from fwdcalc.show.math.equations import Equation

Tone = Literal["plain", "strong", "dim", "good", "fair", "bad"]

GAP = "…"  # stands for the rows or columns that a grid leaves out


class Heading(NamedTuple):
    text: str
    level: int = 2  # 1 for the title, 2 for a section, 3 for a step


class Paragraph(NamedTuple):
    text: str
    tone: Tone = "plain"
    sample: int | None = None  # if it is about one


class Verbatim(NamedTuple):
    """The text of a file."""

    text: str


class PageBreak(NamedTuple):
    """What follows starts on a new page, when printed."""


class AnswerForm(NamedTuple):
    """Ends a page whose blank cells can be typed in, and saved as a student's sheet. Only HTML has one."""

    student: str


class Cell(NamedTuple):
    text: str
    tone: Tone = "plain"
    bar: float | None = None  # a share from 0 to 1, drawn before the text
    box: str = ""  # on the live page, the name of the box that holds the text

    @property
    def is_blank(self) -> bool:
        """Whether it is a line to write an answer on."""
        return self.text.startswith("_") and not self.box


class Axis(NamedTuple):
    """The rows or the columns of a grid."""

    labels: list[str]
    numbers: list[int | None]  # each one's sample, input or neuron, from 1; None for the gap


class Grid(NamedTuple):
    """One matrix, with its title and labels."""

    title: str
    shape: str
    rows: Axis
    columns: Axis
    cells: list[list[Cell]]
    note: str = ""
    quantity: Quantity | None = None
    turned: bool = False  # its columns are samples, or for weights, inputs
    sign: str = ""  # such as @ or →, which relates it to the grid before

    def transposed(self) -> "Grid":
        cells = [list(column) for column in zip(*self.cells, strict=True)]
        return self._replace(rows=self.columns, columns=self.rows, cells=cells, turned=not self.turned)

    def after(self, sign: str) -> "Grid":
        return self._replace(sign=sign)

    def parts(self, widths: list[int], room: int) -> Iterator["Grid"]:
        """The grid split between its columns, of these widths, if the page is too narrow for all of them."""
        for start, stop in runs(widths, room):
            yield self._replace(
                sign="" if start else self.sign,
                shape="continued" if start else self.shape,
                columns=Axis(self.columns.labels[start:stop], self.columns.numbers[start:stop]),
                cells=[row[start:stop] for row in self.cells],
                note=self.note if stop == len(widths) else "",
            )


class Grids(NamedTuple):
    """Matrices that belong side by side."""

    grids: list[Grid]


class Working(NamedTuple):
    """Lines of arithmetic."""

    equations: "list[Equation]"
    title: str = ""
    sample: int | None = None  # if they are all about one


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]
    align: str  # a letter for each column: l or r


class Drawings(NamedTuple):
    """Pictures that belong side by side."""

    drawings: dict[str, list[str]]  # under each caption, lines of block characters, all of one length


Block: TypeAlias = (
    "Heading | Paragraph | Verbatim | PageBreak | Grids | Working | Table | Drawings | Diagram | AnswerForm"
)
Document: TypeAlias = list[Block]
