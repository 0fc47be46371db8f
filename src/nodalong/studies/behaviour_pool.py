"""What a behavioural measure would be in a study, from simulated people and their perception."""

import logging
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.errors import InputError
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.records.study.entries import Slot
from nodalong.rigs.building import build
from nodalong.runtime.loop import run_trial
from nodalong.runtime.parallel import run_all
from nodalong.studies.behaviour import BehaviourLog, TrialBehaviour, empty_unmeasurable
from nodalong.studies.measures import Shifts, cells_each
from nodalong.studies.schedules.schedule import pseudonym
from nodalong.studies.simulated import SimulatedParticipant
from nodalong.studies.study import Study
from nodalong.studies.wizard import SimulatedWizard

log = logging.getLogger(__name__)

_MOST_REPEATS = 4  # Trials in a cell beyond these are not simulated, which errs toward less power.
_PROBE_SDS = 2.0  # How far a habit is moved each way, to see how far its measure follows.


class BehaviourPool(NamedTuple):
    """People to draw studies from.

    `groups` each have the values (people, cells) of the share `measured` that has them all.
    `gain` is how far the measure moves for one SD of the habit, with its standard error.
    """

    groups: list[Array]
    measured: list[float]
    gain: float
    gain_se: float
    sd: float


def behaviour_pools(
    study: Study, shifts: Shifts, people: int, jobs: int | None
) -> dict[str, BehaviourPool]:
    """Each person meets every cell, which gives the spread, and two probes for each measure.

    The cells' means are then set from the gain, since chance differences between them in a small
    pool would pass for effects.
    """
    if not shifts:
        return {}
    log.info("Running %d simulated people through every condition", people)
    repeats = min(study.spec.trials // (cells := cells_each(study.spec)), _MOST_REPEATS)
    run = partial(_trials_of, study.folder.path.resolve(), study.dialogs, shifts, repeats)
    everyone = list(run_all(run, range(1, people + 1), jobs=jobs))
    empty_unmeasurable([trial for trials in everyone for trial in trials], study.hears_all_speech)
    pools, first_probe = {}, len(study.conditions) * repeats
    for at, (name, own) in enumerate(shifts.items()):
        values = np.array([[t.parts[""][name] for t in trials] for trials in everyone], dtype=float)
        trials = np.ma.masked_invalid(values[:, :first_probe]).reshape(people, -1, cells, repeats)
        by_group = np.ma.filled(trials.mean(axis=-1), np.nan).transpose(1, 0, 2)
        groups = [rows[~np.isnan(rows).any(axis=1)] for rows in by_group]
        gains = np.diff(values[:, first_probe + 2 * at :][:, :2])[:, 0] / (2 * _PROBE_SDS)
        if min(map(len, [*groups, gains := gains[~np.isnan(gains)]])) < 2:
            why = "It needs a rig with a `recogniser`, or rehearsal.free_speech."
            why = why if name == "talking_share" else "Rehearse it to see why."
            raise InputError(f"the simulated rig gave no {name} in this dialog. {why}")
        gain, means = float(gains.mean()), np.reshape(list(own.values()), (-1, cells))
        residuals = [rows - rows.mean(axis=0) for rows in groups]
        pools[name] = BehaviourPool(
            [rows + gain * mean for rows, mean in zip(residuals, means, strict=True)],
            [len(rows) / people for rows in groups],
            gain,
            float(gains.std(ddof=1) / len(gains) ** 0.5),
            float(np.concatenate(residuals).std()),
        )
    return pools


def _trials_of(
    path: Path, dialogs: dict[str, Dialog], shifts: Shifts, repeats: int, number: int
) -> list[TrialBehaviour]:
    """Every cell's trials. Then, for each measure, one with less of its habit and one with more."""
    study, person = Study(path, dialogs), pseudonym(number)
    spec, names = study.spec, list(study.conditions)

    def trial(cell: str, occasion: str, own: Shifts) -> TrialBehaviour:
        seed = int(stream(spec.seed, "power", person, cell, occasion).integers(2**31))
        slot = Slot("trial", 1, cell, 1, responds=True)
        plan, watcher = study.plan(slot, seed, {}), BehaviourLog()
        world = SimulatedParticipant(study, spec.seed, person, own).world(plan, slot)
        setup = build(world.rig(), seed=seed, emotion=spec.infers_emotion, paced=False)
        wizard = [] if plan.dialog.steps else [SimulatedWizard(setup, plan.dialog)]
        run_trial(setup, plan, None, [watcher, *wizard])
        return watcher.measure(plan.dialog, spec.analysis.least_seen)

    trials = [trial(cell, str(repeat), shifts) for cell in names for repeat in range(repeats)]
    cell = names[number % len(names)]
    return trials + [
        trial(cell, "probe", shifts | {name: {cell: shift}})
        for name in shifts
        for shift in (-_PROBE_SDS, _PROBE_SDS)
    ]
