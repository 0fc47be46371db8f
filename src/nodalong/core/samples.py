"""Samples: what sensors read. `time` is the moment of capture, in seconds on the rig's clock."""

from typing import TypeAlias

from nodalong.core.geometry import Camera
from nodalong.core.value import Array, Value


class ColorFrame(Value, frozen=True):
    """An RGB image (height, width, 3) of uint8.

    `depth` is uint16 millimetres along the optical axis, 0 where there is no reading. It covers the
    same view as `color` and may be coarser.
    """

    sensor: str
    time: float
    camera: Camera
    color: Array
    depth: Array | None = None


class ThermalFrame(Value, frozen=True):
    """A radiometric image (height, width) of float32, in °C."""

    sensor: str
    time: float
    camera: Camera
    celsius: Array


class Skeleton(Value, frozen=True):
    """One tracked body.

    `Joint` positions (25, 3) in the room, NaN where not tracked. `track` is the sensor's id.
    """

    track: int
    joints: Array


class SkeletonFrame(Value, frozen=True):
    """Everybody whom a body tracker saw at one moment, which may be nobody."""

    sensor: str
    time: float
    skeletons: tuple[Skeleton, ...] = ()


class AudioBlock(Value, frozen=True):
    """Mono float32 sound from -1 to 1, at `rate` samples a second. `time` is that of its end."""

    sensor: str
    time: float
    rate: int
    samples: Array


Sample: TypeAlias = ColorFrame | ThermalFrame | SkeletonFrame | AudioBlock
