"""Statistics as tables, figures and paragraphs, for a study's report or for any tidy table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup, escape
from msgspec import Struct
from msgspec.structs import asdict

from nodalong.reports.study.figures import people_plot
from nodalong.reports.study.sheet import Sheet
from nodalong.studies.statistics import apa
from nodalong.studies.statistics.inference import MAX_SIMPLE_CELLS, Inference
from nodalong.studies.statistics.sample import CellMeans

_P_VALUES = ("p", "p_gg", "p_holm", "rank_p", "mauchly_p", "student_p")
_HEADINGS = {
    **{name: name for name in ("n", "df", "df1", "df2", "t", "p")},
    **{"sd": "SD", "se": "SE", "ci_low": "95% low", "ci_high": "high", "chi2": "χ²"},
    **{"gg_epsilon": "ε", "p_gg": "p (GG)", "p_holm": "p (Holm)", "mauchly_p": "Mauchly’s p"},
    **{"partial_eta2": "ηp²", "partial_eta2_low": "95% low", "partial_eta2_high": "high"},
    **{"generalised_eta2": "ηG²", "hedges_g": "Hedges’ g", "g_low": "95% low", "g_high": "high"},
    **{"hedges_g_av": "g (av)", "rank_statistic": "U or V", "rank_p": "p (ranks)"},
    **{"n_complete": "Complete sets", "alpha": "α"},
}
# These are in the CSV files only.
DETAILS = ("mse", "mauchly_w", "student_t", "student_p", "alpha_pairwise_deletion")
TITLES = {
    "cells": "Cell means",
    "anova": "ANOVA, type III",
    "contrasts": "Contrasts, with other factors averaged or held at a level",
    "pair-tests": "t tests and rank tests, ignoring other factors",
    "rank-tests": "Rank tests over all levels",
    "order-effects": "Order effects, unadjusted",
    "reliability": "Reliability",
    "left-out": "Left out of this measure",
}


@dataclass
class Presented:
    """One measure's statistics, ready for a page. `role` is primary, exploratory or empty."""

    found: Inference
    sample: CellMeans
    role: str = ""
    meaning: str = ""
    caption: str = ""

    def __post_init__(self) -> None:
        self._sentences = apa.sentences_of(self.found, self.sample)
        self.found.sentences = list(map(apa.plain, self._sentences))

    @property
    def paragraph(self) -> Markup:
        pieces = " ".join(self._sentences).split(apa.ITALIC)
        marked = (Markup("<i>%s</i>") % p if at % 2 else escape(p) for at, p in enumerate(pieces))
        return Markup().join(marked).replace("ηp²", Markup("η<sub>p</sub><sup>2</sup>"))

    @property
    def summary(self) -> str:
        """Each effect's p, in a line."""
        tests = (
            f"{r.effect} p {apa.p_value(r.p_gg)}" for r in self.found.anova if r.p_gg is not None
        )
        return self.found.problem or "; ".join(tests)

    @cached_property
    def figure(self) -> Markup | None:
        if not self.found.n or len(self.found.cells) > MAX_SIMPLE_CELLS:
            return None
        return people_plot(self.caption or self.found.measure, self.sample, self.found.cells)

    @cached_property
    def sheets(self) -> dict[str, Sheet]:
        found = self.found
        pairs = {f: found.contrasts[f] + found.simple_effects.get(f, []) for f in found.contrasts}
        scale = [asdict(found.reliability)] if found.reliability else []
        for row in scale:
            row["ci_low"], row["ci_high"] = row["alpha_ci_feldt"] or (None, None)
        tables = {
            "cells": found.cells,
            "anova": _rows(found.anova),
            "contrasts": [{"factor": f} | row for f in pairs for row in _rows(pairs[f])],
            "pair-tests": [
                {"factor": f} | r for f, own in found.t_tests.items() for r in _rows(own)
            ],
            "rank-tests": _rows(found.rank_tests),
            "order-effects": _rows(found.order_effects),
            "reliability": [
                {key: row[key] for key in ("n_complete", "alpha", "ci_low", "ci_high", "note")}
                for row in scale
            ],
            "left-out": [
                {"participant": who, "reason": why} for who, why in found.left_out.items()
            ],
        }
        return {name: _sheet(rows, apa.digits_for(self.sample)) for name, rows in tables.items()}


def joined_sheets(measures: Sequence[Presented]) -> dict[str, Sheet]:
    """Each kind of table, with every measure in it."""
    sheets = {}
    for name in TITLES:
        rows = [
            {"measure": each.found.measure} | ({"role": each.role} if each.role else {}) | row
            for each in measures
            for row in each.sheets[name].rows
        ]
        sheets[name] = Sheet(rows, ("measure",))
    return sheets


def _rows(structs: Iterable[Struct]) -> list[dict[str, object]]:
    return [asdict(each) for each in structs]


def _sheet(rows: list[dict[str, object]], digits: int) -> Sheet:
    return Sheet(rows, p_values=_P_VALUES, headings=_HEADINGS, digits=digits).without_empty()
