"""Things going wrong. Faults wrap any sensor or robot, so they work on any rig."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import cache
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
import simpy
from msgspec.structs import replace
from pydantic import Field, model_validator

from nodalong.core.actions import NO_ACTION, Action, Progress
from nodalong.core.clock import Clock
from nodalong.core.inbox import SensorEnded, SensorNote
from nodalong.core.percepts import Heard, Observation, VoiceActivity
from nodalong.core.rig import Reading, Robot, Sensor
from nodalong.core.samples import ColorFrame, SkeletonFrame, ThermalFrame
from nodalong.files.strict import Strict, spelled
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.percept_faces import SimulatedFaces

log = logging.getLogger(__name__)

# These need a network, a word recogniser or motors, which only the stand-in has.
StandInFaultKind: TypeAlias = Literal[
    "slow_link", "link_dropout", "echo", "misheard_words", "lagging_joints", "slow_waking"
]
MotorFaultKind: TypeAlias = Literal["hot_joints", "limp_joints", "stuck_joints", "resting_robot"]
FaultKind: TypeAlias = Literal[
    "dropped_frames",
    "late_frames",
    "frozen_frames",
    "lost_sensor",
    "occlusion",
    "darkness",
    "slow_robot",
    "failing_robot",
    "lost_screen",
    StandInFaultKind,
    MotorFaultKind,
]
_POLL_S = 0.005
_ROBOT_KINDS = (
    "slow_robot",
    "failing_robot",
    *get_args(StandInFaultKind),
    *get_args(MotorFaultKind),
)
_NO_SENSOR = (*_ROBOT_KINDS, "lost_screen")
_SOUND = Heard, VoiceActivity
_SETTINGS_OF: dict[FaultKind, tuple[str, ...]] = {
    "dropped_frames": ("chance",),
    "failing_robot": ("chance",),
    "misheard_words": ("chance",),
    "late_frames": ("delay",),
    "slow_robot": ("delay",),
    "slow_waking": ("delay",),
    "darkness": ("light",),
    "slow_link": ("bandwidth_mbps", "delay", "jitter"),
    "lagging_joints": ("joints", "delay"),
    "hot_joints": ("joints",),
    "limp_joints": ("joints",),
    "stuck_joints": ("joints",),
}
# The link is the Wi-Fi that the frame rates in the NAOqi 2.5 manual imply. The others are guesses.
_USUAL_DELAY = {"slow_link": 0.01, "lagging_joints": 0.1, "slow_waking": 8.0}


class Fault(Strict):
    kind: FaultKind
    start: float = Field(default=0.0, ge=0)
    end: float | None = Field(
        default=None, description="Without one it lasts to the end of the run."
    )
    sensor: str | None = Field(default=None, description="Without one it strikes every sensor.")
    chance: float = Field(default=0.5, ge=0, le=1, description="For each frame, action or word.")
    delay: float = Field(default=0.3, ge=0, le=600, description="Seconds.")
    light: float = Field(default=0.0, ge=0, le=1, description="The share of light that is left.")
    bandwidth_mbps: float = Field(default=12.0, ge=0.05, le=10_000, description="Of a slow link.")
    jitter: float = Field(default=0.0, ge=0, le=10, description="The mean of extra delay. Seconds.")
    joints: Literal["Head", "LArm", "RArm", "Arms", "Legs", "Body"] = "Body"

    @model_validator(mode="before")
    @classmethod
    def _usual_delay(cls, given: Any) -> Any:
        kind = spelled(str(given.get("kind")), _USUAL_DELAY) if isinstance(given, dict) else ""
        if kind not in _USUAL_DELAY or any(
            spelled(str(key), ["delay"]) == "delay" for key in given
        ):
            return given
        return given | {"delay": _USUAL_DELAY[kind]}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.end is not None and not self.end > self.start:
            raise ValueError("a fault must end after it starts")
        if self.sensor and self.kind in _NO_SENSOR:
            raise ValueError(f"{self.kind} takes no sensor")
        for name in ("chance", "delay", "light", "bandwidth_mbps", "jitter", "joints"):
            changed = getattr(self, name) != Fault.model_fields[name].default
            if changed and name not in _SETTINGS_OF.get(self.kind, ()):
                raise ValueError(f"{self.kind} takes no {name}")
        return self

    def covers(self, time: float) -> bool:
        return self.start <= time and (self.end is None or time < self.end)


def light_of(faults: Sequence[Fault]) -> Callable[[float], float]:
    """The room's brightness by time. Darkness for a named sensor is left to `with_faults`."""
    return _dimming([fault for fault in faults if _darkens_the_room(fault)])


