"""Reading free text, from its characters to groups of results, with one token for what is one thing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fwdcalc.core.trace import Trace
from fwdcalc.read.answers.grammar import Parser
from fwdcalc.read.answers.groups import groups_of
from fwdcalc.read.answers.names import COUNTED, SYMBOL, WORDS, Label, Names
from fwdcalc.read.answers.naming import Group
from fwdcalc.read.answers.results import lines_of, with_exact_result
from fwdcalc.read.answers.stacks import stacked
from fwdcalc.read.text.numbers import plain
from fwdcalc.read.text.tokens import LONE_COMMA, Token, tokens_of

_ONLY_DECIMAL = r"(?<![\d.,])(?:\d+,0\d+|(?<!\[)0,\d{3,})(?![.,]?\d)"  # nobody lists whole numbers so
_CSV = r'(?m)(?![^"]*")(?s:.*?)^[^\W\d][\w ]*(?:,[^\W\d][\w ]*){2,}$'  # a header, and no cell in quotes
_PHRASES = [
    r"(?:output|hidden) layer|class \d{1,6}|[za] \d(?= ?[:=≈])",
    r"[hn]\d+\.\d+(?= *[^\W\d]| {2}|$| *[:=,;|\t])",  # fwdcalc's own name for a neuron of a deep network
    *(words for words in WORDS if " " in words),
]
_SHAPE = re.compile(r"\((\d{1,6}) ?(?:,|[,x×] ?(\d{1,6}))\)|(\d{1,6}) ?[x×] ?(\d{1,6})(?![.,]?\d| ?[-+=)])")


class Parsed(NamedTuple):
    tokens: list[Token]
    groups: list[Group]


def readings(text: str, trace: Trace, name: Label, works_out: bool = False) -> list[Parsed]:
    """One reading; or two, if commas between digits may part values or may be decimal commas."""
    simple, found = plain(text), []
    either = [False, True] if re.search(LONE_COMMA, simple) and not re.match(_CSV, simple) else [False]
    for decimal_commas in [True] if re.search(_ONLY_DECIMAL, simple) else either:
        names = Names(trace.network)
        tokens = list(with_phrases(tokens_of(text, decimal_commas), simple, names, len(trace.X)))
        parts = Parser(stacked(tokens, text)).parts()
        if works_out:
            parts = (each if isinstance(each, Token) else with_exact_result(each) for each in parts)
        found.append(Parsed(tokens, groups_of(lines_of(parts), names, simple, name, trace.raw)))
    return found


def label_of_key(key: str, names: Names) -> Label:
    """A key of YAML or of a dict is a name and nothing else."""
    if label := names.of_word(key):
        return label
    lines = lines_of(Parser(list(with_phrases(tokens_of(key), key, names, 1))).parts())
    return names.of_item(lines[0][0]) if [*map(len, lines)] == [1] else {}


def with_phrases(tokens: list[Token], text: str, names: Names, samples: int) -> Iterator[Token]:
    """On the way, `names` learns how this writer numbers the symbols."""
    classes = (re.escape(name) for name in names.classes if not name.isalnum())
    phrases = [*classes, f"(?x:{COUNTED})", *_PHRASES]
    phrase, end = re.compile(rf"(?im)(?:{'|'.join(phrases)})(?!\w|[.,]\d\d?(?!\.))"), 0
    network = names.network
    sizes = {1, samples, *network.sizes, *(len(layer.written_weights) for layer in network.layers)}
    for at, token in enumerate(tokens):
        if token.start < end:
            continue
        if token.kind == "word" and (match := phrase.match(text, token.start)) and match.end() > token.end:
            kind, end = "label" if match["number"] or match[0].endswith("layer") else "word", match.end()
            token = token._replace(kind=kind, text=match[0], end=end)
        elif token.kind in ("(", "number") and (match := _SHAPE.match(text, token.start)):
            is_of_the_problem = sizes.issuperset(int(size) for size in match.groups() if size)
            if is_of_the_problem and _is_shape(match, tokens[at - 1], names):
                token, end = token._replace(kind="shape", text=match[0], end=match.end()), match.end()
        if token.kind == "word":
            _note_numbering(names, token.text, [each for each in tokens[at + 1 : at + 8] if each.kind != "-"])
        yield token


def _is_shape(match: re.Match[str], before: Token, names: Names) -> bool:
    """After `=` or in a sentence, `(2, 1)` is a vector; and in a sum, `2×1` is a product."""
    if not match[1]:
        return before.kind not in ("+", "-", "=", "(", ":")
    name = names.of_word(before.text.removesuffix(".T"))
    is_after_a_name = before.kind in (")", "]", "×", "→", "T") or bool(name)
    return is_after_a_name or not match[2] or match.string.startswith((" → (", " -> ("), match.end())


def _note_numbering(names: Names, word: str, after: list[Token]) -> None:
    """`z3` of two layers, or `z1 = 0.28` or `z1 | z2` of three neurons, shows that this z counts neurons."""
    name, kinds = SYMBOL.fullmatch(word), [token.kind for token in after]
    if name and name["symbol"].lower() in names.symbols and re.fullmatch(r"[A-Za-z]+_?\d+", word):
        symbol, number = name["symbol"], int(name["layer"])
        ends_there = kinds[2:3] in ([], ["\n"], ["word"]) or kinds[4:5] == ["="]
        is_beside_next = word.islower() and f"{word[:-1]}2" in (token.text for token in after[:2])
        is_one_value = (kinds[:2] == ["=", "number"] and ends_there) or (number == 1 and is_beside_next)
        if number > names.depth - (symbol in "hH") or (is_one_value and names.network.width(number) > 1):
            names.of_neurons.add(symbol)
            names.of_word.cache_clear()
