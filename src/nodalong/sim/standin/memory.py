"""ALMemory, and the robot's own clock."""

from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Any

from nodalong.core.naoqi import GESTURE_EVENT, TRIAL_EVENT, load_qi
from nodalong.sim.standin.room import Room

_BOOT = monotonic() - 1000  # Like a robot's, this clock agrees with none of the client's.
_MOST_SUBSCRIBERS = 100  # qi does not say when a client drops one, so the oldest are forgotten.


def robot_stamp(time: float) -> tuple[int, int]:
    """Seconds and microseconds on the robot's clock, at a time of `time.monotonic`."""
    return divmod(round(1e6 * (time - _BOOT)), 1_000_000)


class _Subscriber:
    def __init__(self) -> None:
        self.signal = load_qi().Signal("(m)")


class ALMemory:
    def __init__(self, room: Room, devices: Callable[[], dict[str, Any]]) -> None:
        self._room, self._devices = room, devices
        self._data: dict[str, tuple[Any, float]] = {}
        self._subscribers: deque[tuple[str, _Subscriber]] = deque(maxlen=_MOST_SUBSCRIBERS)

    def insertData(self, key: str, value: Any) -> None:
        self._data[key] = value, monotonic()

    def getData(self, key: str) -> Any:
        return self.getTimestamp(key)[0]

    def getListData(self, keys: list[str]) -> list[Any]:
        """A key that is not there gives nothing, and no error."""
        known = {key: value for key, (value, _) in self._data.copy().items()} | self._devices()
        return [known.get(key) for key in keys]

    def getTimestamp(self, key: str) -> list[Any]:
        if key not in self._data:
            raise ValueError(f"there is no data {key!r}")
        value, time = self._data[key]
        return [value, *robot_stamp(time)]

    def subscriber(self, key: str) -> Any:
        self._subscribers.append((key, subscriber := _Subscriber()))
        return subscriber

    def raiseEvent(self, key: str, value: Any) -> None:
        self.insertData(key, value)
        for wanted, subscriber in self._subscribers.copy():
            if wanted == key:
                subscriber.signal(value)
        if key == TRIAL_EVENT:
            self._room.follow_trial(value)
        elif key == GESTURE_EVENT:
            name, seconds = value
            with self._room.visit() as visit:
                for person in visit.people:
                    person.see(name, visit.now, visit.now + seconds)
