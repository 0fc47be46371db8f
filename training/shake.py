"""Fit the scorer of small shakes. Usage: python -m training.shake DATA/lse-headshakes

Labels say only that a negation holds a shake somewhere, so the fit is a noisy-or over each clip's
candidates (multiple-instance logistic regression).
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from nodalong.behaviors.interpreter.cue_detector import CueDetector
from nodalong.behaviors.interpreter.meanings import Evidence
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.shake_scorer import MODEL, ShakeFeatures, is_plain_shake
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from training.head_tracks import Clip, clips, f1

PENALTY = 1.0
LATE = 0.3  # Seconds after a negation in which its last swing may be judged.


class Candidates(NamedTuple):
    """One row for each time that the interpreter would ask for a judgement."""

    features: np.ndarray
    clip: np.ndarray
    plain: np.ndarray
    usable: np.ndarray  # Within a negation, or in a clip that has none.


def candidates_in(clip: Clip) -> list[tuple[float, ShakeFeatures]]:
    asked = []

    def refuse(features: ShakeFeatures) -> bool:
        asked.append((reader.time, features))
        return False

    judges = refuse, lambda *_: -np.inf
    reader = CueDetector(clip.faces[0], InterpreterSettings(), Evidence(0), lambda: False, *judges)
    for face in clip.faces:
        reader.see(face)
    reader.miss(reader.time)
    return asked


def gather(data: list[Clip]) -> Candidates:
    table = []
    for index, clip in enumerate(data):
        for time, features in candidates_in(clip):
            within = any(start <= time <= end + LATE for start, end in clip.negations)
            table.append((features, index, is_plain_shake(features), within or not clip.negations))
    return Candidates(*map(np.array, zip(*table, strict=True)))


def best_scores(found: Candidates, weights: np.ndarray, count: int) -> np.ndarray:
    scores = np.where(found.plain, np.inf, weights[0] + found.features @ weights[1:])
    best = np.full(count, -np.inf)
    np.maximum.at(best, found.clip, scores)
    return best


def fit(found: Candidates, shakes: np.ndarray, training: np.ndarray) -> np.ndarray:
    """The bias and weights, with the threshold moved to zero."""
    rows = found.usable & training[found.clip]
    mean, spread = found.features[rows].mean(axis=0), found.features[rows].std(axis=0)
    design = np.column_stack([np.ones(rows.sum()), (found.features[rows] - mean) / spread])

    def loss(weights: np.ndarray) -> float:
        rate = np.bincount(found.clip[rows], -np.log(expit(-design @ weights)), len(shakes)) + 0.01
        misfit = np.where(shakes, -np.log(-np.expm1(-rate)), rate)[training].sum()
        return misfit + PENALTY * np.square(weights[1:]).sum()

    fitted = minimize(loss, np.zeros(design.shape[1]), method="L-BFGS-B").x
    weights = np.r_[fitted[0] - fitted[1:] @ (mean / spread), fitted[1:] / spread]
    best = best_scores(found, weights, len(shakes))[training]
    thresholds = np.linspace(-3, 1, 41)
    scores = [f1(best > threshold, shakes[training]) for threshold in thresholds]
    weights[0] -= thresholds[np.convolve(scores, np.hanning(13), "same").argmax()]
    return weights


def unseen_scores(found: Candidates, shakes: np.ndarray, people: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(shakes))
    for person in np.unique(people):
        own = people == person
        scores[own] = best_scores(found, fit(found, shakes, ~own), len(shakes))[own]
    return scores


def main(folder: Path) -> None:
    data = clips(folder)
    found = gather(data)
    shakes = np.array([clip.gesture == "shake" for clip in data])
    people = np.array([clip.person for clip in data])
    angles = found._replace(features=found.features[:, :-1])
    unseen = unseen_scores(found, shakes, people)
    scores = {
        "f1_unseen_signers": round(f1(unseen > 0, shakes), 3),
        "f1_angles_alone": round(f1(unseen_scores(angles, shakes, people) > 0, shakes), 3),
        "f1_rule_alone": round(f1(unseen == np.inf, shakes), 3),
    }
    everyone = np.ones(len(data), bool)
    weights = fit(found, shakes, everyone)
    arrays = {"weights": weights, "angles_alone": fit(angles, shakes, everyone)}
    card = Card(
        method="multiple-instance logistic regression over three swings of yaw",
        data="LSE_GFE (Porta-Lorenzo, Vazquez-Enriquez, Perez-Perez, Alba-Castro and "
        "Docio-Fernandez, University of Vigo; Sensors 22(10):3839, 2022), labelled by its authors",
        terms="Tracks and labels: MIT, Copyright 2022 Manuel Porta Lorenzo. They were made with "
        "OpenFace, which is licensed for non-commercial research.",
        real_data=True,
        people=tuple(np.unique(people).tolist()),
        scores=scores,
        settings={"features": ShakeFeatures._fields},
        command="python -m training.shake DATA/lse-headshakes",
    )
    save_model(SHIPPED / f"{MODEL}.npz", ModelFile(card, arrays))
    print(
        scores, dict(zip(("bias", *ShakeFeatures._fields), weights.round(2).tolist(), strict=True))
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
