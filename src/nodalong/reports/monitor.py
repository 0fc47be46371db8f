"""A trial as it happens, for whoever looks.

The loop only leaves references here. Pictures are made when they are asked for, on the thread that
asks, so nobody who watches can hold a trial up.
"""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from nodalong.core.cues import Cue
from nodalong.core.decisions import Phase, SensorState, Step
from nodalong.core.inbox import OperatorInput, SensorEnded
from nodalong.core.percepts import FUSED, EmotionScores, Face, Observation
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.records.recording.media import PackedFrame, to_jpeg, unpack
from nodalong.records.recording.messages import Item
from nodalong.reports.marks import Mark, depth_picture, marks_of, picture_of
from nodalong.reports.player import SCENE
from nodalong.runtime.setup import Setup
from nodalong.runtime.transcript import Line, Transcript

TREND_S = 30.0
PICTURES_A_SECOND = 10  # At most, however many browsers ask.
_WIDTHS = {"camera": 640, "depth": 320, "thermal": 320}
_LEAST_GAPS_S = {"camera": 0.0, "depth": 0.18, "thermal": 0.18}
_SMILE_STEP_S = 0.2
_STALLED_S = 2.0


class SensorHealth(msgspec.Struct, frozen=True):
    """A sensor's state, for the console.

    `rate` is the sensor's own, and `measured` is over its last readings.
    """

    sensor: str
    state: str
    rate: float
    measured: float


class LivePicture(NamedTuple):
    """A sensor's newest picture. `size` is in the sensor's pixels, as marks are."""

    kind: str
    sensor: str
    time: float
    size: tuple[int, int]
    jpeg: bytes


class LiveState(msgspec.Struct, frozen=True):
    """A running trial, as a browser is told of it.

    `lines`, `steps` and `pictures` are those that the viewer has not had yet. `pace` is how fast
    the trial's last second went, as a part of real time.
    """

    time: float
    pace: float
    phase: str
    speech: str
    override: str
    lines: list[Line]
    steps: list[Step]
    pictures: list[LivePicture]
    marks: dict[str, list[Mark]]
    emotions: list[EmotionScores]
    trend: list[tuple[float, dict[str, float]]]
    smiles: list[tuple[float, float]]
    health: list[SensorHealth]


