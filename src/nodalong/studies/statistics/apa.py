"""Results as sentences in APA style. Symbols between `ITALIC` marks are set in italics."""

import re
from collections.abc import Iterator
from math import floor, log10

from nodalong.studies.statistics.anova import ALPHA, AnovaRow
from nodalong.studies.statistics.comparisons import Contrast
from nodalong.studies.statistics.inference import Inference
from nodalong.studies.statistics.sample import CellMeans, combinations_of

ITALIC = "\ue000"  # From Unicode's private area, so that no level's name holds it.
_M, _SD, _F, _T, _P, _G, _N = (f"{ITALIC}{s}{ITALIC}" for s in ("M", "SD", "F", "t", "p", "g", "N"))
_MAX_DESCRIBED = 12  # More cells or pairs than this belong in a table.


def plain(sentence: str) -> str:
    return sentence.replace(ITALIC, "")


def in_words(measure: str) -> str:
    """A column's name for a sentence. A unit at its end goes in brackets."""
    return re.sub(r"_(m|cm|mm|s|ms|deg)$", r" (\1)", measure).replace("_", " ")


def sentences_of(found: Inference, sample: CellMeans) -> list[str]:
    name = in_words(found.measure)
    if found.problem:
        return [f"No test of {name} was possible. {found.problem}"]
    return [
        *_opening(found, sample, name),
        *_means(found, sample),
        *(line for row in found.anova for line in _effect(row, found, sample)),
        *_order(found),
    ]


def bounded(value: float, digits: int = 2) -> str:
    """A number that cannot exceed 1 has no leading zero."""
    text = _number(value, digits)
    return text.replace("0.", ".", 1) if text.lstrip("−").startswith("0.") else text


def p_value(p: float) -> str:
    """A p just under the level gets more digits, so that it does not read as .050."""
    if p < 0.001 or p > 0.999:
        return "< .001" if p < 0.001 else "> .999"
    digits = next((d for d in range(3, 9) if (round(p, d) < ALPHA) == (p < ALPHA)), 9)
    return f"= {bounded(p, digits)}"


def digits_for(sample: CellMeans) -> int:
    """Two decimals, or more for a measure whose spread is small."""
    spread = float(sample.values.std()) if sample.values.size else 0.0
    return min(max(2, 1 - floor(log10(spread))), 8) if spread > sample.noise else 2


def _number(value: float, digits: int = 2) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def _opening(found: Inference, sample: CellMeans, name: str) -> Iterator[str]:
    mixed = bool(sample.between and sample.within)
    shape = " × ".join(
        f"{len(levels)} ({factor}{f', {kind}' * mixed})"
        for kind, side in (("between", sample.between), ("within", sample.within))
        for factor, levels in side.items()
    )
    shape = shape if len(sample.factors) > 1 else "one-way"
    kind = "mixed" if mixed else "repeated-measures" if sample.within else "between-participants"
    yield f"We analysed {name} with a {shape} {kind} ANOVA ({_N} = {found.n})."
    if count := len(found.dropped):
        who = f"{count} participant" + "s" * (count > 1)
        yield f"We left out {who} who lacked a value" + " in some cell" * bool(sample.within) + "."
    if (scale := found.reliability) and scale.alpha is not None:
        yield f"Cronbach's α of the {len(scale.items)} items was {bounded(scale.alpha)}."


def _means(found: Inference, sample: CellMeans) -> Iterator[str]:
    if len(found.cells) <= _MAX_DESCRIBED:
        digits, described = digits_for(sample), []
        for levels, cell in zip(combinations_of(sample.factors), found.cells, strict=True):
            mean, sd = (_number(float(str(cell[key])), digits) for key in ("mean", "sd"))
            described.append(f"{', '.join(levels.values())} ({_M} = {mean}, {_SD} = {sd})")
        yield f"The means were: {'; '.join(described)}."


def _effect(row: AnovaRow, found: Inference, sample: CellMeans) -> Iterator[str]:
    single = row.effect in sample.factors
    what = f"{row.effect.replace(':', ' × ')} interaction"
    what = f"{'main ' * (len(sample.factors) > 1)}effect of {row.effect}" if single else what
    if row.p_gg is None:
        yield f"The {what} could not be tested, since it did not vary from person to person."
        return
    significant, digits = row.p_gg < ALPHA, digits_for(sample)
    yield f"The {what} was {'' if significant else 'not '}significant, {_f_test(row)}."
    pairs = found.contrasts.get(row.effect, [])
    if len(pairs) == 1 and pairs[0].p is not None:
        test, size = found.t_tests[row.effect][0], ""
        # With other factors, this g ignores them, and could disagree with the model's estimate.
        if len(sample.factors) == 1 and test.hedges_g is not None:
            g = _G + "z" * (test.test == "paired")
            size = f", Hedges' {g} = {_number(test.hedges_g)}, {_interval(test.g_low, test.g_high)}"
        yield f"The difference {_difference(pairs[0], digits)}{size}."
    elif significant and single:
        yield from _pairs(pairs, "", digits)
    elif significant and row.effect == ":".join(sample.factors):
        yield from _pairs(found.simple_effects.get(next(iter(sample.factors)), []), "For ", digits)


def _pairs(pairs: list[Contrast], lead: str, digits: int) -> Iterator[str]:
    for pair in pairs if len(pairs) <= _MAX_DESCRIBED else ():
        if pair.p_holm is not None and pair.t is not None:
            opening = f"{lead}{pair.at}, the" if lead else "The"
            test = f"{_T}({pair.df}) = {_number(pair.t)}, Holm-adjusted {_P} {p_value(pair.p_holm)}"
            yield f"{opening} difference {_difference(pair, digits)}, {test}."


def _difference(pair: Contrast, digits: int) -> str:
    estimate, interval = (
        _number(pair.estimate, digits),
        _interval(pair.ci_low, pair.ci_high, digits),
    )
    return f"{pair.contrast.replace(' - ', ' − ')} was {estimate}, {interval}"


def _interval(low: float | None, high: float | None, digits: int = 2) -> str:
    return f"95% CI [{_number(low or 0, digits)}, {_number(high or 0, digits)}]"


def _f_test(row: AnovaRow) -> str:
    assert row.F is not None and row.p_gg is not None and row.gg_epsilon is not None
    df = f"{row.df1}, {row.df2}"
    correction = ""
    if row.gg_epsilon < 1 - 1e-9:
        df = f"{row.df1 * row.gg_epsilon:.2f}, {row.df2 * row.gg_epsilon:.2f}"
        correction = f" (Greenhouse–Geisser ε = {bounded(row.gg_epsilon)})"
    size, low, high = (
        bounded(value or 0)
        for value in (row.partial_eta2, row.partial_eta2_low, row.partial_eta2_high)
    )
    return (
        f"{_F}({df}) = {_number(row.F)}, {_P} {p_value(row.p_gg)}{correction}, "
        f"ηp² = {size}, 95% CI [{low}, {high}]"
    )


def _order(found: Inference) -> Iterator[str]:
    tested = [(row.p_gg, row) for row in found.order_effects if row.p_gg is not None]
    for p, row in tested:
        if p < ALPHA:
            effect = row.effect.replace(":", " × ")
            yield f"An unadjusted check of order found an effect of {effect}, {_f_test(row)}."
    if tested and (least := min(p for p, _ in tested)) >= ALPHA:
        yield f"No effect of order was significant (smallest {_P} {p_value(least)})."
