"""Recognisers: what judges one person's evidence, whichever method fitted them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from nodalong.core.percepts import FaceTemperature
from nodalong.core.samples import AudioBlock
from nodalong.core.skeleton import Motion
from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.gait.spectra import angle_segments

if TYPE_CHECKING:
    from nodalong.perception.depth.head import DepthHead

DEFAULT_GAIT = "gait-stride"
DEFAULT_FACE = "face-network"
DEFAULT_VOICE = "voice-prosody"
DEFAULT_POSE = "dmp-pose"
DEPTH, POSE = "depth", "pose"  # The modalities of expression and of head pose, both from depth.

Features = TypeVar("Features")


@dataclass(frozen=True, eq=False)
class Portrait:
    """An RGB image, and the 468 landmarks of one face in it, in pixels.

    A `still` is the only image of that face, and so deserves more time than a frame of video. A
    `cropped` one shows little but the face.
    """

    color: Array
    landmarks: Array
    still: bool = False
    cropped: bool = False


@dataclass(frozen=True, eq=False)
class Episode:
    """One person's evidence. The baselines are of them when neutral, from the same sensors."""

    motion: Motion | None = None
    temperatures: Sequence[FaceTemperature] = ()
    baseline: Motion | None = None
    baseline_temperatures: Sequence[FaceTemperature] = ()
    face: Portrait | None = None
    sound: AudioBlock | None = None
    baseline_face: Portrait | None = None
    head: "DepthHead | None" = None

    @cached_property
    def leg_angles(self) -> Array | None:
        """The walk's `angle_segments`, which several methods start from."""
        return angle_segments(self.motion)

    def against(self, neutral: "Episode") -> "Episode":
        """This episode, with another of the same person as its baseline."""
        return replace(
            self,
            baseline=neutral.motion,
            baseline_temperatures=neutral.temperatures,
            baseline_face=neutral.face,
        )


class Judgement(NamedTuple):
    """A probability for each label, and the answer, which is `unsure` when evidence is lacking."""

    label: str
    scores: dict[str, float]
    details: dict[str, str | float] | None = None  # Each gets a column in `analyze`.


class Recogniser(ABC, Generic[Features]):
    """Judges in two steps, so that cross-validation measures each episode once for all folds."""

    modality: ClassVar[str]

    def __init__(self, model: ModelFile) -> None:
        self.model = model

    @classmethod
    @abstractmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Features | None:
        """What the method needs of an episode, or None if its modality is absent."""

    @abstractmethod
    def decide(self, features: Features) -> Judgement: ...

    def judge(self, episode: Episode) -> Judgement | None:
        """None when there is nothing to judge, such as the gait of someone who is not walking."""
        features = self.measure(episode, self.model.card.settings)
        return None if features is None else self.decide(features)

    def likeliest(self, probabilities: Array) -> Judgement:
        """The judgement for probabilities in the order of the card's labels."""
        labels = self.model.card.labels
        scores = dict(zip(labels, probabilities.tolist(), strict=True))
        return Judgement(labels[int(probabilities.argmax())], scores)
