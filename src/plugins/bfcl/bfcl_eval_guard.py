"""Stands between archived text and the `eval` to which the package hands it.

The guard takes the place of `eval` in the package's modules, so it sees each string exactly as it would run: after
the executor has rewritten method names, and with the names that are in scope there.
"""

from __future__ import annotations

import ast
import builtins
import inspect
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import NoReturn

from samerun_host.endings import Refused

MAX_INTEGER_BITS = 100_000
MAX_REPEATED_TEXT = 100_000

_OPERATORS: dict[str, Callable[[object, object], object]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "BitXor": operator.xor,
}
_INERT = (
    ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.keyword, ast.Starred, ast.Subscript, ast.Slice,
    ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.unaryop, ast.boolop, ast.cmpop, ast.Load, ast.Expression,
)  # fmt: skip

# The package catches every exception around its evals, so a refusal is also kept here.
_refusals: list[str] = []


def _refuse(reason: str) -> NoReturn:
    _refusals.append(reason)
    raise Refused(reason)


@contextmanager
def surfacing_refusals() -> Iterator[None]:
    """Raises Refused if anything was refused inside, however the package went on from there."""
    _refusals.clear()
    try:
        yield
    finally:
        if _refusals:
            raise Refused(f"not run, because the model's text {_refusals[0]}")


def is_backend(value: object) -> bool:
    return ".func_source_code." in type(value).__module__


def _too_costly(name: str, left: object, right: object) -> bool:
    if name == "Pow" and isinstance(left, int) and isinstance(right, int):
        return left.bit_length() * right > MAX_INTEGER_BITS
    if name == "Mod":
        return isinstance(left, (str, bytes))
    if name == "Mult":
        for repeated, count in ((left, right), (right, left)):
            if isinstance(repeated, (str, bytes, list, tuple)) and isinstance(count, int):
                # A repeated list can hold repeated lists, so its length says nothing of its size.
                return not isinstance(repeated, str) or len(repeated) * count > MAX_REPEATED_TEXT
    return False


def _calculate(name: str, left: object, right: object) -> object:
    if _too_costly(name, left, right):
        _refuse("has arithmetic whose result could be very large")
    return _OPERATORS[name](left, right)


class _Vetter(ast.NodeTransformer):
    """Refuses all but harmless expressions, and routes their arithmetic through `_calculate`."""

    def __init__(self, scope: Mapping[str, object]) -> None:
        self.scope = scope
        self.rewrote = False

    def visit(self, node: ast.AST) -> ast.AST:
        if self._fails_at_once(node):
            return node
        if isinstance(node, ast.Call) and self._is_backend_method(node.func):
            node.args = [self._expression(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = self._expression(keyword.value)
            return node
        if isinstance(node, ast.BinOp) and type(node.op).__name__ in _OPERATORS:
            operands = [ast.Constant(type(node.op).__name__), self._expression(node.left), self._expression(node.right)]
            self.rewrote = True
            # Not an identifier, so that no archived text can name it.
            return ast.Call(ast.Name("<calculate>", ast.Load()), operands, [])
        if isinstance(node, _INERT):
            return self.generic_visit(node)
        culprit = node.func if isinstance(node, ast.Call) else node
        _refuse(f"uses `{ast.unparse(culprit)[:60]}`, which is neither a backend method nor a plain value")

    def _expression(self, node: ast.expr) -> ast.expr:
        vetted = self.visit(node)
        assert isinstance(vetted, ast.expr)
        return vetted

    def _fails_at_once(self, node: ast.AST) -> bool:
        """Its evaluation starts with an undefined name, so that no other part of it is reached."""
        while isinstance(node, (ast.Call, ast.Attribute, ast.Subscript)):
            node = node.func if isinstance(node, ast.Call) else node.value
        return isinstance(node, ast.Name) and node.id not in self.scope and node.id not in vars(builtins)

    def _is_backend_method(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Attribute) or not isinstance(node.value, ast.Name) or node.attr.startswith("_"):
            return False
        owner = self.scope.get(node.value.id)
        return is_backend(owner) and inspect.ismethod(getattr(owner, node.attr, None))


def _guarded_eval(source: object) -> object:
    if not isinstance(source, str):
        raise TypeError("eval() arg 1 must be a string, bytes or code object")
    caller = sys._getframe(1)
    scope = {**caller.f_globals, **caller.f_locals}
    # As eval does. Compiling the text first gives every syntax error in its native words.
    source = source.lstrip(" \t")
    try:
        code = compile(source, "<string>", "eval", dont_inherit=True)
        vetter = _Vetter(scope)
        tree = vetter.visit(ast.parse(source, mode="eval"))
        assert isinstance(tree, ast.Expression)
        if vetter.rewrote:
            code = compile(ast.fix_missing_locations(tree), "<string>", "eval", dont_inherit=True)
    except (RecursionError, MemoryError):
        _refuse("is nested too deeply")
    return eval(code, {**scope, "<calculate>": _calculate})


def guard_eval(module: ModuleType) -> None:
    vars(module)["eval"] = _guarded_eval
