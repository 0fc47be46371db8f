"""The labelled faces that expression and action units are checked on."""

import cv2
import numpy as np

from nodalong.core.emotions import EMOTIONS
from nodalong.learning.dataset import label_of
from nodalong.perception.emotion import Portrait
from nodalong.perception.expression.views import views_of
from nodalong.perception.face.mesh import FaceMesh
from nodalong.perception.face.stills import cropped_mesh
from training.face_data import labelled

FER_LABELS = ("neutral", "happy", "surprised", "sad", "angry", "disgusted", "fearful", "contempt")
# From this likeness, most pairs look like one photograph. It was chosen before any score was seen.
NEAR_COPY = 0.78


def fer_faces(data, part="val"):
    """The image and label of each FER+ face on which most raters agreed."""
    with np.load(data / "ferplus" / f"{part}.npz") as archive:
        pairs = zip(archive["images"], archive["label"], strict=True)
        return [(np.dstack([grey] * 3), FER_LABELS[label]) for grey, label in pairs if label >= 0]


def near_copies(data, faces):
    """Which of the `faces` are also among FER+'s training images, perhaps mirrored or retouched."""
    parts = (np.load(data / "ferplus" / f"train_{part}.npz")["images"] for part in (0, 1))
    fitted = np.array([_detail(grey) for part in parts for grey in part])
    given = np.array([_detail(color[:, ::way, 0]) for color, _ in faces for way in (1, -1)])
    likeness = np.concatenate([(some @ fitted.T).max(1) for some in np.array_split(given, 10)])
    return likeness.reshape(-1, 2).max(1) >= NEAR_COPY


def _detail(grey):
    """A unit vector of the picture without its shading, which all faces share."""
    small = cv2.resize(grey, (24, 24), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.GaussianBlur(small, (0, 0), 3)).ravel()
    detail -= detail.mean()
    return detail / (np.linalg.norm(detail) + 1e-6)


def lfw_faces(data):
    return [(color, label_of(row["label"])) for row, color in labelled(data / "lfw-expressions")]


def fer_examples(data):
    """The validation faces' views, as `--cropped` takes them, and indices into `EMOTIONS`."""
    network, faces = FaceMesh(), fer_faces(data)
    portraits = (Portrait(c, cropped_mesh(network, c).landmarks, True, True) for c, _ in faces)
    return list(map(views_of, portraits)), np.array([EMOTIONS.index(label) for _, label in faces])


def recalls(labels, answers):
    return np.array([np.mean(answers[labels == label] == label) for label in np.unique(labels)])
