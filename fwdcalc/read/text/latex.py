"""LaTeX rewritten as the plain text that it stands for. Every line keeps its number."""

import re

# These patterns are compiled only when they are used, since every run loads this module.
_MATRIX = r"""(?x)(?:\\left[ ]?[\[(]\s{0,99})?
    \\begin\{(?P<kind>[bpB]?(?:small)?matrix\*?|array)\}(?:\[[lcr]\]|\{[lcr| ]{1,99}\})?
    (?P<body>(?:[^\\]|\\\\|\\(?!begin|end|\\))*)
    \\end\{(?P=kind)\}(?:\s{0,99}\\right[ ]?[\])])?"""
_ROW_END = r"\\\\(?:\[[0-9.]{1,9}[a-z]{2}\])?|\\cr\b"
_REWRITES = [
    (r"(?<!\\)\\\\(?:\[[0-9.]{1,9}[a-z]{2}\])?(?=[ \t]*(?:\\hline[ \t]*)?(?:\n|\Z))", ""),
    (_ROW_END, ";"),
    (r"\\(?:begin|end)\{[a-zA-Z]+\*?\}(?:\{[lcr| ]{1,99}\})?|\\[][()]|\$", ""),
    (r"\\(?:[hv]?phantom|[hv]space|label|tag|documentclass|usepackage)\*?(?:\[[\w, ]*\])?\{[^{}\n]*\}", ""),
    (r"\\rule\{\w+\}\{[\w.]+\}|\\(?:left|right|[bB]igg?[lr]?|displaystyle|hline|\w{3,6}rule|item)\b|\\!", ""),
    (r"\\underline\{(?:\\q?quad)+\}", "_"),
    (r"(?<=\d)\\,(?=\d{3})", "'"),  # a thousands separator, which must not make two numbers of one
    (r"\\q?quad\b|\\[,;: ]", " "),
    (r"(?<=\d)\{,\}(?=\d)", "."),
    (r"\{([-+])\}", r"\1"),
    (r"\\(?:wide)?hat[ ]?(?:\{(?:\\\w+[ ]?\{?)?[yY]\}\}?|[yY])", "ŷ"),
    (r"\\(?:math[a-z]{2,3}|text[a-z]{0,2}|boldsymbol|bm|vec|boxed|num|operatorname)\{([^{}]*)\}", r"\1"),
    (r"\\(?:boxed|(?:sub){0,2}section\*?)(?=\{)|\\(?:bf|rm)\b[ ]?", ""),
    (r"\\[dtc]?frac(?:\{[ ]?([-+]?[\d.]+)[ ]?\}|(\d))(?:\{[ ]?([\d.]+)[ ]?\}|(\d))", r"\1\2/\3\4"),
    (r"\\[dtc]?frac\{([^{}\n]*)\}", r"(\1)/"),
    (r"\\(?:top|intercal)\b", "T"),
    (r"\\(?:approx|simeq)(?![a-z])", "≈"),
    (r"\\(?:times|cdot)(?![a-z])", "×"),
    (r"\\(?:[lcvd]?dots)\b", "..."),
    (r"\\(?:[rR]ightarrow|to|implies)\b", "→"),
    (r"([_^/])\{(\w+|[\[(][\w,]+[\])])\}", r"\1\2"),
    (r"([_^/])\{([^{}\n]*)\}", r"\1(\2)"),
    (r"&(?=[ ]?[=≈])|(?<=[=≈])[ ]?&", ""),
    (r"(?<!\\)&", "\t"),
    (r"\\(?=[%_&#]|[A-Za-z])|[{}]", ""),
]


def is_latex(text: str) -> bool:
    return bool(re.search(r"\\[A-Za-z]{2}|\\[\[(]|\$|[_^]\{", text))


def from_latex(text: str) -> str:
    r"""`$Z^{[1]} = \begin{bmatrix} 1 & \frac{1}{2} \end{bmatrix}$` becomes `Z^[1] = [[1 1/2]]`."""
    if not is_latex(text):
        return text
    text = re.sub(r"(?m)(?<![\d\\])(?<!\d )%.*", "", text)  # a comment; after a digit it may be a percentage
    text = re.sub(_MATRIX, _bracketed, text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def _bracketed(matrix: re.Match[str]) -> str:
    """Each row in brackets of its own, since a new line does not end one."""
    body = matrix["body"]
    if matrix["kind"] == "array" and re.search(r"\\text|(?<![\\A-Za-z\d.])[A-Za-z]", body):
        return matrix[0]  # a table with labels, or aligned equations
    rows = re.sub(r"(?:^|(?<=[&\\]))(\s{0,99}[-+])[ ]+", r"\1", body)  # spaces mean nothing: `- 1` is -1
    before, after = matrix.string[matrix.start() : matrix.start("body")], matrix[0].rpartition("\\end")[2]
    return "\n" * before.count("\n") + f"[[{re.sub(_ROW_END, '] [', rows)} ]]" + "\n" * after.count("\n")
