"""A rig, with what its builder has settled about it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Protocol

from nodalong.core.inbox import Inbox, OperatorInput
from nodalong.core.rig import Rig, prepare
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.perception.pipeline import Perception
from nodalong.records.recording.header import SensorInfo
from nodalong.records.recording.messages import Item
from nodalong.runtime.detectors import CheckedDetector


class Playable(Protocol):
    """A simulated person whom the operator can play."""

    played: bool

    def act(self, now: float, responses: tuple[Any, ...], words: str | None, /) -> None: ...


class GroundTruth(Protocol):
    """Tells the recording what really happened. Nothing that it says reaches a decision."""

    @property
    def people(self) -> Sequence[Playable]: ...

    def at(self, tick: int, now: float) -> Iterable[Item]: ...

    def in_the_end(self, now: float) -> Iterable[Item]: ...


class Broadcast(Protocol):
    """Tells other programs of each trial's items as they happen."""

    def watcher(self, zero: float) -> Callable[[int, Item], None]:
        """For one trial, whose time begins at `zero` on `time.monotonic`'s clock."""


@dataclass(frozen=True)
class Setup:
    """A rig with its perception and inbox, ready for one use.

    An operator's cues and the order to stop go into `inbox`, from any thread.
    A camera that is not in `image_sizes` is added with its first frame. `newest` has each camera's
    latest frame, for whoever watches.
    """

    rig: Rig
    perception: Perception
    real_people: bool
    keep_media: bool
    image_sizes: dict[str, tuple[int, int]] = field(default_factory=dict)
    witness: GroundTruth | None = None
    inbox: Inbox = field(default_factory=Inbox)
    detectors: Sequence[CheckedDetector] = ()
    may_repeat: Collection[str] = ()  # Sensors whose picture can stand still without a fault.
    newest: dict[str, ColorFrame | ThermalFrame] = field(default_factory=dict)
    broadcast: Broadcast | None = None

    def ask_to_stop(self, reason: str = "") -> None:
        self.inbox.put(OperatorInput(self.rig.clock.stamp(), "stop", reason))

    def prepare(self) -> None:
        for sensor in self.rig.sensors:
            prepare(sensor)

    def release(self) -> None:
        """Give every device back, the robot first, even if one of them raises."""
        with ExitStack() as stack:
            for sensor in self.rig.sensors:
                stack.callback(sensor.stop)
            for part in (*self.rig.accessories, self.rig.robot):
                stack.callback(part.stop)

    @property
    def tick_rate(self) -> float:
        """Live frames come between ticks, so a paced clock ticks faster to keep them fresh."""
        return 100.0 if self.rig.clock.paced else 30.0

    @property
    def sensors(self) -> tuple[SensorInfo, ...]:
        sizes = self.image_sizes
        return tuple(SensorInfo(s.name, s.rate, sizes.get(s.name)) for s in self.rig.sensors)
