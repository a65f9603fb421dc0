"""A script or a notebook, compiled so that each operator and call goes through a tape."""

import ast
import operator
import random
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from fwdcalc.errors import InputError, Place
from fwdcalc.importers.code.sums import Site
from fwdcalc.importers.code.tape import Stop, Tape
from fwdcalc.importers.text.pasted import Pasted

SEED = 0
_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.MatMult: "matmul"}
_OPERATORS |= {ast.Pow: "pow", ast.Mod: "mod"}
_COMPARISONS = {ast.Gt: "gt", ast.GtE: "ge", ast.Lt: "lt", ast.LtE: "le"}
_NEED_THEIR_CALLER = (super, locals, globals, vars, dir, eval, exec)
_SEEDING = ("seed", "default_rng", "RandomState")


class Script(ast.NodeTransformer):
    """`a + b` becomes `__script__.operator(7, "add")(a, b)`; `f(x)` becomes `__script__.call(8, f)(x)`."""

    def __init__(self, tree: ast.Module, source: Pasted) -> None:
        self._source, self._sites, self._tape, self._watch = source, list[Site](), Tape(), ExitStack()
        self._has_torch = False
        self._code = compile(ast.fix_missing_locations(self.visit(tree)), source.name, "exec")

    def run(self, tape: Tape) -> None:
        """Run it as `python` would, with the same random numbers each time."""
        module = sys.modules["__main__"] = ModuleType("__main__")
        module.__dict__.update(__file__=self._source.name, __script__=self, display=print)
        self._tape, self._has_torch = tape, False
        random.seed(SEED)
        np.random.seed(SEED)
        with self._watch, suppress(Stop):
            exec(self._code, module.__dict__)

    def call(self, number: int, function: Any) -> Callable[..., Any]:
        if not self._has_torch and "torch" in sys.modules:
            from fwdcalc.importers.code.pytorch import watching

            self._has_torch = True
            self._watch.enter_context(watching(self._tape))
            sys.modules["torch"].manual_seed(SEED)
        if isinstance(function, type) and hasattr(function, "add_weight"):  # any of Keras's layers or models
            hint = "add `model.save('model.keras')`, run it, and import that; or in Python, `load(model)`"
            raise InputError("fwdcalc cannot follow Keras", Place("", self._sites[number].line), hint=hint)
        if getattr(function, "__name__", "") in _SEEDING:
            return lambda seed=None, **more: function(SEED if seed is None else seed, **more)
        is_direct = any(function is each for each in _NEED_THEIR_CALLER)
        return function if is_direct else partial(self._tape.call, self._sites[number], function)

    def operator(self, number: int, name: str, is_to_cell: bool) -> Callable[..., Any]:
        way = self._tape.add_to_cell if is_to_cell else self._tape.call
        function = display if name == "show" else getattr(operator, name)
        return partial(way, self._sites[number], function)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, ast.Mod) and isinstance(node.left, ast.Constant):
            node.right = self._operation(node.right, "show", [node.right])
            return node
        name = _OPERATORS.get(type(node.op))
        return self._operation(node, name, [node.left, node.right]) if name else self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        name = _COMPARISONS.get(type(node.ops[0])) if len(node.ops) == 1 else None
        operands = [node.left, *node.comparators]
        return self._operation(node, name, operands) if name else self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """The target is worked out twice, which is harmless unless it draws or takes something."""
        name = _OPERATORS.get(type(node.op))
        if not name or re.search(r"(?<!range)(?<!len)\(\w*[\w)]", ast.unparse(node.target)):
            return self.generic_visit(node)
        before = ast.increment_lineno(ast.parse(ast.unparse(node.target), mode="eval"), node.lineno - 1).body
        value = self._operation(node, f"i{name}", [before, node.value])
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        node.value = self._operation(node.value, "show", [node.value])
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        owner = [node.func.value] if isinstance(node.func, ast.Attribute) and len(node.args) == 1 else []
        number = self._site(node, [*owner, *node.args])
        self.generic_visit(node)
        node.func = _method("call", number, node.func)
        return node

    def _operation(self, node: ast.expr | ast.stmt, name: str, operands: list[ast.expr]) -> ast.expr:
        is_to_cell = name in ("add", "iadd") and isinstance(operands[0], ast.Subscript)
        parts = ast.walk(operands[0]) if is_to_cell else ()
        names = [ast.Name(each.id, ast.Load()) for each in parts if isinstance(each, ast.Name)]
        way = _method("operator", self._site(node, operands), ast.Constant(name), ast.Constant(is_to_cell))
        return ast.copy_location(ast.Call(way, [*map(self.visit, operands), *names], []), node)

    def _site(self, node: ast.expr | ast.stmt, operands: list[ast.expr]) -> ast.expr:
        texts = tuple(map(ast.unparse, operands[-2:]))
        self._sites.append(Site(len(self._sites), node.lineno, texts, self._source.line_name(node.lineno)))
        return ast.Constant(len(self._sites) - 1)


def _method(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name("__script__", ast.Load()), name, ast.Load()), list(arguments), [])


def display(value: Any) -> Any:
    """Stands in for a value that is put into text, and has a name that a tape takes for showing it."""
    return value
