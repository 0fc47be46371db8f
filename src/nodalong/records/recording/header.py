"""What a recording says about itself: a header at its start, and a summary at its end."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.records.dates import now

FORMAT_VERSION = 2


@cache
def _nodalong_version() -> str:
    return version("nodalong")


class SensorInfo(msgspec.Struct, frozen=True):
    """A sensor, as a header describes it.

    `size` is a camera's width and height, which landmarks refer to even if no image is kept.
    """

    name: str
    rate: float
    size: tuple[int, int] | None = None


class ClockAnchor(msgspec.Struct, frozen=True):
    """The trial's time zero, in seconds since 1970 in UTC, and on `time.monotonic`'s clock."""

    utc_s: float
    monotonic_s: float


class Header(msgspec.Struct, frozen=True):
    """All that a replay needs besides the inputs. `models` maps names to hashes."""

    seed: int
    protocol: dict[str, Any]
    dialog: dict[str, Any]
    settings: dict[str, Any]
    models: dict[str, str]
    body: str
    sensors: tuple[SensorInfo, ...]
    tick_rate: float
    real_people: bool
    media: bool
    labels: dict[str, str] = {}
    profile: RobotProfile = PEPPER
    anchor: ClockAnchor | None = None  # A simulation that runs freely has none.
    cue_ends: bool = False  # Whether each cue is followed by its end.
    attributions: bool = False  # Whether words are followed by who spoke them, if that is known.
    format_version: int = FORMAT_VERSION
    nodalong_version: str = msgspec.field(default_factory=_nodalong_version)
    started_at: str = msgspec.field(default_factory=now)


class Summary(msgspec.Struct, frozen=True):
    """The name of the last `Outcome`, the time of the last tick, and how many items there are."""

    outcome: str | None
    duration: float
    items: int
