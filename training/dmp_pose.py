"""Fits the shipped model of head pose from depth. It needs no data: its people are simulated.

python training/dmp_pose.py
"""

from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from nodalong.core.seeds import stream
from nodalong.files.models import SHIPPED, ModelFile, save_model
from nodalong.learning.depth.poses import PoseHarness
from nodalong.learning.depth.saleh import PatternOptions
from nodalong.learning.depth.simulated import simulated_depth
from nodalong.learning.fitting.svm import fit_linear_svm
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.depth.dmp import Pattern
from nodalong.perception.emotion import DEFAULT_POSE

FITTED, UNSEEN = ("simulated-depth:120x42", 7001), ("simulated-depth:30x21", 7002)
BACKS_OF_EACH = 10
CENTRE_ERROR = 0.006  # Metres. A guess at what real hair adds to the finder's own error.


def turned_away(example, rng):
    """The same person, with their face out of sight."""
    build, emotion, (_, pitch, roll), distance, seed = example.load.args
    yaw = np.radians(rng.choice((-1, 1)) * rng.uniform(85, 180))
    return partial(example.load.func, build, emotion, (yaw, pitch, roll), distance, seed)


def described(load, rng):
    """Rendered now, while the person's mesh is at hand, and a little off centre."""
    episode = load()
    if episode.head is None:
        return episode
    centre = tuple(rng.normal(episode.head.centre, CENTRE_ERROR * rng.random() * 2))
    return replace(episode, head=replace(episode.head, centre=centre))


def main():
    dataset, rng, options = simulated_depth(*FITTED), stream(0, "dmp-pose"), PatternOptions()
    shots = len(dataset.examples) // len(dataset.people)
    faces, backs = [], []
    for row, example in enumerate(dataset.examples):
        faces.append(described(example.load, rng))
        if row % shots < BACKS_OF_EACH:
            backs.append(described(turned_away(example, rng), rng))
    examples = [
        replace(e, load=lambda f=f: f) for e, f in zip(dataset.examples, faces, strict=True)
    ]
    model = PoseHarness(options, replace(dataset, examples=examples)).fit()

    heads = [(e.head, kind) for kind, part in enumerate((backs, faces)) for e in part if e.head]
    features = np.array([head.descriptor(Pattern()) for head, _ in heads])
    facing = fit_linear_svm(features, np.array([kind for _, kind in heads]), cost=1.0)

    unseen = PoseHarness(options, simulated_depth(*UNSEEN)).score(model)
    print(unseen)
    card = msgspec.structs.replace(
        model.card,
        scores={f"{name}_deg_unseen_simulated": e for name, e in unseen.errors_deg.items()},
        command="python training/dmp_pose.py",
    )
    arrays = {**model.arrays, **stored("facing", facing)}
    save_model(SHIPPED / f"{DEFAULT_POSE}.npz", ModelFile(card, arrays))


if __name__ == "__main__":
    main()
