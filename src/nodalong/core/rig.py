"""The seam. Simulation, live use and replay differ in the rig and in nothing else."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeAlias, runtime_checkable

from nodalong.core.actions import Action, Progress
from nodalong.core.clock import Clock
from nodalong.core.geometry import Camera, Pose
from nodalong.core.inbox import SensorEnded, SensorNote
from nodalong.core.percepts import Observation
from nodalong.core.profile import RobotProfile
from nodalong.core.samples import Sample

Reading: TypeAlias = Sample | Observation | SensorEnded | SensorNote


class Sensor(Protocol):
    """A source of samples, or of ready percepts. Its constructor opens the device."""

    @property
    def name(self) -> str: ...

    @property
    def rate(self) -> float:
        """Readings a second, also when nobody is there. Zero if it reports only on events."""

    @property
    def real_people(self) -> bool:
        """Whether it sees real people. Only the rig builder reads this."""

    def start(self, clock: Clock, emit: Callable[[Reading], None]) -> None:
        """Return at once, then call `emit` from a process on `clock` or from a thread."""

    def stop(self) -> None:
        """Release the device. Safe to call twice, or without `start`."""


class Actuator(Protocol):
    """Carries out actions. No method blocks, and every action is reported finished exactly once."""

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None: ...

    def perform(self, action_id: int, action: Action) -> None: ...

    def cancel(self, action_id: int) -> None:
        """Cut that action short and no other. Does nothing if it has finished."""

    def stop(self) -> None:
        """Halt and release it. Safe to call twice, or without `start`."""


class Robot(Actuator, Protocol):
    """The actuator that speaks and moves. It is given the actions that its profile lists."""

    @property
    def profile(self) -> RobotProfile: ...

    @property
    def body(self) -> str:
        """What is moving, for the recording: kinematic, qibullet or a device's name."""


class Accessory(Actuator, Protocol):
    """Any other actuator. It takes the actions that it `offers`, even from the robot."""

    @property
    def offers(self) -> Collection[str]: ...


@runtime_checkable
class Illustrating(Protocol):
    """An accessory that shows a dialog's pictures. Actions only name them."""

    def take_pictures(self, files: Mapping[str, Path]) -> None: ...


@runtime_checkable
class Preparing(Protocol):
    """A sensor that does before a trial what would interrupt one, such as closing a shutter."""

    def prepare(self) -> None: ...


@runtime_checkable
class Positioned(Protocol):
    """A sensor that may know where it stands."""

    @property
    def pose(self) -> Pose | None: ...


@runtime_checkable
class SensorWrapper(Protocol):
    """A sensor that passes on the readings of another."""

    @property
    def device(self) -> Sensor: ...


@runtime_checkable
class Carrying(Protocol):
    """A robot that can have a sensor on its head."""

    def mounted(self, camera: Camera) -> Camera:
        """Where a camera that is posed in the head's frame is now."""


def device_of(sensor: Sensor) -> Sensor:
    return device_of(sensor.device) if isinstance(sensor, SensorWrapper) else sensor


def prepare(sensor: Sensor) -> None:
    if isinstance(device := device_of(sensor), Preparing):
        device.prepare()


@dataclass(frozen=True)
class Rig:
    clock: Clock
    sensors: Sequence[Sensor]
    robot: Robot
    accessories: Sequence[Accessory] = ()
