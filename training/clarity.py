"""Fit the judge of whether a movement was meant. Usage: python -m training.clarity DATA

Movements that were not meant are all that the cue detector finds in real people who idle, talk and
sign. Those that were meant are synthetic, and are laid over the same people's motion.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from nodalong.behaviors.interpreter.clarity import AXES, MODEL
from nodalong.behaviors.interpreter.cue_detector import FOLLOWED, CueDetector
from nodalong.behaviors.interpreter.meanings import Evidence
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.core.seeds import stream
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from training import real_heads as heads
from training.gestures import gesture

EPISODE = 12.0
# Episodes with no gesture, and the share of those with one, for each kind of background.
BACKGROUNDS = {
    "still": (150, 0.4),
    "at_desk": (900, 0.25),
    "in_queue": (450, 0.07),
    "conversation": (900, 0.26),
    "signing": (200, 0.02),
}
GESTURES = {"nod": 4000, "shake": 2200, "head_up": 400, "tilt": 400}
LOOKS = 3  # At each movement: as it is announced, and at random times after.
NETWORKS, HIDDEN, PENALTY = 4, 20, 0.3
SETTINGS = InterpreterSettings()


def backgrounds(data: Path) -> dict[str, list[heads.Track]]:
    signing = heads.packed(data / "lse-headshakes", "lse")
    tracks = heads.labelled(data / "queue-waiting", "queue") + heads.conversation(data)
    tracks += [track._replace(label="signing") for track in signing if track.label == "none"]
    found = defaultdict(list)
    for track in tracks:
        if not heads.is_set_aside(track.person):
            found[track.label].append(track)
    return found


def background(tracks: list[heads.Track], times: np.ndarray, rng) -> np.ndarray:
    """A stretch of one of these tracks, a little larger or smaller, and faster or slower."""
    if not tracks:
        return heads.resting(times)
    track, pace = tracks[rng.integers(len(tracks))], rng.uniform(0.8, 1.3)
    rows = heads.sampled(track.rows, pace * times + rng.uniform(0, track.seconds))
    rows[:, 0] = times
    rows[:, 1:4] = (rows[:, 1:4] - np.median(rows[:, 1:4], axis=0)) * rng.uniform(0.55, 1.3)
    return rows


def looks(rows: np.ndarray, rng, only: tuple[str, float, float] | None = None) -> Iterator:
    """The kind and features of each cue that the detector would put to the judge."""
    rate = 1 / (rows[1, 0] - rows[0, 0])
    noise = heads.camera_noise(len(rows), rate, rng) * rng.uniform(0.1, 1.5)
    noise += rng.normal(0, rng.uniform(0, 0.5) * rng.integers(2), noise.shape)
    faces = list(filter(None, heads.faces_of(rows, noise)))
    if not faces:
        return
    evidence, due = Evidence(0), []
    reader = CueDetector(faces[0], SETTINGS, evidence, lambda: False, clarity=lambda *_: np.inf)
    for face in faces:
        reader.see(face)
        while evidence.cues:
            cue = evidence.cues.pop()
            if cue.kind in AXES and (
                not only or (cue.kind == only[0] and only[1] < cue.start < only[2])
            ):
                due += [
                    (cue.time + wait, cue) for wait in (0, *rng.uniform(0, FOLLOWED, LOOKS - 1))
                ]
                due.sort(key=lambda look: -look[0])
        while due and due[-1][0] <= face.time:
            cue = due.pop()[1]
            yield cue.kind, reader.history.features(cue.kind, cue.start)


def examples(tracks: dict[str, list[heads.Track]]) -> dict[str, tuple[np.ndarray, ...]]:
    """For each kind: features, whether the movement was meant, and the number of its episode."""
    rng, found, episode = stream(0, MODEL), defaultdict(list), 0
    for name, (count, _) in BACKGROUNDS.items():
        for _ in range(count):
            episode += 1
            times = np.arange(0, EPISODE, 1 / rng.choice([10, 15, 15, 25, 30, 30]))
            for kind, features in looks(background(tracks[name], times, rng), rng):
                found[kind].append((features, False, episode))
    shares = [share for _, share in BACKGROUNDS.values()]
    for kind, count in GESTURES.items():
        for name in rng.choice(list(BACKGROUNDS), count, p=shares):
            episode += 1
            made, start = gesture(kind, rng), EPISODE * 0.8 * rng.random() ** 1.5
            end = start + made[-1, 0]
            times = np.arange(0, end + FOLLOWED + 0.3, 1 / rng.choice([10, 15, 15, 25, 30, 30]))
            rows = background(tracks[name], times, rng)
            rows = heads.with_gesture(rows, made, start, own=rng.random() ** 3)
            for _, features in looks(rows, rng, (kind, start - 0.5, end - 0.2)):
                found[kind].append((features, True, episode))
    return {kind: tuple(map(np.array, zip(*rows, strict=True))) for kind, rows in found.items()}


def fit(features: np.ndarray, meant: np.ndarray) -> dict[str, np.ndarray]:
    """Several small networks side by side, as one. Its odds are for even prior chances."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    hidden, output, bias = [], [], -np.log(meant.mean() / (1 - meant.mean()))
    for seed in range(NETWORKS):
        network = MLPClassifier(
            [HIDDEN],
            alpha=PENALTY,
            learning_rate_init=0.004,
            max_iter=300,
            tol=1e-3,
            random_state=seed,
        ).fit((features - mean) / spread, meant)
        weights = network.coefs_[0] / spread[:, None]
        hidden.append(np.vstack([network.intercepts_[0] - mean @ weights, weights]))
        output.append(network.coefs_[1][:, 0] / NETWORKS)
        bias += network.intercepts_[1][0] / NETWORKS
    return {
        "range": np.array([features.min(axis=0), features.max(axis=0)]),
        "hidden": np.hstack(hidden),
        "output": np.r_[bias, *output],
    }


def main(data: Path) -> None:
    tracks, arrays, scores = backgrounds(data), {}, {}
    people = sorted({track.person for each in tracks.values() for track in each})
    for kind, (features, meant, episodes) in examples(tracks).items():
        spare = episodes % 8 == 0
        network = fit(features[~spare], meant[~spare])
        active = np.maximum(features[spare] @ network["hidden"][1:] + network["hidden"][0], 0)
        scores[f"{kind}_auc_synthetic"] = round(
            roc_auc_score(meant[spare], active @ network["output"][1:]), 3
        )
        arrays |= {f"{kind}_{name}": values.astype(np.float32) for name, values in network.items()}
        print(kind, f"{meant.sum()} looks at gestures, {(~meant).sum()} at other movement")
    card = Card(
        method="networks with one hidden layer, over a movement's shape and the motion before it",
        data="Synthetic gestures, against real motion from the VR queue waiting data sets "
        "(Terascale All-sensing Research Studio), Meng-Chen Lee's three-party conversation "
        "(University of Houston) and LSE_GFE (Porta-Lorenzo and others, University of Vigo)",
        terms="Queue waiting: Apache-2.0. Conversation: MIT, Copyright 2025 Meng-Chen Lee. "
        "LSE_GFE: MIT, Copyright 2022 Manuel Porta Lorenzo; its tracks were made with OpenFace, "
        "which is licensed for non-commercial research.",
        real_data=True,
        labels=tuple(AXES),
        people=tuple(people),
        scores=scores,
        command="python -m training.clarity DATA",
    )
    save_model(SHIPPED / f"{MODEL}.npz", ModelFile(card, arrays))
    print(scores)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