class Monitor:
    """A watcher of the loop. Any other thread may `glance`."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._transcript = setup, Transcript()
        self._tick, self._ticked_at, self._ended = 0, time.monotonic(), False
        self._pace, self._lap = 1.0, (0, self._ticked_at)
        self._phase = self._override = ""
        self._steps: list[Step] = []
        self._states: dict[str, str] = {}
        self._seen: dict[str, Observation] = {}
        self._arrivals: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=30))
        self._partner: int | None = None
        self._judged: deque[EmotionScores] = deque(maxlen=600)
        self._smiles: deque[tuple[float, float]] = deque(maxlen=round(TREND_S / _SMILE_STEP_S))
        self._scene: PackedFrame | None = None
        self._drawing, self._drawn_at = threading.Lock(), 0.0
        self._pictures: dict[tuple[str, str], LivePicture] = {}

    def __call__(self, tick: int, item: Item) -> None:
        self._tick, self._ticked_at = tick, time.monotonic()
        if (seconds := (tick - self._lap[0]) / self._setup.tick_rate) >= 1:
            self._pace = seconds / max(self._ticked_at - self._lap[1], 1e-3)
            self._lap = tick, self._ticked_at
        self._transcript(tick, item)
        match item:
            case Observation():
                self._observe(item)
            case PackedFrame() if item.sensor == SCENE:
                self._scene = item
            case Step():
                self._steps.append(item)
            case Cue():
                self._partner = item.person
            case Phase():
                self._phase = item.name
            case SensorState():
                self._states[item.sensor] = item.state
            case SensorEnded() if item.failure:
                self._states[item.sensor] = "lost"
            case OperatorInput(kind="emotion"):
                self._override = item.value
            case OperatorInput(kind="cue"):
                self._transcript.lines.append(Line(item.time, "operator", item.value))

    def end(self) -> None:
        self._ended = True

    def glance(self, lines: int = 0, steps: int = 0, pictured: float = -1.0) -> LiveState:
        """Give how many lines and steps you have had, and the time of your newest picture."""
        now = self._tick / self._setup.tick_rate
        judged = [each for each in self._judged.copy() if self._is_partner(each.person)]
        if people := Counter(each.person for each in judged).most_common(1):
            judged = [each for each in judged if each.person == people[0][0]]
        last = self._transcript.said[-1:]
        pictures = self._fresh_pictures()
        return LiveState(
            now,
            self._pace,
            self._phase,
            last[0].text if last and last[0].end_s is None else "",
            self._override,
            self._transcript.lines[lines:],
            self._steps[steps:],
            pictures if any(each.time > pictured for each in pictures) else [],
            {sensor: marks_of(seen.percepts) for sensor, seen in self._seen.copy().items()},
            list({each.modality: each for each in judged}.values()),
            [(each.time, each.scores) for each in judged if each.modality == FUSED],
            list(self._smiles.copy()),
            list(self._health(now)),
        )

    def _observe(self, observation: Observation) -> None:
        self._seen[observation.sensor] = observation
        self._arrivals[observation.sensor].append(observation.time)
        for percept in observation.percepts:
            if type(percept) is EmotionScores:
                self._judged.append(percept)
            elif type(percept) is Face and self._is_partner(percept.person):
                smiles = self._smiles
                if not smiles or percept.time - smiles[-1][0] >= _SMILE_STEP_S:
                    smiles.append((round(percept.time, 2), round(float(percept.smile), 2)))

    def _is_partner(self, person: int) -> bool:
        return self._partner in (None, person)

    def _health(self, now: float) -> Iterator[SensorHealth]:
        # The watchdog runs in the loop, so it cannot tell of a loop that hangs.
        stalled = not self._ended and time.monotonic() - self._ticked_at > _STALLED_S
        for sensor in self._setup.sensors:
            times = self._arrivals[sensor.name].copy()
            span = max(now, times[-1]) - times[0] if times else 0.0
            state = self._states.get(sensor.name, "working")
            state = "stalled" if stalled and sensor.rate and state == "working" else state
            measured = (len(times) - 1) / span if span > 0 else 0.0
            yield SensorHealth(sensor.name, state, sensor.rate, measured)

    def _fresh_pictures(self) -> list[LivePicture]:
        with self._drawing:
            if (now := time.monotonic()) - self._drawn_at >= 0.9 / PICTURES_A_SECOND:
                self._drawn_at = now
                for frame in self._setup.newest.copy().values():
                    self._draw(frame)
                if scene := self._scene:
                    self._draw_scene(scene)
            return list(self._pictures.values())

    def _draw_scene(self, scene: PackedFrame) -> None:
        drawn, size = self._pictures.get((SCENE, SCENE)), (scene.camera.width, scene.camera.height)
        if not drawn or drawn.time != scene.time:
            jpeg = to_jpeg(picture_of(unpack(scene), size), 80)
            self._pictures[SCENE, SCENE] = LivePicture(SCENE, SCENE, scene.time, size, jpeg)

    def _draw(self, frame: ColorFrame | ThermalFrame) -> None:
        size = frame.camera.width, frame.camera.height
        depth = frame.depth if isinstance(frame, ColorFrame) else None
        own = "camera" if isinstance(frame, ColorFrame) else "thermal"
        for kind in (own,) if depth is None else (own, "depth"):
            drawn = self._pictures.get((kind, frame.sensor))
            if drawn and frame.time - drawn.time <= _LEAST_GAPS_S[kind]:
                continue
            width = min(size[0], _WIDTHS[kind])
            shown = width, max(1, round(width * size[1] / size[0]))
            if depth is not None and kind == "depth":
                image = depth_picture(depth, shown)
            else:
                image = picture_of(frame, shown)
            jpeg = to_jpeg(image, 75)
            self._pictures[kind, frame.sensor] = LivePicture(
                kind, frame.sensor, frame.time, size, jpeg
            )
