"""Elements of HTML and SVG. All text is escaped, unless it is `Markup` that was made here."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape

from fwdcalc.core.expression import Expression
from fwdcalc.show.math.writing import ExpressionWriter
from fwdcalc.show.text import printable


class Markup(str):
    """HTML that is safe as it stands. Anything that is made from it by hand is plain text again."""


def tag(name: str, *content: str, **attributes: object) -> Markup:
    """`class_` is `class`, `data_row` is `data-row`, and None leaves an attribute out."""
    written = "".join([_attribute(key, str(value)) for key, value in attributes.items() if value is not None])
    return Markup(f"<{name}{written}>" + ("" if name == "input" else f"{joined(content, '')}</{name}>"))


def joined(parts: Iterable[str], between: str = "\n") -> Markup:
    safe = [each if isinstance(each, Markup) else escape(printable(each)) for each in parts]
    return Markup(between.join(safe))


@lru_cache(maxsize=4096)  # a page repeats a few of them thousands of times
def _attribute(key: str, value: str) -> str:
    return f' {key.rstrip("_").replace("_", "-")}="{joined([value])}"'


class HtmlWriter(ExpressionWriter):
    """Names and signs are escaped as they are written, so what it gives can be taken as markup."""

    def symbol(self, name: str) -> str:
        return joined([name])

    def comparison(self, sign: str) -> str:
        return joined([sign])

    def power(self, base: str, exponent: Expression) -> str:
        return f"{base}<sup>{self.write(exponent)}</sup>"


HTML = HtmlWriter()
