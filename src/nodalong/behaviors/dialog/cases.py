"""The cases of a choice: `sad, angry`, `over 3`, `at most {limit}` or `{right}`."""

import operator
import re
from collections.abc import Callable

from nodalong.behaviors.dialog.expressions import number, same
from nodalong.files.strict import folded

_ORDERS = {
    "over": operator.gt,
    "under": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}
_COMPARISON = re.compile(
    r"(over|under|at\s+least|at\s+most)\s+(-?\d+(?:[.,]\d+)?|\{[^{}]*\})", re.IGNORECASE
)
_ALTERNATIVE = re.compile(r"(?:\{[^{}]*\}|[^,、，])+")
_MEANT_AS_COMPARISON = re.compile(r"(?:over|under|at least|at most)\s+(.+)|[<>=!]=?\s*(.+)", re.I)


def alternatives(case: str) -> list[str]:
    """The values that a case such as `sad, angry` lists."""
    return [value.strip() for value in _ALTERNATIVE.findall(case) if value.strip()] or [""]


def is_comparison(case: str) -> bool:
    return _COMPARISON.fullmatch(case) is not None


def mistaken_comparison(case: str, is_variable: Callable[[str], bool]) -> bool:
    """Whether a case such as `over me` or `> 3` looks like a comparison, and is only words."""
    for value in () if is_comparison(case) else alternatives(case):
        if found := _MEANT_AS_COMPARISON.fullmatch(value):
            limit = found[1] or found[2]
            if "{" in limit or number(limit) is not None or is_variable(limit):
                return True
    return False


def matches(case: str, value: str, fill: Callable[[str], str] = str) -> bool:
    """Whether a value fits a case. Variables go in last, so their text is never read as a case."""
    comparison = _COMPARISON.fullmatch(case)
    if comparison is None:
        return any(_is(fill(each), value) for each in alternatives(case))
    measured, limit = number(value), number(fill(comparison[2]))
    if measured is None or limit is None:
        return False
    return bool(_ORDERS[folded(comparison[1])](measured, limit))


def _is(listed: str, value: str) -> bool:
    return same(listed, value) if number(listed) is not None else folded(listed) == folded(value)
