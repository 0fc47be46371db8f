"""The robot's own speech recogniser, listening for the words of the latest `Listen`."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

from nodalong.core.actions import Listen
from nodalong.core.clock import Clock
from nodalong.core.percepts import Heard, Observation, Percept, VoiceActivity
from nodalong.hardware.pepper.link import SLOW_CALL_S, Call, CallRefused, Unavailable
from nodalong.hardware.pepper.naoqi import language_name
from nodalong.hardware.pepper.robot import Pepper
from nodalong.hardware.pepper.sensor import CalledSensor
from nodalong.hardware.pepper.speech import plain

log = logging.getLogger(__name__)

_CLIENT = "nodalong"
_ASR = "ALSpeechRecognition"
_GRAMMAR = "modifiable_grammar"  # NAOqi's name for a vocabulary.
_PUSHED = "nodalong/GrammarsPushed"  # Noted on the robot, for the trial after a crash.
_OTHER_WORDS = "<...>"  # What word spotting puts around the phrase that it found.
_WORDS, _VOICE, _PAUSE = "WordRecognized", "SpeechDetected", "pause"


class PepperWords(CalledSensor):
    """Emits an `Observation` of `VoiceActivity` or `Heard`, but never of the robot's own voice.

    The recogniser offers its nearest phrase for any sound, so those below `confidence` are dropped.
    The default is a guess.
    """

    def __init__(self, name: str, robot: Pepper, *, confidence: float = 0.4) -> None:
        super().__init__(name, 0.0, robot)
        self._voice, self._confidence = robot.voice, confidence
        self._owed: list[list[Any]] = []
        self._subscribed = self._pushed = self._removable = self._wanted = False
        self._paused: bool | None = None
        self._subscribers: list[Any] = []  # Events stop coming when these are dropped.
        self._since: float | None = None  # Of a person's speech, while it lasts.
        self._spoken: tuple[float, float] | None = None
        try:
            self._language = self.link.call(f"{_ASR}.getLanguage")
            self.link.require(f"{_ASR}.setVocabulary")
        except Unavailable as error:
            log.warning("%s, so no words will be heard", error)
            return
        self._take()
        for event in _WORDS, _VOICE:
            self._follow(event)
        robot.ears = self

    def readings(self, clock: Clock) -> Iterator[Observation]:
        for time, (event, came, value) in self.arrivals(clock):
            judge = self._words if event == _WORDS else self._activity
            if percept := judge(time, came, None if event == _PAUSE else value):
                yield Observation(self.name, time, (percept,))

    def release(self) -> None:
        if self._owed:
            unsubscribe = [[f"{_ASR}.unsubscribe", _CLIENT]] * self._subscribed
            pop: list[list[Any]] = [[f"{_ASR}.popContexts"], ["ALMemory.insertData", _PUSHED, 0]]
            pop *= self._pushed
            pop += [[f"{_ASR}.removeContext", _GRAMMAR]] * self._removable
            self.link.settle(*unsubscribe, [f"{_ASR}.pause", True], *pop, *self._owed)

    def listen(self, action: Listen) -> None:
        self._wanted = False
        self.keep_pace()
        if not (phrases := list(dict.fromkeys(filter(None, map(plain, action.vocabulary))))):
            return
        call = self.link.call
        if (language := language_name(action.language)) != self._language:
            self._pop_grammars()
            call(f"{_ASR}.setLanguage", language, deadline=SLOW_CALL_S)
            self._language = language
        self._clear_vocabulary()
        call(f"{_ASR}.setVocabulary", phrases, True, deadline=SLOW_CALL_S)
        self._wanted = True
        self.keep_pace()
        if not self._subscribed:
            self._subscribed = True
            call(f"{_ASR}.subscribe", _CLIENT)

    def keep_pace(self) -> None:
        """Pause while the robot speaks. Otherwise its question and a prompt answer run together."""
        if (paused := self._voice.speaking or not self._wanted) != self._paused:
            self.link.call(f"{_ASR}.pause", paused)
            self._paused = paused
            if paused:
                self.deliver((_PAUSE, monotonic(), None))

    def _activity(self, time: float, came: float, voiced: object) -> Percept | None:
        guard, since = self._voice.echo, self._since
        if voiced:
            if guard.begins(came) and since is None:
                self._since, self._spoken = time, None
                return VoiceActivity(time, None, True)
            return None
        if voiced is not None:
            guard.ends(came)
        if since is None:
            return None
        self._since, self._spoken = None, (since, time)
        return VoiceActivity(time, None, False)

    def _words(self, time: float, came: float, guesses: Any) -> Percept | None:
        if not self._voice.echo.admits(came) or len(guesses) < 2 or guesses[1] < self._confidence:
            return None
        spoken = self._spoken if self._since is None else (self._since, time)
        self._spoken, words = None, guesses[0].replace(_OTHER_WORDS, "").strip()
        return Heard(time, None, words, guesses[1], *(spoken or ())) if words else None

    def _follow(self, event: str) -> None:
        self._subscribers.append(subscriber := self.link.call("ALMemory.subscriber", event))
        connection = subscriber.signal.connect(
            lambda value: self.deliver((event, monotonic(), value)), _async=True
        )
        self.link.result(Call(event, connection, monotonic()))

    def _take(self) -> None:
        """By default the recogniser beeps, and takes the eyes. NAOqi 2.9 may lack those calls."""
        link = self.link
        self._owed = [[f"{_ASR}.setLanguage", self._language], [f"{_ASR}.pause", False]]
        subscribers = link.ask(f"{_ASR}.getSubscribersInfo")
        if subscribers is None or any(name == _CLIENT for name, *_ in subscribers):
            link.ask(f"{_ASR}.unsubscribe", _CLIENT)  # Left over after a crash.
        self._pushed = link.ask("ALMemory.getListData", [_PUSHED]) == [1]
        if (beeps := link.ask(f"{_ASR}.getAudioExpression")) is not None:
            self._owed.append([f"{_ASR}.setAudioExpression", beeps])
        self._owed.append([f"{_ASR}.setVisualExpression", True])  # It cannot be read. The default.
        link.ask(f"{_ASR}.setAudioExpression", False)
        link.ask(f"{_ASR}.setVisualExpression", False)

    def _clear_vocabulary(self) -> None:
        """NAOqi refuses a second vocabulary. `removeAllContext` would take the robot's own too."""
        self._pop_grammars()
        try:
            self.link.call(f"{_ASR}.pushContexts", deadline=SLOW_CALL_S)
        except Unavailable:
            self._removable = True
            self.link.ask(f"{_ASR}.removeContext", _GRAMMAR)
        else:
            self._pushed = True
            self.link.call("ALMemory.insertData", _PUSHED, 1)

    def _pop_grammars(self) -> None:
        if self._pushed:
            with suppress(CallRefused):
                self.link.call(f"{_ASR}.popContexts", deadline=SLOW_CALL_S)
            self._pushed = False
            self.link.call("ALMemory.insertData", _PUSHED, 0)
