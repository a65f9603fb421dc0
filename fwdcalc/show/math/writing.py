"""Writing an equation out, with the brackets and line breaks that it needs. TeX overrides a few methods."""

from collections.abc import Callable

from fwdcalc.core.expression import COMPARISONS, OTHERWISE, TESTS, Expression, Number, Operation, Symbol
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.shown import runs


class ExpressionWriter:
    """Plain text: `1 / (1 + e^(-0.28))`."""

    times = "×"
    indent = "  "  # of a line on which a sum runs on

    def write(self, expression: Expression) -> str:
        return " ".join(self.pieces(expression))

    def steps(self, equation: Equation) -> list[list[str]]:
        """The pieces of each side after the left one, with its sign in front."""
        sides = zip(equation.signs, map(self.pieces, equation.sides[1:]), strict=True)
        return [[f"{sign} {first}", *others] for sign, (first, *others) in sides]

    def lines(self, equation: Equation, room: int, measure: Callable[[str], int] = len) -> list[str]:
        """All that follows an equation's left side, broken alike in every format. No number is ever split.

        It stays on one line if it can. Otherwise each step starts a line with its sign, and a long sum
        runs on over more. The result never stands alone where there is room for it on the line before,
        and the steps after the first share a line if they all fit on it.
        """

        def width(pieces: list[str]) -> int:
            return sum(measure(piece) + 1 for piece in pieces) - 1

        steps = self.steps(equation)
        first, later = steps[0], [piece for step in steps[1:] for piece in step]
        if width(first + later) <= room:
            return [" ".join(first + later)]
        if max(width(first), width(later)) <= room:
            return [" ".join(first), " ".join(later)]
        lines: list[list[str]] = []
        for step in steps:
            if lines and len(step) == 1 and step is steps[-1] and width(lines[-1] + step) <= room - 2:
                lines[-1] += step
            else:
                most = room + 1 if width(step) <= room else room - 1
                fitted = runs([measure(piece) + 1 for piece in step], most)
                lines += [step[start:stop] for start, stop in fitted]
        return [("" if line[0][0] in "=≈" else self.indent) + " ".join(line) for line in lines]

    def pieces(self, expression: Expression) -> list[str]:
        """The text in pieces, between which a line may break."""
        if isinstance(expression, Number):
            return [self.number(expression.text)]
        if isinstance(expression, Symbol):
            return [self.symbol(expression.name)]
        name, operands = expression
        if name == "+":
            return [self.bracketed(operands[0], "", first=True), *map(self._later_term, operands[1:])]
        if name == "×":
            factors = [self.bracketed(factor, "+ - /") for factor in operands]
            return [(" × " if "∂" in factors[0] else self.times).join(factors)]
        if name == "-":
            return ["-" + self._negated(operands[0])]
        if name == "/":
            return [self.quotient(*operands)]
        if name == "^":
            return [self.power(self.bracketed(operands[0], "+ - × / ^ exp"), operands[1])]
        if name == "if":
            test, chosen, otherwise = (self.bracketed(each, "") for each in operands)
            return [f"{chosen}{self.words(' if ')}{test}{self.words(' else ')}{otherwise}"]
        if name in ("and", "or"):
            tests = (self.write(t) if t[0] in COMPARISONS else f"({self.write(t)})" for t in operands)
            return [self.words(f" {name} ").join(tests)]
        if name in COMPARISONS:
            left, right = (self.bracketed(each, "", first=True) for each in operands)
            return [f"{left} {self.symbol(name)} {right}"]
        if name == "exp":
            return [self.power("e", operands[0])]
        return [self.call(name, [self.write(operand) for operand in operands])]

    def bracketed(self, expression: Expression, weaker: str, first: bool = False) -> str:
        """Write it, in brackets if it is a test, a `weaker` operation, or negative and not `first`."""
        negative = isinstance(expression, Number) and expression.text.startswith("-") and not first
        weak = isinstance(expression, Operation) and expression.name in (*weaker.split(), *TESTS, "if")
        return f"({self.write(expression)})" if negative or weak else self.write(expression)

    def number(self, text: str) -> str:
        return text

    def symbol(self, name: str) -> str:
        """A letter, or the sign of a comparison."""
        return name

    def words(self, text: str) -> str:
        return text

    def remark(self, equation: Equation) -> str:
        """What follows an equation: `since z > 0`, or a tiny result's size in brackets."""
        if equation.size:
            return f"({self.write(equation.size)})"
        if not equation.condition or equation.condition == OTHERWISE:
            return self.words("otherwise") if equation.condition else ""
        return self.words("since " if equation.condition_met else "if ") + self.write(equation.condition)

    def quotient(self, top: Expression, bottom: Expression) -> str:
        return f"{self.bracketed(top, '+')} / {self.bracketed(bottom, '+ - × /')}"

    def power(self, base: str, exponent: Expression) -> str:
        return f"{base}^{self.bracketed(exponent, '+ - × / ^ exp')}"

    def call(self, name: str, arguments: list[str]) -> str:
        return f"|{arguments[0]}|" if name == "abs" else f"{name}({', '.join(arguments)})"

    def _later_term(self, term: Expression) -> str:
        if isinstance(term, Operation) and term.name == "-":
            return "- " + self._negated(term.operands[0])
        return "+ " + self.bracketed(term, "+")

    def _negated(self, expression: Expression) -> str:
        """What follows a minus. `-(-3)^2` would look like two minuses that cancel, so it is `-((-3)^2)`."""
        text = self.write(expression)
        return f"({text})" if text.startswith("(-") else self.bracketed(expression, "+ -")


PLAIN = ExpressionWriter()
