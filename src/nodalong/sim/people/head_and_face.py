"""Everything that moves one person's head and face, summed."""

import math
import sys
from typing import NamedTuple, TypeAlias

from nodalong.core.seeds import stream
from nodalong.sim.people.head_motion import ActivitySpan, InvoluntaryMotion
from nodalong.sim.people.movements import GestureStyle, Movement, Mover
from nodalong.sim.people.playback import HeadTrack, Playback
from nodalong.sim.people.populations import Traits
from nodalong.sim.people.unevenness import syllables, uneven

_ATTENTION_S = 8.0  # For which someone goes on attending, after a line or a walk. A guess.

Part: TypeAlias = Movement | Playback


class PlannedMotion(NamedTuple):
    """What one gesture, utterance or recording adds to the head and face, and when it is over."""

    end: float
    parts: tuple[Part, ...]
    span: ActivitySpan | None = None


class HeadAndFace:
    """Deliberate movements, on top of the head's own motion or of a `recording` in its place."""

    def __init__(
        self,
        name: str,
        seed: int,
        traits: Traits,
        mover: Mover,
        start: float,
        recording: HeadTrack | None,
    ) -> None:
        self._traits, self._mover, self._irregularity = traits, mover, traits.irregularity
        self._rng = stream(seed, "unevenness", name)
        self._own: InvoluntaryMotion | None = None
        if traits.restlessness and not recording:
            self._own = InvoluntaryMotion(
                start, traits.restlessness, stream(seed, "head motion", name)
            )
        self._parts: list[Part] = [Playback(recording, start, endless=True)] if recording else []
        self.has_played = recording is not None  # Whether there may be `recorded_units`.
        self._fidget_rng = stream(seed, "fidgets", name)
        self._fidgeter = Mover(traits, self._fidget_rng)
        self._next_fidget = self._fidget_after(0.0)
        self._current: list[Part] = []  # Those that overlap `_current_span`.
        self._current_span = (0.0, 0.0)

    def gesture(self, kind: str, start: float, manner: GestureStyle) -> PlannedMotion:
        parts = [self._mover.gesture(kind, start, manner)]
        if kind != "smile" and self._irregularity:
            parts = uneven(parts[0], kind, self._irregularity, self._rng)
        end = parts[0].times[-1]
        span = None if kind == "smile" else ActivitySpan("gesturing", start, end)
        return self._plan(PlannedMotion(end, tuple(parts), span))

    def speak(self, start: float, end: float) -> PlannedMotion:
        lips = syllables(start, end, self._rng)
        self.attend(end, end)
        return self._plan(PlannedMotion(end, (lips,), ActivitySpan("speaking", start, end)))

    def play(self, track: HeadTrack, start: float) -> PlannedMotion:
        playback, self.has_played = Playback(track, start), True
        span = ActivitySpan("gesturing", start, playback.end)
        return self._plan(PlannedMotion(playback.end, (playback,), span))

    def attend(self, start: float, end: float) -> None:
        if self._own:
            self._own.begin(ActivitySpan("listening", start, end + _ATTENTION_S))

    def keep_still(self, start: float) -> None:
        """From then on the head does only what it is told, and does it cleanly."""
        self._irregularity = 0.0
        if self._own:
            self._own.begin(ActivitySpan("gesturing", start, sys.maxsize))

    def drop(self, motion: PlannedMotion) -> None:
        """Give up one that has not begun."""
        self._parts = [part for part in self._parts if part not in motion.parts]
        self._current_span = (0.0, 0.0)
        if self._own and motion.span:
            self._own.drop(motion.span)

    def add_to(self, channels: list[float], time: float) -> None:
        """Add to yaw, pitch, roll, the smile and the lips' opening."""
        if self._own:
            self._own.add_to(channels, time)
        if not self._current_span[0] <= time < self._current_span[1]:
            self._look_ahead(time)
        for part in self._current:
            if part.times[0] <= time < part.times[-1]:
                part.add_to(channels, time)

    def recorded_units(self, time: float) -> dict[str, float]:
        """The action units that recordings show, from 0 to 5."""
        if not self._current_span[0] <= time < self._current_span[1]:
            self._look_ahead(time)
        units: dict[str, float] = {}
        for part in self._current:
            if isinstance(part, Playback):
                levels = part.action_units(time).items()
                units |= {unit: max(level, units.get(unit, 0.0)) for unit, level in levels}
        return units

    def _plan(self, motion: PlannedMotion) -> PlannedMotion:
        self._parts += motion.parts
        self._current_span = (0.0, 0.0)
        if self._own and motion.span:
            self._own.begin(motion.span)
        return motion

    def _look_ahead(self, time: float) -> None:
        """Pick out the movements of the next second, so that a frame need not search them all."""
        until = time + 1.0
        while self._next_fidget < until:
            self._parts.append(self._fidgeter.fidget(self._next_fidget))
            self._next_fidget = self._fidget_after(self._next_fidget)
        self._current = [p for p in self._parts if p.times[-1] > time and p.times[0] < until]
        self._current_span = (time, until)

    def _fidget_after(self, time: float) -> float:
        rate = self._traits.fidgeting / 60
        return time + self._fidget_rng.exponential(1 / rate) if rate else math.inf
