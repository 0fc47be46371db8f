"""Feeding a recording's inputs to today's behaviors, tick by tick."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from nodalong.core.actions import Progress, is_loss
from nodalong.core.clock import Clock
from nodalong.core.cues import CueEnd
from nodalong.core.decisions import Attribution, Cancel, Command, Decision
from nodalong.core.errors import InputError
from nodalong.core.inbox import Input
from nodalong.core.percepts import (
    Body,
    Detection,
    EmotionScores,
    Heard,
    Observation,
    Percept,
    VoiceActivity,
)
from nodalong.core.rig import Robot
from nodalong.core.threads import one_opencv_thread
from nodalong.perception.pipeline import Perception
from nodalong.records.recording.media import MEDIA, PackedFrame, PackedSound, unpack, unpack_sound
from nodalong.records.recording.messages import Item, as_recorded
from nodalong.records.recording.reader import Recording
from nodalong.runtime.engine import Engine
from nodalong.runtime.loop import Watcher
from nodalong.runtime.plan import Plan
from nodalong.runtime.transcript import Transcript

_Media: TypeAlias = dict[tuple[str, float], PackedFrame | PackedSound]  # By sensor and time.

_DIGITS = 6  # Another machine's arithmetic may differ beyond this.
_VALUES_TOLD = 4


class ReplayRobot:
    """Gives the recorded reports for as long as an action goes as it did in the recording.

    A changed dialog asks for things that the robot never did. The simulated `robot` times those.
    """

    def __init__(self, robot: Robot) -> None:
        self._clock, self._robot = Clock(), robot
        self._simulated: list[Progress] = []
        self._robot.start(self._clock, self._simulated.append)
        self._followed: dict[int, int] = {}  # Recorded action ids, and the replay's for them.
        self._held: dict[int, list[Progress]] = {}  # Simulated reports on those, by replay id.

    def reports(self, now: float, recorded: Iterable[Progress]) -> list[Progress]:
        if now > self._clock.now:
            self._clock.run(now)
        reports: list[Progress] = []
        for report in self._simulated:
            self._held.get(report.action_id, reports).append(report)
        self._simulated.clear()
        for report in recorded:
            if is_loss(report):
                reports.append(report)
            elif report.action_id in self._followed:
                reports.append(replace(report, action_id=self._followed[report.action_id]))
        return reports

    def carry_out(self, decided: Sequence[Decision], recorded: Sequence[Decision]) -> None:
        """Take one tick's decisions, beside those that the recording has for that tick."""
        unmatched = [old for old in recorded if isinstance(old, Command)]
        for command in (new for new in decided if isinstance(new, Command)):
            self._robot.perform(command.action_id, command.action)
            if same := next((old for old in unmatched if old.action == command.action), None):
                unmatched.remove(same)
                self._followed[same.action_id] = command.action_id
                self._held[command.action_id] = []
        cancelled = {new.action_id for new in decided if isinstance(new, Cancel)}
        for action_id in sorted(cancelled):
            self._robot.cancel(action_id)
        once = {self._followed.get(old.action_id, 0) for old in recorded if isinstance(old, Cancel)}
        for action_id in sorted((cancelled ^ once) & self._held.keys()):
            self._take_over(action_id)

    def _take_over(self, action_id: int) -> None:
        self._followed = {old: new for old, new in self._followed.items() if new != action_id}
        self._simulated += (r for r in self._held.pop(action_id) if r.status != "running")


class Difference(msgspec.Struct, frozen=True):
    """The first decisions that differ. None is no decision at all."""

    time_s: float
    recorded: Decision | None
    replayed: Decision | None

    def __str__(self) -> str:
        return (
            f"The replay first differs at {self.time_s:.2f} s.\n"
            f"  recorded: {_told(self.recorded, self.replayed)}\n"
            f"  replayed: {_told(self.replayed, self.recorded)}"
        )


@dataclass
class ReplayComparison:
    decisions: int = 0
    difference: Difference | None = None
    recorded: Transcript = field(default_factory=Transcript)
    replayed: Transcript = field(default_factory=Transcript)

    def add(self, now: float, recorded: list[Decision], replayed: list[Decision]) -> None:
        self.decisions += len(recorded)
        for old, new in zip_longest(recorded, replayed):
            if self.difference is None and old != new and _rounded(old) != _rounded(new):
                self.difference = Difference(now, old, new)


