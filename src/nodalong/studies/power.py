"""A study's power against its size, for the effects that are planted in it."""

import logging
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import msgspec
import numpy as np

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.errors import InputError
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.records.study.entries import Slot
from nodalong.rigs.building import build
from nodalong.runtime.loop import run_trial
from nodalong.runtime.parallel import run_all
from nodalong.studies.behaviour import BehaviourLog, TrialBehaviour, without_talk
from nodalong.studies.measures import Measure, Shifts, measures_of
from nodalong.studies.schedules.allocation import stratum_sizes
from nodalong.studies.schedules.schedule import pseudonym
from nodalong.studies.simulated import SimulatedParticipant
from nodalong.studies.statistics.anova import terms_of
from nodalong.studies.statistics.power import StudySampler, normal_scores, power_at, resampled
from nodalong.studies.statistics.sample import FactorLevels
from nodalong.studies.study import Study
from nodalong.studies.study_file import StudyFile

log = logging.getLogger(__name__)

TARGET = 0.8
POOL = 60
MOST_PEOPLE = 100_000
_POINTS = 12
_MOST_REPEATS = 4  # Trials in a cell beyond these are not simulated, which errs toward less power.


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
    if (repeats := spec.trials // _cells_each(spec)) < 1:
        raise InputError("with fewer trials than conditions, nobody meets every condition")
    habits = {name: own for name, own in shifts.items() if measures[name].source == "behaviour"}
    pools = _simulated_pools(study, habits, pool, min(repeats, _MOST_REPEATS), jobs)
    curves = []
    for name, own in shifts.items():
        means = np.array(list(own.values())).reshape(-1, _cells_each(spec))
        kept = np.full(len(means), 1 - dropout)
        if name in pools:
            whole = [people[~np.isnan(people).any(axis=1)] for people in pools[name]]
            if min(map(len, whole)) < 2:
                raise InputError(f"the simulated rig gave no {name} in this dialog")
            population, kept = resampled(whole), kept * [len(people) / pool for people in whole]
            basis = (
                f"{pool} simulated people went through the dialog and the simulated perception. "
                "Their habits and its errors are simulated, so real power may differ."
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


def _cells_each(spec: StudyFile) -> int:
    return len(spec.within_conditions()) if spec.trials > 1 else 1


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


def _simulated_pools(
    study: Study, shifts: Shifts, people: int, repeats: int, jobs: int | None
) -> dict[str, Array]:
    """For each measure, its values (groups, people, cells), with NaN where it was not measured.

    Everyone meets every cell twice with one seed, with the effects and without. The cells' means
    without them are then made equal, so that chance differences in a small pool are no effect.
    """
    if not shifts:
        return {}
    log.info("Running %d simulated people through every condition", people)
    run = partial(_person, study.folder.path.resolve(), study.dialogs, shifts, repeats)
    everyone = list(run_all(run, range(1, people + 1), jobs=jobs))
    without_talk([trial for trials in everyone for trial in trials])
    pools = {}
    for name in shifts:
        values = np.array([[t.parts[""][name] for t in trials] for trials in everyone], dtype=float)
        shaped = np.ma.masked_invalid(values).reshape(
            people, -1, _cells_each(study.spec), 2, repeats
        )
        plain, planted = np.moveaxis(shaped.mean(axis=-1), -1, 0)
        levelled = planted - (plain.mean(axis=0) - plain.mean())
        pools[name] = np.ma.filled(levelled, np.nan).transpose(1, 0, 2)
    return pools


def _person(
    path: Path, dialogs: dict[str, Dialog], shifts: Shifts, repeats: int, number: int
) -> list[TrialBehaviour]:
    """For each cell, the trials without the effects and then those with them."""
    study, person = Study(path, dialogs), pseudonym(number)
    spec, cells = study.spec, _cells_each(study.spec)

    def trial(at: int, cell: str, repeat: int, own: Shifts) -> TrialBehaviour:
        seed = int(stream(spec.seed, "power", person, str(at % cells), str(repeat)).integers(2**31))
        slot = Slot("trial", 1, cell, 1, responds=True)
        plan, watcher = study.plan(slot, seed, {}), BehaviourLog()
        world = SimulatedParticipant(study, spec.seed, person, own).world(plan, slot)
        setup = build(world.rig(), seed=seed, emotion=spec.infers_emotion, paced=False)
        run_trial(setup, plan, None, [watcher])
        return watcher.measure(plan.dialog, spec.analysis.least_seen)

    trials, nothing = [], {name: dict[str, float]() for name in shifts}
    for at, cell in enumerate(study.conditions):
        plain = [trial(at, cell, repeat, nothing) for repeat in range(repeats)]
        shifted = any(own[cell] for own in shifts.values())
        trials += plain + (
            [trial(at, cell, r, shifts) for r in range(repeats)] if shifted else plain
        )
    return trials
