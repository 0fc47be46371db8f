"""An R script that works the statistics out again from `analysis.csv`, in base R."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from nodalong.studies.statistics.sample import FactorLevels

_SCRIPT = Path(__file__).parents[1] / "static" / "analysis.R"
_PLACE = "plans <- list()"


class RAnalysis(NamedTuple):
    """One measure. `items` are columns, true if reversed. `once` is for one answer a person."""

    measure: str
    role: str
    between: FactorLevels
    within: FactorLevels
    items: Mapping[str, bool]
    once: bool = False
    ordered: bool = True  # Whether the rows are in the order in which trials were run.


def r_script(analyses: Iterable[RAnalysis]) -> str:
    plans = [
        f"  list(measure = {_text(each.measure)}, role = {_text(each.role)},\n"
        f"       between = {_factors(each.between)},\n       within = {_factors(each.within)},\n"
        f"       items = {_texts(each.items)},\n"
        f"       reversed = {_texts(key for key in each.items if each.items[key])},\n"
        f"       once = {str(each.once).upper()}, ordered = {str(each.ordered).upper()})"
        for each in analyses
    ]
    listed = "plans <- list(\n" + ",\n".join(plans) + "\n)"
    return _SCRIPT.read_text(encoding="utf-8").replace(_PLACE, listed)


def _text(text: str) -> str:
    """Only ASCII, so that a name stays a name, in any locale."""
    safe = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in text)
    return f'"{"".join(safe)}"'


def _texts(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(_text, texts))})"


def _factors(factors: FactorLevels) -> str:
    levels = ", ".join(map(_texts, factors.values()))
    return f"setNames(list({levels}), {_texts(factors)})" if factors else "list()"