@one_opencv_thread()
def compare(
    recording: Recording,
    plan: Plan,
    robot: Robot,
    perception: Perception | None = None,
    images: bool = False,
    watchers: Sequence[Watcher] = (),
) -> ReplayComparison:
    """With `perception`, emotion is judged afresh, and with `images` so is all stored media.

    `robot` is a simulated one of the recording's profile.
    """
    if recording.header.settings.get("transcripts") is False:
        raise InputError(
            f"{recording.path} cannot be replayed, since `transcripts` was off. The words and "
            "reasons that its decisions rested on were not stored."
        )
    comparison, replayed = ReplayComparison(), ReplayRobot(robot)
    listening: list[Watcher] = [comparison.replayed, *watchers]
    decided: list[Decision] = []
    media: _Media = {}
    sensors = {sensor.name for sensor in recording.header.sensors}
    stores = {CueEnd: recording.header.cue_ends, Attribution: recording.header.attributions}
    engine = Engine(plan, recording.header.sensors, recording.header.profile, decided.append)
    for tick, items in _ticks(recording, images):
        now = tick / recording.header.tick_rate
        reports = replayed.reports(now, [item for item in items if isinstance(item, Progress)])
        inputs: list[Input] = [i for i in items if isinstance(i, Input) and type(i) is not Progress]
        if perception:
            stored = (item for item in items if isinstance(item, MEDIA))
            media |= {(f.sensor, f.time): f for f in stored if f.sensor in sensors}
            inputs = [_perceived(item, perception, media) for item in inputs]
        recorded = [item for item in items if isinstance(item, Decision)]
        for item in items:
            comparison.recorded(tick, item)
        if engine.outcome is None:
            engine.step(now, [*inputs, *reports])
            happened: list[Item] = [*inputs, *reports, *decided]
            for item in happened:
                for watcher in listening:
                    watcher(tick, item)
        replayed.carry_out(decided, recorded)
        comparison.add(now, recorded, [d for d in decided if stores.get(type(d), True)])
        decided.clear()
    return comparison


def _ticks(recording: Recording, images: bool) -> Iterator[tuple[int, list[Item]]]:
    """Every tick, the empty ones too, since timers run out in those."""
    expected = 0
    for tick, entries in groupby(recording.entries(media=images), key=lambda entry: entry[0]):
        yield from ((empty, []) for empty in range(expected, tick))
        yield tick, [item for _, item in entries]
        expected = tick + 1


def _perceived(item: Input, perception: Perception, media: _Media) -> Input:
    if not isinstance(item, Observation):
        return item
    # A Kinect's skeletons may have the same time as its image.
    bodies = any(isinstance(percept, Body) for percept in item.percepts)
    stored = None if bodies else media.pop((item.sensor, item.time), None)
    if isinstance(stored, PackedSound):
        perception.robot_speaking = stored.robot_speaking
        seen = perception.observe(unpack_sound(stored))
    elif stored:
        seen = perception.observe(unpack(stored))
    else:
        seen = perception.observe(
            replace(item, percepts=tuple(filter(_is_measured, item.percepts)))
        )
    # A recording holds no code, so what a lab's own detectors found is taken as it stands.
    # So are the words in stored sound, since their timing was that of the recogniser.
    kept = (Detection, Heard, VoiceActivity) if isinstance(stored, PackedSound) else Detection
    found = tuple(percept for percept in item.percepts if isinstance(percept, kept))
    return replace(seen, percepts=seen.percepts + found)


def _is_measured(percept: Percept) -> bool:
    """Without the picture or the sound, an expression or a voice cannot be judged afresh."""
    if isinstance(percept, EmotionScores):
        return percept.modality in ("face", "voice")
    return not isinstance(percept, Detection)


def _rounded(value: Any) -> Any:
    match value:
        case msgspec.Struct():
            return type(value), _rounded(msgspec.structs.astuple(value))
        case tuple() | list():
            return [_rounded(item) for item in value]
        case dict():
            return {key: _rounded(item) for key, item in value.items()}
        case float():
            return round(value, _DIGITS)
    return value


def _told(decision: Decision | None, other: Decision | None) -> str:
    """What kind of decision it is, and the first few values in which the other differs."""
    if decision is None:
        return "nothing"
    own, others = (dict(_values(as_recorded(each))) for each in (decision, other))
    what = own.pop("action.type", None) or own["type"]
    differing = [key for key in own if own[key] != others.get(key) and key not in ("type", "time")]
    named = [key for key in own if key.removeprefix("action.") in ("kind", "name", "text", "path")]
    keys = dict.fromkeys([*named, *differing[:_VALUES_TOLD]])
    return f"{what} ({', '.join(f'{key} {own[key]!r}' for key in keys)})"


def _values(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list | tuple):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _values(part, f"{path}.{key}" if path else str(key))
    else:
        yield path, round(value, _DIGITS) if isinstance(value, float) else value
