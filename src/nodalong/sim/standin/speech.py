"""ALTextToSpeech, which takes its time in silence."""

import re
import threading

from nodalong.core.actions import Say
from nodalong.core.errors import unknown_name
from nodalong.sim.pepper.speech import speech_duration
from nodalong.sim.standin.exposure import Fraction
from nodalong.sim.standin.memory import ALMemory
from nodalong.sim.standin.room import Room

_TAG = re.compile(r"\\(\w+)(?:=([^\\]*))?\\")
_RANGES = {"emph": (0, 2), "rspd": (50, 400), "vct": (50, 200), "vol": (0, 100), "pau": (0, 30_000)}
_OTHER_TAGS = ("rst", "mrk", "style")
_LANGUAGES = (
    "Arabic Brazilian Chinese Czech Danish Dutch English Finnish French German Greek Italian "
    "Japanese Korean MandarinTaiwan Norwegian Polish Portuguese Russian Spanish Swedish Turkish"
)


class Multilingual:
    """A real robot has only the languages that were bought for it."""

    language = "English"

    def getAvailableLanguages(self) -> list[str]:
        return _LANGUAGES.split()

    def getLanguage(self) -> str:
        return self.language

    def setLanguage(self, language: str) -> None:
        self.language = self._installed(language)

    def _installed(self, language: str) -> str:
        if language not in self.getAvailableLanguages():
            raise unknown_name("language", language, self.getAvailableLanguages())
        return language


class ALTextToSpeech(Multilingual):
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
