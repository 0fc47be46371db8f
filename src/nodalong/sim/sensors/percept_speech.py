"""What a microphone and Whisper would give of free speech, without the sound."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from nodalong.core.percepts import Heard, Observation, Percept, VoiceActivity
from nodalong.core.truth import TrueAct
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.clocked import ClockedSensor

# The word error of `base` in a simulated room, for native and for accented adults
# (benchmarks/word_error.py --room). Each person draws a rate between the two.
WORD_ERROR = (0.11, 0.36)
# Seconds, as in the live decoder: to notice a voice and a pause, to end a phrase, and the echo.
_ONSET, _PAUSE, _GAP, _ECHO = 0.1, 0.2, 0.45, 0.3
# Guesses.
_RECOGNISING = (0.0, 0.15)  # Beyond the gap.
_DROPPED, _ADDED = 0.2, 0.1  # Shares of the errors. The rest are other words.
_EARSHOT = 4.0
_ALIKE = ("aeiou", "bpdt", "gkc", "mn", "fvsz", "lr")


class SimulatedTranscriber(ClockedSensor):
    """Tells when a voice starts and stops, and then its words, some of them wrong.

    It is deaf while the robot speaks, and gives words only while `listening` says so.
    """

    def __init__(
        self,
        name: str,
        people: Sequence[SimulatedPerson],
        robot: RobotSpeechLog,
        rng: np.random.Generator,
        listening: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(name, 15.0)
        self._robot, self._rng, self._listening = robot, rng, listening
        low, high = np.log(WORD_ERROR)
        drawn = np.exp(rng.uniform(low, high, len(people))).tolist()
        self._people = [
            (person, rate if person.misheard is None else person.misheard)
            for person, rate in zip(people, drawn, strict=True)
        ]
        self._until = self._voiced = -math.inf
        self._began: float | None = None  # Of the phrase under way.
        self._speaking = self._wanted = False
        self._words: list[str] = []
        self._due: list[Heard] = []

    def read(self, time: float) -> Observation:
        since, self._until = self._until, time
        percepts: list[Percept] = []
        deaf = any(line.start <= time < line.end + _ECHO for line in self._robot.lines[-2:])
        for person, rate in () if deaf else self._people:
            for act in person.speech:
                if act.time < time and since < act.end and _within_earshot(person, time):
                    self._voiced = max(self._voiced, min(act.end, time))
                    self._words += misheard(_words_between(act, since, time), rate, self._rng)
                    if not self._speaking and time >= act.time + _ONSET:
                        start = max(act.time, since - _ONSET)
                        self._speaking, self._began = True, self._began or start
                        percepts.append(VoiceActivity(start, None, True))
        self._wanted = self._began is not None and (self._wanted or self._listening())
        if self._speaking and (deaf or time >= self._voiced + _PAUSE):
            self._speaking = False
            percepts.append(VoiceActivity(self._voiced, None, False))
        if deaf or time >= self._voiced + _GAP:
            self._end_phrase(time)
        while self._due and self._due[0].time <= time:
            percepts.append(self._due.pop(0))
        return Observation(self.name, time, tuple(percepts))

    def _end_phrase(self, time: float) -> None:
        if self._began is not None and self._wanted:
            text = " ".join(self._words)
            text = text[:1].upper() + text[1:] + "." * text[-1:].isalnum()
            ready = time + self._rng.uniform(*_RECOGNISING)
            self._due.append(Heard(ready, None, text, 0.7, self._began, self._voiced))
        self._began, self._words = None, []


def _words_between(act: TrueAct, since: float, until: float) -> list[str]:
    """A word is heard if its middle is."""
    words = (act.words or "").split()
    each = (act.end - act.time) / max(len(words), 1)
    return [word for i, word in enumerate(words) if since < act.time + (i + 0.5) * each <= until]


def _within_earshot(person: SimulatedPerson, time: float) -> bool:
    state = person.state(time)
    return state is not None and math.dist(state.position, person.viewpoint) < _EARSHOT


def misheard(words: Sequence[str], rate: float, rng: np.random.Generator) -> list[str]:
    heard: list[str] = []
    for word in words:
        if (draw := rng.random()) >= rate:
            heard.append(word)
        elif draw < rate * _ADDED:
            heard += ["the", word]
        elif draw >= rate * (_ADDED + _DROPPED):
            heard.append(_sounding_like(word, rng))
    return heard


def _sounding_like(word: str, rng: np.random.Generator) -> str:
    places = list(re.finditer(f"[{''.join(_ALIKE)}]", word))
    if not places:
        return word + word[-1]
    place = places[rng.integers(len(places))]
    others = next(group for group in _ALIKE if place[0] in group).replace(place[0], "")
    return word[: place.start()] + others[rng.integers(len(others))] + word[place.end() :]
