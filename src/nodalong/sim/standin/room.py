"""The people in front of the stand-in. Nothing runs here: each is worked out when looked at."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from time import monotonic, sleep
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from nodalong.core.rig import Reading
from nodalong.core.seeds import stream
from nodalong.sim.faults import Fault, FaultKind, SensorFaults, faults_of, light_of, robot_delay
from nodalong.sim.figure import Listener
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.people.touching import ScreenUser
from nodalong.sim.pepper.robot import SimulatedPepper
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.clocked import ClockedSensor

if TYPE_CHECKING:
    from nodalong.sim.scene import Scene

VISITOR = PersonScript.model_validate(
    {
        "route": "stand",
        "population": "still",
        "reactions": [{"question": True, "do": "nod"}],
        "screen": [{"press": "any"}],
    }
)
_SLOW = "slow_link", "slow_waking", "lagging_joints"
_NEW_CLIENT_S = 10.0  # qi tells a server of no connection, so a call after such a silence is one.


class RoomState:
    """The people from their beginning, and the sensors that have looked at them."""

    def __init__(self, scripts: Sequence[PersonScript], seed: int, faults: Sequence[Fault]) -> None:
        viewpoint = SimulatedPepper().camera().viewpoint
        self.people = [SimulatedPerson(script, seed, viewpoint) for script in scripts]
        pairs = zip(self.people, scripts, strict=True)
        self.screen_users = [
            ScreenUser(who, script, seed) for who, script in pairs if script.screen
        ]
        self.overheard = RobotSpeechLog()
        self.listeners: list[Listener] = [*self.people, self.overheard]
        self.sensors: dict[str, ClockedSensor] = {}
        self._seed, self._light, self._began = seed, light_of(faults), monotonic()

    @property
    def now(self) -> float:
        return monotonic() - self._began

    @cached_property
    def scene(self) -> "Scene":
        from nodalong.sim.scene import Scene

        return Scene(self.people, light=self._light)

    def rng(self, sensor: str) -> np.random.Generator:
        return stream(self._seed, "sensor", sensor)


class Room:
    def __init__(
        self,
        scripts: Sequence[PersonScript] = (VISITOR,),
        seed: int = 0,
        faults: Sequence[Fault] = (),
        intelligible: bool = False,
    ) -> None:
        self.intelligible = intelligible  # Whether its microphone carries words.
        self._scripts, self._seed, self._faults = scripts, seed, faults
        self.rng = stream(seed, "faults", "robot")
        self._waiting = False
        self._visit: RoomState | None = None
        self._called = -math.inf
        self._lock = threading.RLock()

    def note_call(self) -> None:
        before, self._called = self._called, monotonic()
        if self._called - before > _NEW_CLIENT_S:
            self._visit, self._waiting = None, False

    def follow_trial(self, phase: object) -> None:
        """The people wait outside while a trial is set up, and come afresh as it starts."""
        with self._lock:
            people = self._scripts if phase == "started" else ()
            self._visit = None if phase == "ended" else RoomState(people, self._seed, self._faults)
            self._waiting = phase == "ready"

    def rehearsal(self) -> RoomState:
        """One that no client sees, to pay for what is slow only the first time."""
        here = [s.model_copy(update={"enters": 0.0}) for s in self._scripts]
        return RoomState(here, self._seed, self._faults)

    @contextmanager
    def visit(self) -> Iterator[RoomState]:
        with self._lock:
            self._visit = visit = self._visit or RoomState(self._scripts, self._seed, self._faults)
            yield visit

    def faults_of(self, sensor: str) -> SensorFaults:
        """Their times count from the start of each trial."""
        own, rng = faults_of(sensor, self._faults), stream(self._seed, "faults", sensor)
        return SensorFaults(own, rng, lambda _: self.trial_time())

    def hinder_robot(self) -> None:
        """Be slow, or fail, as the robot's faults say."""
        if (delay := robot_delay(self._faults, self.trial_time(), self.rng)) is None:
            raise ValueError("a simulated fault")
        sleep(delay)

    def planned(self, *kinds: FaultKind) -> list[Fault]:
        return [fault for fault in self._faults if fault.kind in kinds]

    def active(self, *kinds: FaultKind) -> list[Fault]:
        """Those that strike now. What is slow from the start is slow between trials too."""
        time = self.trial_time()
        return [
            f for f in self.planned(*kinds) if f.covers(max(time, 0) if f.kind in _SLOW else time)
        ]

    def trial_time(self) -> float:
        """Negative between trials."""
        visit = self._visit
        return visit.now if visit and not self._waiting else -1.0

    def read(self, name: str, make: Callable[[RoomState], ClockedSensor]) -> Reading:
        """What that sensor shows now. `make` builds it, once for each visit."""
        with self.visit() as visit:
            if name not in visit.sensors:
                visit.sensors[name] = make(visit)
            return visit.sensors[name].read(visit.now)


class RoomSensor(ClockedSensor):
    """A camera or body tracker that keeps to its own clock while visits come and go."""

    def __init__(self, room: Room, make: Callable[[RoomState], ClockedSensor]) -> None:
        sample = make(room.rehearsal())
        sample.read(0.0)
        super().__init__(sample.name, sample.rate)
        self._room, self._make = room, make

    def read(self, time: float) -> Reading:
        return replace(self._room.read(self.name, self._make), time=time)
