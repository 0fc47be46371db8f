"""Decision-level fusion: one estimate from whatever the face, voice, gait and skin each say.

It is a weighted logarithmic opinion pool (Genest and Zidek 1986), on how much likelier than chance
each modality finds a label. So a label that a modality does not know neither gains nor loses by it.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nodalong.core.emotions import UNSURE
from nodalong.core.percepts import EmotionScores

MULTIMODAL = "multimodal"


class Modality(NamedTuple):
    trust: float
    half_life: float  # Seconds in which its last word loses half its weight.
    lag: float = 0.0  # Seconds over which a stream of judgements is averaged.
    covers: tuple[str, ...] = ()  # Whose evidence it already holds.
    astray: float = 0.15  # The chance that it is simply wrong, which denies it a veto.


# All guesses: no real data has these modalities together. Trust is in the order of their accuracy.
MODALITIES = {
    "face": Modality(1.0, 1.5, lag=1.0),
    "depth": Modality(1.0, 1.5, lag=1.0, covers=("face",)),
    # On unfamiliar speakers it is right about half the time, however sure it sounds.
    "voice": Modality(0.8, 5.0, lag=1.0, astray=0.6),
    "gait": Modality(0.7, 60.0),
    "thermal": Modality(0.4, 10.0),
    "hybrid": Modality(0.8, 60.0, covers=("gait", "thermal")),
    # It is not given sound here, so the voice joins it as one more opinion.
    MULTIMODAL: Modality(1.0, 30.0, covers=("face", "gait", "thermal")),
}
_OTHER = Modality(0.5, 10.0)
_DOUBTFUL = 0.15  # What `unsure` is worth. Evidence that has faded this far settles nothing either.
_FORGOTTEN = 0.03
_LEAST_SCORE = 0.4
_LEAD = 0.1  # How far a label has to be ahead to displace the current one.


class ModalityScores(NamedTuple):
    scores: dict[str, float]
    strength: float  # 1 when sure and fresh.


class Estimate(NamedTuple):
    """A fused emotion. `parts` is each modality's share of the weight."""

    label: str
    scores: dict[str, float]
    parts: dict[str, float]


class EmotionFusion:
    """One person's running estimate."""

    def __init__(self) -> None:
        self._heard: dict[str, tuple[float, ModalityScores]] = {}
        self._label = UNSURE

    def add(self, judged: EmotionScores) -> None:
        name, time = judged.modality, judged.time
        scores, strength = _opinion(judged)
        if name in self._heard and (lag := modality(name).lag):
            before = self._faded(name, time)
            gain = strength * (1 - math.exp(-max(time - self._heard[name][0], 0.0) / lag))
            gain /= gain + (1 - gain) * before.strength
            scores = {k: gain * p + (1 - gain) * before.scores.get(k, p) for k, p in scores.items()}
            strength = max(strength, before.strength)
        self._heard[name] = time, ModalityScores(scores, strength)

    def estimate(self, time: float) -> Estimate | None:
        """None once all evidence is forgotten."""
        faded = ((name, self._faded(name, time)) for name in self._heard)
        opinions = {name: opinion for name, opinion in faded if opinion.strength > _FORGOTTEN}
        if not opinions:
            return None
        label, scores, parts = _pooled(opinions)
        if label != UNSURE and scores[label] < scores.get(self._label, -1.0) + _LEAD:
            label = self._label
        self._label = label
        return Estimate(label, scores, parts)

    def _faded(self, name: str, time: float) -> ModalityScores:
        then, (scores, strength) = self._heard[name]
        return ModalityScores(
            scores, strength * 0.5 ** (max(time - then, 0.0) / modality(name).half_life)
        )


def modality(name: str) -> Modality:
    return MODALITIES.get(name, _OTHER)


def fuse(judged: Iterable[EmotionScores]) -> Estimate:
    """One or more modalities' verdicts on the same stretch of time."""
    return _pooled({each.modality: _opinion(each) for each in judged})


def _opinion(judged: EmotionScores) -> ModalityScores:
    return ModalityScores(judged.scores, _DOUBTFUL if judged.label == UNSURE else 1.0)


def _pooled(opinions: Mapping[str, ModalityScores]) -> Estimate:
    covered = {other for name in opinions for other in modality(name).covers}
    weights = {
        name: modality(name).trust * opinion.strength
        for name, opinion in opinions.items()
        if name not in covered
    }
    sure = any(opinions[name].strength > _DOUBTFUL for name in weights)
    if len(weights) == 1:
        scores = opinions[next(iter(weights))].scores
    else:
        scores = _product(opinions, weights)
        sure &= max(scores.values()) >= _LEAST_SCORE
    total = sum(weights.values())
    parts = {name: weight / total for name, weight in weights.items()}
    return Estimate(max(scores, key=scores.__getitem__) if sure else UNSURE, scores, parts)


def _product(
    opinions: Mapping[str, ModalityScores], weights: Mapping[str, float]
) -> dict[str, float]:
    """A label starts from the weight of the strongest modality that knows it, and fades with it."""
    odds: dict[str, float] = {}
    most = max(weights.values())
    for name, weight in sorted(weights.items(), key=lambda item: -item[1]):
        scores, astray = opinions[name].scores, modality(name).astray
        gain, power = (1 - astray) * len(scores), weight / most
        for label, score in scores.items():
            odds[label] = odds.get(label, power) * (astray + gain * score) ** power
    total = sum(odds.values())
    return {label: value / total for label, value in odds.items()}
