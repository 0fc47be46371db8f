"""Pepper's adapter against the stand-in, in real time. All is simulated, and on loopback.

    python -m benchmarks.pepper nods [SEED]               frames and nods through poor Wi-Fi
    python -m benchmarks.pepper images [PEOPLE]           nods in such images, on a free clock
    python -m benchmarks.pepper gestures                  distance from the path, cable and Wi-Fi
    python -m benchmarks.pepper echo                      branches taken on the robot's own voice
    python -m benchmarks.pepper faults                    how each fault ends

Each takes about a minute or less, and all but `images` need a machine that is otherwise idle.
"""

import math
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

import nodalong
from nodalong.api.live import plan_for
from nodalong.behaviors.gestures.library import gesture
from nodalong.core.animation import Animation
from nodalong.core.clock import RealTimeClock
from nodalong.core.decisions import Step
from nodalong.core.inbox import SensorNote
from nodalong.core.percepts import Observation
from nodalong.core.profile import PEPPER
from nodalong.core.rig import device_of
from nodalong.core.samples import ColorFrame
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.robot import Pepper
from nodalong.rigs.building import build
from nodalong.runtime.loop import run_trial
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.standin.room import VISITOR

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


# No two are alike, since a simulated person nods harder at a question that is repeated.
QUESTIONS = "Is this your first visit?|Can you hear me well?|Shall we begin now?|Do cats like milk?"
QUESTIONS += "|Was the way easy?|May I ask more?|Are robots useful?|Will it rain today?"
QUESTIONS += "|Have they gone home?|Should anyone else come?"


def questions(texts: Iterable[str], timeout: float, **options: object) -> nodalong.Dialog:
    ask = {"timeout": timeout, "yes": "Good.", "no": [], "silence": []} | options
    return nodalong.Dialog(steps=[{"wait": 1}, *({"ask": text} | ask for text in texts)])


def nods_taken(recording: Path) -> Counter[str]:
    """A nod was taken at once if its question was neither checked nor put again."""
    steps = list(nodalong.Recording(recording).items(Step))
    again = {step.path for step in steps if step.path.endswith("ask") and step.reason}
    taken = [step.path.removesuffix("/yes") for step in steps if step.path.endswith("/yes")]
    counts = {"at once": len(set(taken) - again), "in the end": len(taken)}
    return Counter(counts | {"questions": branches(recording).total()})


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


def nods(out: Path, seed: str = "0") -> None:
    dialog = questions(QUESTIONS.split("|"), 3)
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
    print(f"{done.outcome}: nods taken {dict(nods_taken(recording.path))}")


def images(out: Path, people: str = "4") -> None:
    """The stand-in's visitors, in 320×240 grey at 19 a second and 0.1 s late, with no network."""
    read, taken = SimulatedCamera.read, Counter()

    def poorly(camera: SimulatedCamera, time: float) -> ColorFrame:
        frame = read(camera, time)
        grey = cv2.cvtColor(frame.color[::2, ::2].copy(), cv2.COLOR_RGB2GRAY)
        color = cv2.cvtColor(cv2.resize(grey, (640, 480)), cv2.COLOR_GRAY2RGB)
        return ColorFrame(frame.sensor, time, frame.camera, color)

    parts = {"sensors": {"camera": "simulated-camera"}, "people": [VISITOR], "fidelity": "sensors"}
    rig = nodalong.RigFile(**parts, faults=[{"kind": "late_frames", "delay": 0.1}])
    for seed in range(int(people)):
        setup = build(rig, seed=seed, paced=False, keep_media=False)
        device_of(setup.rig.sensors[0]).rate = 19.0
        plan = plan_for(questions(QUESTIONS.split("|"), 3), "conversation", None, seed)
        with patch.object(SimulatedCamera, "read", poorly):
            run_trial(setup, plan, path := out / f"{seed}.mcap")
        taken += (here := nods_taken(path))
        print(seed, dict(here), flush=True)
    print(f"nods taken {dict(taken)}")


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
            done = nodalong.run(
                questions(["You know?"] * 10, 1.5, retries=0), rig=rig, out=out / str(number)
            )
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
        parts = {each.__name__: each for each in (nods, images, gestures, echo, faults)}
        parts[sys.argv[1]](Path(folder), *sys.argv[2:])
