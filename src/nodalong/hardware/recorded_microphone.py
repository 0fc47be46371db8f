"""A sound file, played as if it were a live microphone."""

from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from nodalong.core.clock import Clock
from nodalong.core.samples import AudioBlock
from nodalong.files.sound import RATE, read_sound
from nodalong.hardware.threaded import ThreadedSensor

_BLOCKS_A_SECOND = 25


class RecordedMicrophone(ThreadedSensor):
    """Gives the file's sound from the start of the rig, and silence after its end."""

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(name, float(_BLOCKS_A_SECOND))
        self._sound = read_sound(path)
        self._first = next(self._sound)

    def readings(self, clock: Clock) -> Iterator[AudioBlock]:
        time, size = clock.stamp(), RATE // _BLOCKS_A_SECOND
        recorded = (block.samples for block in chain([self._first], self._sound))
        for samples in chain(recorded, repeat(np.zeros(size, np.float32))):
            for start in range(0, len(samples), size):
                part = samples[start : start + size]
                time += len(part) / RATE
                self.stopping.wait(time - clock.stamp())
                yield AudioBlock(self.name, time, RATE, part)

    def release(self) -> None:
        self._sound.close()
