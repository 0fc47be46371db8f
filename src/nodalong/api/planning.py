"""Planning a study: its power, and its preregistration sheet."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from nodalong.core.errors import InputError
from nodalong.reports.study import planning
from nodalong.studies.analysis_plan import Effects, checked_effects
from nodalong.studies.measures import planted_effects
from nodalong.studies.power import MOST_PEOPLE, POOL, PowerCurve, power_curves
from nodalong.studies.study import Study


class StudyPower(msgspec.Struct, frozen=True):
    """A curve for each measure that has an effect, and the files that show them."""

    curves: list[PowerCurve]
    files: list[Path]


def study_power(
    folder: Path | str,
    effects: Effects | None = None,
    *,
    sizes: Sequence[int] = (),
    dropout: float | None = None,
    pool: int = POOL,
    jobs: int | None = None,
) -> StudyPower:
    """Work out power against the number of participants, and write it into `planning/`.

    `effects`, such as `{"trust": {"lively": 0.5}}`, are in SDs, and replace the file's
    `rehearsal.effects`. `pool` is how many simulated people give a behaviour's values.
    """
    study = Study(folder)
    spec, fewest = study.spec, 2 * len(study.groups)
    if not (shifts := planted_effects(spec, checked_effects(effects) or spec.rehearsal.effects)):
        raise InputError("name an effect with --effect MEASURE:LEVEL=SDS, or in rehearsal.effects")
    if not all(fewest <= size <= MOST_PEOPLE for size in sizes):
        raise InputError(f"each size must be from {fewest} to {MOST_PEOPLE:,} participants")
    if not 0 <= (dropout := spec.analysis.dropout if dropout is None else dropout) <= 0.9:
        raise InputError("the dropout is a share from 0 to 0.9, such as 0.1 for 10%")
    if not 4 <= pool <= 10_000:
        raise InputError("the pool must have from 4 to 10,000 simulated people")
    curves = power_curves(study, shifts, sizes, dropout, pool, jobs)
    return StudyPower(curves, planning.write_power(study, curves))


def preregister_study(folder: Path | str, *, jobs: int | None = None) -> Path:
    """Write `planning/preregistration.html`, with the last power analysis of this design."""
    study = Study(folder)
    curves = planning.saved_power(study)
    if not curves and study.spec.rehearsal.effects:
        curves = study_power(folder, jobs=jobs).curves
    return planning.write_preregistration(study, curves).resolve()
