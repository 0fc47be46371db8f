"""Finding the recogniser of a method or a model file, and which one judges what."""

from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from nodalong.core.errors import InputError
from nodalong.files.models import TAUGHT, load_model, shipped_model
from nodalong.perception.emotion import (
    DEFAULT_FACE,
    DEFAULT_GAIT,
    DEFAULT_POSE,
    DEFAULT_VOICE,
    POSE,
    Recogniser,
)
from nodalong.perception.fusion import modality

ENTRY_POINTS = "nodalong.methods"
_BUILT_IN = {
    DEFAULT_FACE: "expression.recogniser:NetworkRecogniser",
    DEFAULT_GAIT: "gait.default:StrideRecogniser",
    "gait-psd-forest": "gait.paper:SpectraForest",
    "gait-svm": "gait.paper:SpectraSvm",
    "gait-hmm": "gait.paper:AnglesHmm",
    "gait-cnn": "gait.paper:AnglesCnn",
    "thermal-forest": "hybrid:ThermalForest",
    "hybrid-forest": "hybrid:HybridForest",
    "clm": "classical.afers:OwnModel",
    "afers-pts": "classical.afers:Shape",
    "afers-app": "classical.afers:Appearance",
    "afers-pts-app": "classical.afers:ShapeAndAppearance",
    "icv-svm": "classical.icv:Distances",
    "complementary": "classical.icv:Complementary",
    "lgbp-svm": "classical.icv:GaborPatterns",
    "pca-distance": "classical.saranya:NearestFace",
    "ica-distance": "classical.saranya:NearestFace",
    "gabor-distance": "classical.saranya:NearestTexture",
    DEFAULT_POSE: "depth.recognisers:DmpPose",
    "dmp-svm": "depth.recognisers:DmpExpression",
    "feature-fusion": "multimodal:FeatureFusion",
    DEFAULT_VOICE: "voice.default:ProsodyRecogniser",
    "voice-gmm": "voice.paper:CepstraGmm",
}


def recogniser_class(method: str) -> type[Recogniser[Any]] | None:
    """The class that runs a method's models, whether it is built in or from another package."""
    found: type[Recogniser[Any]] | None = None
    if method in _BUILT_IN:
        found = resolve_name(f"{__package__}.{_BUILT_IN[method]}")
    else:
        from importlib.metadata import entry_points

        for entry in entry_points(group=ENTRY_POINTS, name=method):
            found = entry.load().recogniser
    return found


def load_recogniser(path: Path) -> Recogniser[Any]:
    """Open a model file with the method that its card names. `default-pose` is the shipped one."""
    if str(path) == "default-pose":
        return default_pose()
    model = load_model(path)
    method = model.card.method
    if method == TAUGHT:
        raise InputError(
            f"{path} finds cues, and judges no emotion. List it under a rig's `detectors`."
        )
    if (recogniser := recogniser_class(method)) is None:
        raise InputError(
            f"{path} was fitted by {method!r}, which is not an installed way to judge emotion. "
            "`nodalong methods` lists those that are."
        )
    try:
        return recogniser(model)
    except KeyError as error:
        raise InputError(f"{path} is a damaged {method} model: it lacks {error}") from error


@cache
def default_gait() -> Recogniser[Any]:
    """The shipped gait model, fitted to real walks."""
    from nodalong.perception.gait.default import StrideRecogniser

    return StrideRecogniser(shipped_model(DEFAULT_GAIT))


def default_face() -> Recogniser[Any]:
    """The shipped expression model. Each call gives a new one, for use from one thread."""
    from nodalong.perception.expression.recogniser import NetworkRecogniser

    return NetworkRecogniser(shipped_model(DEFAULT_FACE))


@cache
def default_pose() -> Recogniser[Any]:
    """The shipped model of head pose from depth, fitted to simulated people."""
    from nodalong.perception.depth.recognisers import DmpPose

    return DmpPose(shipped_model(DEFAULT_POSE))


@cache
def default_voice() -> Recogniser[Any]:
    """The shipped voice model, fitted to real speech."""
    from nodalong.perception.voice.default import ProsodyRecogniser

    return ProsodyRecogniser(shipped_model(DEFAULT_VOICE))


class RecogniserSet:
    """The model that the user `named` judges its own modality, and shipped ones judge the rest.

    A shipped model is loaded when it is first needed.
    """

    def __init__(self, named: Recogniser[Any] | None = None) -> None:
        self.named = named

    @cached_property
    def face(self) -> Recogniser[Any]:
        return self.named if self.named and self.named.modality == "face" else default_face()

    @cached_property
    def voice(self) -> Recogniser[Any]:
        return self.named if self.named and self.named.modality == "voice" else default_voice()

    @property
    def pose(self) -> Recogniser[Any] | None:
        """What reads heads in the dark, if the user named it."""
        return self.named if self.named and self.named.modality == POSE else None

    @cached_property
    def of_episodes(self) -> list[Recogniser[Any]]:
        """Those that judge a whole walk or stand, and not each moment of a face or voice."""
        named = self.named
        if named is None or named.modality in ("face", "voice", POSE):
            return [default_gait()]
        has_gait = "gait" in (named.modality, *modality(named.modality).covers)
        return [named] if has_gait else [named, default_gait()]
