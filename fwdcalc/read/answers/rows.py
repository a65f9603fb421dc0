"""Untidy text as rows of cells. It can often be split in several ways, and the step's shape picks one."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fwdcalc.read.answers.cells import is_value
from fwdcalc.read.text.matrix import TRANSPOSE_MARK, Token
from fwdcalc.read.text.pasted import Line

Rows = list[list[Token]]

_JOINER = "\0"  # a space within a cell
_COMMA = "\1"  # and a comma within one
_LIST_IN_FIELD = re.compile(r"(?<![^\t;\n]) ?[-\d.]+(?:(?:, [-\d.]+)+|(?:,[-\d.]+){2,}) ?(?![^\t;\n])")
_PLAIN = r"[^][(),;\s]"
_INSIDE = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)"
# Parentheses belong to a cell where they are part of its working: `max(0, -2) = 0`, `(0.5)(0.6) = 0.3`.
_CELL = rf"(?:{_PLAIN}|\(-[\d.]+\)|\([^(),\s]*\)(?=\()|{_INSIDE}(?=[-+*×·/^=≈]))(?:{_PLAIN}|{_INSIDE})*"
_TOKEN = re.compile(rf"{_CELL}|[][(),;\t\n]")
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            r"(?<![\w)])\((?:[^\W\d]{2}|I |\d+ ?(?:[^\W\de]{2}|[ds]\.))"
            r"[^()\n]{0,60}(?<!nan)(?<!inf)\)(?![-+*/=≈])|[✓✔✗✘]",
            " ",
        ),
        (r"(?<=\d) \([\d.,]+ ?%\)(?![-+*/=≈])| [:;]-?[)(D]$|[☀-⛿✅\U0001f300-\U0001faff]", " "),
        (
            r"(?i)(?<=[\d\])%]),? (?:correct |rounded )?to \d+ ?"
            r"(?:decimal|significant|sig\b|d\.?p|s\.?f)[a-z. ]{0,20}",
            " ",
        ),
        (r"(?<=[\d\])%]) +(?:←|⇐|<-+) ?[^\W\d][^\d\n]{0,80}$", ""),
        (r"(?i)\b(?:about|approx(?:imately|\.)?|roughly) ", "≈"),
        (r"(?:, )?\band\b", ","),
        (r"(?<=[\])]) ?\.(?!\w)", ""),
        (r" {2,}", " "),
        (r"(?<=\d) %(?! ?[^\W\d])", "%"),
        (r"(?<=\d) ?x ?(?=[\d(-])", "×"),
        (r"(?<=[^\s,;\[(]) ?([=*×·/^@]) ?|(?<=[^\s,;\[(]) ([-+]) (?=[\w(.-])", r"\1\2"),
        (r"(^|[,;\[(=≈\t] ?)([-+]) (?=[\d.])", r"\1\2"),
        (r"([≈~]) (?=[-+.\d])", r"\1"),
        (r"(\)|[\w)][-+*×·/^][\d.]{1,30}) ≈", r"\1≈"),
    )
]
# Beside a word, or beside a point, a space may be within a cell: `not sure`, `0.5 or 0.6`, `0. 67`.
_SPACE_IN_CELL = re.compile(r"(?<=[^\W\d]{2}) (?=\w)|(?<=[\w%?!]) (?=[^\W\d]{2})|(?<=\d\.) (?=\d+(?![\d.]))")
_LAST_WORDS = re.compile(r"(\.\d+[\])%]*),?[ \t]+(?:->|→|=>)? ?[^\W\d]+(?![\w.])(?:(?![.,]\d)[^][\n]){0,80}$")
_TRANSPOSED = re.compile(rf"(?<=[\])]){TRANSPOSE_MARK}(?=[\s;,.]*\Z)")
_COLUMNS = re.compile(rf"(?:[\s,;]*[\[(][^][()]*[\])]{TRANSPOSE_MARK})+[\s;,.]*")


class Reading(NamedTuple):
    rows: Rows
    transposed: bool = False  # by a mark after its last bracket


def tidied(text: str) -> str:
    """Without remarks, and with no space inside a cell's working."""
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text


