"""Depth images of simulated heads under Kinect noise, with their true pose and expression."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from nodalong.core.emotions import EMOTIONS, Emotion
from nodalong.core.errors import InputError
from nodalong.core.geometry import Point
from nodalong.core.seeds import stream
from nodalong.learning.dataset import Dataset
from nodalong.learning.depth.poses import PosedExample
from nodalong.perception.depth.finder import find_heads
from nodalong.perception.emotion import Episode
from nodalong.sim.figure import Build
from nodalong.sim.people.appearance import Expression, draw_build
from nodalong.sim.sensors.head_shots import head_shot

MAX_SHOTS = 100_000
_SIZE = (40, 42)
_EXPRESSIONS = EMOTIONS[:7]  # The paper's six, and neutral.


class PosedScan(NamedTuple):
    """The limits of yaw, pitch and roll in degrees, and of the distance in metres."""

    turns: Point
    distances: tuple[float, float]


SITTINGS = {
    "simulated-depth": PosedScan((50.0, 35.0, 25.0), (0.6, 1.8)),
    "simulated-depth-frontal": PosedScan((10.0, 10.0, 5.0), (0.6, 1.2)),
}


def simulated_depth(name: str, seed: int) -> Dataset:
    """`name` is one of `SITTINGS`, perhaps with `:PEOPLExSHOTS`. Each seed has its own people."""
    given = re.fullmatch(rf"({'|'.join(SITTINGS)})(?::(\d{{1,9}})[x×](\d{{1,9}}))?", name.lower())
    if not given:
        raise InputError(
            f"{name}: write {' or '.join(SITTINGS)}, perhaps with a size such as :40x42"
        )
    kind, sitting = given[1], SITTINGS[given[1]]
    people, shots = map(int, given.groups()[1:]) if given[2] else _SIZE
    if not 0 < people * shots <= MAX_SHOTS:
        raise InputError(f"{name}: the number of images in all must be from 1 to {MAX_SHOTS}")
    examples = []
    for number in range(1, people + 1):
        person = f"simulated-depth-{seed}-P{number:02}"
        rng = stream(seed, person)
        build = draw_build(rng)
        for shot in range(shots):
            emotion = _EXPRESSIONS[shot % len(_EXPRESSIONS)]
            yaw, pitch, roll = np.radians(rng.triangular(-1, 0, 1, 3) * sitting.turns).tolist()
            angles, distance = (yaw, pitch, roll), rng.uniform(*sitting.distances)
            load = partial(sit, build, emotion, angles, distance, int(rng.integers(2**31)))
            examples.append(PosedExample(f"{person}-{shot}", emotion, person, load, angles=angles))
    return Dataset(f"{kind}:{people}x{shots}, seed {seed}", examples, real_people=False)


def sit(build: Build, emotion: Emotion, angles: Point, distance: float, seed: int) -> Episode:
    """The head is found in the image, as a live one is. Expressions are posed ones."""
    rng = stream(seed, "head shot")
    smile = rng.uniform(0.3, 1.0) if emotion == "happy" else 0.0
    units = Expression(emotion, rng.uniform(0.7, 1.4), rng).face_units(
        rng.uniform(0, 60), smile, 0.0
    )
    heads = find_heads(*head_shot(build, angles, units, distance, rng))
    return Episode(head=next(iter(heads), None))
