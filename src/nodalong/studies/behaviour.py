"""What a participant did in one trial, measured from the robot's perception alone."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import fmean, median
from typing import NamedTuple, TypeAlias

import msgspec

from nodalong.behaviors.dialog.dialog import FEEDBACK, Dialog, walk
from nodalong.behaviors.dialog.text import is_question
from nodalong.core.cues import Cue, CueEnd
from nodalong.core.decisions import Outcome, Phase, Step
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Body, Face, Heard, Observation, VoiceActivity
from nodalong.core.skeleton import Joint
from nodalong.records.recording.messages import Item
from nodalong.runtime.transcript import Transcript, Utterance
from nodalong.studies.measures import BEHAVIOURS, parts_of
from nodalong.studies.stretches import Stretches, length, overlap, united, within

# A row of measures, with `duration_s`, `seen_share`, `questions` and `unanswered`.
Measured: TypeAlias = dict[str, float | None]

_NOT_TOGETHER = ("wait", "prompt", "walk", "leave")  # Phases in which nothing is measured.
_HEAD = int(Joint.Head)  # NumPy is slow to index by an enumeration.
# Guesses.
_LONGEST_GAP_S = 0.5  # Between two sightings of a face that count as one stretch.
_LEAST_SEEN_S = 1.0
_SAME_PLACE_M = 0.5  # A lost partner is whoever is then first seen this near.
_EARLY_S = 1.0  # An answer may begin this long before the question's end.
_LATEST_S = 10.0
_TURN_END_S = 0.5  # Speech that begins this near the end of a sentence interrupts nothing.


class Sighting(msgspec.Struct, frozen=True, gc=False):
    time: float
    person: int
    x: float
    y: float
    has_face: bool


class _Sighted(NamedTuple):
    """One person's sightings, and when they were in view."""

    sightings: list[Sighting]
    any_part: Stretches
    face: Stretches


class Asked(NamedTuple):
    """One putting of a question step, with its retries."""

    time: float
    path: str
    answered: bool


class TrialBehaviour(NamedTuple):
    """`parts` has a row for the whole trial, whose name is empty, and for each part reached."""

    parts: dict[str, Measured]
    questions: list[Asked]
    paths: set[str]
    heard_voice: bool  # Whether the rig told when speech started and stopped.
    can_break_off: bool  # A wizard's lines run on, whatever the person does.


