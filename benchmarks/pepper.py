"""Pepper's adapter against the stand-in, in real time. All is simulated, and on loopback.

    python -m benchmarks.pepper nods [QUESTIONS [SEED]]   frames and nods through poor Wi-Fi
    python -m benchmarks.pepper gestures                  distance from the path, cable and Wi-Fi
    python -m benchmarks.pepper echo                      branches taken on the robot's own voice
    python -m benchmarks.pepper faults                    how each fault ends

Each takes about a minute or less, and needs a machine that is otherwise idle.
"""

import math
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import nodalong
from nodalong.behaviors.gestures.library import gesture
from nodalong.core.animation import Animation
from nodalong.core.clock import RealTimeClock
from nodalong.core.decisions import Step
from nodalong.core.inbox import SensorNote
from nodalong.core.percepts import Observation
from nodalong.core.profile import PEPPER
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.robot import Pepper

QUIET = {"route": "stand", "population": "still", "traits": {"leaving": 0}, "reactions": []}
# The robot's ears are real to nodalong. Its eyes are simulated, which spares the rendering.
HEARING = {"sensors": {"camera": "simulated-camera", "ears": "pepper-words"}, "people": [QUIET]}
FAULTS = [
    {"kind": "slow_link", "bandwidth_mbps": 2, "delay": 0.1, "jitter": 0.05},
    {"kind": "link_dropout", "start": 1, "end": 1.7},
    {"kind": "link_dropout", "start": 1, "end": 6},
    {"kind": "echo"},
    {"kind": "misheard_words"},
    {"kind": "lagging_joints", "delay": 0.3},
    {"kind": "slow_waking", "delay": 6},
    {"kind": "hot_joints", "joints": "RArm", "start": 1},
    {"kind": "limp_joints", "joints": "Head", "start": 1},
    {"kind": "stuck_joints", "joints": "RArm"},
    {"kind": "resting_robot", "start": 1},
]


def questions(text: str, count: int, timeout: float) -> nodalong.Dialog:
    ask = {"ask": text, "timeout": timeout, "retries": 0, "yes": [], "no": [], "silence": []}
    return nodalong.Dialog.model_validate({"steps": [{"wait": 1}, *[ask] * count]})


def branches(recording: Path) -> Counter[str]:
    paths = (step.path.split("/") for step in nodalong.Recording(recording).items(Step))
    return Counter(path[2] for path in paths if len(path) == 3 and path[1].endswith("ask"))


@contextmanager
def standin_process(*options: str) -> Iterator[str]:
    words = [sys.executable, "-m", "nodalong", "standin", "--port", "0", *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def nods(out: Path, count: str = "10", seed: str = "0") -> None:
    dialog = questions("Do you like tea?", int(count), 3)
    with standin_process("--bandwidth", "12", "--delay", "0.01", "--seed", seed) as url:
        done = nodalong.run(dialog, robot=url, out=out)
    recording = nodalong.Recording(done.recording)
    times = [seen.time for seen in recording.items(Observation) if seen.sensor == "camera"]
    timing = done.timing.sensors["camera"]
    for note in recording.items(SensorNote):
        print(f"{note.time:5.1f} s  {note.text}")
    span = times[-1] - times[0]
    print(f"{(timing.used + timing.dropped) / span:.1f} frames a second came, ", end="")
    print(f"{timing.used / span:.1f} were read, 95% within {timing.p95_ms} ms of capture")
    print(f"{done.outcome}: {branches(recording.path)['yes']} nods of {count} were taken")


def gestures(out: Path) -> None:
    """The path is the simulated Pepper's, from the moment of the command."""
    joints = [name for name in PEPPER.joints if "Hand" not in name]
    for link, faults in ("cable", []), ("Wi-Fi", ["slow_link"]):
        with nodalong.standin(faults=faults) as serving:
            robot, measured = Pepper(PepperLink(serving.url)), serving.robot.motion.motors.measured
            robot.start(RealTimeClock(), lambda report: None)
            time.sleep(1)
            for number, name in enumerate(("wave", "nod", "bow", "shrug", "cheer"), 1):
                made, plan, seen = gesture(name), Animation(PEPPER), []
                end = plan.play(time.monotonic(), made, number)
                robot.perform(number, made)
                while time.sleep(0.02) or time.monotonic() < end + 0.2:
                    for joint in joints:
                        before, angle = time.monotonic(), measured(joint)
                        if time.monotonic() - before < 1e-3:  # Or else this thread was held up.
                            seen.append((joint, before, angle))
                errors = [
                    math.degrees(max(abs(a - plan.angle(j, t - late / 1000)) for j, t, a in seen))
                    for late in range(0, 120, 2)
                ]
                print(f"{link:6} {name:6} at most {errors[0]:4.1f}° from its path,", end=" ")
                print(f"or {min(errors):.1f}° if taken to start {2 * np.argmin(errors)} ms late")
            robot.stop()


def echo(out: Path) -> None:
    """With the fault `echo` a pause does nothing, so half of these test the second defence."""

    def hold(number: int) -> Counter[str]:
        scenario = out / f"{number}.scenario.yaml"
        scenario.write_text(
            f"dialog: greeting\npeople: [{QUIET}]\nexpect: [{{outcome: completed}}]"
        )
        with nodalong.standin(scenario=scenario, seed=number, faults=["echo"] * (number % 2)) as up:
            rig = nodalong.RigFile.model_validate({"robot": up.url, **HEARING})
            done = nodalong.run(questions("You know?", 10, 1.5), rig=rig, out=out / str(number))
        return branches(done.recording)

    with ThreadPoolExecutor(10) as pool:
        print(dict(sum(pool.map(hold, range(10)), Counter())))


def faults(out: Path) -> None:
    steps = [{"gesture": "wave"}, {"ask": "Well?", "timeout": 2, "retries": 0}]

    def hold(number: int) -> str:
        with nodalong.standin(faults=[FAULTS[number]]) as serving:
            rig = nodalong.RigFile.model_validate({"robot": serving.url, **HEARING})
            done = nodalong.run(nodalong.Dialog(steps=steps), rig=rig, out=out / str(number))
        whole = (
            nodalong.Recording(done.recording).complete
            and nodalong.replay(done.recording).identical
        )
        return f"{FAULTS[number]}\n    {done.outcome}, {'whole' if whole else 'CUT'}. {done.reason}"

    with ThreadPoolExecutor(3) as pool:
        print(*pool.map(hold, range(len(FAULTS))), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        parts = {each.__name__: each for each in (nods, gestures, echo, faults)}
        parts[sys.argv[1]](Path(folder), *sys.argv[2:])
