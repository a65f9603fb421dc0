"""Gathering results into groups, a line at a time: each takes its name, and its row's and column's labels."""

import re
from itertools import count, pairwise

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.sheet import Answer
from fwdcalc.core.steps import CLASS, INPUT
from fwdcalc.read.answers.headers import Header, header_of, labels_above
from fwdcalc.read.answers.names import GIVEN, PREDICTION, Label, Names, counting
from fwdcalc.read.answers.naming import Group, Naming
from fwdcalc.read.answers.results import SEPARATORS, Item, Stated

MAX_UNREAD = 14  # characters of a cell that was meant as a value; anything longer is prose
MAX_SAMPLES = 100  # that are told apart by their inputs
_EDGE = Item("")  # of a line


def groups_of(lines: list[list[Item]], names: Names, text: str, name: Label, inputs: Matrix) -> list[Group]:
    """`name` is that of the first values, if the text does not give it."""
    reader = _Reader(names, text, Naming(name), inputs)
    titles = [0, *map(reader.sample_in_title, lines), 0]
    for at, (line, below) in enumerate(pairwise([*lines, []])):
        before, own, after = titles[at : at + 3]  # several in a row only list the problem's samples
        reader.read(line, {item.kind for item in below}, title=0 if before or after else own)
    labels = [label for group in reader.naming.groups for label in (group.label, group.section)]
    from_zero = {axis for label in labels for axis, n in label.items() if n == 0 or n in ((0,), (0, 0))}
    for label in labels:  # a sheet that has a sample 0 counts its samples from 0, and so on
        if "sample" in from_zero and "sample" in label:
            label["sample"] += 1
        if "neuron" in from_zero and "neuron" in label:
            label["neuron"] += 1
        if "index" in from_zero and "index" in label:
            label["index"] = tuple(number + 1 for number in label["index"])
        if "fed" in label:
            label["sample"] = label["fed"]
    return reader.naming.groups


