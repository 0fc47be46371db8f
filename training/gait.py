"""Fit the shipped gait model: python -m training.gait DATA_FOLDER

The folder holds gait-egait and kinect2-gist, as docs/evidence/gait.md describes.
"""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from nodalong.core.emotions import WALK_UP_EMOTIONS
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from nodalong.learning.method import TrainingSet
from nodalong.learning.stride import StrideOptions, fit_stride
from nodalong.perception.emotion import DEFAULT_GAIT, Judgement
from nodalong.perception.gait.default import StrideRecogniser, WalkFeatures
from nodalong.perception.gait.features import walk_features
from training.walks import Walk, at_walk_up, read_walks

DATA = (
    "Emotion-Gait (Bhattacharya, Mittal, Chandra, Randhavane, Bera and Manocha 2020), with walks "
    "from Glasgow's Body Movement Library (Ma, Paterson and Pollick 2006), EWalk (Randhavane et "
    "al. 2019), CMU and ICT; GIST's Kinect v2 walks (Jun, Lee, Lee, Lee and Kim 2020)"
)
TERMS = "Both sets are published openly for citation and state no licence: research use"
FOLDS, REPEATS, KINECT_RUNS = 8, 20, 4


@dataclass(frozen=True, eq=False)
class Clip:
    """A walk that nobody acted is taken to be neutral. `kinect` is for scoring, never fitted.

    Clips of one `sitting` are of one walker and sensor, so one can be another's baseline. A walk
    that is taken for a run has no `features`. It is not fitted, and is a miss.
    """

    walker: str
    sitting: str
    skeleton: str
    label: str
    acted: bool
    features: Array | None
    kinect: list[Array | None]


def read_clips(data: Path) -> list[Clip]:
    rng = stream(0, "kinect")

    def clip(walk: Walk, skeleton: str) -> Clip:
        label = walk.row.get("acted")
        runs = range(KINECT_RUNS if label else 0)
        kinect = [walk_features(at_walk_up(walk.motion, rng)) for _ in runs]
        features, walker = walk_features(walk.motion), walk.row["walker"]
        # CMU's walkers change their style from clip to clip, so none repeats another.
        sitting = walk.row["clip"] if skeleton == "cmu" else f"{walker} {walk.row.get('sensor')}"
        return Clip(walker, sitting, skeleton, label or "neutral", bool(label), features, kinect)

    # The clips from `video` have EWalk's skeleton, no acted label and no known walker.
    egait = [w for w in read_walks(data, "gait-egait") if w.row["source"] != "video"]
    gist = [w for w in read_walks(data, "kinect2-gist") if w.row["gait"] == "normal"]
    return [clip(w, w.row["source"]) for w in egait] + [clip(w, "kinect") for w in gist]


def fit(clips: list[Clip], scores: dict[str, float] | None = None) -> ModelFile:
    clips = [clip for clip in clips if clip.features is not None]
    people = [clip.sitting for clip in clips]
    targets = [WALK_UP_EMOTIONS.index(clip.label) for clip in clips]
    features = [WalkFeatures(clip.features) for clip in clips]
    data = TrainingSet(features, np.array(targets), np.array(people), WALK_UP_EMOTIONS)
    card = Card(
        method=DEFAULT_GAIT,
        data=DATA,
        terms=TERMS,
        real_data=True,
        labels=WALK_UP_EMOTIONS,
        people=tuple(sorted({clip.walker for clip in clips})),
        scores=scores or {},
        settings=StrideOptions().model_dump(),
        command="python -m training.gait DATA_FOLDER",
    )
    return ModelFile(card, fit_stride(data, np.array([clip.skeleton for clip in clips])))


def held_out(clips: list[Clip], repeat: int) -> dict[str, StrideRecogniser]:
    """For each walker, a recogniser that was fitted without them."""
    walkers = stream(repeat, "walkers").permutation(sorted({clip.walker for clip in clips}))
    recognisers = {}
    for fold in (set(walkers[start::FOLDS]) for start in range(FOLDS)):
        model = fit([clip for clip in clips if clip.walker not in fold])
        recognisers |= dict.fromkeys(fold, StrideRecogniser(model))
    return recognisers


def likeliest(judgement: Judgement | None) -> str | None:
    return judgement and max(judgement.scores, key=judgement.scores.get)


def judged(
    recogniser: StrideRecogniser, walk: Array | None, baseline: Array | None = None
) -> Judgement | None:
    return None if walk is None else recogniser.decide(WalkFeatures(walk, baseline))


def cross_validate(clips: list[Clip], repeats: int = REPEATS) -> dict[str, float]:
    """Shares of clips, over repeated splits. Acted labels are balanced, so accuracy is UAR."""
    neutral = {c.sitting: c.features for c in clips if c.label == "neutral"}
    tallies: dict[str, list[bool]] = {}

    def tally(name: str, outcome: bool) -> None:
        tallies.setdefault(name, []).append(outcome)

    for repeat in range(repeats):
        recognisers = held_out(clips, repeat)
        for clip in clips:
            judge = partial(judged, recognisers[clip.walker])
            alone, against = judge(clip.features), judge(clip.features, neutral[clip.sitting])
            answer, with_baseline = alone and alone.label, against and against.label
            if clip.skeleton == "kinect" and clip.features is not neutral[clip.sitting]:
                tally("kinect_false_alarms", answer in WALK_UP_EMOTIONS[1:])
                tally("kinect_false_alarms_with_baseline", with_baseline in WALK_UP_EMOTIONS[1:])
                tally("kinect_recall_with_baseline", likeliest(against) == "neutral")
            if not clip.acted:
                continue
            tally("uar", likeliest(alone) == clip.label)
            tally(f"uar_{clip.skeleton}", likeliest(alone) == clip.label)
            if answer in WALK_UP_EMOTIONS:
                tally("accuracy_when_definite", answer == clip.label)
            for seen in clip.kinect:
                tally("uar_through_simulated_kinect", likeliest(judge(seen)) == clip.label)
            if clip.label != "neutral":
                tally("emotional_definite", answer in WALK_UP_EMOTIONS)
                tally("emotional_called_emotional", answer in WALK_UP_EMOTIONS[1:])
                tally("uar_with_baseline", likeliest(against) == clip.label)
                best = against and max(WALK_UP_EMOTIONS[1:], key=against.scores.get)
                tally("uar_with_baseline_among_three", best == clip.label)
    return {name: round(float(np.mean(tallies[name])), 3) for name in sorted(tallies)}


if __name__ == "__main__":
    every_clip = read_clips(Path(sys.argv[1]))
    results = cross_validate(every_clip)
    save_model(SHIPPED / f"{DEFAULT_GAIT}.npz", fit(every_clip, results))
    print(*(f"{name}: {value:.1%}" for name, value in results.items()), sep="\n")
