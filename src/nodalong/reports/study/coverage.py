"""How much of its dialogs a study reached: unanswered questions, and branches never taken."""

from collections import Counter, defaultdict

from nodalong.behaviors.dialog.dialog import walk
from nodalong.behaviors.dialog.survey import branch_paths
from nodalong.reports.study.sheet import Sheet
from nodalong.reports.study.tidy import StudyData


class DialogCoverage:
    """Counts over the trials that count. `unreached` has each dialog's branches that none took."""

    def __init__(self, data: StudyData) -> None:
        study, self._trials = data.study, len(data.trials)
        self._dialogs = study.dialogs
        self._asked, self._missed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        self.trials_with_silence = 0
        taken: dict[str, set[str]] = defaultdict(set)
        for person, take in data.trials:
            condition = study.conditions.get(take.slot.condition)
            name = (condition and condition.dialog) or study.spec.dialog
            behaviour = data.behaviour[person.id, take.slot.number]
            taken[name] |= behaviour.paths
            self._asked.update((name, each.path) for each in behaviour.questions)
            missed = [(name, each.path) for each in behaviour.questions if not each.answered]
            self._missed.update(missed)
            self.trials_with_silence += bool(missed)
        self.questions, self.unanswered = self._asked.total(), self._missed.total()
        used = {c.dialog or study.spec.dialog for c in study.conditions.values()}
        unreached = {
            name: [path for path in branch_paths(dialog) if path not in taken[name]]
            for name, dialog in study.dialogs.items()
            if name in used
        }
        self.unreached = {name: paths for name, paths in unreached.items() if paths}

    @property
    def note(self) -> str:
        if not self.unanswered:
            return ""
        return (
            f"{self.unanswered} of {self.questions} questions got no answer, in "
            f"{self.trials_with_silence} of {self._trials} trials."
        )

    def question_sheet(self) -> Sheet:
        wordings = {
            (name, place.path): getattr(place.step, place.step.kind)
            for name, dialog in self._dialogs.items()
            for place in walk(*dialog.roots())
        }
        columns = "dialog", "step", "question", "asked", "unanswered", "answered"
        rows = [
            (*key, wordings.get(key, ("",))[0], n, self._missed[key], 1 - self._missed[key] / n)
            for key, n in self._asked.items()
        ]
        return Sheet([dict(zip(columns, row, strict=True)) for row in rows], columns, ("answered",))

    def branch_sheet(self) -> Sheet:
        rows: list[dict[str, object]] = [
            {"dialog": name, "branch": path} for name, own in self.unreached.items() for path in own
        ]
        return Sheet(rows, ("dialog", "branch"))
