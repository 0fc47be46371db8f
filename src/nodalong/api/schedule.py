"""Counterbalanced schedules."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from nodalong.studies.schedules.schedule import Schedule, crossed, make_schedule

Factors: TypeAlias = str | Sequence[str] | Sequence[Sequence[str]]


def schedule(
    conditions: Factors,
    participants: int,
    trials: int | None = None,
    seed: int = 0,
    *,
    strata: Factors = (),
    between: Factors = (),
) -> Schedule:
    """Williams squares, balanced for position and for carry-over across whole sequences.

    `conditions` and `strata` are lists of names, or lists of such lists to cross. Text stands for
    the names between its commas. `trials` is for each participant, and one block by default.
    With `between`, each person is assigned to one group, and every group gets its own squares.
    """
    names = crossed(_factors(conditions) or ([] if between else [[]]), "conditions")
    trials = len(names) if trials is None else trials
    kinds, groups = crossed(_factors(strata), "strata"), crossed(_factors(between), "groups")
    return make_schedule(names, participants, trials, seed, kinds, groups)


def levels_in(text: str) -> list[str]:
    return [name.strip() for name in re.split("[,;]", text) if name.strip()]


def _factors(given: Factors) -> list[Sequence[str]]:
    if isinstance(given, str):
        return [levels_in(given)]
    names = [name for name in given if isinstance(name, str)]
    return [names] if names else list(given)
