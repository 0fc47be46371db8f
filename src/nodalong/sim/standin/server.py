"""The stand-in as a whole."""

import threading
from typing import TextIO

from nodalong.core.errors import DeviceError
from nodalong.core.naoqi import load_qi
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.sim.standin.audio import ALAudioDevice
from nodalong.sim.standin.exposure import CallLog, exposed
from nodalong.sim.standin.life import (
    ALAutonomousLife,
    ALBasicAwareness,
    ALBattery,
    ALLeds,
    ALSystem,
)
from nodalong.sim.standin.memory import ALMemory
from nodalong.sim.standin.motion import ALMotion
from nodalong.sim.standin.room import Room
from nodalong.sim.standin.speech import ALSpeechRecognition, ALTextToSpeech
from nodalong.sim.standin.tablet import ALTabletService
from nodalong.sim.standin.video import ALVideoDevice


class StandIn:
    """Serves at `url` until `close`. Its services are attributes, so that tests can read them."""

    def __init__(
        self,
        room: Room | None = None,
        port: int = 0,
        log: TextIO | None = None,
        profile: RobotProfile = PEPPER,
    ) -> None:
        room = self.room = room or Room()
        self._session = load_qi().Session()
        try:
            self._session.listenStandalone(f"tcp://127.0.0.1:{port}")
        except RuntimeError:
            raise DeviceError(f"port {port} cannot be used. Port 0 picks a free one.") from None
        self.url = str(self._session.endpoints()[0])
        self._closing, self._journal = threading.Event(), CallLog(log)
        self.memory, self.motion = ALMemory(room), ALMotion(profile)
        self.life, self.leds = ALAutonomousLife(self.motion), ALLeds(self._closing)
        self.speech = ALTextToSpeech(room, self.memory)
        self.recogniser = ALSpeechRecognition(room, self.memory)
        self.video = ALVideoDevice(room, self.motion, profile)
        self.audio = ALAudioDevice(room, self._session)
        self.tablet = ALTabletService(room)
        body = self.memory, self.motion, self.life, self.leds, ALBasicAwareness(self.life)
        senses = self.speech, self.recogniser, self.video, self.audio, self.tablet
        for service in (*body, *senses, ALSystem(), ALBattery()):
            offered = exposed(service, self._journal, room.note_call)
            self._session.registerService(type(service).__name__, offered)

    def close(self) -> None:
        self._closing.set()
        self.tablet.hideWebview()
        self.recogniser.subscribers.close()
        self.audio.subscribers.close()
        self._session.close()
        self.speech.stopAll()
        self.motion.killAll()
        self._journal.close()
