"""One file's cues: those of the interpreter, and those of a lab's own detectors."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nodalong.api.analysis.sources import Moment
from nodalong.core.cues import Cue
from nodalong.core.percepts import Body, Detection, Face, Observation
from nodalong.core.samples import Skeleton, SkeletonFrame
from nodalong.rigs.detectors import open_detector

if TYPE_CHECKING:
    from nodalong.behaviors.interpreter.settings import InterpreterSettings


class CueCoder:
    """Finds the cues of one file. Its detectors are new, so nothing carries over from another."""

    def __init__(self, settings: "InterpreterSettings | None", detectors: Sequence[str]) -> None:
        self._settings = settings
        self._detectors = [open_detector(reference) for reference in detectors]
        self._found: dict[tuple[int, str], list[Cue]] = {}
        self.saw_bodies = False
        self.needs_bodies = any(detector.needs_bodies for detector in self._detectors)

    def see(self, moment: Moment) -> None:
        if not self._detectors:
            return
        time, percepts, frame = moment
        bodies = tuple(Skeleton(p.person, p.joints) for p in percepts if isinstance(p, Body))
        self.saw_bodies |= bool(bodies)
        sample = frame or (SkeletonFrame("kinect", time, bodies) if bodies else None)
        seen = Observation(sample.sensor if sample else "camera", time, tuple(percepts))
        for detector in self._detectors:
            seen = detector.add_to(seen, sample or seen)
        for percept in seen.percepts:
            if isinstance(percept, Detection):
                self._note(percept, time)

    def cues_of(self, person: int, faces: Sequence[Face], last_seen: float) -> list[Cue]:
        cues = [
            replace(cue, end=max(cue.start, last_seen)) if cue.end == math.inf else cue
            for (whose, _), found in self._found.items()
            for cue in found
            if whose == person
        ]
        if len(faces) > 1:
            from nodalong.behaviors.interpreter.interpreter import cues_in

            cues += cues_in(faces, self._settings)
        return sorted(cues, key=lambda cue: cue.time)

    def _note(self, found: Detection, now: float) -> None:
        """A detection that began before the last of its name was over goes on from that one."""
        cues = self._found.setdefault((found.person, found.cue), [])
        end = math.inf if found.ongoing else found.time
        if cues and cues[-1].end == math.inf and found.start > cues[-1].start:
            cues[-1] = replace(cues[-1], end=found.start)  # Its end never came.
        if cues and (found.start < cues[-1].end or found.start == cues[-1].start):
            cues[-1] = replace(cues[-1], end=end)
        else:
            cues.append(Cue(now, found.person, found.cue, found.start, end, found.confidence))
