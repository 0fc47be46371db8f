"""A study's results, as tables and figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import sqrt
from statistics import fmean

import numpy as np
from markupsafe import Markup

from nodalong.core.emotions import UNSURE
from nodalong.learning.dataset import in_order, label_of
from nodalong.records.study.entries import Take
from nodalong.reports.study.figures import IntervalEstimate, grid, intervals
from nodalong.reports.study.sheet import Sheet, beside, share
from nodalong.reports.study.tidy import COUNTED_CUES, StudyData, Trial
from nodalong.reports.study.validation import Validation
from nodalong.studies.schedules.balance import Balance

_Z = 1.96
_SCORES = ("accuracy", "UAR", "low", "high")
_SHARES: tuple[str, ...] = (
    *_SCORES,
    "robot_right",
    "robot_unsure",
    "felt_as_told",
    "said_yes",
    "completed",
)
_SHARES += ("answered", "seen")
_LATENCIES = {
    "perception": "Capture to percept (each trial's median)",
    "cue": "Start of a nod or shake to its detection",
    "reply": "Yes or no understood to the robot speaking",
}


class Results:
    """A study's tables and figures.

    `sheets` and `figures` are keyed by the names of their files.
    """

    def __init__(self, data: StudyData, validations: Sequence[Validation]) -> None:
        self._data, self.validations = data, validations
        self.corrected = sum(bool(data.correction(trial)) for trial in data.trials)
        self.label = data.study.spec.analysis.label.replace("_", "-")
        self.label += " or corrected" * bool(self.corrected)
        self.label_counts = Counter(filter(None, map(data.label, data.trials)))
        self.main = next((each for each in validations if each.scores), None)
        self.balance = achieved_balance(data)
        self.sheets = {
            "methods": self._method_sheet(),
            "by-participant": self._by("participant", lambda t: t.participant.id, wilson=True),
            "by-condition": self._by("condition", lambda t: t.take.slot.condition),
            "by-stratum": self._by("stratum", lambda t: t.participant.stratum),
            "by-design": self._by("design", lambda t: str(t.take.design)),
            "latencies": self._latency_sheet(),
            "trials": data.trial_sheet(),
            "exclusions": data.exclusion_sheet(),
            "reviewed": data.review_sheet(),
        }
        self.figures: dict[str, Markup] = {}
        self._draw_accuracy()
        self._draw_confusions()
        self._draw_balance()

    @property
    def review_note(self) -> str:
        """What review has changed, and what that does to the UAR."""
        left_out = len(self.sheets["reviewed"].rows) - self.corrected
        if not (self.corrected or left_out):
            return ""
        note = f"In review, {_counted(self.corrected, 'label')} corrected"
        note += f" and {_counted(left_out, 'trial')} left out."
        kind = self._data.study.spec.analysis.label
        usual = {label_of(take.labels[kind]) for _, take in self._data.trials}
        if new := [f"{name} ({n})" for name, n in self.label_counts.items() if name not in usual]:
            note += (
                f" Only corrected trials are labelled {', '.join(new)}. UAR weighs every label "
                "alike, however few its trials, so this lowers both the UAR and chance."
            )
        return note

    def _method_sheet(self) -> Sheet:
        rows: list[dict[str, object]] = []
        for each in self.validations:
            row: dict[str, object] = {"method": each.method, "evidence": each.modality}
            if scores := each.scores:
                low, high = scores.interval or (None, None)
                row |= {"accuracy": scores.accuracy, "UAR": scores.uar, "low": low, "high": high}
            rows.append(row | {"people": self._data.kind, "note": each.why_not})
        for name, accuracy in self._data.study.spec.analysis.compare.items():
            rows.append({"method": name, "accuracy": accuracy, "note": "as published"})
        return Sheet(rows, ("method", "evidence", *_SCORES, "people", "note"), _SCORES)

    def _by(self, name: str, key: Callable[[Trial], str], wilson: bool = False) -> Sheet:
        study = self._data.study
        groups: dict[str, list[Trial]] = {g: [] for g in (*study.conditions, *study.orders)}
        for trial in self._data.trials:
            groups.setdefault(key(trial), []).append(trial)
        rows = [self._group({name: g}, own, wilson) for g, own in groups.items() if g and own]
        filled = {column for row in rows for column, value in row.items() if value is not None}
        return Sheet([{k: v for k, v in r.items() if k in filled} for r in rows], (name,), _SHARES)

    def _group(
        self, row: dict[str, object], trials: list[Trial], wilson: bool
    ) -> dict[str, object]:
        takes = [trial.take for trial in trials]
        known = self.main.hits if self.main else {}
        hits = [known[n] for p, take in trials if (n := f"{p.id}/{take.slot.name}") in known]
        row |= {"trials": len(takes), "accuracy": share(hits)}
        if wilson and hits:
            row |= dict(zip(("low", "high"), wilson_interval(sum(hits), len(hits)), strict=True))
        told = [take for take in takes if take.slot.instructed]
        facts = [take.facts for take in takes if take.facts]
        # A robot that is unsure asks about something else.
        guessed = [take.facts for take in takes if take.facts and take.guess != UNSURE]
        asked = [f.variables["confirmed"] for f in guessed if f.variables.get("confirmed")]
        row |= {
            "robot_right": share(truth == guess for truth, guess in self._judged(trials)),
            "robot_unsure": share(guess == UNSURE for _, guess in self._judged(trials)),
            "felt_as_told": share(_felt(t) == t.slot.instructed for t in told if _felt(t)),
            "said_yes": share(answer == "yes" for answer in asked),
            "completed": share(f.outcome == "completed" for f in facts),
            "duration_s": fmean(f.duration_s for f in facts),
            **{f"{cue}s": fmean(f.cues.get(cue, 0) for f in facts) for cue in COUNTED_CUES},
        }
        measured = [self._data.behaviour.get((p.id, take.slot.number)) for p, take in trials]
        if read := list(filter(None, measured)):
            row["answered"] = share(asked.answered for each in read for asked in each.questions)
            row["seen"] = fmean(each.parts[""]["seen_share"] or 0 for each in read)
        if not self._data.is_walk_up:  # Its answers have sections of their own.
            return row
        ratings: dict[str, list[float]] = {}
        for key, answer in (pair for take in takes for pair in (take.answers or {}).items()):
            if isinstance(answer, float):
                ratings.setdefault(key, []).append(answer)
        return beside(row, {key: fmean(values) for key, values in ratings.items()}, "answer")

    def _latency_sheet(self) -> Sheet:
        rows: list[dict[str, object]] = []
        facts = [take.facts for _, take in self._data.trials if take.facts]
        for kind, title in _LATENCIES.items():
            if values := [value for each in facts for value in each.latencies[kind]]:
                middle, late, worst = np.quantile(values, (0.5, 0.95, 1)).tolist()
                seconds = {"median_s": middle, "95th_percentile_s": late, "longest_s": worst}
                rows.append({"latency": title, "count": len(values), **seconds})
        return Sheet(rows, ("latency",))

    def _draw_accuracy(self) -> None:
        if not (self.main and self.main.scores):
            return
        marks = {"chance": self.main.scores.chance} | self._data.study.spec.analysis.compare
        methods = [
            IntervalEstimate(each.method, scores.uar, *(scores.interval or (scores.uar,) * 2))
            for each in self.validations
            if (scores := each.scores)
        ]
        self.figures["methods"] = intervals(self._caption("UAR by method"), methods, marks)
        people = [
            IntervalEstimate._make(row[key] for key in ("participant", "accuracy", "low", "high"))
            for row in self.sheets["by-participant"].rows
            if "low" in row
        ]
        caption = self._caption(f"Accuracy of {self.main.method} by participant")
        self.figures["by-participant"] = intervals(caption, people, marks)

    def _draw_confusions(self) -> None:
        truth = self.label
        for each in self.validations:
            if scores := each.scores:
                pairs = Counter(
                    {
                        (label, answer): count
                        for label, row in zip(scores.labels, scores.confusion, strict=True)
                        for answer, count in zip((*scores.labels, "nothing"), row, strict=True)
                    }
                )
                self._confusion(each.method, each.method, (truth, "judged"), +pairs)
        takes = [take for _, take in self._data.trials]
        live = Counter(self._judged(self._data.trials))
        self._confusion("robot", "The robot, at the time", (truth, "judged"), live)
        felt = Counter(
            (t.slot.instructed, _felt(t)) for t in takes if t.slot.instructed and _felt(t)
        )
        self._confusion("self-report", "Self-reports", ("instructed", "self-reported"), felt)

    def _confusion(
        self, name: str, title: str, axes: tuple[str, str], pairs: Counter[tuple[str, str]]
    ) -> None:
        if not pairs:
            return
        rows, columns = in_order(a for a, _ in pairs), in_order(n for pair in pairs for n in pair)
        counts = [[pairs[row, column] for column in columns] for row in rows]
        table: list[dict[str, object]] = [
            {axes[0]: row, **{column: pairs[row, column] for column in columns}} for row in rows
        ]
        self.sheets[f"confusion-{name}"] = Sheet(table)
        figure = grid(self._caption(title), (axes[0], rows), (axes[1], columns), counts)
        self.figures[f"confusion-{name}"] = figure

    def _draw_balance(self) -> None:
        balance, names = self.balance, self.balance.conditions
        if self._data.study.spec.between and balance.trials < 2:
            return
        places = range(balance.trials)
        self.sheets["carry-over"] = Sheet(
            [{"first": a, "then": b, "count": balance.pairs[a, b]} for a in names for b in names]
        )
        self.sheets["positions"] = Sheet(
            [
                {"condition": name, "trial": at + 1, "count": balance.positions[at, name]}
                for name in names
                for at in places
            ]
        )
        pairs = [[balance.pairs[a, b] for b in names] for a in names]
        positions = [[balance.positions[at, name] for at in places] for name in names]
        trials = "trial", [str(at + 1) for at in places]
        self.figures["carry-over"] = grid("Carry-over", ("first", names), ("then", names), pairs)
        self.figures["positions"] = grid("Positions", ("condition", names), trials, positions)

    def _judged(self, trials: list[Trial]) -> list[tuple[str, str]]:
        """The label and the robot's own guess, where there are both."""
        pairs = ((self._data.label(t), t.take.guess) for t in trials if not t.take.overridden)
        return list(filter(all, pairs))

    def _caption(self, title: str) -> str:
        return f"{title} ({self._data.kind})"


def achieved_balance(data: StudyData) -> Balance:
    """Of the trials as they were really run: one that was redone counts where it was redone."""
    orders = [
        [take.slot.condition for take in visit.log.takes if take.kept and take.slot.kind == "trial"]
        for visit in data.audit.visits
        if not visit.participant.excluded
    ]
    names = dict.fromkeys([*data.study.conditions, *(name for order in orders for name in order)])
    return Balance(list(names), orders, lambda name: data.study.group_of([name]))


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    """The 95% score interval of Wilson (1927)."""
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    half = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def _counted(count: int, noun: str) -> str:
    return f"1 {noun} was" if count == 1 else f"{count} {noun}s were"


def _felt(take: Take) -> str:
    return label_of(take.labels["self_reported"])
