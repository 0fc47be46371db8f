"""Viola and Jones's (2001) face detector, with the cascade that OpenCV ships."""

import threading
from functools import cache
from pathlib import Path

import cv2

from nodalong.core.errors import NodalongError
from nodalong.core.value import Array
from nodalong.perception.classical.shapes import Similarity, grey
from nodalong.perception.emotion import Portrait
from nodalong.perception.expression.views import framing

_CASCADE = Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_alt2.xml"
_REACH, _SIZE = 1.5, 48  # The search about a known face: in faces' widths, and in pixels.
_lock = threading.Lock()  # A cascade keeps the image that it is searching.


def detect(image: Array, smallest: int, step: float = 1.1, votes: int = 3) -> list[Similarity]:
    """Each frontal face's box as a unit square about the origin, the largest first."""
    with _lock:
        found = _cascade().detectMultiScale(grey(image), step, votes, minSize=(smallest, smallest))
    boxes = [Similarity(complex(w), complex(x + w / 2, y + h / 2)) for x, y, w, h in found]
    return sorted(boxes, key=lambda box: (-box.turn.real, box.shift.real, box.shift.imag))


def box_of(portrait: Portrait) -> Similarity:
    """The cascade's box about the portrait's face, sought with its eyes level.

    Where it finds none, as on a turned head or a tight crop, the face tracker's box stands in.
    """
    rough = Similarity.of(framing(portrait.landmarks))
    view = rough.view(portrait.color, _REACH, _SIZE)
    for box in detect(view, smallest=round(0.8 * _SIZE / _REACH), step=1.08, votes=1)[:1]:
        pixel = rough.turn * _REACH / _SIZE
        return Similarity(
            pixel * box.turn, rough.shift + pixel * (box.shift - _SIZE * (0.5 + 0.5j))
        )
    return rough


@cache
def _cascade() -> "cv2.CascadeClassifier":
    if "CascadeClassifier" not in vars(cv2) or not _CASCADE.is_file():  # OpenCV 5 moved them.
        raise NodalongError(
            "this method needs the Viola-Jones detector, which the installed OpenCV lacks. "
            "Replace that with opencv-contrib-python-headless."
        )
    return cv2.CascadeClassifier(str(_CASCADE))
