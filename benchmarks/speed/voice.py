"""All of `analyze` on synthesised speech, beside openSMILE's eGeMAPS features alone."""

import wave
from functools import partial
from pathlib import Path

import numpy as np

import nodalong
from benchmarks.speed.bench import LARGER, Bench
from benchmarks.speed.inputs import EYE
from benchmarks.timing import cost_of, peer_python
from nodalong.core.seeds import stream
from nodalong.files.sound import RATE
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.synthesis import synthesise

FILES, SECONDS = 10, 3
LINE = "I was hoping that you could show me the way there"
OPENSMILE = """
import sys, time, opensmile
began = time.process_time()
smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)
for path in sys.argv[1:]:
    smile.process_file(path)
print(time.process_time() - began)
"""


def speak(path: Path, seed: int) -> None:
    voice = SimulatedPerson(PersonScript(), seed, EYE).voice
    write_sound(path, synthesise(voice, LINE, SECONDS, stream(seed, "speech")))


def write_sound(path: Path, sound: np.ndarray) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound.clip(-1, 1) * 32767).astype(np.int16).tobytes())


def measure(bench: Bench) -> None:
    seconds = []
    for count in FILES, LARGER * FILES:
        (folder := bench.fresh()).mkdir()
        for number in range(count):
            speak(folder / f"{number}.wav", bench.seed + number)
        size, arguments = f"{count} spoken sentences", ["analyze", folder, "--out", bench.fresh()]
        call = partial(nodalong.analyze, folder, bench.fresh(), jobs=1)
        ours, python = bench.feature("`analyze`", size, arguments, call, cold=not seconds)
        peer = cost_of(peer_python("opensmile", "opensmile"), "-c", OPENSMILE, *folder.iterdir())
        leads = (
            f"{peer.cpu / ours.cpu:.1f}× faster, and {peer.result / python:.1f}× without imports"
        )
        bench.detail(f"`analyze` on {size}, against openSMILE's eGeMAPSv02 features", leads)
        seconds.append(python)
    bench.linear("`analyze` of speech", *seconds)
