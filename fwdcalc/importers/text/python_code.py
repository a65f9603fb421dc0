"""The arrays that Python code assigns to names, found in its syntax tree."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator

from fwdcalc.errors import InputError
from fwdcalc.importers.text.pasted import Pasted
from fwdcalc.importers.text.python_values import called, written_array
from fwdcalc.importers.text.roles import Given, role_of, shortened

_NOT_PYTHON = re.compile(r"(?m)^(?:```\w*|[%!]%?[a-z].*|[\w.]+\?+|In ?\[[\d ]*\]:) *$|^(?:>>>|\.\.\.) ")
_COMPUTING = ast.BinOp | ast.AugAssign | ast.For | ast.While | ast.comprehension | ast.Delete
_IDLE_CALLS = ("print", "display", "dict", "OrderedDict", "no_grad", "copy_", "state_dict", "get_weights")


def syntax_tree(source: Pasted) -> ast.Module:
    source.refuse_joined_lines()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of the tutorial's own escapes
            tree = ast.parse(textwrap.dedent(_NOT_PYTHON.sub("", source.text)))
    except SyntaxError as error:
        source.refuse_joined_lines(error.lineno or 0)
        message = f"this is not valid Python: {error.msg}"
        hint = "mend this line" + "; or if the file is a printout, name it .txt" * (not source.cells)
        raise InputError(message, source.place(error.lineno or 0), hint=hint) from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError("this is nested too deeply to be read", source.place(0)) from None
    for node in tree.body if source.cells else []:  # a notebook shows the value that ends a cell
        if isinstance(node, ast.Expr):
            node.value = ast.copy_location(ast.Call(ast.Name("display", ast.Load()), [node.value], []), node)
    return ast.fix_missing_locations(tree)


def computing_line(node: ast.AST) -> int:
    """The first line that does more than give or print numbers; or 0."""
    if isinstance(node, ast.expr) and (written_array(node) is not None or _has_dots(node)):
        return 0
    sets_a_cell = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and not _name(node)
    is_a_busy_call = isinstance(node, ast.Call) and called(node) not in _IDLE_CALLS
    if isinstance(node, _COMPUTING) or sets_a_cell or is_a_busy_call:
        return int(getattr(getattr(node, "target", node), "lineno", 0))
    return min(filter(None, map(computing_line, ast.iter_child_nodes(node))), default=0)


def given_in_python(tree: ast.Module, source: Pasted) -> list[Given]:
    found = []
    for name, value in (pair for node in ast.walk(tree) for pair in _assignments(node)):
        values, place = written_array(value), source.place(value.lineno)
        if values is None and _has_dots(value) and role_of(name) == "parameter":
            raise shortened(place)
        is_of_names = isinstance(value, ast.List | ast.Tuple) and all(map(_name, value.elts))
        if not is_of_names and _name(value) != name:  # `weights = [W1, W2]` and `W1 = net["W1"]` give nothing
            found.append((value.lineno, value.col_offset, Given(name, values, place)))
    return [given for *_, given in sorted(found, key=lambda each: each[:2])]


def _assignments(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Each name that a node gives a value: as a variable, an attribute, or a key of a dict."""
    pairs: list[tuple[ast.expr | None, ast.expr | None]] = []
    if isinstance(node, ast.Assign):
        pairs = [(target, node.value) for target in node.targets]
    elif isinstance(node, ast.AnnAssign | ast.NamedExpr):
        pairs = [(node.target, node.value)]
    elif isinstance(node, ast.Dict):
        pairs = list(zip(node.keys, node.values, strict=True))
    elif isinstance(node, ast.Call) and called(node) in ("dict", "OrderedDict"):
        pairs = [(ast.Constant(each.arg), each.value) for each in node.keywords]
        items = [item for argument in node.args for item in getattr(argument, "elts", [])]
        pairs += [(item.elts[0], item.elts[1]) for item in items if len(getattr(item, "elts", [])) == 2]
    elif isinstance(node, ast.Call) and called(node) == "copy_" and len(node.args) == 1:
        pairs = [(getattr(node.func, "value", None), node.args[0])]
    for target, value in pairs:
        yield from _unpacked(target, value) if target and value else ()


def _unpacked(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    items = getattr(value, "elts", [])
    if isinstance(target, ast.Tuple | ast.List):
        for position, each in enumerate(target.elts):
            yield from _unpacked(each, items[position] if len(items) == len(target.elts) else value)
    elif (name := _name(target)) and not isinstance(value, ast.Dict):
        is_list_of_layers = items and all(isinstance(item, ast.Call) or _depth(item) == 2 for item in items)
        if is_list_of_layers and role_of(name) == "parameter" and name.rstrip("_").endswith("s"):
            yield from ((f"{name}.{number}", item) for number, item in enumerate(items, 1))
        else:
            yield name, value


def _depth(node: ast.expr) -> int:
    return 1 + _depth(node.elts[0]) if isinstance(node, ast.List) and node.elts else 0


def _name(node: ast.expr) -> str:
    """`W1` for `self.W1` or `params["W1"]`, and `fc1.weight` for `model.fc1.weight.data`."""
    if isinstance(node, ast.Attribute) and node.attr == "data":
        return _name(node.value)
    if isinstance(node, ast.Attribute) and node.attr in ("weight", "bias"):
        is_indexed = isinstance(node.value, ast.Subscript) and isinstance(node.value.slice, ast.Constant)
        owner = ast.unparse(node.value.slice).strip("'") if is_indexed else _name(node.value)  # type: ignore[attr-defined]
        return node.attr if owner == "self" else f"{owner}.{node.attr}"
    if isinstance(node, ast.Subscript):
        return _name(node.slice) if isinstance(node.slice, ast.Constant) else ""
    name = getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "value", None)
    return name if isinstance(name, str) else ""


def _has_dots(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Constant) and each.value is ... for each in ast.walk(node))
