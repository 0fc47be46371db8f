"""ALSpeechRecognition, which hears the robot as well as the people."""

import math
from time import monotonic, sleep
from typing import Annotated

from pydantic import Field

from nodalong.core.percepts import Heard, Observation, VoiceActivity
from nodalong.sim.people.reactions import mentions
from nodalong.sim.sensors.percept_ears import SimulatedEars
from nodalong.sim.standin.memory import ALMemory
from nodalong.sim.standin.room import Room, RoomState
from nodalong.sim.standin.speech import ALTextToSpeech, Multilingual
from nodalong.sim.standin.subscribers import Subscribers

_HEARING_S = 0.05
_VOCABULARY = "modifiable_grammar"
# Guesses.
_CLIPPED_S = 0.2  # Words survive if no more than this of their start was missed.
_ECHO_AFTER_S = (0.1, 1.0)
_WRONG_CONFIDENCE = (0.3, 0.7)


class ALSpeechRecognition(Multilingual):
    """The robot's word recogniser.

    It is given the people's words, not their sound, and reports only its vocabulary. It takes the
    robot's own voice for any word of that. With the fault `echo`, a pause does not prevent this.
    """

    def __init__(self, room: Room, memory: ALMemory, speech: ALTextToSpeech) -> None:
        self.contexts: dict[str, list[str]] = {"robot_dialog": []}
        self.beeps = self.takes_eyes = True
        self.subscribers = Subscribers(self._listen, _HEARING_S)
        self._room, self._memory, self._speech = room, memory, speech
        self._pushed: list[dict[str, list[str]]] = []
        self._paused = self._spotting = self._voiced = self._people_speak = False
        self._resumed = -math.inf
        self._echo_due: float | None = None
        self._faults = room.faults_of("ears")

    @property
    def vocabulary(self) -> list[str]:
        return self.contexts.get(_VOCABULARY, [])

    def pause(self, paused: bool) -> None:
        if self._paused and not paused:
            self._resumed = monotonic()
        self._paused = paused

    def setVocabulary(
        self, vocabulary: Annotated[list[str], Field(min_length=1)], wordSpotting: bool
    ) -> None:
        self._require_stopped()
        if _VOCABULARY in self.contexts:
            raise ValueError(f"a grammar named {_VOCABULARY} already exists")
        self.contexts[_VOCABULARY], self._spotting = vocabulary, wordSpotting

    def removeAllContext(self) -> None:
        self._require_stopped()
        self.contexts = {}

    def removeContext(self, name: str) -> None:
        self._require_stopped()
        del self.contexts[name]

    def pushContexts(self) -> None:
        self._require_stopped()
        self._pushed.append(self.contexts)
        self.contexts = {}

    def popContexts(self) -> None:
        self._require_stopped()
        if not self._pushed:
            raise ValueError("no contexts were pushed")
        self.contexts = self._pushed.pop()

    def getAudioExpression(self) -> bool:
        return self.beeps

    def setAudioExpression(self, on: bool) -> None:
        self.beeps = on

    def setVisualExpression(self, on: bool) -> None:
        self.takes_eyes = on

    def getSubscribersInfo(self) -> list[list[str | float]]:
        """Each one's name, period in milliseconds and precision."""
        return [[name, round(1000 * _HEARING_S), 0.0] for name in self.subscribers.names]

    def subscribe(self, name: str) -> None:
        self.subscribers.add(name)

    def unsubscribe(self, name: str) -> None:
        self.subscribers.remove(name)

    def _require_stopped(self) -> None:
        if self.subscribers.names and not self._paused:
            raise ValueError("the engine must be stopped or paused first")

    def _listen(self) -> None:
        echoing = self._speech.speaking and (not self._paused or bool(self._room.active("echo")))
        if echoing:
            self._echo_due = monotonic() + self._room.rng.uniform(*_ECHO_AFTER_S)
        elif self._paused and not self._room.active("echo"):
            self._echo_due = None
        observation, delay = self._faults.apply(self._room.read("ears", _ears))
        percepts = observation.percepts if isinstance(observation, Observation) else ()
        sleep(delay if percepts else 0)
        for voice in (each for each in percepts if isinstance(each, VoiceActivity)):
            self._people_speak = voice.speaking
        self._tell_voice(echoing or (self._people_speak and not self._paused))
        heard = [each for each in percepts if isinstance(each, Heard) and not self._paused]
        # Words come in the order in which they were spoken.
        if self._echo_due is not None and not echoing and (heard or monotonic() > self._echo_due):
            self._echo_due = None
            self._guess(self.vocabulary)
        for each in heard:
            self._hear(each)

    def _hear(self, heard: Heard) -> None:
        age = heard.time - (heard.time if heard.start is None else heard.start)
        if self._resumed - (monotonic() - age) > _CLIPPED_S:
            return
        found = [phrase for phrase in self.vocabulary if mentions(heard.words, [phrase])]
        if any(self._room.rng.random() < f.chance for f in self._room.active("misheard_words")):
            self._guess([phrase for phrase in self.vocabulary if phrase not in found])
        elif found:
            self._report(max(found, key=len), heard.confidence)

    def _guess(self, phrases: list[str]) -> None:
        if phrases:
            rng = self._room.rng
            self._report(phrases[rng.integers(len(phrases))], rng.uniform(*_WRONG_CONFIDENCE))

    def _report(self, phrase: str, confidence: float) -> None:
        phrase = f"<...> {phrase} <...>" if self._spotting else phrase
        self._memory.raiseEvent("WordRecognized", [phrase, float(confidence)])

    def _tell_voice(self, voiced: bool) -> None:
        if voiced != self._voiced:
            self._voiced = voiced
            self._memory.raiseEvent("SpeechDetected", int(voiced))


def _ears(visit: RoomState) -> SimulatedEars:
    ears = SimulatedEars("ears", visit.people, visit.rng("ears"))
    ears.read(visit.now)  # What was said before anyone listened is gone.
    return ears
