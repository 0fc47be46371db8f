"""A study's trials. Practice, dropped takes and excluded participants are left out."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nodalong.core.errors import InputError, NodalongError, choice
from nodalong.learning.dataset import Dataset, Example, label_of
from nodalong.learning.sources.episodes import read_episode
from nodalong.perception.emotion import Episode
from nodalong.records.readers import ReadOptions
from nodalong.records.study.audit import LEFT_OUT, Audit, AuditedVisit, audit
from nodalong.records.study.entries import LABELS
from nodalong.records.study.folder import StudyFolder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RecordedTrial:
    """Loads a trial's episode, measured against the `neutral` walk if there is one."""

    recording: Path
    neutral: Path | None

    def __call__(self) -> Episode:
        return self.measured(episode_in(self.recording))

    def measured(self, episode: Episode) -> Episode:
        return episode.against(baseline_in(self.neutral)) if self.neutral else episode


def from_study(path: Path, label: str | None, baseline: bool = False) -> Dataset:
    """With `baseline`, each trial is measured against its person's baseline walk."""
    folder = StudyFolder(path)
    kind = choice("--label", (label or LABELS[0]).replace("-", "_"), LABELS)
    found = audit(folder)
    for damage in found.damage:
        log.warning("warning: left out, since %s", damage)
    for visit in (each for each in found.visits if not each.participant.excluded):
        if baseline and visit.log.trials and not visit.log.baseline:
            raise InputError(f"--baseline: {visit.participant.id} has no baseline walk in {path}")
    if not (dataset := dataset_of(folder, found, kind, baseline)).examples:
        raise InputError(
            f"{path} has no trials yet. Run the study, or name its rehearsal's folder."
        )
    return dataset


def dataset_of(folder: StudyFolder, found: Audit, kind: str, baseline: bool) -> Dataset:
    """With `baseline`, those who have no usable baseline walk are left out."""
    examples: list[Example] = []
    for visit in found.visits:
        if not visit.participant.excluded and (visit.counted.baseline or not baseline):
            takes = folder.takes_folder(visit.participant.id, found.simulated)
            examples += _examples(visit, takes.absolute(), kind, baseline)
    return Dataset(folder.name, examples, real_people=not found.simulated, study=folder.path)


def episode_in(recording: Path) -> Episode:
    return read_episode([recording], ReadOptions())


def baseline_in(recording: Path) -> Episode:
    """As `episode_in`, but read once for all of a person's trials."""
    return _remembered(recording.resolve(), recording.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _remembered(recording: Path, _modified: int) -> Episode:
    return episode_in(recording)


def note_model(study: Path, model: Path, people: tuple[str, ...]) -> None:
    """Remember with each person that `model` holds their data, for when they withdraw."""
    folder = StudyFolder(study)
    try:
        with folder.lock():
            for person in set(people).intersection(folder.ids()):
                folder.note_model(person, model)
    except (NodalongError, OSError):
        log.warning("%s cannot be written to, so a withdrawal will not name %s", study, model)


def _examples(visit: AuditedVisit, folder: Path, kind: str, baseline: bool) -> Iterator[Example]:
    person, walk = visit.participant.id, visit.counted.baseline
    neutral = folder / walk.file_name if baseline and walk else None
    for take in visit.log.trials:
        slot, load = take.slot.name, RecordedTrial(folder / take.file_name, neutral)
        if (fault := visit.faults.get(slot)) in (None, LEFT_OUT):
            label = "" if fault else label_of(visit.corrections.get(slot) or take.labels[kind])
            yield Example(f"{person}/{slot}", label, person, load)
