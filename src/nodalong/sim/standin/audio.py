"""ALAudioDevice: the front microphone, sent to services that clients register."""

from contextlib import suppress
from time import monotonic
from typing import Any, Literal

import numpy as np

from nodalong.core.samples import AudioBlock
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.standin.memory import robot_stamp
from nodalong.sim.standin.room import Room, RoomState
from nodalong.sim.standin.subscribers import Subscribers

_BLOCK_S = 0.17
_LOOKUP_MS = 2000


class ALAudioDevice:
    def __init__(self, room: Room, session: Any) -> None:
        self.subscribers = Subscribers(self._send, _BLOCK_S)
        self._room, self._session = room, session
        self._chosen: set[str] = set()
        self._clients: dict[str, Any] = {}
        session.serviceUnregistered.connect(self._forget)

    def getOutputVolume(self) -> int:
        return 60

    def setClientPreferences(
        self, name: str, rate: Literal[16_000], channel: Literal[1, 2, 3, 4], split: Literal[0, 1]
    ) -> None:
        self._chosen.add(name)

    def subscribe(self, name: str) -> None:
        if name not in self._chosen:
            raise ValueError("only one channel at 16 kHz is simulated: call setClientPreferences")
        self._microphone(self._room.rehearsal())  # Its imports are slow.
        self._clients[name] = self._session.service(name, _async=True).value(_LOOKUP_MS)
        self.subscribers.add(name)

    def unsubscribe(self, name: str) -> None:
        self.subscribers.remove(name)

    def _send(self) -> None:
        block = self._room.read("microphone", self._microphone)
        assert isinstance(block, AudioBlock)
        sound = np.rint(32767 * block.samples).astype("<i2")
        stamp = list(robot_stamp(monotonic()))
        for name in self.subscribers.names:
            self._clients[name].processRemote(1, len(sound), stamp, sound.tobytes(), _async=True)

    def _forget(self, _: int, name: str) -> None:
        """A client that has gone is sent no more."""
        with suppress(ValueError):
            self.subscribers.remove(name)

    def _microphone(self, visit: RoomState) -> ClockedSensor:
        from nodalong.sim.sensors.microphone import SimulatedMicrophone

        heard = visit.people, visit.overheard, visit.rng("microphone")
        return SimulatedMicrophone(
            "microphone", *heard, self._room.intelligible, wordless_robot=True
        )
