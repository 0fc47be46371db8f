"""Other labs' detectors. They run after perception, so a replay needs none of their code."""

from collections.abc import Collection, Iterable
from typing import Protocol, runtime_checkable

from msgspec.structs import replace

from nodalong.core.cues import is_own_cue
from nodalong.core.errors import DeviceError, InputError
from nodalong.core.percepts import Detection, Observation
from nodalong.core.samples import Sample


@runtime_checkable
class Detector(Protocol):
    """Called on the perception thread, once for each reading of every sensor."""

    @property
    def cues(self) -> Collection[str]:
        """Those that it reports, each a name with a dot in it, such as `hand.wave`."""

    def detect(self, seen: Observation, sample: Sample | None) -> Iterable[Detection]:
        """`seen` has the ids of people. There is no `sample` from a sensor of ready percepts."""


class CheckedDetector:
    """Keeps a detector to what it declared, and names it when it fails."""

    def __init__(self, detector: Detector, name: str, needs_bodies: bool = False) -> None:
        self._detector, self._name, self.needs_bodies = detector, name, needs_bodies
        self.cues = tuple(detector.cues) if isinstance(detector, Detector) else ()
        if not self.cues or not all(map(is_own_cue, self.cues)):
            raise InputError(f"{name} must list its `cues`, like 'hand.wave', and have `detect`")

    def add_to(self, seen: Observation, reading: Sample | Observation) -> Observation:
        try:
            sample = None if isinstance(reading, Observation) else reading
            found = tuple(self._detector.detect(seen, sample))
        except Exception as error:
            raise DeviceError(f"{self._name} raised {type(error).__name__}: {error}") from error
        for detection in found:
            if not isinstance(detection, Detection) or detection.cue not in self.cues:
                raise DeviceError(f"{self._name} gave {detection!r}, which is none of its cues")
        return replace(seen, percepts=seen.percepts + found) if found else seen
