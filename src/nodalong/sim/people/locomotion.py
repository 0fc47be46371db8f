"""Where a person's body is over time: standing, or on one of a series of walks."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodalong.core.value import Array
from nodalong.sim.people.footsteps import Footsteps, Stance, plan_footsteps
from nodalong.sim.people.gait import RATE, Walker


@dataclass(frozen=True, eq=False)
class Walk:
    first: int  # The frame on which it starts.
    steps: Footsteps
    walker: Walker

    @property
    def start(self) -> float:
        return self.first / RATE

    @property
    def end(self) -> float:
        return self.start + self.steps.duration

    @cached_property
    def frames(self) -> tuple[Array, Array]:
        return self.walker.walk(self.steps)


class Locomotion:
    def __init__(self, walker: Walker, stance: Stance, pace: float, rng: np.random.Generator):
        self.walks: list[Walk] = []
        self._walker = walker
        self._stance = stance
        self._pace = pace
        self._rng = rng

    @property
    def last_stance(self) -> Stance:
        return Stance(*self.walks[-1].steps.stations[-1].tolist()) if self.walks else self._stance

    def walk_to(self, goal: Stance, time: float) -> Walk:
        """Set off at `time`, or once the walks already planned are over."""
        start = max(time, self.walks[-1].end) if self.walks else time
        self.walks.append(self._plan(self.last_stance, goal, math.ceil(start * RATE)))
        return self.walks[-1]

    def forget_after(self, time: float) -> None:
        self.walks = [walk for walk in self.walks if walk.start <= time]

    def frames(self, first: int, count: int, which: slice) -> tuple[Array, Array]:
        """Joints (count, which, 3) and headings (count,). Between walks the last pose is held."""
        joints, headings = np.empty((count, len(range(25)[which]), 3)), np.empty(count)
        begun = [walk for walk in self.walks if walk.first < first + count]
        current = max((i for i, walk in enumerate(begun) if walk.first <= first), default=0)
        if not begun:
            # Any walk from the starting stance opens with the standing pose.
            standing, heading = (self.walks[0] if self.walks else self._shuffle).frames
            joints[:], headings[:] = standing[0, which], heading[0]
        for i, walk in enumerate(begun[current:]):
            since = max(walk.first - first, 0) if i else 0
            indices = np.arange(first + since, first + count) - walk.first
            joints[since:] = walk.frames[0][:, which].take(indices, axis=0, mode="clip")
            headings[since:] = walk.frames[1].take(indices, mode="clip")
        return joints, headings

    @cached_property
    def _shuffle(self) -> Walk:
        steps = Footsteps(np.array([0, 0, 0.7, 1.2]), np.array([self._stance] * 4), 1, 0.5)
        return Walk(0, steps, self._walker)

    def _plan(self, start: Stance, goal: Stance, first: int) -> Walk:
        # People change speed through step length and cadence about equally.
        share = math.sqrt(self._pace)
        length = min(self._walker.step_length * share, self._walker.leg)
        step_time = self._walker.style.cycle / 2 / share
        return Walk(first, plan_footsteps(start, goal, length, step_time, self._rng), self._walker)
