"""The way from the sensors, through perception, to the inbox."""

import math
import threading
from collections import defaultdict, deque

import numpy as np

from nodalong.core.errors import DeviceError
from nodalong.core.inbox import Lapse, SensorEnded, SensorNote
from nodalong.core.percepts import Observation
from nodalong.core.rig import Reading
from nodalong.core.samples import AudioBlock, ColorFrame, Sample, ThermalFrame
from nodalong.core.value import Array
from nodalong.records.recording.media import (
    FramePacker,
    PackedFrame,
    PackedSound,
    pack_sound,
    unpack_sound,
)
from nodalong.runtime.setup import Setup
from nodalong.runtime.watchdog import NOTICE_S

_SHUTTER_S = 3.2  # A Lepton repeats its picture for up to 3 s while its shutter is closed.
_STRIDE = 16
_IMAGES = ColorFrame, ThermalFrame
_BEHIND_S = 0.25
_JOIN_S = 2.0


def picture_in(frame: ColorFrame | ThermalFrame) -> Array:
    return frame.color if isinstance(frame, ColorFrame) else frame.celsius


class FreezeWatch:
    """Follows one sensor's pictures."""

    def __init__(self) -> None:
        self._picture: Array | None = None
        self._changed = 0.0
        self._frozen = False

    def see(self, frame: ColorFrame | ThermalFrame, now: float) -> Lapse | None:
        picture, before = picture_in(frame), self._picture
        self._picture = picture
        if before is None or not _repeats(picture, before):
            self._changed = now
        patience = _SHUTTER_S if isinstance(frame, ThermalFrame) else NOTICE_S
        if (frozen := now - self._changed > patience) == self._frozen:
            return None
        self._frozen = frozen
        return Lapse(frame.sensor, now, "frozen" if frozen else "thawed")


def _repeats(picture: Array, before: Array) -> bool:
    """A blank picture is a covered lens or a dark room, and not a fault."""
    if not np.array_equal(picture[len(picture) // 2], before[len(before) // 2]):
        return False
    glance = picture[::_STRIDE, ::_STRIDE]
    return not (glance == glance[0, 0]).all() and np.array_equal(picture, before)


class Feed:
    """Perceives each reading as it is emitted. On a free clock, that makes a run repeatable."""

    def __init__(self, setup: Setup) -> None:
        self.lines: dict[int, str] = {}  # What the robot has yet to finish saying, by action.
        self._setup = setup
        self._put = setup.inbox.put
        self._observe = setup.perception.observe
        self._media: deque[PackedFrame | PackedSound] = deque()
        self._watches: dict[str, FreezeWatch] = defaultdict(FreezeWatch)
        self._packers: dict[str, FramePacker] = defaultdict(
            lambda: FramePacker(compact=not setup.real_people)
        )

    def emit(self, reading: Reading) -> None:
        if isinstance(reading, _IMAGES):
            self._inspect(reading)
        self._perceive(reading)

    def media(self) -> list[PackedFrame | PackedSound]:
        """What there is to record since the last call."""
        return [self._media.popleft() for _ in range(len(self._media))] if self._media else []

    def close(self) -> None:
        """There is nothing to release."""

    def _inspect(self, frame: ColorFrame | ThermalFrame) -> None:
        setup = self._setup
        setup.newest[frame.sensor] = frame
        setup.image_sizes.setdefault(frame.sensor, (frame.camera.width, frame.camera.height))
        if frame.sensor in setup.may_repeat:
            return
        # Not the wall clock, by which a simulated shutter lasts long on a slow machine.
        now = max(frame.time, float(setup.rig.clock.now))
        if lapse := self._watches[frame.sensor].see(frame, now):
            self._put(lapse)

    def _perceive(self, reading: Reading) -> None:
        if isinstance(reading, SensorEnded | SensorNote):
            self._put(reading)
            return
        if type(reading) is AudioBlock:
            perception, lines = self._setup.perception, list(self.lines.values())
            perception.robot_speaking, perception.robot_line = bool(lines), " ".join(lines)
        if self._setup.keep_media:
            reading = self._kept(reading)
        try:
            observation = self._observe(reading)
        except DeviceError as error:  # The trial ends by name, and its recording is closed.
            self._put(SensorEnded(reading.sensor, reading.time, str(error)))
            return
        for detector in self._setup.detectors:
            observation = detector.add_to(observation, reading)
        self._put(observation)

    def _kept(self, reading: Sample | Observation) -> Sample | Observation:
        """Storing loses a little. Perceiving what is stored lets a replay perceive the same."""
        if isinstance(reading, AudioBlock):
            self._media.append(sound := pack_sound(reading, self._setup.perception.robot_speaking))
            return unpack_sound(sound)
        if isinstance(reading, _IMAGES):  # Unrecorded too, so that a seed means one run.
            packed, reading = self._packers[reading.sensor].keep(reading)
            self._media.append(packed)
        return reading


class ThreadedFeed(Feed):
    """Perceives on a thread of its own, and skips to the newest image when it falls behind."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._waiting: deque[Reading] = deque()
        self._busy_since = math.inf
        self._changed = threading.Condition()
        self._closed = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="perception", daemon=True)
        self._thread.start()

    def emit(self, reading: Reading) -> None:
        if isinstance(reading, _IMAGES):
            self._inspect(reading)
        now = self._setup.rig.clock.stamp()
        with self._changed:
            if isinstance(reading, _IMAGES) and self._replace_stale(reading):
                return
            if now - self._busy_since > _BEHIND_S:
                self._put(Lapse(reading.sensor, reading.time, "queued"))
            self._waiting.append(reading)
            self._changed.notify()

    def media(self) -> list[PackedFrame | PackedSound]:
        if self._failure:
            raise self._failure
        return super().media()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(_JOIN_S)

    def _replace_stale(self, newest: ColorFrame | ThermalFrame) -> bool:
        """The newest image takes the older one's place in the queue, so no camera is starved."""
        for index, waiting in enumerate(self._waiting):
            if type(waiting) is type(newest) and waiting.sensor == newest.sensor:
                self._waiting[index] = newest
                self._put(Lapse(waiting.sensor, waiting.time, "dropped"))
                return True
        return False

    def _work(self) -> None:
        try:
            while reading := self._next():
                self._perceive(reading)
        except Exception as error:
            self._failure = error  # Raised on the decision thread, which can end the trial.

    def _next(self) -> Reading | None:
        with self._changed:
            self._busy_since = math.inf
            self._changed.wait_for(lambda: self._waiting or self._closed)
            self._busy_since = self._setup.rig.clock.stamp()
            return None if self._closed else self._waiting.popleft()