class BehaviourLog:
    """A watcher of the loop. Cues that the operator gave are not the person's behaviour."""

    def __init__(self) -> None:
        self._transcript = Transcript()
        self._sightings: list[Sighting] = []
        self._cues: dict[tuple[int, str, float], float] = {}
        self._arrivals: list[Cue] = []
        self._given: set[tuple[int, str]] = set()
        self._operated: list[float] = []
        self._voice: list[VoiceActivity] = []
        self._words: list[float] = []
        self._steps: list[Step] = []
        self._phases: list[Phase] = []
        self._end = 0.0

    def __call__(self, tick: int, item: Item) -> None:
        if isinstance(item, Observation):
            self._observe(item)
            return
        self._transcript(tick, item)
        match item:
            case OperatorInput():
                self._given |= {(tick, item.value)} if item.kind == "cue" else set()
                self._operated.append(item.time)
            case Cue(kind="arrive"):
                self._arrivals.append(item)
            case Cue() if (tick, item.kind) not in self._given:
                self._cues[item.person, item.kind, item.start] = item.end
            case CueEnd() if (item.person, item.kind, item.start) in self._cues:
                self._cues[item.person, item.kind, item.start] = item.end
            case Step():
                self._steps.append(item)
            case Phase():
                if item.name == "wait":  # Anyone before was an onlooker, who had to give way.
                    self._phases.clear()
                    self._steps.clear()
                    recent = item.time - _LONGEST_GAP_S
                    self._arrivals = [cue for cue in self._arrivals if cue.time > recent]
                self._phases.append(item)
            case Outcome():
                self._end = item.time

    def measure(self, dialog: Dialog, least_seen: float) -> TrialBehaviour:
        asks = {p.path for p in walk(*dialog.roots()) if p.step.kind.startswith("ask")}
        partner, questions = self._partner(), list(self._questions(asks))
        latencies = list(self._latencies(asks))
        phases = pairwise([*self._phases, Phase(self._end, "")])
        together = united((a.time, b.time) for a, b in phases if a.name not in _NOT_TOGETHER)
        rows, faces = {}, _covered(sighting for sighting in partner if sighting.has_face)
        sighted = _Sighted(partner, _covered(partner), faces)
        for name, stretches in ({"": together} | self._parts(dialog)).items():
            window = overlap(stretches, together)
            if length(window) or not name:
                rows[name] = self._row(window, sighted, latencies, least_seen)
                asked = [each.answered for each in questions if within(each.time, window)]
                rows[name] |= {"questions": len(asked), "unanswered": asked.count(False)}
        paths = {step.path for step in self._steps}
        return TrialBehaviour(rows, questions, paths, bool(self._voice), bool(dialog.steps))

    def _observe(self, observation: Observation) -> None:
        for percept in observation.percepts:
            if type(percept) is Face:
                x, y, _ = percept.position
                self._sightings.append(Sighting(percept.time, percept.person, x, y, True))
            elif type(percept) is Body:
                x, y, _ = percept.joints[_HEAD].tolist()
                if math.isfinite(x + y):
                    self._sightings.append(Sighting(percept.time, percept.person, x, y, False))
            elif isinstance(percept, VoiceActivity):
                self._voice.append(percept)
            elif isinstance(percept, Heard):
                self._words.append(percept.time if percept.start is None else percept.start)

    def _row(
        self,
        window: Stretches,
        partner: _Sighted,
        latencies: list[tuple[float, float]],
        least_seen: float,
    ) -> Measured:
        total, seen = length(window), overlap(partner.face, window)
        row: Measured = {"duration_s": total, "seen_share": length(seen) / total if total else 0.0}
        row |= dict.fromkeys(BEHAVIOURS)
        enough = max(least_seen * total, _LEAST_SEEN_S)
        if length(overlap(partner.any_part, window)) < enough:
            return row
        places = [s for s in partner.sightings if within(s.time, window)]
        row["distance_m"] = median(math.hypot(s.x, s.y) for s in places)
        row["talking_share"] = length(overlap(self._talking(), window)) / total
        row["interruptions"] = sum(within(u.start_s, window) for u in self._interrupted())
        if own := [latency for time, latency in latencies if within(time, window)]:
            row["response_latency_s"] = fmean(own)
        if (seconds := length(seen)) >= enough:
            for kind in ("nod", "smile"):
                begun = sum(within(start, seen) for start, _ in self._spans(kind))
                row[f"{kind}s_per_min"] = 60 * begun / seconds
            row["smiling_share"] = length(overlap(united(self._spans("smile")), seen)) / seconds
            # A face that is turned far enough away is lost, and that time must not drop out.
            away = overlap(united(self._spans("look_away")), window)
            row["looking_share"] = 1 - length(away) / length(united([*seen, *away]))
        return row

    def _partner(self) -> list[Sighting]:
        """Follow whoever arrived first, also where the tracker gave them a new id."""
        if not self._arrivals:
            return []
        person, first_seen, own = self._arrivals[0].person, dict[int, float](), list[Sighting]()
        for each in sorted(self._sightings, key=attrgetter("time", "person")):
            first_seen.setdefault(each.person, each.time)
            if not own and person < 0:  # The operator announced them before they were seen.
                person = each.person
            elif own and each.person != person and each.time - own[-1].time > _LONGEST_GAP_S / 2:
                is_new = first_seen[each.person] > own[-1].time - _LONGEST_GAP_S / 2
                if is_new and math.hypot(each.x - own[-1].x, each.y - own[-1].y) < _SAME_PLACE_M:
                    person = each.person
            if each.person == person:
                own.append(each)
        return own

    def _spans(self, *kinds: str) -> list[tuple[float, float]]:
        partner = self._arrivals[0].person if self._arrivals else None
        cues = self._cues.items()
        return [
            (start, end) for (who, kind, start), end in cues if kind in kinds and who == partner
        ]

    def _talking(self) -> Stretches:
        edges = pairwise(
            [*sorted(self._voice, key=lambda v: v.time), VoiceActivity(self._end, None, False)]
        )
        return united((a.time, b.time) for a, b in edges if a.speaking)

    def _speech_onsets(self) -> list[float]:
        return [start for start, _ in self._talking()] or self._words

    def _interrupted(self) -> Iterator[Utterance]:
        onsets = [start for start, _ in self._talking()]
        for line in self._transcript.said:
            end = line.end_s or self._end
            spoken_into = any(line.start_s < onset < end - _TURN_END_S for onset in onsets)
            by_operator = any(0 <= end - time < _TURN_END_S for time in self._operated)
            if spoken_into or (line.cut_off and end < self._end and not by_operator):
                yield line

    def _latencies(self, asks: Collection[str]) -> Iterator[tuple[float, float]]:
        """When each answered question began, and its latency. A wizard's questions count too."""
        onsets = sorted([*(s for s, _ in self._spans("nod", "shake")), *self._speech_onsets()])
        said, times = self._transcript.said, [step.time for step in self._steps]
        by_step: dict[int, list[Utterance]] = {}
        for line in said:
            by_step.setdefault(bisect_right(times, line.start_s), []).append(line)
        for line, following in zip(said, [*(u.start_s for u in said[1:]), self._end], strict=False):
            at, asking = bisect_right(times, line.start_s), is_question(line.text)
            if at and self._steps[at - 1].path in asks:
                marked = [each for each in by_step[at] if is_question(each.text)]
                asking, following = line is (marked or by_step[at])[-1], [*times, self._end][at]
            if asking and not line.cut_off and (end := line.end_s) is not None:
                first, last = max(line.start_s, end - _EARLY_S), min(following, end + _LATEST_S)
                if answers := [onset for onset in onsets if first <= onset <= last]:
                    yield line.start_s, answers[0] - end

    def _questions(self, asks: Collection[str]) -> Iterator[Asked]:
        waiting: dict[str, float] = {}
        for step in self._steps:
            path, _, branch = step.path.rpartition("/")
            if step.path in asks:
                waiting.setdefault(step.path, step.time)
            elif path in waiting:
                yield Asked(waiting.pop(path), path, branch != "silence")
        yield from (Asked(time, path, False) for path, time in waiting.items())

    def _parts(self, dialog: Dialog) -> dict[str, Stretches]:
        """A part lasts through the parts that it does, and through reactions to feedback."""
        found: dict[str, Stretches] = {name: [] for name in parts_of([dialog])}
        callers: dict[str, set[str]] = {}
        inside = set[str]()
        for step, following in pairwise([*self._steps, Step(self._end, "")]):
            names = step.path.split("/")
            if step.path in dialog.parts or names[:-1] == [FEEDBACK]:
                callers[names[0]] = inside
            inside = callers.get(names[0], set()) | found.keys() & set(names)
            for name in inside:
                found[name].append((step.time, following.time))
        return {name: united(stretches) for name, stretches in found.items()}


def empty_unmeasurable(trials: Sequence[TrialBehaviour], hears_all_speech: bool) -> None:
    """What a study's rig could not have noticed is unknown, and not zero."""
    hears_talk = hears_all_speech and any(trial.heard_voice for trial in trials)
    hears_overlap = any(t.parts[""]["interruptions"] for t in trials if not t.can_break_off)
    for trial in trials:
        for row in trial.parts.values():
            if not hears_talk:
                row["talking_share"] = None
            if not (trial.can_break_off or hears_overlap):
                row["interruptions"] = None


def _covered(sightings: Iterable[Sighting]) -> Stretches:
    times = [sighting.time for sighting in sightings]
    gaps = [at for at, (a, b) in enumerate(pairwise(times), 1) if b - a > _LONGEST_GAP_S]
    edges = pairwise([0, *gaps, len(times)])
    return united((times[first], times[end - 1]) for first, end in edges if first < end)
