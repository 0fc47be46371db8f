"""A real person's recorded head and face, played by a simulated one."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from nodalong.core.percepts import Face

_RETURN_S = 3.0  # After a reaction. A quicker return would complete a gesture that was not made.


@dataclass(frozen=True, eq=False)
class HeadTrack:
    """One recorded head.

    `times` start at zero. A row is yaw, pitch and roll from the usual pose, the smile, and `units`.
    """

    times: list[float]
    rows: list[list[float]]
    units: tuple[str, ...]

    @classmethod
    def of(cls, faces: Sequence[Face]) -> Self:
        """From one person's faces, in order of time, wherever the camera stood."""
        units = tuple(sorted({unit for face in faces for unit in face.action_units or ()}))
        rows = np.array(
            [
                (
                    f.yaw,
                    f.pitch,
                    f.roll,
                    f.smile,
                    *((f.action_units or {}).get(u, 0) for u in units),
                )
                for f in faces
            ]
        )
        rows[:, :3] = np.unwrap(rows[:, :3], axis=0)
        rows[:, :3] -= np.median(rows[:, :3], axis=0)
        return cls([face.time - faces[0].time for face in faces], rows.tolist(), units)

    def at(self, time: float) -> list[float]:
        i = min(bisect_right(self.times, time), len(self.times) - 1)
        share = min((time - self.times[i - 1]) / (self.times[i] - self.times[i - 1]), 1.0)
        return [a + share * (b - a) for a, b in zip(self.rows[i - 1], self.rows[i], strict=True)]


class Playback:
    """A track as a movement that begins at `start`.

    An `endless` one runs forward and backward in turn, so that it never jumps. Any other sets out
    from where the head is, and comes slowly back.
    """

    def __init__(self, track: HeadTrack, start: float, *, endless: bool = False) -> None:
        self._track, self._start, self._length = track, start, track.times[-1]
        self._origin = [0.0] * 4 if endless else [*track.rows[0][:3], 0.0]
        self.end = math.inf if endless else start + self._length
        self.times = (start, self.end + _RETURN_S)

    def add_to(self, channels: list[float], time: float) -> None:
        row, weight = self._at(time)
        for channel, origin in enumerate(self._origin):
            channels[channel] += weight * (row[channel] - origin)

    def action_units(self, time: float) -> dict[str, float]:
        row, weight = self._at(time)
        return {
            unit: weight * level for unit, level in zip(self._track.units, row[4:], strict=True)
        }

    def _at(self, time: float) -> tuple[list[float], float]:
        if not self.times[0] <= time < self.times[1]:
            return self._track.rows[0], 0.0
        if time > self.end:
            return self._track.rows[-1], (1 + math.cos(math.pi * (time - self.end) / _RETURN_S)) / 2
        within = (time - self._start) % (2 * self._length)
        return self._track.at(min(within, 2 * self._length - within)), 1.0