def _dimming(spells: Sequence[Fault]) -> Callable[[float], float]:
    if not spells:
        return lambda time: 1.0
    return lambda time: min((fault.light for fault in spells if fault.covers(time)), default=1.0)


def with_faults(sensor: Sensor, faults: Sequence[Fault], rng: np.random.Generator) -> Sensor:
    """The simulated room's own light already reaches a simulated sensor."""
    own = faults_of(sensor.name, faults, in_simulated_room=isinstance(sensor, ClockedSensor))
    if isinstance(sensor, SimulatedFaces) and (dark := [f for f in own if f.kind == "darkness"]):
        sensor.dim(_dimming(dark))
    return FaultySensor(sensor, SensorFaults(own, rng)) if own else sensor


def faults_of(sensor: str, faults: Sequence[Fault], in_simulated_room: bool = True) -> list[Fault]:
    return [
        fault
        for fault in faults
        if fault.sensor in (None, sensor)
        and fault.kind not in _NO_SENSOR
        and not (in_simulated_room and _darkens_the_room(fault))
    ]


def robot_delay(faults: Sequence[Fault], time: float, rng: np.random.Generator) -> float | None:
    """How late an action that is asked for at `time` starts. None if it fails."""
    active = [fault for fault in faults if fault.covers(time)]
    if any(rng.random() < fault.chance for fault in active if fault.kind == "failing_robot"):
        return None
    return sum(fault.delay for fault in active if fault.kind == "slow_robot")


def with_robot_faults(robot: Robot, faults: Sequence[Fault], rng: np.random.Generator) -> Robot:
    own = [fault for fault in faults if fault.kind in _ROBOT_KINDS]
    for kind in {fault.kind for fault in own}.intersection(get_args(StandInFaultKind)):
        _warn_unplayed(kind)
    return _FaultyRobot(robot, own, rng) if own else robot


@cache
def _warn_unplayed(kind: str) -> None:
    log.warning("warning: the fault %s is played only by `nodalong standin --scenario`", kind)


def _darkens_the_room(fault: Fault) -> bool:
    return fault.kind == "darkness" and fault.sensor is None


