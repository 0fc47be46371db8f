"""What a file can hold, and the options that settle what it leaves unsaid."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from nodalong.core.errors import InputError
from nodalong.core.percepts import Face
from nodalong.core.samples import ThermalFrame
from nodalong.core.skeleton import Motion
from nodalong.core.value import Array


@dataclass(frozen=True)
class ReadOptions:
    """What a file leaves unsaid. `rate` is in frames/s, for files that have no times of their own.

    `joint_order` says which joint each of a table's X, Y, Z triples is: `header`, `kinect` for the
    order of Kinect v2's SDK, or joint names between commas. By default the body's shape decides.
    """

    rate: float | None = None
    joint_order: str | None = None

    def __post_init__(self) -> None:
        if self.rate is not None and not 0.01 <= self.rate <= 10_000:
            raise InputError(f"--rate must be from 0.01 to 10000 frames/s, not {self.rate:g}")


@dataclass(frozen=True)
class Skeletons:
    """One `Motion` for each person, the one seen longest first."""

    people: tuple[Motion, ...]


@dataclass(frozen=True)
class ThermalSequence:
    """Thermal frames, which are loaded one at a time because a minute of them can fill memory."""

    times: Array
    load: Callable[[], Iterator[ThermalFrame]]

    @property
    def frames(self) -> Iterator[ThermalFrame]:
        return self.load()


@dataclass(frozen=True)
class FaceTracks:
    """The `faces` that were measured, in order of time, and the `times` of all frames.

    Without `has_smile` the file says nothing of smiles, and every `Face.smile` is 0.
    """

    faces: tuple[Face, ...]
    times: Array
    has_smile: bool
    kind: str = "OpenFace table"


Contents: TypeAlias = Skeletons | ThermalSequence | FaceTracks
