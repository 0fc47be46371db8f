"""The stand-in as a whole."""

import socket
import threading
from collections.abc import Collection
from typing import TextIO

from nodalong.core.errors import DeviceError, choice
from nodalong.core.naoqi import load_qi
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.sim.standin import life
from nodalong.sim.standin.audio import ALAudioDevice
from nodalong.sim.standin.exposure import CallLog, exposed, methods_of
from nodalong.sim.standin.memory import ALMemory
from nodalong.sim.standin.motion import ALMotion
from nodalong.sim.standin.network import PoorNetwork
from nodalong.sim.standin.recogniser import ALSpeechRecognition
from nodalong.sim.standin.room import Room
from nodalong.sim.standin.speech import ALTextToSpeech
from nodalong.sim.standin.tablet import ALTabletService
from nodalong.sim.standin.video import ALVideoDevice

# What each version lacks. For 2.9 that is the worst guess: nobody has confirmed that it has these.
_LACKING = {
    "2.5": (),
    "2.9": (
        "ALAutonomousLife",
        "ALBasicAwareness",
        "ALBehaviorManager",
        "ALTabletService",
        "ALSpeechRecognition.getAudioExpression",
        "ALSpeechRecognition.getSubscribersInfo",
        "ALSpeechRecognition.setAudioExpression",
        "ALSpeechRecognition.setVisualExpression",
    ),
}


class StandIn:
    """Serves at `url` until `close`. Its services are attributes, so that tests can read them.

    It goes `without` the services and methods so named, as in `ALLeds` or `ALLeds.reset`.
    """

    def __init__(
        self,
        room: Room | None = None,
        port: int = 0,
        log: TextIO | None = None,
        profile: RobotProfile = PEPPER,
        naoqi: str = "2.5",
        without: Collection[str] = (),
    ) -> None:
        room = self.room = room or Room()
        naoqi = choice("NAOqi version", naoqi, _LACKING)
        self._session = load_qi().Session()
        self._closing, self._journal = threading.Event(), CallLog(log)
        self.motion = ALMotion(room, profile)
        self.memory = ALMemory(room, self.motion.motors.readings)
        self.life, self.leds = life.ALAutonomousLife(self.motion), life.ALLeds(self._closing)
        self.behaviours = life.ALBehaviorManager(self.motion)
        self.speech = ALTextToSpeech(room, self.memory)
        self.recogniser = ALSpeechRecognition(room, self.memory, self.speech)
        self.video = ALVideoDevice(room, self.motion, profile)
        self.audio = ALAudioDevice(room, self._session)
        self.tablet = ALTabletService(room)
        self.services = [
            *(self.memory, self.motion, self.life, self.leds, self.behaviours),
            *(self.speech, self.recogniser, self.video, self.audio, self.tablet),
            life.ALBasicAwareness(self.life),
            life.ALSystem(naoqi),
            life.ALBattery(),
        ]
        names = [n for each in self.services for n in (type(each).__name__, *methods_of(each))]
        lacking = {*_LACKING[naoqi], *(choice("service or method", n, names) for n in without)}
        self._network: PoorNetwork | None = None
        self.url = self._listen(port)
        for service in self.services:
            if (name := type(service).__name__) not in lacking:
                offered = exposed(service, self._journal, room.note_call, lacking)
                self._session.registerService(name, offered)

    def close(self) -> None:
        self._closing.set()
        self.tablet.hideWebview()
        self.recogniser.subscribers.close()
        self.audio.subscribers.close()
        if self._network:
            self._network.close()
        self._session.close()
        self.speech.stopAll()
        self.motion.killAll()
        self._journal.close()

    def _listen(self, port: int) -> str:
        poor = self.room.planned("slow_link", "link_dropout")
        try:
            listener = socket.create_server(("127.0.0.1", port)) if poor else None
            self._session.listenStandalone(f"tcp://127.0.0.1:{0 if poor else port}")
        except (OSError, RuntimeError):
            raise DeviceError(f"port {port} cannot be used. Port 0 picks a free one.") from None
        url = str(self._session.endpoints()[0])
        if listener is None:
            return url
        self._network = PoorNetwork(self.room, listener, int(url.rpartition(":")[2]))
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"
