"""The bridge's protocol. A rig asks, and asks again only once answered, so nothing queues up.

A message has two parts: `VERSION`, then MessagePack. Times are on the bridge's clock.
"""

from typing import Annotated, TypeAlias

from msgspec import Meta

from nodalong.core.geometry import Pose
from nodalong.core.rig import Reading
from nodalong.core.value import Value

VERSION = b"nodalong-bridge/1"
HOLD_S = 0.2  # The longest that a bridge keeps a `Pull` waiting.
MAX_READINGS = 256


class Hello(Value, frozen=True):
    """Asks for an `Offer`. Being answered at once, it also measures the clock offset."""


class Pull(Value, frozen=True):
    """Asks for the readings numbered above `after`, as soon as there are any.

    Numbers belong to one `run` of the bridge. With another run's, it starts from the present.
    """

    sensor: str
    run: str
    after: int
    compress: bool = False
    prepare: bool = False


class Served(Value, frozen=True):
    """A sensor that a bridge offers.

    `pose` is where the bridge takes the sensor to be, and `ended` why it gives no more. `kinds`
    names the types of reading that it has given so far.
    """

    name: str
    rate: Annotated[float, Meta(ge=0, le=1e5)]
    real_people: bool
    pose: Pose | None = None
    ended: str | None = None
    kinds: frozenset[str] = frozenset()


class Offer(Value, frozen=True):
    run: str
    time: float
    sensors: tuple[Served, ...]


class Batch(Value, frozen=True):
    """Readings from a bridge.

    `last` is the number to pull after, and `skipped` counts readings that went stale.
    """

    run: str
    last: int
    skipped: int
    readings: Annotated[tuple[Reading, ...], Meta(max_length=MAX_READINGS)]


class Refusal(Value, frozen=True):
    reason: str


Request: TypeAlias = Hello | Pull
Reply: TypeAlias = Offer | Batch | Refusal
