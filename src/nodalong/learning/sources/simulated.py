"""Simulated people who walk up and stand, as the simulated sensors see them."""

import math
import re
from functools import partial

from nodalong.core.emotions import WALK_UP_EMOTIONS, Emotion
from nodalong.core.errors import InputError
from nodalong.core.percepts import Body, FaceTemperature
from nodalong.core.seeds import stream
from nodalong.learning.dataset import Dataset, Example
from nodalong.perception.appraisal import motion_of
from nodalong.perception.emotion import Episode
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.sensors.kinect import DEFAULT_KINECT_POSE, SimulatedKinect
from nodalong.sim.sensors.percept_temperatures import SimulatedFaceTemperatures
from nodalong.sim.sensors.placement import THERMAL_CAMERA

MAX_TRIALS = 100_000
_PAPER = (16, 20)  # People, and trials for each, in Yu and Tapus (2019).
_STAND_S = 10.0


def simulated(name: str, seed: int) -> Dataset:
    """`name` is `simulated`, or `simulated:PEOPLExTRIALS`. Another seed gives other people."""
    size = re.fullmatch(r"simulated(?::(\d{1,9})[x×](\d{1,9}))?", name, re.IGNORECASE)
    if not size:
        raise InputError(f"{name}: give people and trials for each, as in simulated:16x20")
    people, trials = map(int, size.groups()) if size[1] else _PAPER
    if not 0 < people * trials <= MAX_TRIALS:
        raise InputError(f"{name}: the number of trials in all must be from 1 to {MAX_TRIALS}")
    examples = []
    for number in range(1, people + 1):
        person = f"simulated-{seed}-P{number:02}"
        identity, *seeds = stream(seed, person).integers(2**31, size=1 + trials).tolist()
        for trial, own in enumerate(seeds):
            emotion = WALK_UP_EMOTIONS[trial % len(WALK_UP_EMOTIONS)]
            load = partial(walk_up, emotion, identity, own)
            examples.append(Example(f"{person}-{trial}", emotion, person, load))
    return Dataset(f"simulated:{people}x{trials}, seed {seed}", examples, real_people=False)


def walk_up(emotion: Emotion, identity: int, seed: int) -> Episode:
    """One trial's skeletons and temperatures, at `percepts` fidelity."""
    script = PersonScript.model_validate(
        {"emotion": emotion, "identity": identity, "population": "still"}
    )
    person = SimulatedPerson(script, seed, THERMAL_CAMERA.viewpoint)
    arrival = next(act.end for act in person.acts(math.inf) if act.kind == "walk")
    kinect = SimulatedKinect("kinect", [person], DEFAULT_KINECT_POSE, stream(seed, "kinect"))
    frames = [kinect.read(tick / kinect.rate) for tick in range(int(arrival * kinect.rate))]
    bodies = [Body(f.time, s.track, s.joints) for f in frames for s in f.skeletons]
    rng = stream(seed, "thermal")
    thermal = SimulatedFaceTemperatures("thermal", [person], lambda: THERMAL_CAMERA, rng)
    times = (arrival + tick / thermal.rate for tick in range(int(_STAND_S * thermal.rate)))
    faces = [face for time in times for face in thermal.read(time).percepts]
    return Episode(motion_of(bodies), [f for f in faces if isinstance(f, FaceTemperature)])
