"""Arithmetic and comparison in braces, such as `{score + 1}`.

Only what the dialog's author wrote is parsed. A variable's value is a number or a piece of text,
and is never read as an expression.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from simpleeval import SimpleEval

from nodalong.core.errors import unknown_name

MAX_LENGTH = 200
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
}
_ORDER = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
# The fewest and the most arguments of each function.
_ARGUMENTS = {"min": (2, 20), "max": (2, 20), "abs": (1, 1), "round": (1, 2), "random": (2, 2)}
_GRAMMAR = (
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call),
    *(ast.Name, ast.Attribute, ast.Constant, ast.Load, ast.And, ast.Or, ast.Not),
    *(ast.Eq, ast.NotEq, *_ARITHMETIC, *_ORDER),
)


class _Operand(str):
    """A variable's text. It is false if it is empty, `no` or zero."""

    def __bool__(self) -> bool:
        return self.strip().casefold() not in ("", "no") and number(self) != 0


def number(value: object) -> float | None:
    if not _NUMBER.fullmatch(text := str(value).strip().replace("−", "-")):
        return None
    return found if math.isfinite(found := float(text.replace(",", "."))) else None


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value + 0.0:.12g}" if isinstance(value, int | float) else str(value)


@lru_cache(maxsize=1024)
def parsed(text: str) -> ast.expr | None:
    """None for a plain name, and for what is no expression at all."""
    try:
        tree = ast.parse(text.strip(), mode="eval").body if len(text) <= MAX_LENGTH else None
    except (SyntaxError, ValueError):
        return None
    return None if isinstance(tree, ast.Name | ast.Attribute) else tree


def operands_of(node: ast.AST) -> Iterator[str]:
    """The variables that an expression reads."""
    if isinstance(node, ast.Name | ast.Attribute):
        yield ast.unparse(node)
    else:
        for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
            yield from operands_of(child)


def fault_in(tree: ast.expr) -> str | None:
    for node in ast.walk(tree):
        odd_constant = isinstance(node, ast.Constant) and type(node.value) not in (int, float, str)
        if odd_constant or not isinstance(node, _GRAMMAR):
            return "it may use numbers, 'text', + - * / // %, comparisons, and, or, not and if"
        if isinstance(node, ast.BinOp) and any(map(_is_text, (node.left, node.right))):
            return "arithmetic needs numbers. To join text, write '{one} {other}'"
        if isinstance(node, ast.Call):
            if (name := ast.unparse(node.func)) not in _ARGUMENTS:
                return str(unknown_name("function", name, _ARGUMENTS))
            fewest, most = _ARGUMENTS[name]
            if not fewest <= len(node.args) <= most:
                return f"{name} cannot take {len(node.args)} argument(s)"
    return None


def evaluate(
    tree: ast.expr, value_of: Callable[[str], str], draw: Callable[[int, int], int]
) -> str:
    """The result as text. Raises ArithmeticError if words stand where a number is needed."""

    def variable(node: ast.AST) -> _Operand:
        return _Operand(value_of(ast.unparse(node)))

    functions = {
        "min": _on_numbers(min),
        "max": _on_numbers(max),
        "abs": _on_numbers(abs),
        "round": _on_numbers(_rounded),
        "random": _on_numbers(lambda a, b: draw(*sorted((int(a), int(b))))),
    }
    evaluator = SimpleEval(_OPERATORS, functions)
    evaluator.nodes[ast.Name] = evaluator.nodes[ast.Attribute] = variable
    try:
        return as_text(evaluator.eval("", tree))
    except ValueError as error:
        raise ArithmeticError(str(error)) from None


def same(one: object, other: object) -> bool:
    """Equal as numbers, or else as text without regard to letter case and spacing."""
    one, other = as_text(one), as_text(other)
    if (value := number(one)) is not None:
        return value == number(other)
    return one.casefold().split() == other.casefold().split()


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _rounded(value: float, digits: float = 0) -> float:
    """Halves go up, as at school."""
    scale = 10.0 ** int(digits)
    return math.copysign(math.floor(abs(value) * scale + 0.5 + 1e-9) / scale, value)


def _amount(value: object) -> float:
    """Empty text and `no` count as 0, and `yes` as 1, so that scores can be added up."""
    text = as_text(value).strip()
    found = {"": 0.0, "no": 0.0, "yes": 1.0}.get(text.casefold(), number(text))
    if found is None:
        raise ArithmeticError(f"{text[:40]!r} is not a number")
    return found


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: _amount(function(*map(_amount, values)))


def _in_order(compare: Callable[[float, float], bool]) -> Callable[[object, object], bool]:
    def check(one: object, other: object) -> bool:
        left, right = number(as_text(one)), number(as_text(other))
        return left is not None and right is not None and compare(left, right)

    return check


_OPERATORS: dict[type, Callable[..., Any]] = {
    **{sign: _on_numbers(function) for sign, function in _ARITHMETIC.items()},
    **{sign: _in_order(function) for sign, function in _ORDER.items()},
    ast.Eq: same,
    ast.NotEq: lambda one, other: not same(one, other),
    ast.Not: operator.not_,
}
