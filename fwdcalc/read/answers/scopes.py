"""Which cells of its step an entry stands for, going by its labels, the headings above it and the options."""

from collections.abc import Iterable, Iterator

from fwdcalc.core.steps import CLASS, LOSS, LOSSES, Quantity
from fwdcalc.errors import InputError, counted
from fwdcalc.read.answers.cells import class_cells
from fwdcalc.read.answers.entry import Axis, Entry, Header, Labels
from fwdcalc.read.answers.names import Names
from fwdcalc.read.answers.rows import Reading, without_last_words
from fwdcalc.read.answers.shapes import Fit, Scope, fit_rows, fit_text, misfit
from fwdcalc.read.text.matrix import Cells, Token
from fwdcalc.read.text.pasted import Line


class Scopes:
    """`narrowed` has the sample and the neuron that all the answers are about, if they are about one."""

    def __init__(self, names: Names, samples: int, narrowed: Labels) -> None:
        self.names = names
        self.samples = samples
        self.narrowed = narrowed
        self.in_columns = names.network.notation.in_columns

    def picked(self, quantity: Quantity, labels: Labels) -> Scope:
        """The cells of a step that labels pick."""
        sample = labels.get("sample")
        neuron = None if quantity in (CLASS, LOSS, LOSSES) else labels.get("neuron")
        return Scope(
            [self._index(quantity, "sample", sample)] if sample else range(self.samples),
            [self._index(quantity, "neuron", neuron)] if neuron else range(self.names.width(quantity)),
            self.in_columns,
        )

    def fitted(self, entry: Entry) -> tuple[Scope, Fit]:
        """The narrowest scope that the values fit: a heading or an option gives way to a whole matrix."""
        name, section = self.names.shown(entry.quantity), dict(entry.section)
        if section.get("neuron", 0) > self.names.width(entry.quantity):  # a heading of the layer before
            del section["neuron"]
        choices = [self.narrowed | section, section, self.narrowed, {}]
        for around in (each for position, each in enumerate(choices) if each not in choices[:position]):
            scopes = self._scopes(entry, around | entry.labels)
            found = [(scope, fit) for scope in scopes if (fit := self._fit(entry, scope))]
            if len(found) > 1 and [*map(list, found[0][0][:2])] != [*map(list, found[1][0][:2])]:
                hint = f"say which, as in `{name} sample 1:` or `{name} neuron 1:`"
                raise InputError(f"the number after {name} may be a sample's or a neuron's", hint=hint)
            if found:
                return found[0]
        if "column" in entry.labels:  # then the `(2,3)` of `Z1(2,3)` was its shape
            return self.fitted(entry._replace(labels={}))
        assert not isinstance(entry.values, Cells)  # those are known to fit
        scope = next(self._scopes(entry, choices[0] | entry.labels), None)
        if scope is None:
            raise InputError(f"{name} has no sample or neuron {entry.labels['row']}")
        error, line = misfit(entry.values, scope, name)
        raise error.at(entry.at(line))

    def _size(self, quantity: Quantity, axis: Axis) -> int:
        return self.samples if axis == "sample" else self.names.width(quantity)

    def _index(self, quantity: Quantity, axis: Axis, number: int) -> int:
        if number > (size := self._size(quantity, axis)):
            message = f"there is no {axis} {number}: {self.names.shown(quantity)} has {counted(size, axis)}"
            raise InputError(message)
        return number - 1

    def _scopes(self, entry: Entry, labels: Labels) -> Iterator[Scope]:
        """One scope, or two if a bare number may count samples or neurons."""
        axes: tuple[Axis, Axis] = ("neuron", "sample") if self.in_columns else ("sample", "neuron")
        options: list[Labels] = [{}]
        if "column" in labels:
            options = [{axes[0]: labels["row"], axes[1]: labels["column"]}]
        elif "row" in labels:
            free = [axis for axis in axes if axis not in labels]
            options = [
                {axis: labels["row"]} for axis in free if labels["row"] <= self._size(entry.quantity, axis)
            ]
        for option in options:
            scope = self.picked(entry.quantity, labels | option)
            yield self._under(entry.header, scope, entry.quantity) if entry.header else scope

    def _under(self, header: Header, scope: Scope, quantity: Quantity) -> Scope:
        columns = [
            None if number is None else self._index(quantity, header.axis, number)
            for number in header.numbers
        ]
        if header.axis == "sample":
            return Scope(columns, scope.neurons, in_columns=True, labelled=True)
        return Scope(scope.samples, columns, in_columns=False, labelled=True)

    def _fit(self, entry: Entry, scope: Scope) -> Fit | None:
        if entry.transposed and not scope.labelled:
            scope = scope._replace(in_columns=not scope.in_columns)
        if isinstance(entry.values, Cells):
            return fit_rows(Reading(entry.values.rows), scope)
        if entry.quantity == CLASS:
            classes = self.names.classes
            cells = [
                Token(text, line.number, 0)
                for line in entry.values
                for text in class_cells(line.text, classes)
            ]
            return fit_rows(Reading([cells]), scope) if len(cells) == len(scope.samples) else None
        name = self.names.shown(entry.quantity)
        versions = entry.values, self._unlabelled(entry, entry.values), without_last_words(entry.values)
        return next(filter(None, (fit_text(lines, scope, name) for lines in versions if lines)), None)

    def _unlabelled(self, entry: Entry, lines: list[Line]) -> list[Line]:
        """A labelled table's rows without the classes that begin them, as those may be digits. Else none."""
        parts = [line.text.strip().replace("\t", " ", 1).partition(" ") for line in lines]
        has_labels = entry.header or "sample" in entry.labels
        if not has_labels or [part[0] for part in parts] != list(self.names.neuron_names(entry.quantity)):
            return []
        return [line._replace(text=part[2]) for line, part in zip(lines, parts, strict=True)]


def counted_from_one(entries: list[Entry]) -> list[Entry]:
    """A sheet that has a sample 0 counts its samples from 0; and likewise its neurons, and bare numbers."""

    def all_labels(entry: Entry) -> Iterable[tuple[Axis, int | None]]:
        header = [(entry.header.axis, number) for number in entry.header.numbers] if entry.header else []
        return [*entry.labels.items(), *entry.section.items(), *header]

    from_zero = {axis for entry in entries for axis, number in all_labels(entry) if number == 0}
    if from_zero & {"row", "column"}:
        from_zero |= {"row", "column"}

    def shifted(labels: Labels) -> Labels:
        return {
            "neuron" if axis == "named" else axis: number + (axis in from_zero)
            for axis, number in labels.items()
        }

    def shifted_header(header: Header) -> Header:
        numbers = [
            None if number is None else number + (header.axis in from_zero) for number in header.numbers
        ]
        return Header("neuron" if header.axis == "named" else header.axis, numbers)

    return [
        entry._replace(
            labels=shifted(entry.labels),
            section=shifted(entry.section),
            header=shifted_header(entry.header) if entry.header else None,
        )
        for entry in entries
    ]
