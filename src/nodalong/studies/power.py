"""A study's power against its size, for the effects that are planted in it."""

from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.studies.behaviour_pool import behaviour_pools
from nodalong.studies.measures import Measure, Shifts, cells_each, measures_of
from nodalong.studies.schedules.allocation import stratum_sizes
from nodalong.studies.statistics.anova import terms_of
from nodalong.studies.statistics.power import StudySampler, normal_scores, power_at, resampled
from nodalong.studies.statistics.sample import FactorLevels
from nodalong.studies.study import Study
from nodalong.studies.study_file import StudyFile

TARGET = 0.8
POOL = 60
MOST_PEOPLE = 100_000
_POINTS = 12


class EffectPower(msgspec.Struct, frozen=True):
    """One effect's power at each size. `needed` people give 80%, if any number does."""

    effect: str
    planted: bool
    power: list[float]
    at_planned: float
    needed: int | None


class PowerCurve(msgspec.Struct, frozen=True):
    """One measure's power. `sizes` count everyone who is enrolled, in all groups together."""

    measure: str
    shifts: dict[str, float]
    simulated_perception: bool
    dropout: float
    planned: int
    sizes: list[int]
    effects: list[EffectPower]
    basis: str


def factors_for(spec: StudyFile, measure: Measure) -> tuple[FactorLevels, FactorLevels]:
    """The between and within factors that it is analysed by. One level makes no factor."""
    across, within = spec.between, spec.within_factors
    if spec.trials == 1:  # Each person then meets one condition, however it is written.
        across, within = spec.all_factors, {}
    between, inside = (
        {name: list(levels) for name, levels in side.items() if len(levels) > 1}
        for side in (across, {} if measure.source == "after_visit" else within)
    )
    return between, inside


def power_curves(
    study: Study, shifts: Shifts, sizes: Sequence[int], dropout: float, pool: int, jobs: int | None
) -> list[PowerCurve]:
    spec, measures = study.spec, measures_of(study.spec)
    for name in shifts:
        if not any(factors_for(spec, measures[name])):
            raise InputError(f"{name} has only one condition in this design, and so no effect")
    if (repeats := spec.trials // cells_each(spec)) < 1:
        raise InputError("with fewer trials than conditions, nobody meets every condition")
    habits = {name: own for name, own in shifts.items() if measures[name].source == "behaviour"}
    pools = behaviour_pools(study, habits, pool, jobs)
    curves = []
    for name, own in shifts.items():
        means = np.array(list(own.values())).reshape(-1, cells_each(spec))
        kept = np.full(len(means), 1 - dropout)
        if name in pools:
            simulated = pools[name]
            population, kept = resampled(simulated.groups), kept * simulated.measured
            basis = (
                f"In {pool} simulated people, one SD of the habit moved the measure by "
                f"{simulated.gain:.3g} (SE {simulated.gain_se:.2g}), and the measure's own SD was "
                f"{simulated.sd:.3g}. The habits and the perception's errors are simulated, so "
                "real power may differ."
            )
        else:
            shared = spec.rehearsal.correlation
            covariance = shared + (1 - shared) / repeats * np.eye(means.shape[1])
            basis = f"Scores are normal, and two trials of one person correlate at {shared:g}."
            if measures[name].source == "after_visit":
                means, covariance, basis = means[:, :1], np.eye(1), "Scores are normal."
            population = normal_scores(means, covariance)
        found = _curve(study, measures[name], population, means, kept, sizes)
        curves.append(
            PowerCurve(name, own, name in pools, dropout, spec.participants, *found, basis)
        )
    return curves


def _curve(
    study: Study,
    measure: Measure,
    population: StudySampler,
    means: Array,
    kept: Array,
    sizes: Sequence[int],
) -> tuple[list[int], list[EffectPower]]:
    spec, groups = study.spec, len(means)
    terms = terms_of(*factors_for(spec, measure))
    planted = [bool(np.abs(t.between @ means @ t.within.T).max() > 1e-9) for t in terms]

    @cache
    def power(size: int) -> list[float]:
        rng = stream(spec.seed, "power", measure.name)
        return power_at(population, terms, stratum_sizes(size, groups), kept.tolist(), rng)

    def needed(term: int) -> int | None:
        low, high = 1, MOST_PEOPLE // groups
        if power(high * groups)[term] < TARGET:
            return None
        while high - low > 1:
            middle = min(max(round((low * high) ** 0.5), low + 1), high - 1)
            low, high = (low, middle) if power(middle * groups)[term] >= TARGET else (middle, high)
        return high * groups

    needs = [needed(at) if planted[at] else None for at in range(len(terms))]
    if not sizes:
        unit = groups * means.shape[1]
        top = 1.5 * max(spec.participants, min(filter(None, needs), default=0))
        step = unit * max(round(top / _POINTS / unit), 1)
        sizes = [*range(step if step >= 2 * groups else 2 * step, round(top) + step, step)]
        sizes.append(spec.participants)
    sizes = sorted(set(sizes))
    effects = [
        EffectPower(
            t.name,
            planted[at],
            [power(n)[at] for n in sizes],
            power(spec.participants)[at],
            needs[at],
        )
        for at, t in enumerate(terms)
    ]
    return sizes, effects
