"""A place among a sheet's tokens, and what the marks ahead of it are for, where they have several uses."""

import re
from itertools import pairwise

from fwdcalc.core.calculation import ACTIVATIONS, ARITHMETIC, FUNCTIONS
from fwdcalc.read.text.tokens import Token

END = Token("end", "", 0, 0, 0, True)
OPENING = ("(", "[")
_FUNCTIONS = {*ARITHMETIC, *FUNCTIONS, *ACTIVATIONS, "σ"} - {"step", "none"}  # those two are common words


def is_name(token: Token) -> bool:
    """A word in a script that has no capitals is prose, and never a symbol."""
    return token.kind == "word" and token.text.lower() != token.text.upper()


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at = [*tokens, END, END, END], 0
        self.closing: dict[int, int] = {}  # a bracket that is open at the end of its paragraph never closes
        opened: list[int] = []
        for at, token in enumerate(tokens):
            if token.kind in OPENING:
                opened.append(at)
            elif opened and tokens[opened[-1]].kind + token.kind in ("()", "[]"):
                self.closing[opened.pop()] = at
            elif token.kind == "\n" == tokens[at - 1].kind:
                opened.clear()

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead]

    def since(self, start: int) -> list[Token]:
        return self.tokens[start : self.at]

    def kind_after(self, ahead: int = 0) -> str:
        """Of what follows the number, word or bracket so far ahead, on its line or on the next."""
        at = self.closing.get(self.at + ahead, self.at + ahead) + 1
        return self.tokens[at + (self.tokens[at].kind == "\n")].kind

    def goes_on_with(self, *kinds: str) -> bool:
        """Whether one of these comes next, on this line or at the start of another. If so, move to it."""
        ahead = next((each for each in range(4) if self.peek(each).kind != "\n"), 0)
        if is_found := self.peek(ahead).kind in kinds:
            self.at += ahead
        return is_found

    def is_at_function(self) -> bool:
        return self.peek().text.lower() in _FUNCTIONS

    def is_at_dash(self) -> bool:
        """Whether this may be a bullet or a separator. A true minus sign never is."""
        is_apart = self.peek().text == "-" and (self.peek(1).is_spaced or self.peek(1).kind == "[")
        return is_apart and self.peek(-1).kind not in (",", ";", "→", "<", *OPENING)

    def list_number(self) -> int:
        """How many tokens `1.`, `b)` or `(1)` takes up, if it starts the line and something follows it."""
        pairs = pairwise(self.tokens[self.at : self.at + 5]) if self.peek(-1).kind in ("\n", "end") else ()
        text = "".join(token.text + " " * following.is_spaced for token, following in pairs)
        match = re.match(r"(\d+\.) (?!\d+\. |\n|$)|\(?(?:\d\d?|[a-z])\) (?![-+*×·=\n])", text)
        return 0 if not match else 1 if match[1] else 2 + text.startswith("(")

    def is_at_next_column(self) -> bool:
        """Whether this sign, after a wide gap, is that of another value in a row."""
        is_wide = self.peek().start - self.peek(-1).end > 2 and self.peek().line == self.peek(-1).line
        return is_wide and not self.peek(1).is_spaced

    def is_at_next_value(self) -> bool:
        """Whether this sign is one of those in `0.4 -0.2 0.1`, and not in `0.4 -0.2 +0.1 = 0.3`."""
        for ahead in range(0, 60, 2):
            sign = self.peek(ahead)
            if sign.kind not in ("+", "-") or not sign.is_spaced or self.peek(ahead + 1).is_spaced:
                return ahead > 0 and sign.kind not in ("+", "-", "×", "/", "^", "=")
            if self.peek(ahead + 1).kind != "number":
                return False
        return True

    def is_at_next_row(self, start: int) -> bool:
        """Whether this slash is that of `0.1, 0.2 / 0.3, 0.4`, where the last value began at `start`."""
        following, are_decimals = self.peek(2).kind, "." in self.peek(-1).text and "." in self.peek(1).text
        is_a_result = self.tokens[start - 1].kind == "=" and following != ","
        is_a_quotient = is_a_result or following in ("=", "+", "×", ")")
        return self.peek().is_spaced and (following == "number" or (are_decimals and not is_a_quotient))

    def is_at_factor(self, start: int, in_sum: bool) -> bool:
        """`2x`, `0.5(0.4)`, or two matrices. Across a space it takes a sum to show that they are factors."""
        token, last, after = self.peek(), self.peek(-1), self.kind_after()
        is_after_prose = last.kind == "word" and not (is_name(last) and re.search(r"^.$|[\W\d_]", last.text))
        may_be_one = token.kind in OPENING or is_name(token) or (token.kind, last.kind) == ("number", ")")
        if is_after_prose or not may_be_one:
            return False
        if not token.is_spaced and token.kind != "[":
            return True
        if token.kind == "number" or (token.text.isalpha() and len(token.text) > 1):
            return False
        is_after_fraction = token.kind == "(" and any(each.kind == "/" for each in self.since(start))
        is_after_matrix = token.kind in OPENING and last.kind in ("]", ")", "T")
        ends_a_sum = (after == "=" and is_after_matrix) or (in_sum and after in "-=")
        return after == "+" or is_after_fraction or ends_a_sum