def without_last_words(lines: list[Line]) -> list[Line]:
    """Each line as far as its last decimal, where words follow that: `0.68 i think`, `0.78 -> class 1`."""
    return [line._replace(text=_LAST_WORDS.sub(r"\1", line.text)) for line in lines]


def tokens(text: str) -> list[str]:
    """The cells and words of one line."""
    return [token for token in _TOKEN.findall(tidied(text)) if token not in "[](),;\t\n"]


def readings(lines: list[Line], widths: tuple[int, ...], decimal_commas: bool) -> Iterator[Reading]:
    """Each way to split the lines, the most literal first. A row is likely to have one of the `widths`."""
    text = "\n".join(tidied(line.text) for line in lines)
    if decimal_commas:
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    text = _after_working(text)
    text, marks = re.subn(TRANSPOSE_MARK if _COLUMNS.fullmatch(text) else _TRANSPOSED, "", text)
    groups = len(re.findall(r"[\[(][^][()]*(?:[\])]|(?=[\[(]))", re.sub(r"[\[(](?=\s*[\[(])", "", text)))
    bracketed = "[" in text
    joined = _SPACE_IN_CELL.sub(_JOINER, text)
    joined = re.sub(
        r"(?<![\d.])(\d{1,20}\.\d{1,20}) ≈(?=-?(\d{1,20}\.?\d{0,20}))", _joined_if_rounded, joined
    )
    working_joined = re.sub(r"[^][,;\t\n]+", _joined_if_working, joined)
    for version in dict.fromkeys([text, joined, working_joined, _lists_joined(text)]):
        spaced = _split(version, lines, wrapping=False)
        rows = _without_gaps(spaced)
        ways = [rows]
        if groups > 1:  # a row in brackets of its own may run over several lines
            ways.insert(0, _without_gaps(_split(version, lines, True)))
        elif (groups or ",\n" in text) and ";" not in text and _may_be_wrapped(rows, widths):
            ways.append([[cell for row in rows for cell in row]])
        for each in [*ways, *(_between_gaps(spaced, width) for width in widths)]:
            if each:
                yield Reading(each, bool(marks))
        if not bracketed:
            yield from (Reading(each) for each in _without_labels(rows, spaced, widths))
    if len(lines) == 1 and " / " in lines[0].text and "=" not in text:  # between rows, if not in fractions
        slashed = [lines[0]._replace(text=lines[0].text.replace(" / ", ";"))]
        for reading in readings(slashed, widths, decimal_commas):
            if len(reading.rows) > 1 and len(reading.rows[0]) > 1:
                yield reading


def _joined_if_rounded(pair: re.Match[str]) -> str:
    """`0.56955 ≈0.57` is one cell, but `0.57 ≈0.66` is two."""
    is_rounded = len(pair[2]) < len(pair[1]) and abs(float(pair[1]) - float(pair[2])) < 0.1
    return f"{pair[1]}≈" if is_rounded else pair[0]


def _joined_if_working(field: re.Match[str]) -> str:
    working, sign, result = field[0].rpartition("=")
    return working.strip().replace(" ", _JOINER) + sign + result


def _lists_joined(text: str) -> str:
    """A list in one field of a spreadsheet is one cell, where most fields hold one value."""
    joined, lists = _LIST_IN_FIELD.subn(
        lambda m: m[0].strip().replace(" ", _JOINER).replace(",", _COMMA), text
    )
    return joined if re.search("[\t;]", text) and 2 * lists < len(re.findall(r"[^\t;\n]+", text)) else text


