"""Percepts: measurements of one person at one moment.

`person` leaves a sensor or decoder as its own track number. The person tracker replaces it with an
id that all sensors share. Positions are in the room's frame.
"""

from typing import TypeAlias

from nodalong.core.geometry import Box, Point
from nodalong.core.value import Array, Value

SMILE_THRESHOLD = 0.5
FUSED = "fused"
OVERRIDDEN = "operator"  # The modality of an emotion that the operator gave.


class Face(Value, frozen=True):
    """A face that was measured in this frame, never one that was only predicted.

    Angles are those of `geometry.head_angles`. `position` is the centre of the head; without depth
    its range comes from the face's size. `landmarks` is (points, 2), in pixels.
    """

    time: float
    person: int
    position: Point
    yaw: float
    pitch: float
    roll: float
    smile: float
    confidence: float = 1.0
    box: Box | None = None
    landmarks: Array | None = None
    action_units: dict[str, float] | None = None  # "AU12" and so on, from 0 to 5
    mouth_covered: bool = False  # As by a mask. `smile` is then 0, and says nothing.


class Body(Value, frozen=True):
    """A person's skeleton. `Joint` positions (25, 3), NaN where missing."""

    time: float
    person: int
    joints: Array


class FaceTemperature(Value, frozen=True):
    """Mean temperatures in °C. `regions` are the nose and the left and right cheeks, in pixels."""

    time: float
    person: int
    position: Point
    nose: float
    left_cheek: float
    right_cheek: float
    regions: tuple[Box, Box, Box] | None = None


class EmotionScores(Value, frozen=True):
    """A recogniser's probabilities, and its `label`, which is `unsure` when evidence is lacking.

    `modality` is face, voice, gait, thermal or hybrid, or `FUSED` for what dialogs use.
    """

    time: float
    person: int
    modality: str
    label: str
    scores: dict[str, float]
    details: dict[str, str | float] | None = None  # What else its method reports.


class Heard(Value, frozen=True):
    """Words from a speech recogniser. `person` is None when it cannot tell who spoke.

    They come at `time`. They were spoken from `start` to `end`, if the recogniser says so.
    """

    time: float
    person: int | None
    words: str
    confidence: float = 1.0
    start: float | None = None
    end: float | None = None


class VoiceActivity(Value, frozen=True):
    """Speech started or stopped at `time`. Its words, if any are understood, follow as `Heard`."""

    time: float
    person: int | None
    speaking: bool


class Detection(Value, frozen=True):
    """A cue that another lab's detector saw, from `start` until `time`.

    If it is `ongoing`, a later detection with the same `start` that is not gives its end.
    """

    time: float
    person: int
    cue: str
    start: float
    confidence: float = 1.0
    ongoing: bool = False


Percept: TypeAlias = (
    Face | Body | FaceTemperature | EmotionScores | Heard | VoiceActivity | Detection
)


class Observation(Value, frozen=True):
    """All that one sample showed. An empty one still tells that its sensor is alive."""

    sensor: str
    time: float
    percepts: tuple[Percept, ...] = ()
