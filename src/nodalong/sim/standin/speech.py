"""ALTextToSpeech, which takes its time in silence, and ALSpeechRecognition."""

import re
import threading
from time import sleep
from typing import Annotated

from pydantic import Field

from nodalong.core.actions import Say
from nodalong.core.errors import unknown_name
from nodalong.core.naoqi import LANGUAGES
from nodalong.core.percepts import Heard, Observation
from nodalong.sim.people.reactions import mentions
from nodalong.sim.pepper.speech import speech_duration
from nodalong.sim.sensors.percept_ears import SimulatedEars
from nodalong.sim.standin.exposure import Fraction
from nodalong.sim.standin.memory import ALMemory
from nodalong.sim.standin.room import Room, RoomState
from nodalong.sim.standin.subscribers import Subscribers

_TAG = re.compile(r"\\(\w+)(?:=([^\\]*))?\\")
_RANGES = {"emph": (0, 2), "rspd": (50, 400), "vct": (50, 200), "vol": (0, 100), "pau": (0, 30_000)}
_OTHER_TAGS = ("rst", "mrk", "style")
_HEARING_S = 0.1


class _Multilingual:
    """A real robot has only the languages that were bought for it."""

    language = "English"

    def getAvailableLanguages(self) -> list[str]:
        return sorted(set(LANGUAGES.values()))

    def getLanguage(self) -> str:
        return self.language

    def setLanguage(self, language: str) -> None:
        self.language = self._installed(language)

    def _installed(self, language: str) -> str:
        if language not in LANGUAGES.values():
            raise unknown_name("language", language, self.getAvailableLanguages())
        return language


class ALTextToSpeech(_Multilingual):
    def __init__(self, room: Room, memory: ALMemory) -> None:
        self.speaking = False
        self._volume = 1.0
        self._room, self._memory = room, memory
        self._mouth = threading.Lock()
        self._stopped = threading.Event()

    def say(self, text: str, language: str = "English") -> None:
        self._installed(language)
        words, seconds = _spoken(text)
        stopped = self._stopped
        self._room.hinder_robot()
        with self._mouth:
            if stopped.is_set():
                return
            with self._room.visit() as visit:
                for listener in visit.listeners:
                    listener.hear(words, visit.now, visit.now + seconds)
            self._tell(speaking=True)
            if stopped.wait(seconds):
                with self._room.visit():  # For its lock: a later visit never heard this line.
                    for listener in visit.listeners:
                        listener.hear_cut(visit.now)
                self._memory.raiseEvent("ALTextToSpeech/TextInterrupted", 1)
            self._tell(speaking=False)

    def getVolume(self) -> float:
        return self._volume

    def setVolume(self, volume: Fraction) -> None:
        self._volume = volume

    def stopAll(self) -> None:
        stopped, self._stopped = self._stopped, threading.Event()
        stopped.set()

    def _tell(self, speaking: bool) -> None:
        self.speaking = speaking
        self._memory.raiseEvent("ALTextToSpeech/TextStarted", int(speaking))
        self._memory.raiseEvent("ALTextToSpeech/TextDone", int(not speaking))


def _spoken(text: str) -> tuple[str, float]:
    """The words without their tags, and how long they take."""
    speed, pauses = 1.0, 0.0
    for tag, value in _TAG.findall(text):
        if tag in _OTHER_TAGS:
            continue
        if tag not in _RANGES:
            raise unknown_name("tag", tag, [*_RANGES, *_OTHER_TAGS])
        low, high = _RANGES[tag]
        if not (value.isdecimal() and low <= int(value) <= high):
            raise ValueError(f"the tag {tag} takes {low} to {high}")
        speed = int(value) / 100 if tag == "rspd" else speed
        pauses += int(value) / 1000 if tag == "pau" else 0
    if "\\" in (words := _TAG.sub("", text)):
        raise ValueError("a tag is not closed")
    return words, speech_duration(Say(words, speed=speed)) + pauses


class ALSpeechRecognition(_Multilingual):
    """The robot's word recogniser.

    It hears the people's words, not their sound, and reports only its vocabulary.
    """

    def __init__(self, room: Room, memory: ALMemory) -> None:
        self.vocabulary: list[str] = []
        self.beeps = self.takes_eyes = True
        self.subscribers = Subscribers(self._listen, _HEARING_S)
        self._room, self._memory = room, memory
        self._paused = self._spotting = False
        self._faults = room.faults_of("ears")

    def pause(self, paused: bool) -> None:
        self._paused = paused

    def setVocabulary(
        self, vocabulary: Annotated[list[str], Field(min_length=1)], wordSpotting: bool
    ) -> None:
        if self.subscribers.names and not self._paused:
            raise ValueError("the engine must be stopped or paused first")
        self.vocabulary, self._spotting = vocabulary, wordSpotting

    def removeAllContext(self) -> None:
        self.vocabulary = []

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

    def _listen(self) -> None:
        observation, delay = self._faults.apply(self._room.read("ears", _ears))
        if self._paused or not isinstance(observation, Observation):
            return
        for heard in (each for each in observation.percepts if isinstance(each, Heard)):
            sleep(delay)
            if found := [phrase for phrase in self.vocabulary if mentions(heard.words, [phrase])]:
                phrase = max(found, key=len)
                phrase = f"<...> {phrase} <...>" if self._spotting else phrase
                self._memory.raiseEvent("WordRecognized", [phrase, float(heard.confidence)])


def _ears(visit: RoomState) -> SimulatedEars:
    ears = SimulatedEars("ears", visit.people, visit.rng("ears"))
    ears.read(visit.now)  # What was said before anyone listened is gone.
    return ears