def _after_working(text: str) -> str:
    """What follows the last `=` that is about the whole matrix, with as many lines as before."""
    depth = start = 0
    has_working = bool(re.search(r"[\d)][+*×·]|\w\(", text))  # else a `≈` that begins a line is its cell's
    for sign in re.finditer(r"[][()=≈]", text):
        depth = max(0, depth + (sign[0] in "[(") - (sign[0] in "])"))
        before, after = text[max(0, sign.start() - 4) : sign.start()], text[sign.end() : sign.end() + 60]
        if sign[0] in "=≈" and not depth:
            begins_line = before.rstrip(" \t").endswith("\n") and (sign[0] == "=" or has_working)
            if (
                begins_line
                or re.search(r"\][.^T']*\s*$", before)
                or re.match(r" ?(?:\n|\[|\([^()]*,)", after)
            ):
                start = sign.end()
    return "\n" * text.count("\n", 0, start) + text[start:]


def _split(text: str, lines: list[Line], wrapping: bool) -> Rows:
    """Brackets and new lines end rows. An empty cell stands wherever two separators meet."""
    rows: Rows = []
    run: list[Token] = []  # the cells and separators since the last row ended
    position, is_open = 0, False
    for token in _TOKEN.findall(text + "\n"):
        if token in "[]()" or (token == "\n" and not (wrapping and is_open)):
            rows += _rows_of(run) if run else []
            run, is_open = [], token in "[("
        elif token != "\n":
            run.append(Token(token.replace(_JOINER, " ").replace(_COMMA, ","), lines[position].number, 0))
        position += token == "\n"
    return rows + _rows_of(run)


def _rows_of(run: list[Token]) -> Rows:
    """Semicolons and tabs separate cells, unless several cells stand between two: then they separate rows."""
    for separator in ";\t":
        if any(cell.text == separator for cell in run):
            parts = [
                list(part)
                for apart, part in groupby(run, lambda cell: cell.text == separator)  # noqa: B023 if not apart
            ]
            if any(sum(cell.text not in ",;\t" for cell in part) > 1 for part in parts):
                return [row for part in parts for row in _rows_of(part)]
    row, filled = [], False
    for cell in run:
        if cell.text not in ",;\t":
            row.append(cell)
        elif not filled:
            row.append(cell._replace(text=""))
        filled = cell.text not in ",;\t"
    if run and not filled:
        row.append(run[-1]._replace(text=""))
    return [row] if any(cell.text for cell in row) else []


def _without_gaps(rows: Rows) -> Rows:
    return [[cell for cell in row if cell.text] for row in rows]


def _may_be_wrapped(rows: Rows, widths: tuple[int, ...]) -> bool:
    """Whether these may be the lines of one long list."""
    return len(rows) > 1 and (1 in widths or len(rows[-1]) < len(rows[0]) > max(widths))


def _between_gaps(rows: Rows, width: int) -> Rows:
    """Rows with empty cells in them, if there is just one place for a table of this width."""
    filled = [column for row in rows for column, cell in enumerate(row) if cell.text]
    if not filled:
        return []
    starts = range(max(0, max(filled) - width + 1), min(min(filled), min(map(len, rows)) - width) + 1)
    return [row[starts[0] : starts[0] + width] for row in rows] if len(starts) == 1 else []


def _without_labels(rows: Rows, spaced: Rows, widths: tuple[int, ...]) -> Iterator[Rows]:
    """Without a first row that counts the columns, or a first column that counts or names the rows."""
    if len(rows) < 2:
        return
    has_decimals = any("." in cell.text for row in rows[1:] for cell in row[1:] or row)
    corner = not is_value(rows[0][0].text)
    for skip in (0, 1) if _counts(rows[0][corner:]) else (0,):
        if skip and has_decimals:
            yield rows[1:]
        first = [row[0] for row in rows[skip:]]
        # Among whole numbers, a first column of 1, 2 is no evidence by itself.
        if (_counts(first) and (skip or has_decimals)) or not any(is_value(cell.text) for cell in first):
            yield [row[1:] for row in rows[skip:]]
            rest = [row[row.index(cell) + 1 :] for row, cell in zip(spaced[skip:], first, strict=True)]
            yield from filter(None, (_between_gaps(rest, width) for width in widths))


def _counts(cells: list[Token]) -> bool:
    texts = [cell.text.rstrip(".:") for cell in cells]
    return any(texts == [str(start + step) for step in range(len(texts))] for start in (0, 1))
