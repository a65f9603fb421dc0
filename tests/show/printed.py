"""Reads the equations back from a page in any format, and works them out again with mpmath."""

import html
import re
from itertools import pairwise

import mpmath as mp

FUNCTIONS = {
    **{name: getattr(mp, name) for name in ("erf", "tanh", "sqrt", "sin", "floor", "sign", "log10", "ln")},
    "N": mp.mpf,
    "e": mp.e,
    "pi": mp.pi,
    "abs": abs,
    "max": max,
    "min": min,
}
TEX_AS_TEXT = [  # in this order; a group is rewritten once it holds no other
    (r"\\text\{[^{}]*:\} \\quad |&|\\quad|\\left|\\right", " "),
    (r"\\qquad.*", ""),
    (r" \\cdot 10\^\{(-?\d+)\}", r"e\1"),
    (r"\\mathrm\{(\w+)\}", r"\1"),
    (r"_\{([\d.]+)\}", r"\1"),
    (r"\^\{([^{}]*)\}", r"^(\1)"),
    (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1) / (\2))"),
    (r"\\[lr]vert", "|"),
    (r"\\times", "×"),
    (r"\\approx", "≈"),
]


def _terminal_lines(page):
    joined = re.sub(r"\n {4,}(?=[-+=≈] |since |if |otherwise)", " ", page)
    return re.findall(r"(?m)^  .* [=≈] .*$", joined)


def _tex_lines(page):
    for block in re.findall(r"(?s)\\begin\{align(?:ed|\*)\}\n(.*?)\n\\end\{align", page):
        for line in block.replace(" \\\\\n&", " ").split(" \\\\\n"):
            before = None
            while line != before:
                before = line
                for pattern, plain in TEX_AS_TEXT:
                    line = re.sub(pattern, plain, line)
            yield re.sub(r" +\(", "(", line.replace("\\", "")).replace("=(", "= (").replace("≈(", "≈ (")


def _html_lines(page):
    for line in re.findall(r'(?s)<div class="equation"[^>]*>(.*?)</div>', page):
        yield html.unescape(re.sub(r"<[^>]*>", "", line.replace("<sup>", "^(").replace("</sup>", ")")))


READERS = {
    "terminal": _terminal_lines,
    "markdown": _tex_lines,
    "latex": _tex_lines,
    "html": _html_lines,
    "notebook": _html_lines,
}


def equations(page, form="terminal"):
    """Each equation that is worked in numbers, as its sides after the first and the signs between them."""
    for line in READERS[form](page):
        line = re.sub(r" (since|if|otherwise)\b.*|(?<=\d) \(\S+\)$", "", " ".join(line.split()))
        parts = re.split(r" ([=≈]) ", line)[2:]
        names = set(re.findall(r"[^\W\d]\w*|…", re.sub(r"(?<=\d)e-?\d+", "", " ".join(parts))))
        if parts and names <= set(FUNCTIONS):
            yield parts[::2], parts[1::2]


def value(side):
    python = re.sub(r"(?<![\w.])\d+\.?\d*(e-?\d+)?", r"N('\g<0>')", side).replace("×", "*").replace("^", "**")
    return eval(re.sub(r"\|(.*?)\|", r"abs(\1)", python), dict(FUNCTIONS))


def check_signs(page, near, form="terminal"):
    """= must be exact, and ≈ must be near. Gives the number of signs that were checked."""
    count = 0
    with mp.workdps(400):
        for sides, signs in equations(page, form):
            for sign, (left, right) in zip(signs, pairwise(map(value, sides)), strict=True):
                count += 1
                exactly = abs(left) * mp.mpf(10) ** -350 + mp.mpf(10) ** -390
                assert abs(left - right) <= (exactly if sign == "=" else near * max(1, abs(left))), sides
    return count
