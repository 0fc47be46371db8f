"""Fit the constrained local model that the papers' face methods locate their points with.

python -m training.clm DATA
"""

import sys
from pathlib import Path

import numpy as np

from nodalong.core.seeds import stream
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from nodalong.learning.faces.afers import clm_of
from nodalong.perception.classical.afers import Chip
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.emotion import Portrait
from training.face_data import GENKI_CREDIT, GENKI_TERMS, genki_meshes, held_out

CLEAR = 3  # The network's log odds of a face, above which its points are worth learning.


def point_error(found, reference):
    """The mean distance between points, as a share of that between the eyes' outer corners."""
    return abs(found - reference).mean() / abs(reference[36] - reference[45])


def main(data):
    chips = {False: [], True: []}
    for row, color, mesh in genki_meshes(data):
        if mesh.presence > CLEAR:
            chips[held_out(row)].append(Chip.of(Portrait(color, mesh.landmarks)))
    clm = clm_of(chips[False], stream(0, "clm"))
    error = np.median([point_error(chip.located(clm), chip.taught) for chip in chips[True]])
    card = Card(
        method="constrained local model",
        data=f"{GENKI_CREDIT}: four fifths, scored on the rest. Its points are model-labelled, by "
        "MediaPipe's face mesh.",
        terms=GENKI_TERMS,
        real_data=True,
        scores={"genki_median_error_in_eye_spans": round(float(error), 4)},
        command="python -m training.clm DATA",
    )
    save_model(SHIPPED / "clm.npz", ModelFile(card, stored("clm", clm)))
    print(card.scores)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
