"""Writing an expression out, with the brackets that it needs. LaTeX overrides a few methods."""

from fwdcalc.core.expression import COMPARISONS, OTHERWISE, TESTS, Expression, Number, Operation, Symbol
from fwdcalc.show.math.equations import Equation


class ExpressionWriter:
    """Plain text: `1 / (1 + e^(-0.28))`."""

    times = "×"

    def write(self, expression: Expression) -> str:
        return " ".join(self.pieces(expression))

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
            return [self.times.join(self.bracketed(factor, "+ - /") for factor in operands)]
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
            tests = (
                self.write(each) if each[0] in COMPARISONS else f"({self.write(each)})" for each in operands
            )
            return [self.words(f" {name} ").join(tests)]
        if name in COMPARISONS:
            left, right = (self.bracketed(each, "", first=True) for each in operands)
            return [f"{left} {self.comparison(name)} {right}"]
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
        return name

    def comparison(self, sign: str) -> str:
        return sign

    def words(self, text: str) -> str:
        return text

    def remark(self, equation: Equation) -> str:
        """What follows an equation: `since z > 0`, or a tiny result's size in brackets."""
        if equation.size:
            return f"({self.write(equation.size)})"
        if equation.condition in (None, OTHERWISE):
            return self.words("otherwise") if equation.condition else ""
        assert equation.condition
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
