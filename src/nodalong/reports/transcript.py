"""A trial as lines to read and as stretches of time."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from nodalong.behaviors.dialog.listening import TURN_OVER
from nodalong.core.actions import Compute, Gesture, Progress, Say
from nodalong.core.cues import Cue, Meaning
from nodalong.core.decisions import Attribution, Command, Outcome, Phase, SensorState, Step
from nodalong.core.inbox import OperatorInput, SensorEnded, SensorNote
from nodalong.core.percepts import EmotionScores, Heard
from nodalong.core.truth import TrueAct
from nodalong.reports.charts import Span, SpanLane
from nodalong.reports.lanes import spoken
from nodalong.runtime.transcript import why_it_ended

Speakers = dict[tuple[float, float | None], int]
# The reasons that `repeat` and `each` give, and the one that `choose` gives.
_COUNTING, _LOOKUP = re.compile(r"(round|row) \d+"), re.compile(r".+ is (['\"]).*\1")


@dataclass(frozen=True)
class TranscriptRow:
    time: float
    tone: str
    text: str
    detail: str = ""


def performed(events: Sequence[object], kind: type[Say | Gesture], end: float) -> list[Span]:
    """Speech or gestures from when they began, which may be well after they were asked for."""
    began: dict[int, float] = {}
    finished: dict[int, Progress] = {}
    for event in events:
        if isinstance(event, Progress) and event.status == "running":
            began.setdefault(event.action_id, event.time)
        elif isinstance(event, Progress) and event.status != "pending":
            finished[event.action_id] = event
    spans = []
    for command in events:
        if isinstance(command, Command) and isinstance(action := command.action, kind):
            last = finished.get(command.action_id)
            started = command.action_id in began
            start = began.get(command.action_id, command.time)
            stop = last.time if last else end
            if not started and (last is None or last.status != "done"):
                stop = start
            text = action.text if isinstance(action, Say) else spoken(action.name)
            tone = "speech" if kind is Say else "gesture"
            spans.append(Span(start, stop, text, tone, _ending(last, started)))
    return spans


def _ending(last: Progress | None, started: bool) -> str:
    if last and last.status == "failed":
        return f"failed: {last.reason}"
    if last and last.status == "done":
        return ""
    return "cut short" if started else "never began"


def phase_lane(events: Sequence[object], end: float) -> SpanLane:
    phases = [event for event in events if isinstance(event, Phase)] + [Phase(end, "")]
    spans = [Span(now.time, then.time, spoken(now.name), "phase") for now, then in pairwise(phases)]
    return SpanLane("Phase", spans, unbroken=True)


def meaning_lane(events: Sequence[object]) -> SpanLane:
    spans = [
        Span(event.start, event.time, event.kind, "meaning", _evidence(event))
        for event in events
        if isinstance(event, Meaning)
    ]
    return SpanLane("Meanings", spans, brief=True)


def truth_lane(events: Sequence[object]) -> SpanLane:
    spans = [
        Span(
            act.time,
            act.end,
            f"“{act.words}”" if act.words else spoken(act.kind),
            "truth",
            act.name,
        )
        for act in events
        if isinstance(act, TrueAct)
    ]
    return SpanLane("Ground truth", spans, brief=True)


def emotion_spans(judged: Sequence[EmotionScores], end: float) -> list[Span]:
    """One modality's label, from each change to the next."""
    changes = [next(run) for _, run in groupby(judged, key=lambda each: each.label)]
    ends = [each.time for each in changes[1:]] + [end]
    return [
        Span(each.time, until, each.label, each.label, each.modality)
        for each, until in zip(changes, ends, strict=True)
    ]


def speakers(events: Iterable[object]) -> Speakers:
    """Who spoke, where that could be told, by the `time` and `start` of each `Heard`."""
    return {(e.heard_at, e.start): e.person for e in events if isinstance(e, Attribution)}


def transcript(events: Sequence[object], spans: Sequence[Span]) -> list[TranscriptRow]:
    """Events in time order, with the given speech and gestures among them."""
    whose = speakers(events)
    lines = [line for event in events for line in _lines(event, whose)]
    lines += _failed_computations(events)
    lines += [TranscriptRow(span.start, span.tone, span.text, span.detail) for span in spans]
    return sorted(lines, key=lambda line: (line.tone == "outcome", round(line.time, 6)))


