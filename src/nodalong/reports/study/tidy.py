"""A study's data as tidy tables: one row for each participant, trial, exclusion or answer."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nodalong.learning.dataset import label_of
from nodalong.records.study.audit import LEFT_OUT, audit
from nodalong.records.study.entries import LABELS, Answers, Participant, Take, VisitLog
from nodalong.reports.study.readings import TrialReading, read_trial
from nodalong.reports.study.sheet import Sheet, beside
from nodalong.runtime.parallel import run_all
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.studies.behaviour import TrialBehaviour, empty_unmeasurable
from nodalong.studies.forms import failed_checks
from nodalong.studies.scoring import SKIPPED
from nodalong.studies.study import Study

INATTENTIVE = "failed attention checks"
COUNTED_CUES = ("nod", "shake", "smile")
_TRIAL_COLUMNS = ("participant", "trial", "block", "condition")
_OF_THE_WALK_UP = (*LABELS, "guess", "guess_told", "corrected", "stratum", "dialog_emotion_by")


class Trial(NamedTuple):
    participant: Participant
    take: Take


class StudyData:
    """The trials and answers that count.

    Read once, so that every table tells of the same moment. `behaviour` is by participant and trial
    number, and is empty until the recordings are read.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.ledger = study.folder.ledger()
        self.audit = audit(study.folder)
        self.damage = study.damage + self.audit.damage
        self.visits = [(visit.participant, visit.counted) for visit in self.audit.visits]
        self._corrections = {visit.participant.id: visit.corrections for visit in self.audit.visits}
        self.included = [(p, log) for p, log in self.visits if not p.excluded]
        self.trials = [Trial(p, take) for p, log in self.included for take in log.trials]
        self.has_takes = bool(self.damage) or any(log.takes for _, log in self.visits)
        self.kind = "simulated" if self.ledger.simulated else "real"
        self.is_walk_up = isinstance(study.spec.protocol, WalkUp)
        self.behaviour: dict[tuple[str, int], TrialBehaviour] = {}
        self._started_utc: dict[tuple[str, int], str] = {}

    @property
    def recordings(self) -> list[Path]:
        """One for each of `trials`. They are absolute, since a worker may be in another folder."""
        folder = self.study.folder.path.absolute()
        return [folder / self.recording(person.id, take) for person, take in self.trials]

    def read_recordings(self, jobs: int | None, steps_only: bool = False) -> None:
        """With `steps_only`, it finds the questions and branches, and measures no behaviour."""
        read = partial(read_trial, self.study.spec.analysis.least_seen, steps_only)
        self.keep_readings(list(run_all(read, self.recordings, jobs=jobs)))

    def keep_readings(self, readings: list[TrialReading]) -> None:
        """One for each of `trials`."""
        empty_unmeasurable([reading.behaviour for reading in readings], self.study.hears_all_speech)
        for (person, take), reading in zip(self.trials, readings, strict=True):
            key = person.id, take.slot.number
            self.behaviour[key], self._started_utc[key] = reading

    def is_inattentive(self, participant: Participant, log: VisitLog) -> bool:
        return self.failed_checks(participant, log) > self.study.spec.analysis.failed_checks

    def failed_checks(self, participant: Participant, log: VisitLog) -> int:
        forms = self.study.spec.forms
        sets = [(forms.enrolment, participant.answers), (forms.after_visit, log.answers)]
        sets += [(forms.after_trial, take.answers) for take in log.trials]
        return sum(len(failed_checks(*each)) for each in sets)

    def recording(self, person: str, take: Take) -> str:
        """Its path within the study."""
        folder = self.study.folder
        path = folder.takes_folder(person, self.ledger.simulated) / take.file_name
        return path.relative_to(folder.path).as_posix()

    def within(self, message: str) -> str:
        """With paths from the study's folder, since results are passed on to other people."""
        return message.removeprefix(f"{self.study.folder.path}{os.sep}")

    def correction(self, trial: Trial) -> str:
        """The label that a reviewer gave, if any."""
        return self._corrections[trial.participant.id].get(trial.take.slot.name, "")

    def label(self, trial: Trial) -> str:
        """The one that the results are measured against."""
        return label_of(self.correction(trial) or trial.take.labels[self.study.spec.analysis.label])

    def review_sheet(self) -> Sheet:
        """Each trial whose label was corrected, or that was left out, in review."""
        kind, rows = self.study.spec.analysis.label, list[dict[str, object]]()
        for person, log in self.included:
            for take in (take for take in log.takes if take.slot.kind == "trial"):
                corrected = take.kept and self.correction(Trial(person, take))
                if corrected or take.dropped == LEFT_OUT:
                    row = {"participant": person.id, "trial": take.slot.number}
                    rows.append(row | {kind: take.labels[kind], "review": corrected or "left out"})
        return Sheet(rows, ("participant", "trial", kind, "review"))

    @property
    def model_note(self) -> str:
        """Takes that are older than the flag are known by their design's hash of the model."""
        study, model = self.study, self.study.spec.model or ""
        same = [
            d.number for d in study.designs if d.files.get(model) == study.design.files.get(model)
        ]
        designs = same if study.has_simulated_model and not self.ledger.simulated else []
        count = sum(take.simulated_model or take.design in designs for _, take in self.trials)
        if not count:
            return ""
        return (
            f"A model that was fitted to simulated people judged real ones in {count} of "
            f"{len(self.trials)} trials. Its accuracy on real people was not known beforehand."
        )

    def participant_sheet(self) -> Sheet:
        rows = [self._participant_row(participant, log) for participant, log in self.visits]
        return Sheet(rows, ("participant", "stratum", "row", "trials"))

    def trial_sheet(self) -> Sheet:
        sheet = Sheet([self._trial_row(*trial) for trial in self.trials], _TRIAL_COLUMNS)
        return sheet if self.is_walk_up else sheet.without_empty(_OF_THE_WALK_UP)

    def behaviour_sheet(self) -> Sheet:
        """A row for each whole trial, whose `part` is empty, and one for each part of it."""
        rows = [
            self._with_factors(take, {"participant": person.id, "trial": take.slot.number})
            | {"part": part, **measured}
            for person, take in self.trials
            for part, measured in self.behaviour[person.id, take.slot.number].parts.items()
        ]
        return Sheet(rows, ("participant", "trial"))

    def exclusion_sheet(self) -> Sheet:
        columns = "participant", "trial", "take", "condition", "reason", "recording"
        rows = [dict(zip(columns, row, strict=True)) for row in self._exclusions()]
        return Sheet(rows, columns)

    def answer_sheet(self) -> Sheet:
        columns = "participant", "form", "trial", "item", "answer"
        rows = [dict(zip(columns, row, strict=True)) for row in self._answers()]
        return Sheet(rows, columns)

    def _participant_row(self, participant: Participant, log: VisitLog) -> dict[str, object]:
        row: dict[str, object] = {
            "participant": participant.id,
            "stratum": participant.stratum,
            "row": participant.place,
            "trials": len(log.trials),
            "pauses": len(log.pauses),
            "excluded": participant.excluded,
            "consented_at": participant.consented_at,
        }
        if participant.declined:
            return row
        row = beside(row, _numbers_or_empty(participant.answers), "enrolment")
        row = beside(row, _numbers_or_empty(log.answers), "closing")
        study, added = self.study, dict[str, object]()
        if study.spec.between:
            slots = study.slots_of(participant, log)
            cells = [slot.condition for slot in slots if slot.kind == "trial"]
            levels = study.levels.get(cells[0], {}) if cells else {}
            added = {"group": study.group_of(cells)} | {
                f: levels.get(f) for f in study.spec.between
            }
        items = (i for _, forms in study.spec.forms for form in forms for i in form.items.values())
        if any(item.expect is not None for item in items):
            added["failed_checks"] = self.failed_checks(participant, log)
        return beside(row, added, "design")

    def _with_factors(self, take: Take, row: dict[str, object]) -> dict[str, object]:
        spec, levels = self.study.spec, self.study.levels.get(take.slot.condition, {})
        row = row | {"condition": take.slot.condition}
        factors = spec.all_factors if spec.between or not spec.conditions else {}
        return beside(row, {factor: levels.get(factor) for factor in factors}, "factor")

    def _trial_row(self, participant: Participant, take: Take) -> dict[str, object]:
        slot, facts = take.slot, take.facts
        assert facts is not None
        row: dict[str, object] = {
            "participant": participant.id,
            "trial": slot.number,
            "block": slot.block,
            "condition": slot.condition,
            "stratum": participant.stratum,
            **take.labels,
            "guess": take.guess,
            "guess_told": ("yes" if slot.responds else "no") if take.guess else "",
            "outcome": facts.outcome,
            "duration_s": facts.duration_s,
            **{f"{cue}s": facts.cues.get(cue, 0) for cue in COUNTED_CUES},
            "interventions": facts.interventions,
            "take": take.attempt,
            "design": take.design,
            "people": self.kind,
            "started_at": take.started_at,
            "recording": self.recording(participant.id, take),
            "corrected": self.correction(Trial(participant, take)),
        }
        answers = {k: v for k, v in _numbers_or_empty(take.answers).items() if k != "self_reported"}
        variables = {f"dialog_{k}": v for k, v in facts.variables.items() if k != "emotion"}
        row = self._with_factors(take, beside(row | variables, answers, "answer"))
        if (key := (participant.id, slot.number)) in self.behaviour:
            measured = {k: v for k, v in self.behaviour[key].parts[""].items() if k != "duration_s"}
            row = beside(row, {**measured, "started_utc": self._started_utc[key]}, "measured")
        return row

    def _exclusions(self) -> Iterator[tuple[object, ...]]:
        for damage in self.audit.lost:
            yield None, "all", None, None, self.within(damage), None
        for visit in self.audit.visits:
            participant, log, person = visit.participant, visit.counted, visit.participant.id
            if visit.unreadable:
                yield person, "all", None, None, self.within(visit.damage[0]), None
            if participant.excluded:
                yield person, "all", None, None, participant.excluded, None
            elif self.is_inattentive(participant, log):
                yield person, "all", None, None, f"{INATTENTIVE}: in no statistics", None
            for take in (take for take in log.takes if not take.kept):
                reason, slot = take.dropped or "interrupted, or still running", take.slot
                path = self.recording(person, take)
                yield person, slot.name, take.attempt, slot.condition, reason, path
            conditions = {slot.name: slot.condition for slot in log.slots}
            for name, reason in log.waived.items():
                yield person, name, None, conditions.get(name), f"given up: {reason}", None

    def _answers(self) -> Iterator[tuple[object, ...]]:
        for participant, log in self.included:
            forms = [
                ("enrolment", None, participant.answers),
                *(("after_trial", take.slot.number, take.answers) for take in log.trials),
                ("after_visit", None, log.answers),
            ]
            for form, trial, answers in forms:
                for item, answer in (answers or {}).items():
                    yield participant.id, form, trial, item, answer


def _numbers_or_empty(answers: Answers | None) -> dict[str, object]:
    """A skipped item is empty where it shares a column with numbers."""
    return {key: None if answer == SKIPPED else answer for key, answer in (answers or {}).items()}
