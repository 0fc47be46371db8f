"""A microphone on the robot. It hears people, the robot itself, and the room."""

import math
from collections.abc import Sequence

import numpy as np

from nodalong.core.samples import AudioBlock
from nodalong.core.value import Array
from nodalong.files.sound import RATE
from nodalong.sim import piper
from nodalong.sim.acoustics import reverberant
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.voice import SimulatedVoice, VoiceStyle
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.synthesis import ORDINARY_LEVEL, synthesise

# Guesses, for a quiet laboratory.
_BLOCKS_A_SECOND = 10.0
_DECAY = (0.3, 0.6)  # Seconds for an echo to fall by 60 dB.
_CRITICAL_DISTANCE = 2.0  # Where the echoes are as loud as the voice.
_NOISE_DB = (25, 35)  # Below an ordinary voice at 1 m.
_ROBOT_VOICE = SimulatedVoice(
    VoiceStyle(1.5, -1.6, 0.0, -8.0, -4.0, 0.98, 0.1), level=0.0, formants=1.25
)
_AHEAD = 5.0  # Seconds before they are due that words are made.
_LOUDSPEAKER = 0.25  # Metres away.


class SimulatedMicrophone(ClockedSensor):
    """Emits an `AudioBlock` ten times a second. `robot` must be one of the robot's listeners.

    Voices carry a mood and no words, unless they are `intelligible`, which needs the speech extra.
    The robot's words cannot be made ahead of time, so a `wordless_robot` keeps it from stalling.
    """

    def __init__(
        self,
        name: str,
        people: Sequence[SimulatedPerson],
        robot: RobotSpeechLog,
        rng: np.random.Generator,
        intelligible: bool = False,
        wordless_robot: bool = False,
    ) -> None:
        super().__init__(name, _BLOCKS_A_SECOND)
        self._intelligible, self._wordless_robot = intelligible, wordless_robot
        self._people, self._robot, self._rng = people, robot, rng
        self._decay = rng.uniform(*_DECAY)
        self._noise = _room_noise(ORDINARY_LEVEL * 10 ** (-rng.uniform(*_NOISE_DB) / 20), rng)
        self._sounding: dict[tuple[str, float, float], Array] = {}
        self._position: int | None = None

    def read(self, time: float) -> AudioBlock:
        stop = round(time * RATE)
        first = stop - round(RATE / self.rate) if self._position is None else self._position
        self._position = stop
        mixed = self._noise.take(np.arange(first, stop), mode="wrap")
        self._sounding = self._sounds(first / RATE, time)
        for (_, start, _), sound in self._sounding.items():
            offset = round(start * RATE) - first
            part = sound[max(-offset, 0) : max(len(mixed) - offset, 0)]
            mixed[max(offset, 0) :][: len(part)] += part
        return AudioBlock(self.name, time, RATE, mixed.clip(-1, 1))

    def _sounds(self, since: float, until: float) -> dict[tuple[str, float, float], Array]:
        """Each is made once, when it begins. A line that is cut off is made again, shorter."""
        spoken: list[tuple[str, str, float, float, SimulatedVoice, SimulatedPerson | None]]
        spoken = [("", *line, _ROBOT_VOICE, None) for line in self._robot.lines[-4:]]
        spoken += [
            (person.name, act.words, act.time, act.end, person.voice, person)
            for person in self._people
            for act in person.speech
            if person.present(act.time)
        ]
        sounds = {}
        for name, words, start, end, voice, person in spoken:
            worded = self._intelligible and not (person is None and self._wordless_robot)
            if worded and until <= start < until + _AHEAD:
                piper.spoken(voice, words, end - start)
            if start < until and end + self._decay > since:
                if (key := (name, start, end)) not in self._sounding:
                    if worded:
                        dry = piper.spoken(voice, words, end - start).result()
                    else:
                        dry = synthesise(voice, words, end - start, self._rng)
                    sounds[key] = self._in_room(dry, _distance(person, until))
                else:
                    sounds[key] = self._sounding[key]
        return sounds

    def _in_room(self, sound: Array, distance: float) -> Array:
        direct_db = 20 * math.log10(_CRITICAL_DISTANCE / distance)
        return reverberant(sound / distance, self._decay, direct_db, self._rng)


def _distance(person: SimulatedPerson | None, time: float) -> float:
    if person is None:
        return _LOUDSPEAKER
    state = person.state(time)
    return max(math.dist(state.position, person.viewpoint), 0.2) if state else 10.0


def _room_noise(level: float, rng: np.random.Generator) -> Array:
    """Pink noise that joins up with itself, so that it can be played in a loop."""
    spectrum = np.fft.rfft(rng.standard_normal(8 * RATE))
    noise = np.fft.irfft(spectrum / np.sqrt(np.fft.rfftfreq(8 * RATE, 1 / RATE).clip(50)))
    return np.asarray(noise * level / noise.std(), np.float32)