def _failed_computations(events: Sequence[object]) -> Iterator[TranscriptRow]:
    names: dict[int, str] = {}
    for event in events:
        if isinstance(event, Command) and isinstance(event.action, Compute):
            names[event.action_id] = event.action.name
        elif isinstance(event, Progress) and event.status == "failed" and event.action_id in names:
            text = f"{names[event.action_id]} failed"
            yield TranscriptRow(event.time, "compute", text, event.reason)


@dataclass(frozen=True)
class BranchChoice:
    """A branch that the dialog took, between the robot's lines `before` and `after` it.

    `branch` is empty where a step stayed where it was, as when it asks again. `heard` is what the
    person said meanwhile, unless the reason quotes it. `ignored` is each gesture that might have
    been an answer, where the robot took none.
    """

    time: float
    path: str
    branch: str
    reason: str
    before: str
    after: str
    heard: str
    ignored: str


def choices(events: Sequence[object], speech: Sequence[Span]) -> list[BranchChoice]:
    """The branches that explain an answer. One that only counts, or repeats a lookup, does not."""
    steps: list[Step] = []
    for step in (event for event in events if isinstance(event, Step) and event.reason):
        again = steps and step.reason == steps[-1].reason and _LOOKUP.fullmatch(step.reason)
        if not (again or step.reason == TURN_OVER or _COUNTING.fullmatch(step.reason)):
            steps.append(step)
    spoken_lines = [line for line in speech if line.end > line.start]
    entered = {"", *(e.path for e in events if isinstance(e, Step) and not e.reason)}
    words = [event for event in events if isinstance(event, Heard) and event.words]
    answers = [e for e in events if isinstance(e, Meaning) and e.kind in ("agree", "disagree")]
    found: list[BranchChoice] = []
    for step, until in zip(steps, [*(each.time for each in steps[1:]), math.inf], strict=False):
        last = next((line for line in reversed(spoken_lines) if line.start < step.time), None)
        since = max(last.start if last else 0.0, found[-1].time if found else 0.0)
        said = (e.words for e in words if since < e.time <= step.time)
        before, heard = last.text if last else "", " ".join(w for w in said if w not in step.reason)
        after = " ".join([e.text for e in spoken_lines if step.time <= e.start < until][:2])
        branch = "" if step.path in entered else _branch(step)
        seen = (_seen(e) for e in answers if e.cues and since < e.time <= step.time)
        ignored = ", ".join(seen) if step.reason.startswith("no answer") else ""
        found.append(
            BranchChoice(step.time, step.path, branch, step.reason, before, after, heard, ignored)
        )
    return found


def _seen(meaning: Meaning) -> str:
    return f"{' and '.join(map(spoken, meaning.cues))} at {meaning.start:.1f} s"


def _branch(step: Step) -> str:
    """The last part of its path, without a step's number."""
    return spoken(re.sub(r"^\d+-", "", step.path.rpartition("/")[2])) or "note"


def _lines(event: object, whose: Speakers) -> Iterator[TranscriptRow]:
    match event:
        case Cue():
            detail = f"person {event.person}, confidence {event.confidence:.2f}"
            yield TranscriptRow(event.time, "cue", spoken(event.kind), detail)
        case Meaning():
            yield TranscriptRow(event.time, "meaning", event.kind, _evidence(event))
        case Heard() if event.words:
            person = whose.get((event.time, event.start))
            detail = "" if person is None else f"person {person}"
            yield TranscriptRow(event.time, "heard", event.words, detail)
        case Step(reason=reason) if _COUNTING.fullmatch(reason):
            yield TranscriptRow(event.time, "branch", reason)
        case Step(reason=reason) if reason:
            yield TranscriptRow(event.time, "branch", _branch(event), reason)
        case Phase():
            yield TranscriptRow(event.time, "phase", spoken(event.name))
        case OperatorInput(kind="emotion", value=""):
            yield TranscriptRow(event.time, "operator", "emotion as measured")
        case OperatorInput():
            yield TranscriptRow(event.time, "operator", f"{event.kind} {event.value}".strip())
        case SensorState():
            yield TranscriptRow(event.time, "sensor", f"{event.sensor} is {event.state}")
        case SensorNote():
            yield TranscriptRow(event.time, "sensor", f"{event.sensor}: {event.text}")
        case SensorEnded():
            yield TranscriptRow(event.time, "sensor", f"{event.sensor} ended", event.failure)
        case Outcome():
            yield TranscriptRow(event.time, "outcome", spoken(event.name), why_it_ended(event))


def _evidence(meaning: Meaning) -> str:
    return "from " + " and ".join(map(spoken, meaning.cues)) if meaning.cues else ""
