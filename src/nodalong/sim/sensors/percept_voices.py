"""What the voice recogniser would say of each utterance, without the sound."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from nodalong.core.emotions import UNSURE, WALK_UP_EMOTIONS
from nodalong.core.percepts import EmotionScores, Observation
from nodalong.core.truth import TrueAct
from nodalong.files.models import ModelFile, shipped_model
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.clocked import ClockedSensor

_PAUSE = 0.5  # Seconds that end an utterance.
_EARSHOT = 4.0  # A guess.


@cache
def _answers() -> ModelFile:
    return shipped_model("voice-answers")


class SimulatedVoices(ClockedSensor):
    """Emits an `Observation` of `EmotionScores` after someone speaks, unless the robot spoke too.

    Each person borrows the answers that the recogniser gave to one synthesised speaker in the same
    mood, so that their errors persist as they do at `sensors` fidelity.
    """

    def __init__(
        self,
        name: str,
        people: Sequence[SimulatedPerson],
        robot: RobotSpeechLog,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(name, 2.0)
        self._people, self._robot = people, robot
        self._doubles = rng.random(len(people)).tolist()
        self._until = -math.inf

    def read(self, time: float) -> Observation:
        since, self._until = self._until, time - _PAUSE
        judged = [
            _judged(person, act, double)
            for person, double in zip(self._people, self._doubles, strict=True)
            for act in _utterances(person.speech)
            if since < act.end <= self._until and self._audible(person, act)
        ]
        return Observation(self.name, time, tuple(filter(None, judged)))

    def _audible(self, person: SimulatedPerson, act: TrueAct) -> bool:
        state, middle = person.state(self._until + 0.5), (act.time + act.end) / 2
        near = state is not None and math.dist(state.position, person.viewpoint) < _EARSHOT
        return near and not any(line.start < middle < line.end + 0.4 for line in self._robot.lines)


def _utterances(phrases: Sequence[TrueAct]) -> list[TrueAct]:
    """Phrases with only a breath between them are heard as one."""
    whole: list[TrueAct] = []
    for act in phrases:
        if whole and act.time - whole[-1].end < _PAUSE:
            whole[-1] = replace(whole[-1], end=act.end, words=f"{whole[-1].words} {act.words}")
        else:
            whole.append(act)
    return whole


def _judged(person: SimulatedPerson, act: TrueAct, double: float) -> EmotionScores | None:
    model = _answers()
    labels, settings = model.card.labels, model.card.settings
    mood = WALK_UP_EMOTIONS.index(person.emotion) if person.emotion in WALK_UP_EMOTIONS else 0
    misfits = [abs(math.log(len(line) / len(act.words))) for line in settings["lines"]]
    speakers = model.arrays["scores"][mood, misfits.index(min(misfits))]
    scores = dict(zip(labels, speakers[int(double * len(speakers))].tolist(), strict=True))
    if not any(scores.values()):
        return None
    best = max(scores, key=scores.__getitem__)
    label = best if scores[best] >= settings["least_score"] else UNSURE
    return EmotionScores(act.end, 0, "voice", label, scores)
