"""The interview in real time: recorded people as the microphone, a filmed face, and the stand-in.

    python -m benchmarks.conversation DATA [--recogniser base] [--language-model URL]

It reads spoken-words, speechocean-sample and face-videos, and needs the speech and pepper extras.
It prints the transcript, how soon the robot replies, the camera's rate and the memory used, and
then replays the recording.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import wave
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np

import nodalong
from nodalong.behaviors.dialog.listening import TURN_OVER
from nodalong.core.actions import Generate, Progress, Say
from nodalong.core.decisions import Command, Step
from nodalong.core.percepts import Heard, Observation
from nodalong.core.samples import ColorFrame
from nodalong.files.hub import speech_library
from nodalong.files.media import assumed_camera, read_video
from nodalong.files.sound import RATE, read_clip
from nodalong.hardware.threaded import ThreadedSensor
from nodalong.records.recording.reader import Recording
from nodalong.rigs.rig_file import RigFile

# The seconds at which each answer is played. Those that the robot talks over are not heard.
WORDS = {9: "marvin", 17.5: "three", 56: "house", 63: "house", 70: "house", 77: "house"}
SENTENCES = {26: 60, 43: 70}


class LoopedFilm(ThreadedSensor):
    """A second of film, to and fro, at 30 frames a second."""

    def __init__(self, name, pose, path):
        super().__init__(name, 30.0)
        frames = [frame.color for frame in islice(read_video(Path(path)), 30)]
        self._frames, self._camera = frames + frames[-2:0:-1], assumed_camera(frames[0], pose)

    def readings(self, clock):
        began = clock.stamp()
        for index, color in enumerate(cycle(self._frames)):
            self.stopping.wait(began + index / 30 - clock.stamp())
            yield ColorFrame(self.name, began + index / 30, self._camera, color)

    def release(self):
        pass


def write_answers(data, path):
    sentences = sorted((data / "speechocean-sample" / "audio").iterdir())
    clips = {at: min(data.glob(f"spoken-words/audio/{word}_*")) for at, word in WORDS.items()}
    sound = np.zeros(80 * RATE, np.float32)
    for at, clip in (clips | {at: sentences[n] for at, n in SENTENCES.items()}).items():
        samples = read_clip(clip).samples
        sound[int(at * RATE) :][: len(samples)] = samples
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound * 32767).astype("<i2").tobytes())


def delays(recording):
    """For each written reply: seconds from the end of their speech, and from the judgement."""
    spoke = judged = line = None
    for _, item in recording.entries():
        match item:
            case Observation():
                spoke = next((p.end for p in item.percepts if isinstance(p, Heard)), spoke)
            case Step(reason=reason) if reason == TURN_OVER:
                judged, line = item.time, None
            case Command(action=Generate()):
                judged = None
            case Command(action=Say()) if judged and not line:
                line = item.action_id
            case Progress(status="running") if judged and item.action_id == line:
                yield item.time - spoke, item.time - judged
                judged = None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recogniser", default="base")
    parser.add_argument("--language-model", metavar="URL")
    parser.add_argument("--out", type=Path, help="keep the recording here")
    options = parser.parse_args()
    sys.modules["torch"] = None  # CTranslate2 would import it, were it installed for other work.
    speech_library("ctranslate2")
    del sys.modules["torch"]
    command = [sys.executable, "-m", "nodalong", "standin", "--port", "0"]
    standin = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    with standin, tempfile.TemporaryDirectory() as folder:
        try:
            write_answers(options.data, answers := Path(folder, "answers.wav"))
            film = {"path": str(options.data / "face-videos" / "smiling_man.mp4")}
            rig = {
                "robot": standin.stdout.readline().split()[-1],
                "sensors": {
                    "camera": {"kind": f"{__file__}:LoopedFilm", "options": film},
                    "microphone": {"kind": "recorded-microphone", "path": str(answers)},
                },
                "recogniser": options.recogniser,
                "language_model": options.language_model,
            }
            out = options.out or folder
            result = nodalong.run("interview", rig=RigFile(**rig), out=out, show=print)
        finally:
            standin.terminate()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        after_speech, after_judging = zip(*delays(Recording(result.recording)), strict=True)
        camera = result.timing.sensors["camera"]
        print(f"\n{result.outcome}, with {result.variables}")
        print(f"Median reply: {median(after_judging):.3f} s after the turn was judged over,")
        print(f"  and {median(after_speech):.2f} s after the speech ({len(after_speech)} replies)")
        print(f"Camera: {camera.used / result.duration_s:.1f} frames/s, {camera.dropped} dropped")
        print(f"Peak memory: {peak:.0f} MB. The load was {os.getloadavg()[0]:.1f}")
        print(f"Replays identically: {nodalong.replay(result.recording).identical}")


if __name__ == "__main__":
    main()
