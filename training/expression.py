"""Fit the expression network. It needs the `train` extra, and about 35 minutes on one core.

    python -m training.expression DATA [WORK]

The network learns the FER+ votes, is tuned on those together with rendered faces, and is then
calibrated. The folder WORK keeps each stage's result, and a stage found there is not repeated.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize_scalar

from nodalong.core.emotions import EMOTIONS
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from nodalong.learning.fitting.expression import TrainableNetwork, epochs_of
from nodalong.perception.classifiers.scores import softmax
from nodalong.perception.emotion import DEFAULT_FACE
from nodalong.perception.expression.recogniser import NetworkRecogniser
from training.expression_data import FER_LABELS, fer_examples, recalls
from training.rendered_faces import rendered_views

PRETRAINING = {"epochs": 60, "rate": 4e-3}
TUNING = {"epochs": 6, "rate": 8e-4}
RENDERED_PEOPLE, RENDERED_SHARE = 300, 0.2
# Log odds added to the rare labels, which trades a little accuracy for their recall. The amount
# was chosen on the validation faces.
RARE, FAVOUR = ("disgusted", "fearful", "contempt"), 0.5


def fer_training(data):
    """Faces that most raters saw an expression in. A lone vote counts for half."""
    parts = [np.load(data / "ferplus" / f"train_{part}.npz") for part in (0, 1)]
    images, votes = (
        torch.tensor(np.concatenate([p[k] for p in parts])) for k in ("images", "votes")
    )
    kept = votes[:, :8].sum(1) >= 6
    votes = (votes[kept, :8].float() - 0.5).clamp(min=0)
    targets = votes / votes.sum(1, keepdim=True)
    weights = targets @ targets.mean(0) ** -0.3  # Rare labels are drawn more often.
    return images[kept, None].float() / 255, targets, weights


def stage(network, path, examples, schedule):
    if path.exists():
        network.load_state_dict(torch.load(path))
        return
    for epoch in epochs_of(network, *examples, **schedule, bfloat16=True):
        print(f"{path.stem}: epoch {epoch + 1} of {schedule['epochs']}", flush=True)
    torch.save(network.state_dict(), path)


def renders(path, name, people):
    if not path.exists():
        np.savez(path, *rendered_views(name, people))
    return tuple(np.load(path).values())


def mixed(fer, views, labels):
    order = torch.tensor([FER_LABELS.index(label) for label in EMOTIONS])
    weight = float(fer[2].sum()) * RENDERED_SHARE / (1 - RENDERED_SHARE) / len(views)
    rendered = torch.tensor(views), torch.eye(8)[order[labels]], torch.full((len(views),), weight)
    return [torch.cat(pair) for pair in zip(fer, rendered, strict=True)]


def logits_of(arrays, views):
    card = Card(method=DEFAULT_FACE, data="", terms="", real_data=True)
    return np.array(list(map(NetworkRecogniser(ModelFile(card, arrays)).logits, views)))


def calibrated(arrays, views, labels):
    """Outputs in the order of `EMOTIONS`, scaled to be the chance of the raters' majority."""
    order = [FER_LABELS.index(label) for label in EMOTIONS]
    bias = arrays["head_bias"] + np.float32(FAVOUR) * np.isin(FER_LABELS, RARE)
    arrays = arrays | {"head": arrays["head"][order], "head_bias": bias[order]}
    logits = logits_of(arrays, views)

    def surprise(gain):
        return -np.log(softmax(gain * logits)[np.arange(len(labels)), labels]).mean()

    gain = np.float32(minimize_scalar(surprise, bounds=(0.3, 5)).x)
    return arrays | {name: gain * arrays[name] for name in ("head", "head_bias")}


def main(data, work):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    fer, network = fer_training(data), TrainableNetwork(len(FER_LABELS))
    stage(network, work / "pretrained.pt", fer, PRETRAINING)
    rendered = renders(work / "renders.npz", "fitted", RENDERED_PEOPLE)
    torch.manual_seed(1)
    stage(network, work / "tuned.pt", mixed(fer, *rendered), TUNING)

    views, labels = fer_examples(data)
    arrays = calibrated(network.arrays(), views, labels)
    answers = logits_of(arrays, views).argmax(1)
    unseen, truth = renders(work / "unseen.npz", "unseen", RENDERED_PEOPLE // 10)
    scores = {
        "ferplus_validation_accuracy": np.mean(answers == labels),
        "ferplus_validation_uar": recalls(labels, answers).mean(),
        "simulated_uar": recalls(truth, logits_of(arrays, unseen).argmax(1)).mean(),
    }
    card = Card(
        method=DEFAULT_FACE,
        data=f"Real: {len(fer[0])} training faces of FER2013 (Goodfellow et al. 2013) with the "
        f"FER+ votes (Barsoum et al. 2016). Simulated: {len(rendered[0])} renders of "
        f"{RENDERED_PEOPLE} people, as {RENDERED_SHARE:.0%} of the faces in the last "
        f"{TUNING['epochs']} of {PRETRAINING['epochs'] + TUNING['epochs']} epochs. The FER+ "
        "validation faces set the calibration and the balance between labels.",
        terms="The FER+ votes are MIT, copyright Microsoft. FER2013 asks for a citation and names "
        "no licence. The renders are of CC0 MakeHuman assets. No image is included.",
        real_data=True,
        labels=EMOTIONS,
        scores={name: round(float(score), 4) for name, score in scores.items()},
        command="python -m training.expression DATA",
    )
    save_model(SHIPPED / f"{DEFAULT_FACE}.npz", ModelFile(card, arrays))
    print(card.scores)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path([*sys.argv, scratch][2]))
