"""The facts that a methods section needs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean, stdev

from nodalong.records.recording.header import Header
from nodalong.records.recording.reader import Recording
from nodalong.reports.study.tidy import StudyData
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.studies.study import Study


def design_facts(study: Study, with_seed: bool = True) -> dict[str, str]:
    """What is known before any data."""
    spec = study.spec
    visit = [f"{spec.practice} for practice"] * bool(spec.practice)
    trials = f"{spec.trials} trial" + "s" * (spec.trials > 1)
    visit += ["a neutral baseline"] * spec.baseline + [trials]
    # With the seed, anyone could work out the groups of those who are still to come.
    seed = f"; seed {spec.seed}" * (with_seed and not spec.between)
    order = "Williams squares" + " within each group" * bool(spec.between)
    order += ", balanced across the joins between blocks" + seed
    assignment = (
        "At random, in permuted blocks that hold each group once or twice"
        + ", within each stratum" * bool(spec.strata)
        + ". A person's group is first shown when they are enrolled"
    )
    facts = {
        "Design": f"{_kind(study)}: {spec.participants} people, {trials} each",
        "Between participants": _factors(spec.between),
        "Within participants": _factors(spec.within_factors)
        if spec.between or not spec.conditions
        else "",
        "Conditions": ", ".join(study.conditions),
        "Assignment": assignment * (len(study.groups) > 1),
        "Order": order * (len(spec.within_conditions()) > 1),
        "Strata": "; ".join(_strata(study)),
        "A visit": ", then ".join(visit)
        + f", resting {spec.rest_s:g} s between" * (spec.rest_s > 0),
        "A trial": "The robot waits for the person, and holds the dialog"
        if study.dialogs[spec.dialog].steps
        else "A wizard runs the robot",
        "Dialog": ", ".join(name for name, dialog in study.dialogs.items() if dialog.steps),
        "The wizard's buttons": ", ".join(study.dialogs[spec.dialog].panel),
    }
    if isinstance(walk := spec.protocol, WalkUp):
        silent = min(spec.collect_only, spec.trials) if walk.respond else spec.trials
        facts["A trial"] = (
            f"A walk from {walk.start_m:g} m to {walk.stop_m:g} m, "
            f"then {walk.stand_s:g} s standing. "
            f"The robot withholds its guess in the first {silent} trials, "
            f"and tells it in the other {spec.trials - silent}"
        )
    return {name: text for name, text in facts.items() if text}


def data_facts(data: StudyData) -> dict[str, str]:
    takes = [take for _, log in data.visits for take in log.takes]
    people = [participant for participant, log in data.included if log.trials]
    headers = _headers(data)
    dates = sorted(take.started_at[:10] for take in takes)
    helped = [t.facts.interventions for _, t in data.trials if t.facts and t.facts.interventions]
    facts = {
        "Participants": (
            f"{len(people)} {data.kind} with trials, {len(data.visits) - len(data.included)} "
            f"excluded, {data.ledger.withdrawn} withdrawn"
        ),
        "By group": _counted(
            filter(
                None,
                (
                    data.study.group_of([t.slot.condition for t in log.trials])
                    for _, log in data.included
                ),
            )
        ),
        "By stratum": _counted(p.stratum for p in people if p.stratum),
        "At enrolment": "; ".join(_enrolment(data)),
        "Dates": " to ".join(dict.fromkeys(dates[:1] + dates[-1:])),
        "Outcomes": _counted(t.facts.outcome for _, t in data.trials if t.facts),
        "Takes dropped": _counted(t.dropped.split(":")[0] for t in takes if t.dropped) or "None",
        "Operator's inputs": f"{sum(helped)}, in {len(helped)} trials" if helped else "None",
        "Pauses": str(sum(len(log.pauses) for _, log in data.visits)),
        "Robot": _distinct(header.body for header in headers),
        "Sensors": _distinct(
            s.name + f" at {s.rate:g} Hz" * (s.rate > 0) for h in headers for s in h.sensors
        ),
        "Models": _distinct(f"{n} {sha[:12]}" for h in headers for n, sha in h.models.items()),
        "Model's training data": data.model_note,
        "Labels corrected": str(sum(bool(data.correction(trial)) for trial in data.trials)),
        "Software": _distinct(f"nodalong {header.nodalong_version}" for header in headers),
    }
    return {name: text for name, text in facts.items() if text}


def _kind(study: Study) -> str:
    spec, conditions = study.spec, len(study.spec.within_conditions())
    if conditions > 1 and spec.trials < conditions:
        if spec.trials == 1:
            return "Between participants"
        return f"Incomplete, since each person meets {spec.trials} of {conditions} conditions"
    if len(study.groups) > 1:
        return "Mixed" if conditions > 1 else "Between participants"
    return "Within participants" if conditions > 1 else "One condition"


def _factors(factors: Mapping[str, Iterable[str]]) -> str:
    return " × ".join(f"{name} ({', '.join(levels)})" for name, levels in factors.items())


def _headers(data: StudyData) -> list[Header]:
    """Of each person's first and last trial under each design, which is where changes show."""
    ends = {
        (person.id, take.design, last): data.recording(person.id, take)
        for last, trials in enumerate((data.trials[::-1], data.trials))
        for person, take in trials
    }
    return [Recording(data.study.folder.path / path).header for path in ends.values()]


def _strata(study: Study) -> Iterator[str]:
    for name, each in study.spec.strata.items():
        cuts = [f"{k} {', '.join(f'{cut:g}' for cut in v)}" for k, v in each.cuts.items()]
        yield f"{name}: {', '.join(each.levels)}" + f" (from {' or '.join(cuts)})" * bool(cuts)


def _enrolment(data: StudyData) -> Iterator[str]:
    """Means of the scores, and of the numbers that are no part of one."""
    for form in data.study.spec.forms.enrolment:
        for key in form.scores or form.items:
            answers = [p.answers.get(key) for p, log in data.included if log.trials]
            if len(values := [answer for answer in answers if isinstance(answer, float)]) > 1:
                yield f"{key}: mean {fmean(values):.1f}, SD {stdev(values):.1f}, n = {len(values)}"


def _counted(names: Iterable[str]) -> str:
    return ", ".join(f"{n} {name.replace('_', ' ')}" for name, n in Counter(names).most_common())


def _distinct(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
