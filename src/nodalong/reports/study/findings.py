"""A study's measures in one table, and their statistics."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from nodalong.behaviors.dialog.expressions import number
from nodalong.records.study.entries import Answers, Participant, Take, VisitLog
from nodalong.reports.study.presentation import Presented
from nodalong.reports.study.r_script import RAnalysis, r_script
from nodalong.reports.study.sheet import Sheet
from nodalong.reports.study.tidy import INATTENTIVE, StudyData
from nodalong.studies.measures import (
    DURATION,
    VARIABLE,
    Measure,
    measures_of,
    primary_measures,
    variable_measure,
)
from nodalong.studies.power import factors_for
from nodalong.studies.statistics.inference import add_order_effects, infer
from nodalong.studies.statistics.reliability import Reliability, reliability
from nodalong.studies.statistics.sample import Measurement, cell_means


class StudyFindings:
    """Chooses whom to analyse, and tests every measure.

    `left_out` has those who are in no analysis, with the reason. `rows` are the others' trials,
    in the order in which they were run.
    """

    def __init__(self, data: StudyData) -> None:
        self._data, study = data, data.study
        self.left_out: list[tuple[str, str]] = []
        self.notes = list(self._changed_plan())
        self.rows: list[tuple[Participant, VisitLog, Take]] = []
        for visit in data.audit.visits:
            person, log = visit.participant, visit.counted
            takes = [take for take in log.takes if take.kept and take.slot.kind == "trial"]
            known = [take for take in takes if take.slot.condition in study.levels]
            why = "their visit's log is damaged" if visit.unreadable else self._why_not(person, log)
            if why or not known:
                self.left_out.append(
                    (person.id, why or "none of their conditions is in the design")
                )
                continue
            self.rows += [(person, log, take) for take in known]
            if lost := len(takes) - len(known):
                self.notes.append(f"{lost} trial(s) of {person.id} are in no present condition.")
        if failed := [who for who, why in self.left_out if why == INATTENTIVE]:
            self.notes.append(f"The statistics leave out {', '.join(failed)}, who {INATTENTIVE}.")
        primary = primary_measures(study.spec, study.dialogs)
        others = [*measures_of(study.spec, study.dialogs.values()).values(), *self._variables()]
        self.primary_names = [measure.name for measure in primary]
        self.measures = primary + [m for m in others if m.name not in self.primary_names]
        self.values = {m.name: [self._value(m, *row) for row in self.rows] for m in self.measures}

    @cached_property
    def presented(self) -> list[Presented]:
        return [self._presented(measure) for measure in self._analysed]

    @property
    def primary(self) -> list[Presented]:
        return [each for each in self.presented if each.role == "primary"]

    @property
    def exploratory(self) -> list[Presented]:
        return [each for each in self.presented if each.role != "primary"]

    @property
    def unmeasured(self) -> list[str]:
        return [m.name for m in self.measures if m not in self._analysed and not m.part]

    @property
    def participants(self) -> str:
        """The paragraph that opens a results section."""
        data, kept = self._data, {person.id: person for person, _, _ in self.rows}
        enrolled = len(data.visits) + len(data.audit.lost) + data.ledger.withdrawn
        reasons = ["withdrew"] * data.ledger.withdrawn + ["had a damaged record"] * len(
            data.audit.lost
        )
        reasons += [f"had to be left out ({why})" for _, why in self.left_out]
        counted = [f"{reasons.count(why)} {why}" for why in dict.fromkeys(reasons)]
        groups = {p.id: data.study.group_of([take.slot.condition]) for p, _, take in self.rows}
        sizes = [f"{[*groups.values()].count(name)} {name}" for name in data.study.groups if name]
        text = (
            f"Of {enrolled} {'simulated ' * data.ledger.simulated}participants who were enrolled, "
        )
        text += f"we analysed {len(kept)}" + f" ({', '.join(sizes)})" * bool(sizes) + "."
        return text + f" Of the others, {'; '.join(counted)}." * bool(counted)

    def results_section(self) -> str:
        paragraphs = ["Results", self.participants]
        paragraphs += [" ".join(each.found.sentences) for each in self.primary]
        paragraphs += ["Exploratory analyses", self.exploratory_note] * bool(self.exploratory)
        paragraphs += [" ".join(each.found.sentences) for each in self.exploratory]
        return "\n\n".join(paragraphs) + "\n"

    @property
    def exploratory_note(self) -> str:
        tests = sum(row.p is not None for each in self.exploratory for row in each.found.anova)
        return (
            f"These measures were not named as primary. Their {tests} tests are not adjusted for "
            "their number, and one in twenty is expected to be significant by chance alone."
        )

    def sheet(self) -> Sheet:
        """What is analysed, with a row for each trial. Items are as they were answered."""
        levels, rows = self._data.study.levels, []
        scales = [(m, self._items(m)) for m in self._analysed]
        for at, (person, log, take) in enumerate(self.rows):
            row: dict[str, object] = {"participant": person.id, "trial": take.slot.number}
            row |= {self._column(f): level for f, level in levels[take.slot.condition].items()}
            row |= {measure.name: self.values[measure.name][at] for measure, _ in scales}
            for measure, items in scales:
                given = _answers(measure, log, take)
                row |= {f"{measure.name}.{key}": _number(given.get(key)) for key in items}
            rows.append(row)
        return Sheet(rows, ("participant", "trial"))

    def script(self) -> str:
        analyses = []
        for measure in self._analysed:
            between, within = (
                {self._column(name): levels for name, levels in side.items()}
                for side in factors_for(self._data.study.spec, measure)
            )
            items = {f"{measure.name}.{k}": turned for k, turned in self._items(measure).items()}
            once = measure.source == "after_visit"
            analyses.append(
                RAnalysis(measure.name, self._role(measure), between, within, items, once)
            )
        return r_script(analyses)

    @cached_property
    def _analysed(self) -> list[Measure]:
        """A primary measure is reported even if nobody has a value of it."""
        given = (m for m in self.measures if any(v is not None for v in self.values[m.name]))
        return [
            *self.measures[: len(self.primary_names)],
            *(m for m in given if self._role(m) != "primary"),
        ]

    def _role(self, measure: Measure) -> str:
        return "primary" if measure.name in self.primary_names else "exploratory"

    def _column(self, factor: str) -> str:
        taken = factor in ("participant", "trial") or factor in self.values
        return f"factor_{factor}" if taken else factor

    def _why_not(self, person: Participant, log: VisitLog) -> str:
        if person.excluded:
            return person.excluded
        if self._data.is_inattentive(person, log):
            return INATTENTIVE
        return "" if log.trials else "no trial that counts"

    def _changed_plan(self) -> Iterator[str]:
        """The analysis may be edited freely, so say if it was edited after data came in."""
        study = self._data.study
        first = min((take.design for _, take in self._data.trials), default=0)
        for design in (design for design in study.designs if design.number == first):
            then = list(design.study.get("analysis", {}).get("primary", []))
            if set(then) != set(study.spec.analysis.primary):
                yield (
                    "The primary measures have changed since the design was stored, on "
                    f"{design.adopted_at[:10]}. They were then: {', '.join(then) or 'none'}."
                )

    def _variables(self) -> Iterator[Measure]:
        """Those of the dialog that always end as a number, and that the design does not set."""
        study, found = self._data.study, dict[str, list[str]]()
        for facts in filter(None, (take.facts for _, _, take in self.rows)):
            for name, value in facts.variables.items():
                found.setdefault(name, []).extend(filter(None, [value]))
        given = {name for condition in study.conditions.values() for name in condition.variables}
        for name, values in found.items():
            if name not in given and len(set(values)) > 1 and None not in map(_number, values):
                yield variable_measure(VARIABLE + name)

    def _value(self, measure: Measure, who: Participant, log: VisitLog, take: Take) -> float | None:
        assert take.facts is not None
        if measure.source == "behaviour":
            parts = self._data.behaviour[who.id, take.slot.number].parts
            return parts.get(measure.part, {}).get(measure.key)
        if measure.name == DURATION:
            return take.facts.duration_s
        if measure.source == "trial":
            return _number(take.facts.variables.get(measure.key))
        return _number(_answers(measure, log, take).get(measure.key))

    def _items(self, measure: Measure) -> dict[str, bool]:
        form = measure.form
        score = form.scores.get(measure.key) if form else None
        return score.keys(form.items) if form and score else {}

    def _presented(self, measure: Measure) -> Presented:
        study = self._data.study
        between, within = factors_for(study.spec, measure)
        trials = [
            Measurement(person.id, study.levels[take.slot.condition], value)
            for (person, _, take), value in zip(self.rows, self.values[measure.name], strict=True)
        ]
        found = infer(measure.name, sample := cell_means(trials, between, within))
        add_order_effects(found, trials, between, within)
        found.reliability = self._reliability(measure, set(sample.people))
        caption = f"{measure.name} ({self._data.kind})"
        return Presented(found, sample, self._role(measure), measure.meaning, caption)

    def _reliability(self, measure: Measure, people: set[str]) -> Reliability | None:
        if not measure.form or len(items := self._items(measure)) < 2:
            return None
        once, questions = measure.source == "after_visit", measure.form.questions
        sets = {
            (person.id, once or take.slot.number): _answers(measure, log, take)
            for person, log, take in self.rows
            if person.id in people
        }
        keyed = [measure.form.scores[measure.key].keyed(questions, each) for each in sets.values()]
        turned = [key for key in items if items[key]]
        return reliability(measure.name, list(items), turned, np.reshape(keyed, (-1, len(items))))


def _answers(measure: Measure, log: VisitLog, take: Take) -> Answers:
    return (log.answers if measure.source == "after_visit" else take.answers) or {}


def _number(given: str | float | None) -> float | None:
    value = number(given) if isinstance(given, str) else given
    return value if value is not None and math.isfinite(value) and abs(value) < 1e60 else None
