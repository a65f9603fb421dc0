"""The head of a line: the labels and the name that stand before its values."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fwdcalc.read.answers.cells import SPREADSHEET_ERROR, is_value
from fwdcalc.read.answers.entry import Labels
from fwdcalc.read.answers.names import GIVEN, Found, Names, label_at
from fwdcalc.read.answers.rows import tokens
from fwdcalc.read.text.matrix import TRANSPOSE_MARK

MAX_HEAD_WORDS = 30

# A name counts after these words and between them. In `the error of A1` or `target output` it does not.
_FILLERS = frozenset(
    """
    a after an and answer answers approximately are as at be becomes broadcast calculate calculated compute
    computed continued equal equals final finally find follows for found gave get gives given giving got have
    hence here i in is it layer matrix model model's my network network's next now obtain ok okay our
    predicted print result results rounded should so step the then therefore this thus value values
    vector was we well yields
    """.split()  # noqa: SIM905
)
_GAP = re.compile(r"(?:[ \t,;:.!()→⇒]|->|=>|-(?= [^\W\d]))*")
_WORD = re.compile(
    r"(?P<question>(?:step|question|part|q|table) ?\d{1,2}(?!\.\d)(?: ?\([a-z]\)| [a-z]\)|[a-z]?\b))"
    r"|values? of\b"
    r"|of(?: the)? (?=layer|hidden|output l|sample|neuron|first|second|network)|[^\W\d][\w'-]{0,40}",
    re.I,
)
_SIZES = r"\(\d{1,6}(?:, ?\d{0,6}| ?[x×] ?\d{1,6})\)"
_SHAPE = re.compile(
    rf"[ \t]*(?:{_SIZES}(?: (?:@|→|->) {_SIZES})*|\d{{1,6}} ?[x×] ?\d{{1,6}})"
    r"(?= *(?:[:=≈\[]|\t *\[|[,;\t]*$))"
)
_REMARK = re.compile(r" *\((?:[^()\d]{1,80}\)|[^()]{1,80}\)(?= ?[:=≈]))| - [^\W\d]{2}[^\d:=]{0,60}(?=[:=]|$)")
_TURNED = re.compile(TRANSPOSE_MARK + r"(?!\w)")
_NEXT_STATEMENT = re.compile(
    r"(?:[,;{]|[\])]:?|(?<![\w^])\d{1,30}%?\.?(?= ))[ \t]{0,9}"
    r"(?:(?:and|so|then|the|final|finally|→|⇒|->|=>) ){0,4}(?=[^\W\d])"
)
_NEXT_CLAUSE = re.compile(r"(?<=[\w\])%])(?:[.!] (?=[A-Z][a-z]*,? [^\W\d])|, (?=(?:which|so|giving) ))")
_DATE = re.compile(
    r"(?<![\d.,])(?:\d{1,4}([-./])\d\d?\1\d{2,4}"
    r"|(?:\d\d?(?:\.|st|nd|rd|th)? [^\W\d]{3,9}|[^\W\d]{3,9} \d\d?),? 20\d\d)(?![.,]?\d)"
)
_AS_HEADING = re.compile(  # a whole line that comes down to one name
    r"""^(?: [^=:]{1,200}[ ](?:gives|get|yields)[ ](?P<made>\w{1,12}\d:)  # Adding b2 to it gives Z2:
           | [ ]*round\((?P<rounded>\w{1,12}),[ ]?\d+\)                    # round(Z2, 4)
           | (?P<named>[aA]\d)[ ](?:after[ ])?(?i:relu|sigmoid|tanh|softmax):? )$""",
    re.VERBOSE,
)
_OPERATOR = re.compile(r"[@*·×+/^]|\w\(| - ")


class Head(NamedTuple):
    name: Found | None
    typed: str  # the name as it was written
    before: Labels  # the labels before the name; all of them, if there is none
    after: Labels
    rest: str
    transposed: bool = False
    past_name: str = ""  # all that follows the name, where a table's first row has its columns' labels


def statements(text: str, names: Names) -> Iterator[str]:
    """A line in parts: a paragraph's clauses, each cut before every further `name =` or `label:`."""
    for clause in _NEXT_CLAUSE.split(text) if re.search(r"[=≈]|\d\.\d", text) else [text]:
        yield from _assignments(clause, names)


def _assignments(text: str, names: Names) -> Iterator[str]:
    start = 0
    for gap in _NEXT_STATEMENT.finditer(text) if re.search("[:=≈]| is | are ", text) else ():
        ahead = text[gap.end() : gap.end() + 60]
        name, label = names.at(ahead), label_at(ahead, 0, names.depth)
        end = label[1] if label else name.end if name else 0
        is_key = end or re.match(r"(?i)(?:student|name|id)\b", ahead)
        is_key = is_key or (gap[0][0] in ",;" and re.match(r"[hy]\d", ahead))  # a neuron, and no factor
        follows_values = re.search(r"[:=≈\]]|\.\d", text[start : min(gap.end(), start + 200)])
        if (
            is_key
            and follows_values
            and re.match(r"(?: ?\w{2,7}){0,2} {0,3}[:=≈]| (?:is|are) [-\d.\[(]", ahead[end:])
        ):
            yield text[start : gap.start()] + re.sub(r"[^\d\])%]", "", gap[0])
            start = gap.end()
    yield text[start:]