class _Reader:
    def __init__(self, names: Names, text: str, naming: Naming, inputs: Matrix) -> None:
        self._names, self._text, self.naming = names, text, naming
        self._samples = [*map(tuple, inputs.tolist())] if 1 < len(inputs) <= MAX_SAMPLES else []
        self._headers: list[Header] = []
        self._turn = 0  # the sample that the next row of a table should have
        self._last: Stated | None = None
        self._is_in_aside = False  # a bracket that holds prose
        self._numbers, self._row, self._last_line = count(), 0, 0

    def read(self, line: list[Item], kinds_below: set[str], title: int) -> None:
        naming, kinds = self.naming, {item.kind for item in line}
        is_after_a_gap = line[0].tokens[0].line > self._last_line + 1
        self._last_line = line[-1].tokens[-1].line
        if kinds <= {"rule", "comment", "…", *SEPARATORS}:
            return
        if naming.heads_weights and not (is_after_a_gap or naming.has_values) and kinds <= {"word", "|"}:
            self._headers = []
            return
        if is_after_a_gap and naming.has_values:
            self._headers = []
            naming.loosen()
        header = header_of(line, self._names, self._text, is_ruled="rule" in kinds_below <= {"rule", "|"})
        if header and line[-1].text.lower().startswith("class ") and not kinds_below & {"chain", "rule"}:
            header = None  # `Class 1, Class 0` are answers, where they head no table
            naming.rename({"step": CLASS.step})
        columns = [] if header else labels_above(line, self._headers, self._text)
        if header:
            above = [] if naming.has_values or header.is_title else self._headers[-1:]
            self._headers, self._turn = [*above, header], 0
            if header.name or naming.has_values:
                naming.rename(header.name)
        elif title:
            naming.rename({})
            naming.labels["sample"] = title
        else:
            self._take_items(line, columns, self._inputs_of(line, columns))
            self._headers *= naming.line_has_values or bool(naming.labels)
        naming.labels_go_on &= not (columns and naming.line_has_values)
        naming.end_line()

    def sample_in_title(self, line: list[Item]) -> int:
        """The number of the sample whose inputs are all that a line such as `a) x = (0, 1)` has; or 0."""
        typed = self._text[line[0].tokens[0].start : line[-1].tokens[-1].end]
        if not (self._samples and re.search(r"(?i)\b(?:x_?1?|inputs?)\b|^[^=]*[)\]]:$", typed[:200])):
            return 0
        numbers = re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?", re.sub(r"^[^\d=(]*\d+[:.)] ", "", typed))
        values, labels = tuple(map(float, numbers)), (self._names.of_item(item) for item in line)
        is_of_inputs = all(each.get("step") in (GIVEN, INPUT) for each in labels if each)
        return self._samples.index(values) + 1 if is_of_inputs and self._samples.count(values) == 1 else 0

    def _inputs_of(self, line: list[Item], columns: list[Label]) -> list[Item]:
        """The inputs that start a line, as a vector or under their names. They say which sample it is."""
        valued = [at for at, item in enumerate(line) if item.rows]
        named = [line[at] for at in valued if columns and columns[at].get("step") in (GIVEN, INPUT)]
        is_first = valued[1:] and not any("step" in self._names.of_item(each) for each in line[: valued[0]])
        vector = [line[valued[0]]] if is_first and not (self.naming.name and self.naming.is_heading) else []
        items = named or [item for item in vector if self._names.of_item(item).get("step", INPUT) is INPUT]
        values = tuple(result.value for item in items for row in item.rows for result in row)
        if len(values) < 2 or len(items) == len(valued) or self._samples.count(values) != 1:
            return []
        sample = self._samples.index(values)
        for result in (result for item in line for row in item.rows for result in row):
            result.sample = sample
        if named and self._turn == sample:  # a table in order is read by its columns
            self._turn += 1
            return []
        self._turn, self.naming.labels["fed"] = -1, sample + 1
        return items

    def _take_items(self, line: list[Item], columns: list[Label], inputs: list[Item]) -> None:
        """Where nothing of use stands between two separators, that cell is unread."""
        naming, self._row, cell = self.naming, next(self._numbers), next(self._numbers)
        unused: list[Item] | None = []  # the items of this cell, until one of them is of use
        for item, column in zip(line, columns, strict=False):
            if "heads" in column and (match := re.fullmatch(r"(\d{1,6})(\.0)?", item.text)):
                named = column["heads"] == "neuron" and self._names.outputs.get(item.text)
                naming.labels |= {"named": named} if named else counting(column["heads"], int(match[1]))
        for at, (before, item) in enumerate(pairwise([_EDGE, *line])):
            after = line[at + 1] if at + 1 < len(line) else _EDGE
            column = columns[at] if columns else {}
            self._is_in_aside = item.kind == "(" or (self._is_in_aside and at > 0 and item.kind != ")")
            if item.kind in SEPARATORS:
                self._add_filler(unused, cell, column)
                unused, cell = [], next(self._numbers)
            elif any(item is each for each in inputs):
                unused = None
            elif rows := self._rows(item, before, after, column):
                is_matrix = bool(item.chain and item.chain[-1].entries)
                self._add(rows, cell, column, before.kind == "dash", is_matrix)
                unused = None
            elif item.kind in (":", "=") or self._names.of_item(item):
                unused = [] if item.kind in (":", "=") else None
            elif unused is not None:
                unused.append(item)
            is_a_break = before.kind == "chain" and item.kind in ("word", "other", "/", "→", "<")
            if is_a_break or (item.kind == ";" and not columns):
                self._row = next(self._numbers)
        self._add_filler(unused or None, cell, columns[-1] if columns else {})

    def _add(
        self, rows: list[list[Stated]], cell: int, column: Label, has_dash: bool, is_matrix: bool
    ) -> None:
        rows[0][0].has_dash = has_dash and not is_matrix
        for row in rows:
            self._row = next(self._numbers) if is_matrix else self._row
            for result in row:
                result.row, result.cell = self._row, next(self._numbers) if is_matrix else cell
            self.naming.group(column).results += row
            self._last = row[-1]
        self.naming.has_values = self.naming.line_has_values = True

    def _add_filler(self, items: list[Item] | None, cell: int, column: Label) -> None:
        tokens = [t for item in items or () if item.kind not in ("comment", "shape") for t in item.tokens]
        text, naming = self._text[tokens[0].start : tokens[-1].end] if tokens else "_", self.naming
        is_among_values = naming.name and (naming.line_has_values or naming.awaits_values)
        is_a_cell = (is_among_values or column) and "heads" not in column
        if is_a_cell and items is not None and len(text) <= MAX_UNREAD:
            answer = Answer(text, None, None, self._last_line)
            naming.group(column).fillers.append(Stated(answer, tokens, row=self._row, cell=cell))

    def _rows(self, item: Item, before: Item, after: Item, column: Label) -> list[list[Stated]]:
        """The values that an item adds to the group. Any name or label in it is noted."""
        if item.kind != "chain":
            return self._word_as_value(item, after, column) or self._take_word(item, before, after)
        if len(item.tokens) > 1 and (label := self._names.of_item(item)) and "heads" not in label:
            if "is_a_neuron" in label.keys() - self.naming.labels.keys() and self.naming.line_has_values:
                self.naming.rename({})  # as in `z = 0.3, so h1 = 0.57`
                self.naming.labels_go_on = False
            self.naming.take_label(label)
        elif len(item.chain) > 1 and [token.kind for token in item.chain[0].tokens] == ["word"]:
            self.naming.loosen() if self.naming.awaits_values else self.naming.rename({})
        results = [result for row in item.rows for result in row]
        if before.kind == "<" and self._last and results:
            self._last.compared_with = results[0].value
        if before.kind == "<" or ("heads" in column and all(each.value.is_integer() for each in results)):
            return []
        if len(item.chain) > 1 or not results:
            return [*item.rows]
        first, is_bracketed = results[0], item.tokens[0].kind == "("
        if len(results) > 1:  # as in `Sample 2 (0.2, -0.9):`
            is_after_a_label = before.kind == "label" or (before.kind == "word" and after.kind in ":)")
            is_apart = is_bracketed and is_after_a_label
        else:
            is_in_prose = self._is_in_aside or (before.kind == "word" and not self._names.of_item(before))
            is_in_prose |= first.is_whole and after.kind == "word"
            first.is_stated = bool(column) or after.kind == "chain" or not is_in_prose
            if first.is_whole and (after.kind == ":" or (not first.is_stated and after.kind in SEPARATORS)):
                return []  # it numbers a row, as in `Muestra 2;`
            is_a_count = first.is_whole and not first.is_stated
            is_apart = is_a_count or (is_bracketed and before.kind not in (":", "="))
        if is_apart and before.kind not in SEPARATORS:  # there `(0.38)` is a spreadsheet's negative number
            self.naming.add_apart(results)
        return [] if is_apart else [*item.rows]

    def _word_as_value(self, item: Item, after: Item, column: Label) -> list[list[Stated]]:
        """`null`; or a class, where one is wanted."""
        label, text, classes = self.naming.name | column, item.text.casefold(), self._names.classes
        is_named = not label.get("is_loose") and "heads" not in column
        wants_class = is_named and label.get("step") in (CLASS.step, PREDICTION)
        is_class = wants_class and after.kind != ":" and (text in classes or re.fullmatch(r"class \d+", text))
        typed = item.text if is_class else "null" if text in ("null", "none") else ""
        return [[Stated(Answer(typed, None, 0, item.tokens[0].line), [*item.tokens])]] if typed else []

    def _take_word(self, item: Item, before: Item, after: Item) -> list[list[Stated]]:
        naming, leads = self.naming, after.kind in (":", "=")
        label = self._names.of_item(item) if item.kind in ("word", "label") else {}
        is_row_label = before is _EDGE and after.kind in ("→", ":", "chain")
        if is_row_label and naming.heads_weights and after.kind == "chain" and not label.get("is_firm"):
            return []
        if is_row_label and naming.name and naming.is_heading and re.fullmatch(r"x\d{1,6}", item.text):
            label = {"sample": int(item.text[1:])}
        is_before_a_number = after.kind == "chain" and before is not _EDGE
        is_in_a_sentence = is_before_a_number or "word" in (before.kind, after.kind)
        is_a_word = re.fullmatch("[A-Za-z]", item.text) and is_in_a_sentence and not leads
        if is_a_word or not label or "heads" in label:
            if item.kind == "word":  # among other words, `a` and `y` are words too
                naming.take_prose(is_a_name=leads, is_row_label=is_row_label)
            return []
        if "is_a_neuron" in label and (after.kind in SEPARATORS or before.kind == "word"):
            label = {**label, "is_a_neuron": False}
        is_loose = before.kind == "word" and "step" in label and not leads
        naming.take_label({**label, "is_loose": True} if is_loose else label)
        return []