class _Backlog:
    """Runs jobs late but in order, as a congested link does.

    On a paced clock they may come from a device's thread, which must not touch the clock.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock, self._open = clock, True
        self._jobs: deque[tuple[float, Callable[[], None]]] = deque()
        if clock.paced:
            clock.process(self._poll())

    def add(self, delay: float, job: Callable[[], None]) -> None:
        if not delay and not self._jobs:
            job()
            return
        self._jobs.append((self._clock.stamp() + delay, job))
        if not self._clock.paced:
            self._clock.timeout(delay).callbacks.append(lambda _: self._run())

    def close(self) -> None:
        self._open = False

    def _poll(self) -> Generator[simpy.Event, None, None]:
        while self._open:
            self._run()
            yield self._clock.timeout(_POLL_S)

    def _run(self) -> None:
        while self._open and self._jobs and self._jobs[0][0] <= self._clock.now:
            self._jobs[0][1]()
            self._jobs.popleft()


class SensorFaults:
    """Spoils one sensor's readings, as its faults say. A fault's times are those of `time_of`."""

    def __init__(
        self,
        faults: Sequence[Fault],
        rng: np.random.Generator,
        time_of: Callable[[Reading], float] = lambda reading: reading.time,
    ) -> None:
        self._faults, self._rng, self._time_of = faults, rng, time_of
        self._last: Reading | None = None

    def apply(self, reading: Reading) -> tuple[Reading | None, float]:
        """What is left of the reading, and how many seconds late it comes."""
        time = self._time_of(reading)
        active = [fault for fault in self._faults if fault.covers(time)]
        delay = sum(fault.delay for fault in active if fault.kind == "late_frames")
        untouched = isinstance(reading, SensorEnded | SensorNote)
        return reading if untouched else self._spoil(reading, active), delay

    def _spoil(self, reading: Reading, faults: Sequence[Fault]) -> Reading | None:
        for fault in faults:
            if fault.kind == "lost_sensor":
                cause = "the sensor was lost (a simulated fault)"
                return None if fault.end else SensorEnded(reading.sensor, reading.time, cause)
            if fault.kind == "frozen_frames" and self._last:
                reading = _repeated(self._last, reading.time)
            elif fault.kind == "occlusion":
                reading = _covered(reading)
            elif fault.kind == "darkness":
                reading = _dimmed(reading, fault.light)
        self._last = reading
        chances = (fault.chance for fault in faults if fault.kind == "dropped_frames")
        return None if any(self._rng.random() < chance for chance in chances) else reading


class FaultySensor:
    """A sensor whose readings pass through faults."""

    def __init__(self, sensor: Sensor, faults: SensorFaults) -> None:
        self.name, self.rate, self.real_people = sensor.name, sensor.rate, sensor.real_people
        self.device, self._faults = sensor, faults
        self._backlog: _Backlog | None = None
        self._ended = False

    def start(self, clock: Clock, emit: Callable[[Reading], None]) -> None:
        backlog = self._backlog = _Backlog(clock)

        def receive(reading: Reading) -> None:
            spoilt, delay = self._faults.apply(reading)
            if spoilt is not None and not self._ended:
                self._ended = isinstance(spoilt, SensorEnded)
                backlog.add(delay, lambda: emit(spoilt))

        self.device.start(clock, receive)

    def stop(self) -> None:
        self.device.stop()
        if self._backlog:
            self._backlog.close()


def _repeated(reading: Reading, time: float) -> Reading:
    """The old picture with a new time stamp. Words are not heard twice."""
    if isinstance(reading, Observation):
        percepts = (replace(p, time=time) for p in reading.percepts if not isinstance(p, _SOUND))
        return Observation(reading.sensor, time, tuple(percepts))
    return replace(reading, time=time)


def _covered(reading: Reading) -> Reading:
    match reading:
        case ColorFrame(color=color, depth=depth):
            blank = None if depth is None else np.zeros_like(depth)
            return replace(reading, color=np.full_like(color, 30), depth=blank)
        case ThermalFrame(celsius=celsius):
            return replace(reading, celsius=np.full_like(celsius, celsius.min()))
        case SkeletonFrame():
            return replace(reading, skeletons=())
        case Observation(percepts=percepts):
            return replace(reading, percepts=tuple(p for p in percepts if isinstance(p, _SOUND)))
    return reading


def _dimmed(reading: Reading, light: float) -> Reading:
    """Depth, skeletons and heat need no light, and `SimulatedFaces` dims itself."""
    if isinstance(reading, ColorFrame):
        return replace(reading, color=(reading.color * light).astype(np.uint8))
    return reading


class _FaultyRobot:
    def __init__(self, robot: Robot, faults: Sequence[Fault], rng: np.random.Generator) -> None:
        self.profile, self.body = robot.profile, robot.body
        self._robot = robot
        self._faults = faults
        self._rng = rng
        self._waiting: dict[int, Action] = {}

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report, self._backlog = clock, report, _Backlog(clock)
        self._robot.start(clock, report)
        for fault in self._faults:
            if fault.kind in get_args(MotorFaultKind):
                clock.process(self._break_down(fault))

    def perform(self, action_id: int, action: Action) -> None:
        now = self._clock.now
        if (delay := robot_delay(self._faults, now, self._rng)) is None:
            self._report(Progress(now, action_id, "failed", "a simulated fault"))
            return
        self._waiting[action_id] = action
        self._backlog.add(delay, lambda: self._pass_on(action_id))

    def cancel(self, action_id: int) -> None:
        if self._waiting.pop(action_id, None) is None:
            self._robot.cancel(action_id)
        else:
            self._report(Progress(self._clock.now, action_id, "cancelled"))

    def stop(self) -> None:
        for action_id in list(self._waiting):
            self.cancel(action_id)
        self._robot.stop()

    def _break_down(self, fault: Fault) -> Generator[simpy.Event, None, None]:
        """As a real robot's adapter does, it ends the trial."""
        yield self._clock.timeout(max(fault.start - self._clock.now, 0))
        reason = f"{fault.kind.replace('_', ' ')} (a simulated fault)"
        self._report(Progress(self._clock.now, NO_ACTION, "failed", reason))

    def _pass_on(self, action_id: int) -> None:
        if (action := self._waiting.pop(action_id, None)) is not None:
            self._robot.perform(action_id, action)