def head_of(text: str, names: Names) -> Head:
    """Read words from the left, as far as the values or an `=`."""
    text = _AS_HEADING.sub(lambda match: match["made"] or match["rounded"] or match["named"], text)
    head = Head(None, "", {}, {}, text)
    position, word = 0, ""  # `word` is one just before this place that gives a name another meaning
    for _ in range(MAX_HEAD_WORDS):
        gap = _GAP.match(text, position)
        assert gap
        start = gap.end()
        signed = head.name is not None and ":" in text[len(text) - len(head.rest) : gap.end()]
        word = "" if re.search(r"[,:.;!→⇒>\t]| [(-]", gap[0]) else word
        label = None if word else label_at(text, start, names.depth)
        name = None if label else names.at(text, start)
        if name and not _may_be_name(name, head, word, text):
            name = None
        if label:
            position = label[1]
            head = (
                head._replace(after=head.after | label[0])
                if head.name
                else head._replace(before=head.before | label[0])
            )
        elif name:
            turned = _TURNED.match(text, name.end)
            position = turned.end() if turned else name.end
            if not (head.name and head.name.is_symbol):
                head = head._replace(
                    name=name,
                    typed=text[start : name.end],
                    transposed=bool(turned),
                    past_name=text[position:],
                )
        elif (match := _WORD.match(text, start)) and (match["question"] or not is_value(match[0])):
            position = match.end()
            is_filler = match[0].lower() in _FILLERS or " " in match[0] or match["question"]
            word = (
                ""
                if is_filler and not (word and match[0].lower().split()[0] in ("the", "layer", "of"))
                else match[0]
            )
            if head.name and (signed or word):
                break
            if not head.name or word:
                continue
        else:
            break
        position = _past_remarks(text, position, names)
        head = head._replace(rest=text[position:])
    if head.name and not re.match(
        r"\)? ?[:=≈,;\t→]|[ ).]*$| *(?:->|(?:- )?[-+~]? ?[\d.\[(_?])| (?i:nan|inf)| \w+\(-?\d", head.rest
    ):
        return Head(None, "", {}, {}, text)  # the name is only mentioned
    return head


def values_in(rest: str) -> str:
    """What follows a head, without its sign, and without a formula such as `X @ W1 + b1 =`."""
    if rest.startswith(" - "):  # this dash may be the sign: the whole sheet tells
        return rest[1:]
    rest = re.sub(r"^\)?(?: ?(?::=?|=>?|≈|→|->))* ?[,;\t]?", "", rest, count=1)
    formula, sign, result = rest.partition("=")
    if sign and not re.search(r"\.\d|[\[,;\t] ?-?\d|^[ \d]*$", re.sub(r"\^\[\w\]|max\(0", "", formula)):
        return values_in(sign + result) if formula.strip() and len(rest) < 2000 else result
    return re.sub(r"^- ", "-", rest)


def is_formula(text: str) -> bool:
    """`sigmoid(Z1)  (2, 3)` says how the values are made, and gives none."""
    text = re.sub(rf"{_SIZES}|[_^][\[(]\w[\])]|{SPREADSHEET_ERROR}|(?i:\bn/a\b)", "", text[:200])
    has_values = re.search(r"=|[,;\t] ?-?\d", re.sub(r"\([^()]*\)|\[\w+[,;] \w+\](?= @|\s*$)", "", text))
    return bool(
        _OPERATOR.search(text)
        and re.search(r"[^\W\d]", text)
        and not (has_values or re.search(r"\d\.\d", text))
    )


def is_row(text: str) -> bool:
    """Whether a line is values rather than prose: `0.5 O.6 abc` is, and `Week 3` is not."""
    text = _DATE.sub("date", text)
    words = tokens(text)
    values = [word for word in words if is_value(word)]
    if not words:
        return bool(re.search(r"[][]", text))
    has_decimals = bool(re.search(r"\d[.,]\d", text))
    if has_decimals and re.match(r"[\s\[(≈]*[-+]?\d*[.,]\d", text) and is_value(words[0]):
        return True
    return 2 * len(values) + has_decimals > len(words)


def _may_be_name(name: Found, head: Head, word: str, text: str) -> bool:
    if name.quantity == GIVEN or not name.is_symbol:
        is_letter = name.end == 1 or not text[name.end - 2].isalpha()
        if is_letter and re.match(r" [^\W\d]", text[name.end : name.end + 2]) and not name.is_symbol:
            return False  # the article in `A neuron`
    if head.name:  # a symbol may follow a word for it, as in `Output (A2)`, or the other way round
        follows_sign = ":" in text[len(text) - len(head.rest) : name.end]
        is_assigned = bool(re.match(r"\)? ?(?:[:=≈]|$)", text[name.end : name.end + 3]))
        return (
            name.quantity != GIVEN
            and not re.search(r"- \w$", text[: name.end])  # `A2 - y` is a difference
            and head.name.is_symbol != name.is_symbol
            and (is_assigned or not follows_sign)
        )
    return not word or name.quantity == GIVEN


def _past_remarks(text: str, position: int, names: Names) -> int:
    """Past a shape, or a remark in parentheses that holds no name or label."""
    for _ in range(3):
        match = _SHAPE.match(text, position) or _REMARK.match(text, position)
        if not match:
            break
        inside = position + len(match[0]) - len(match[0].lstrip(" (-"))
        name = names.at(text, inside)
        if (name and name.is_symbol and name.quantity != GIVEN) or set(
            dict((label_at(text, inside, 0) or [{}])[0])
        ) - {"layer"}:
            break
        position = match.end()
    return position
