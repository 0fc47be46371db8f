"""A study's data as tidy tables: one row for each participant, trial, exclusion or answer."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from nodalong.learning.dataset import label_of
from nodalong.records.study.audit import LEFT_OUT, audit
from nodalong.records.study.entries import Participant, Take, VisitLog
from nodalong.reports.study.sheet import Sheet, beside
from nodalong.studies.study import Study

COUNTED_CUES = ("nod", "shake", "smile")
_TRIAL_COLUMNS = ("participant", "trial", "block", "condition")


class Trial(NamedTuple):
    participant: Participant
    take: Take


class StudyData:
    """The trials and answers that count.

    Read once, so that every table tells of the same moment.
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
        return Sheet([self._trial_row(*trial) for trial in self.trials], _TRIAL_COLUMNS)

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
        return beside(beside(row, participant.answers, "enrolment"), log.answers or {}, "closing")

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
        answers = {k: v for k, v in (take.answers or {}).items() if k != "self_reported"}
        variables = {f"dialog_{k}": v for k, v in facts.variables.items() if k != "emotion"}
        return beside(row | variables, answers, "answer")

    def _exclusions(self) -> Iterator[tuple[object, ...]]:
        for damage in self.audit.lost:
            yield None, "all", None, None, self.within(damage), None
        for visit in self.audit.visits:
            participant, log, person = visit.participant, visit.counted, visit.participant.id
            if visit.unreadable:
                yield person, "all", None, None, self.within(visit.damage[0]), None
            if participant.excluded:
                yield person, "all", None, None, participant.excluded, None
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
