"""How a simulated person uses the screen. They know only what it shows."""

import math
from collections import Counter
from typing import NamedTuple

from nodalong.core.actions import Show
from nodalong.core.seeds import stream
from nodalong.files.strict import folded
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.reactions import mentions
from nodalong.sim.people.script import PersonScript

# Guesses.
REACH = 1.6  # Metres from the robot, within which someone leans or steps in to touch it.
_DECIDING_S, _READING_S = 1.0, 0.04  # In all, and for each letter.
_SPREAD = 0.3  # Of the logarithm of that time.


class PlannedTouch(NamedTuple):
    time: float
    button: int


class ScreenUser:
    """One person's `screen` rules."""

    def __init__(self, person: SimulatedPerson, script: PersonScript, seed: int) -> None:
        self._person, self._rules = person, script.screen
        self._rng = stream(seed, "touches", script.name)
        self._uses: Counter[int] = Counter()

    def plan(self, shown: Show, now: float) -> PlannedTouch | None:
        """By the first rule that fits. It fits only if its button is there."""
        labels = list(map(folded, shown.buttons))
        seen = f"{shown.text} {shown.picture.replace('_', ' ')}"
        for index, rule in enumerate(self._rules):
            named = [labels.index(each) for each in map(folded, rule.press) if each in labels]
            open_to = named or (list(range(len(labels))) if "any" in rule.press else [])
            fits = not rule.reads or mentions(seen, rule.reads)
            if open_to and fits and self._uses[index] != rule.times:
                self._uses[index] += 1
                letters = len(shown.text) + sum(map(len, labels))
                usual = (_DECIDING_S + _READING_S * letters) * self._rng.lognormal(0, _SPREAD)
                delay = usual if rule.delay is None else rule.delay
                return PlannedTouch(now + delay, int(self._rng.choice(open_to)))
        return None

    def can_touch(self, time: float) -> bool:
        state = None if self._person.played else self._person.state(time)
        return state is not None and math.hypot(*state.position[:2]) <= REACH
