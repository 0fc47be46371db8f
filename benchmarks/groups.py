"""Bystanders, parties and four faces: python -m benchmarks.groups [bystanders] [hour] [faces]

All of these people are simulated. `--first-seed` draws other ones. With `--lips FOLDER`, it also
judges real speakers' lips, in tables of `time_s`, `au25_lips` and `au26_jaw` from OpenFace.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from nodalong import Dialog
from nodalong.behaviors.interpreter.speakers import lips_of
from nodalong.behaviors.interpreter.tracked_person import TrackedPerson
from nodalong.core.actions import Say
from nodalong.core.cues import Cue
from nodalong.core.decisions import Command
from nodalong.core.geometry import Pose
from nodalong.core.percepts import Face
from nodalong.core.seeds import stream
from nodalong.perception.pipeline import Perception
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.rigs.simulator import SensorMount, Simulator, usual_stand
from nodalong.runtime.engine import Engine
from nodalong.runtime.loop import run_trial, running
from nodalong.runtime.plan import Plan
from nodalong.sim.people.script import PersonScript

SENSORS = ("camera", "ears")
QUESTION = Dialog(steps=["Hello.", {"ask": "May I record you?", "store": "answer"}])
TOUR = Dialog(
    steps=["Welcome.", "This hall holds the oldest things in the museum.", "Enjoy your visit."]
)
# Behind, beside the visitor, and where the robot cannot see them while it faces the visitor.
PLACES = ((2.2, 0.9), (2.5, -0.4), (1.5, 0.7), (1.2, -1.3))
ACTS = {"yes": ({"do": "nod"}, {"say": "yes"}), "no": ({"do": "shake"}, {"say": "no"})}


def answer_taken(seed, visitor_act, bystander_act, place):
    start = (2.5, 4.0, 6.0)[seed % 3]
    people = [PersonScript(start=start, reactions=[{"question": True, **visitor_act}])]
    if place:
        reactions = [{"question": True, **bystander_act}]
        people.append(PersonScript(name="other", route="stand", start=place, reactions=reactions))
    setup = simulate(World(people, sensors=SENSORS), seed, "percepts")
    return run_trial(setup, Plan(QUESTION, seed=seed)).variables.get("answer")


def bystanders(first, runs):
    """The bystander always gives the opposite answer, each time that the question is put."""
    total = Counter()
    for mine, own_way in enumerate(("moves", "speaks")):
        for theirs, other_way in [(0, "absent"), (0, "moves"), (1, "speaks")]:
            taken = Counter()
            for seed in range(first, first + runs):
                meant, other = (("yes", "no"), ("no", "yes"))[seed // 4 % 2]
                place = other_way != "absent" and PLACES[seed % 4]
                got = answer_taken(seed, ACTS[meant][mine], ACTS[other][theirs], place)
                taken["own" if got == meant else "opposite" if got else "none"] += 1
            print(f"visitor {own_way}, bystander {other_way}: {dict(taken)}")
            total += taken if other_way != "absent" else Counter()
    print("With a bystander:", *(f"{k} {n / total.total():.1%}" for k, n in total.items()))


def parties(seed, seconds):
    """Each party's members, and when it enters. The next enters 3 to 20 s after it has set off."""
    rng, now = stream(seed, "parties"), 1.0
    while now < seconds - 60:
        size, stays, centre = int(rng.integers(1, 5)), rng.uniform(15, 35), rng.uniform(-0.2, 0.2)
        members = []
        for index in range(size):
            side = centre + 0.6 * (index - (size - 1) / 2)
            ahead = rng.uniform(1.0, 1.3) + 0.1 * size - 0.25 * abs(side)
            own = {"start": (5.5, side), "stop": (ahead, side), "stays": stays + rng.uniform(0, 2)}
            members.append(
                PersonScript(name=f"{now} {index}", enters=now + rng.uniform(0, 1.5), **own)
            )
        yield now, members
        now += 6 + stays + rng.uniform(3, 20)


def hour(seed, seconds=3600):
    planned = list(parties(seed, seconds))
    world = World([member for _, members in planned for member in members], sensors=SENSORS)
    setup, greetings, found = simulate(world, seed, "percepts"), Counter(), Counter()

    def watch(tick, item):
        if isinstance(item, Command | Cue):
            party = sum(enters <= setup.rig.clock.now for enters, _ in planned) - 1
            greetings[party] += isinstance(item, Command) and item.action == Say("Welcome.")
            found[party] += isinstance(item, Cue) and item.kind == "arrive"

    with running(setup) as loop:
        while setup.rig.clock.now < seconds:
            loop.trial(Plan(TOUR), None, [watch])
    times = Counter(greetings[index] for index in range(len(planned)))
    exact = sum(found[index] == len(members) for index, (_, members) in enumerate(planned))
    print(
        f"{len(planned)} parties. Greeted how many times: {dict(times)}. {exact} counted exactly."
    )
    return [(*planned[i], greetings[i], found[i]) for i in range(len(planned))]


def faces(seed, seconds=3):
    """CPU time for each rendered frame with four faces, through perception and the behaviors."""
    places = [(1.7, side) for side in (-0.66, -0.22, 0.22, 0.66)]
    people = [PersonScript(name=str(at), route="stand", start=at) for at in places]
    simulator, lens = Simulator(people, seed, rendered=True), usual_stand("camera").camera
    mount = SensorMount(replace(lens, pose=Pose((0, 0, 1.6))))
    sensor = simulator.sensor("camera", "camera", mount)
    frames = [sensor.read(number / 30) for number in range(30 * seconds)]
    simulator.robot.stop()
    perception, spent, seen = Perception(None, ["camera"]), [], []
    engine = Engine(Plan(Dialog(steps=[{"wait": 60}])), (), simulator.robot.profile, lambda _: None)
    for number, frame in enumerate(frames + frames[::-1]):
        before = time.process_time()
        observation = perception.observe(replace(frame, time=number / 30))
        engine.step(number / 30, [observation])
        spent.append(1000 * (time.process_time() - before))
        seen.append(sum(isinstance(percept, Face) for percept in observation.percepts))
    mean, worst = np.mean(spent[30:]), np.percentile(spent[30:], 95)
    print(f"{np.mean(seen[30:]):.2f} faces a frame, {len(engine.party)} in the party:", end=" ")
    print(f"{mean:.1f} ms of CPU (p95 {worst:.1f}), or {1000 / mean:.0f} frames/s on one core")


def lips(folder, seconds=1.0):
    verdicts = Counter()
    for path in sorted(folder.glob("*.csv.gz")):
        rows = np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))
        frames = list(zip(rows["time_s"], rows["au25_lips"] + rows["au26_jaw"], strict=True))
        person = TrackedPerson(1, 0.0)
        for start in np.arange(1, rows["time_s"].max(initial=0) - 2, 2):
            person.mouth = [frame for frame in frames if start - 1 < frame[0] < start + 2]
            verdicts[lips_of(person, start, start + seconds)] += 1
    shares = (f"{k} {n / verdicts.total():.1%}" for k, n in verdicts.items())
    print(f"Of {verdicts.total()} seconds of real speakers:", *shares)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=("bystanders", "hour", "faces"))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=96, help="of each kind of bystander")
    parser.add_argument("--lips", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if "bystanders" in options.parts:
        bystanders(options.first_seed, options.runs)
    if "hour" in options.parts:
        hour(options.first_seed)
    if "faces" in options.parts:
        faces(options.first_seed)
    if options.lips:
        lips(options.lips)
