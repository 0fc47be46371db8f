"""Accuracy and speed of the gait methods: python -m benchmarks.gait_accuracy DATA_FOLDER

The folder holds the public sets that docs/evidence/gait.md lists. Every walker is unseen
by the model that judges them, except under "Changes", which compares the shipped model only
with itself.
"""

import sys
from collections import Counter
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.timing import cpu_seconds
from nodalong import Episode, default_gait, evaluate, methods
from nodalong.core.emotions import WALK_UP_EMOTIONS
from nodalong.core.geometry import rotation_from
from nodalong.core.seeds import stream
from nodalong.core.skeleton import Joint, Motion
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.harness import Harness
from nodalong.learning.registry import method_named
from nodalong.learning.scores import score
from nodalong.perception.emotion import DEFAULT_GAIT
from nodalong.records.readers import ReadOptions, read_file
from training.gait import cross_validate, held_out, judged, likeliest, read_clips
from training.walks import read_walks


def default_method(data: Path) -> None:
    clips = read_clips(data)
    for name, value in cross_validate(clips).items():
        print(f"  {name}: {value:.1%}")
    recognisers, acted = held_out(clips, 0), [clip for clip in clips if clip.acted]
    answers = [judged(recognisers[clip.walker], clip.features) for clip in acted]
    first = score([Example("", clip.label, clip.walker, Episode) for clip in acted], answers)
    print("  first split: interval {:.0%} to {:.0%},".format(*first.interval), first.recalls)


def paper_methods(acted: list, ordinary: list) -> None:
    examples = [
        Example("", w.row["acted"], w.row["walker"], partial(Episode, w.motion)) for w in acted
    ]
    dataset = Dataset("E-Gait", examples)
    for info in methods():
        if info.modality == "gait" and info.name != DEFAULT_GAIT and not info.missing_extra:
            uar = np.mean([evaluate(info.name, dataset, folds=8, seed=s).uar for s in range(3)])
            method = method_named(info.name)
            recogniser = method.recogniser(Harness(method, method.options(), dataset).fit())
            labels = [recogniser.judge(Episode(walk.motion)).label for walk in ordinary]
            alarms = np.isin(labels, WALK_UP_EMOTIONS[1:]).mean()
            print(f"  {info.name}: UAR {uar:.1%}, Kinect false alarms {alarms:.1%}")


def changes(walks: list) -> None:
    rng = stream(0, "changes")
    limbs = ("Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist")
    others = np.array([not joint.name.startswith(limbs) for joint in Joint])[:, None]

    def garbled(m: Motion) -> Motion:
        wild = rng.random((len(m.times), 1, 1)) < 0.1
        return Motion(m.times, np.where(wild, rng.normal(0, 5, m.joints.shape), m.joints))

    for name, change in {
        "tilt, heading and units": lambda m: Motion(
            m.times, 1000 * m.joints @ rotation_from(2.0, 0.4, 0.2)
        ),
        "a mirror image": lambda m: Motion(m.times, m.joints * (1, -1, 1)),
        "half the frame rate": lambda m: Motion(m.times[::2], m.joints[::2]),
        "a tenth of frames garbage": garbled,
        "limbs only": lambda m: Motion(m.times, np.where(others, np.nan, m.joints)),
    }.items():
        before = [judge(walk.motion) for walk in walks]
        after = [judge(change(walk.motion)) for walk in walks]
        same = np.mean([likeliest(a) == likeliest(b) for a, b in zip(before, after, strict=True)])
        print(f"  {name}: the likeliest label stays in {same:.0%}")


def other_sets(data: Path) -> None:
    for name in ("gait-bandai", "gait-aalto"):
        walks = [w for w in read_walks(data, name) if w.row.get("content", "walk") == "walk"]
        pairs = [(w.row["emotion"], judge(w.motion)) for w in walks if w.row["emotion"]]
        print(f"  {name}:", dict(Counter(f"{e} as {likeliest(j)}" for e, j in pairs)))
    for path in sorted((data / "kinect2-formats").iterdir()):
        if path.suffix in (".skl", ".csv", ".json"):
            judgement = judge(read_file(path, ReadOptions()).people[0])
            print(f"  {path.name}: {judgement.label if judgement else 'not walking'}")


def taken_for_runs(walks: list) -> None:
    answered = sum(judge(walk.motion) is not None for walk in walks)
    with patch("nodalong.perception.gait.stride._is_run", return_value=False):
        possible = sum(judge(walk.motion) is not None for walk in walks)
    print(f"Taken for runs: {possible - answered} of the {possible} real walks that have a stride")


def raters(acted: list) -> None:
    """The set gives their labels as codes, whose meanings were inferred from the acted ones."""
    rows = [walk.row for walk in acted]
    recalls = [
        np.mean([row["perceived"] == label for row in rows if row["acted"] == label])
        for label in WALK_UP_EMOTIONS
    ]
    print(f"E-Gait's human raters, on {len(rows)} acted walks: UAR {np.mean(recalls):.1%}")


def judge(motion: Motion):
    return default_gait().judge(Episode(motion))


def main(data: Path) -> None:
    acted = [w for w in read_walks(data, "gait-egait") if w.row["acted"]]
    ordinary = [w for w in read_walks(data, "kinect2-gist") if w.row["gait"] == "normal"]
    raters(acted)
    taken_for_runs(read_walks(data, "gait-egait") + read_walks(data, "kinect2-gist"))
    print("The default, real walks")
    default_method(data)
    print("The paper's methods, fitted to E-Gait's acted walks alone")
    paper_methods(acted, ordinary)
    print("Changes")
    changes(acted + ordinary)
    print("Other real sets")
    other_sets(data)
    print(f"Simulated people: UAR {evaluate('default-gait', 'simulated:100x8').uar:.1%}")
    seconds = cpu_seconds(lambda: [judge(walk.motion) for walk in ordinary])
    walked = sum(np.ptp(walk.motion.times) for walk in ordinary)
    print(f"{1000 * seconds / len(ordinary):.2f} ms a walk, {walked / seconds:.0f}x real time")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
