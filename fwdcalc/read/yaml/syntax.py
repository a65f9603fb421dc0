"""The errors for YAML that cannot be read, each with the hint that the look of its line suggests."""

import re

import yaml

from fwdcalc.errors import InputError, Place
from fwdcalc.read.yaml.tree import TOO_DEEP, Node, YamlTree


def tag_error(file: YamlTree, node: Node, tag: str) -> InputError:
    if "python/" in tag:
        hint = "give `yaml.dump` plain lists and numbers, as `W.tolist()` makes them"
        message = "Python's objects, such as NumPy arrays, are not read from YAML"
        return file.error(node, message, hint=hint)
    return file.error(node, "YAML tags are not read", hint="remove the word that starts with `!`")


def syntax_error(file: YamlTree, error: yaml.MarkedYAMLError) -> InputError:
    unclosed = "flow" in (error.context or "") or "quoted" in (error.context or "")
    mark = error.context_mark if unclosed else error.problem_mark
    place = file.locate(mark.line + 1, mark.column + 1) if mark else Place(file.name)
    if "depth" in (error.problem or ""):  # the parser reads ahead, and may meet its own limit first
        return InputError(TOO_DEEP, place)
    if "\t" in place.text:
        hint = "indent with spaces, not tabs"
    elif re.search("[，：【】]", place.text):
        hint = "type the full-width punctuation of this line again, as `,`, `:`, `[` and `]`"
    elif re.fullmatch(r"\s+[-+.0-9\[][-+.0-9eE,;\s\[\]]*", place.text) and not unclosed:
        hint = "give every row under a `|` the same indent, or write the matrix in brackets"
    elif re.search(r"\[\s*\[[^],]*\]\s*($|\[)|(array|tensor)\(", place.text[:200]):
        hint = "put commas between the rows, or paste the matrix under `|`, as a block"
    elif unclosed:
        hint = "check that each bracket and quote is closed, with commas between the items"
    else:
        hint = "check the indentation, and put quotes around text that has `: ` in it"
    return InputError(f"this is not valid YAML: {error.problem}", place, hint=hint)
