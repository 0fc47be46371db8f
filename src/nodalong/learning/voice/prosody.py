"""Fitting the default voice method, to each utterance as it is and as it might sound elsewhere."""

import zlib
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from nodalong.core.samples import AudioBlock
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.files.sound import RATE
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.learning.voice.manners import SpeakingStyle, class_of, manners_of, respoken
from nodalong.learning.voice.network import fit_network
from nodalong.learning.voice.rooms import elsewhere
from nodalong.perception.classifiers.linear import REACH, Logistic
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.emotion import DEFAULT_VOICE
from nodalong.perception.voice.contours import contours_of
from nodalong.perception.voice.default import Prosody, ProsodyRecogniser, prosody_of
from nodalong.perception.voice.speech import speech_in

# Cross-validation fits each utterance several times, and its copies are the slow part.
_copies: WeakKeyDictionary[Prosody, dict[SpeakingStyle | None, list[Prosody | None]]] = (
    WeakKeyDictionary()
)


class ProsodyOptions(Options):
    rooms: int = Field(default=8, ge=0, le=100, description="Simulated copies of each utterance")
    manners: int = Field(
        default=0, ge=0, le=100, description="Copies said again in each other manner"
    )
    networks: int = Field(default=2, ge=0, le=20, description="How many networks are averaged")
    sharpness: float = Field(default=1.0, gt=0, le=10, description="A factor on the log-odds")
    least_score: float = Field(
        default=0.4, ge=0, le=1, description="Below it, the answer is unsure"
    )


def fit_prosody(
    data: TrainingSet, options: ProsodyOptions, rng: np.random.Generator
) -> dict[str, Array]:
    classes: list[str | tuple[str, float]] = list(data.labels)
    heard, kinds = [], []
    for original, target in zip(data.features, data.targets.tolist(), strict=True):
        family = [original, *_copies_of(original, None, options.rooms)]
        heard += family
        kinds += [target] * len(family)
        for manner in manners_of(data.labels[target]):
            apart = class_of(manner)
            if apart and apart[0] not in data.labels:
                continue
            if family := _copies_of(original, manner, options.manners):
                classes += [apart] if apart and apart not in classes else []
                heard += family
                kinds += [classes.index(apart) if apart else target] * len(family)
    labels, shares = zip(*((c, 1.0) if isinstance(c, str) else c for c in classes), strict=True)
    counts, targets = np.bincount(kinds), np.array(kinds)
    weights = np.take(shares, targets) / counts[targets] / sum(shares)
    owners = [data.labels.index(label) for label in labels]
    statistics = np.array([member.statistics for member in heard])
    sequences = [member.sequence for member in heard]
    arrays = {"owners": np.eye(len(data.labels))[owners]}
    arrays |= stored("linear", _logistic(statistics, targets, weights))
    for i in range(options.networks):
        arrays |= stored(f"network{i}", fit_network(sequences, targets, weights, rng))
    return arrays


def _copies_of(original: Prosody, manner: SpeakingStyle | None, count: int) -> list[Prosody]:
    """Each is heard elsewhere, and first said again if there is a manner."""
    copies = _copies.setdefault(original, {}).setdefault(manner, [])
    contours = contours_of(original.samples) if manner and len(copies) < count else None
    for i in range(len(copies), count):
        samples = original.samples
        rng = stream(zlib.crc32(samples.tobytes()), str(manner or "room"), str(i))
        if manner and contours:
            samples = respoken(samples, contours, manner, rng)
        speech = speech_in(AudioBlock("", 0.0, RATE, elsewhere(samples, rng)))
        copies.append(replace(prosody_of(*speech), samples=np.zeros(0)) if speech else None)
    return [copy for copy in copies[:count] if copy]


def _logistic(statistics: Array, targets: Array, weights: Array) -> Logistic:
    from sklearn.linear_model import LogisticRegression

    centre, scale = statistics.mean(0), statistics.std(0) + 1e-6
    standard = ((statistics - centre) / scale).clip(-REACH, REACH)
    fitted = LogisticRegression(C=25, max_iter=500).fit(standard, targets, weights)
    if len(fitted.coef_) > 1:
        return Logistic(centre, scale, fitted.coef_, fitted.intercept_)
    halves = np.array([-0.5, 0.5])  # With two labels, it gives the log-odds of the second.
    return Logistic(centre, scale, halves[:, None] * fitted.coef_, halves * fitted.intercept_)


METHOD = Method(
    DEFAULT_VOICE,
    "Pitch, rhythm and voice quality, fitted in simulated rooms (the default for voice)",
    ProsodyRecogniser,
    fit_prosody,
    ProsodyOptions,
)
