"""The simulated people who stand in for participants, and what befalls them."""

import numpy as np

from nodalong.core.emotions import Emotion
from nodalong.core.seeds import stream
from nodalong.records.study.entries import Answers
from nodalong.rigs.participant import participant
from nodalong.rigs.rig_file import World
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.sim.faults import Fault
from nodalong.sim.people.populations import Population
from nodalong.sim.people.script import PersonScript, TraitSettings
from nodalong.studies.forms import Forms, Item
from nodalong.studies.study_file import Rehearsal

_ROUTES = ("turn_back", "stop_short", "absent")
_FAULTS = (
    {"kind": "lost_sensor", "sensor": "kinect", "start": 4},
    {"kind": "dropped_frames", "sensor": "camera"},
)
_GOLDEN = 0.6180339887  # Its multiples spread evenly, so each kind of person gets its share.
_UNANNOUNCED = WalkUp.model_validate({"prompt": "", "start_m": 3})


class SimulatedParticipant:
    """One participant's stand-in: the same body and habits in every trial."""

    def __init__(self, rehearsal: Rehearsal, seed: int, person: str) -> None:
        self._rehearsal = rehearsal
        self._identity = int(stream(seed, person, "identity").integers(2**31))
        self._population = _population(rehearsal, int(person[1:]))

    def emotion(self, instructed: Emotion | None, seed: int) -> Emotion:
        moved = stream(seed, "induction").random() >= self._rehearsal.unmoved
        return instructed if instructed and moved else "neutral"

    def script(self, plan: Plan, instructed: Emotion | None) -> PersonScript:
        walk = plan.protocol if isinstance(plan.protocol, WalkUp) else _UNANNOUNCED
        own = {"identity": self._identity, "population": self._population}
        briefed = participant(walk, self.emotion(instructed, plan.seed), plan.seed)
        return briefed.model_copy(update=own | {"traits": TraitSettings()})

    def with_mishap(self, script: PersonScript, seed: int) -> World:
        """Now and then the person does not come all the way, or a sensor fails."""
        rng = stream(seed, "mishap")
        if rng.random() >= self._rehearsal.mishaps:
            return World([script])
        if (drawn := int(rng.integers(len(_ROUTES) + len(_FAULTS)))) < len(_ROUTES):
            return World([script.model_copy(update={"route": _ROUTES[drawn], "stop": None})])
        return World([script], [Fault.model_validate(_FAULTS[drawn - len(_ROUTES)])])


def made_up(forms: Forms, rng: np.random.Generator) -> Answers:
    """Answers at random, for every item that must be answered."""
    items = {key: item for form in forms for key, item in form.questions.items()}
    return {key: _any_answer(item, rng) for key, item in items.items() if not item.optional}


def _any_answer(item: Item, rng: np.random.Generator) -> str | float:
    if item.choices:
        return list(item.choices)[rng.integers(len(item.choices))]
    if not item.span:
        return "simulated"
    low = item.min if item.min is not None else min(item.span[1], 0)
    high = item.max if item.max is not None else low + 10
    return float(np.clip(round(rng.uniform(low, high)), low, high))


def _population(rehearsal: Rehearsal, number: int) -> Population:
    kinds, shares = list(rehearsal.people), np.cumsum(list(rehearsal.people.values()))
    return kinds[int(np.searchsorted(shares, (number - 1) * _GOLDEN % 1 * shares[-1], "right"))]
