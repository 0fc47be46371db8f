"""A model of taught cues, and the rule that turns its scores over time into cues."""

import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nodalong.core.cues import is_own_cue
from nodalong.core.errors import InputError
from nodalong.core.percepts import Detection
from nodalong.core.value import Array
from nodalong.files.models import TAUGHT, ModelFile, load_model
from nodalong.perception.taught.features import ACTION_UNITS, WINDOW, Part, at_rest, features_of

GAMMA = 0.2
_STEADY = 6  # Windows whose mean score must pass `_BEGIN`.
_BEGIN, _GO_ON = 0.05, -0.2
_LARGEST = 1e12  # Far above any fitted value, and safe to square.


def squared_distances(ones: Array, others: Array) -> Array:
    squares = np.square(ones).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.asarray((squares - 2 * ones @ others.T).clip(0))


@dataclass(frozen=True, eq=False)
class CueModel:
    """A support vector machine for each cue, against all else.

    `weights` is (support vectors, cues). `leads` (cues, 2) is how long before its first and its
    last window each cue is taken to start and to end.
    """

    cues: tuple[str, ...]
    part: Part
    support: Array
    weights: Array
    bias: Array
    leads: Array

    def scores(self, features: Array) -> Array:
        """(windows, cues). Above 0, a window is more like that cue than like anything else."""
        nearness = np.exp(-GAMMA * squared_distances(features, self.support))
        return np.asarray(nearness @ self.weights + self.bias)

    @property
    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("support", "weights", "bias", "leads")}


def load_cue_model(path: Path) -> CueModel:
    file = load_model(path)
    if file.card.method != TAUGHT:
        raise InputError(f"{path} was made by `train`, and finds no cues. `teach` makes those.")
    try:
        return _checked(file)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is a damaged model of cues. Teach it again.") from error


def _checked(file: ModelFile) -> CueModel:
    model = CueModel(file.card.labels, file.card.settings["part"], **file.arrays)
    if not all((np.abs(array) < _LARGEST).all() for array in model.arrays.values()):
        raise ValueError("it holds impossible numbers")
    still = {"body": at_rest(1), "face": np.zeros((1, WINDOW, 4 + len(ACTION_UNITS)))}[model.part]
    count, scores = len(model.cues), model.scores(features_of(still, model.part))
    if (scores.shape, model.leads.shape) != ((1, count), (count, 2)):
        raise ValueError("its arrays do not suit its cues")
    if not all(map(is_own_cue, model.cues)):
        raise ValueError("it holds what `teach` never writes")
    return model


class CueSpotter:
    """Follows one person's scores, window by window. They show one of a model's cues at a time."""

    def __init__(self, model: CueModel, person: int, first_seen: float) -> None:
        self._model, self._person, self._free_from = model, person, first_seen
        self._recent: deque[Array] = deque(maxlen=_STEADY)
        self._rose = np.full(len(model.cues), math.inf)  # Since when each score is above 0.
        self._shown: tuple[int, Detection] | None = None
        self._last_clear = first_seen

    def see(self, time: float, scores: Array) -> list[Detection]:
        self._recent.append(scores)
        self._rose = np.where(scores > 0, np.minimum(self._rose, time), math.inf)
        steady, found = np.mean(self._recent, axis=0), []
        if self._shown:
            index = self._shown[0]
            self._last_clear = time if scores[index] > 0 else self._last_clear
            if steady[index] >= _GO_ON:
                return []
            found = self.finish()
        best = int(steady.argmax())
        if len(self._recent) == _STEADY and steady[best] > _BEGIN and scores[best] > 0:
            start = max(float(self._rose[best] - self._model.leads[best, 0]), self._free_from)
            # The mean has only just passed its threshold, however plain the movement is.
            peak = max(float(each[best]) for each in self._recent)
            confidence = round(1 / (1 + math.exp(-2 * peak)), 2)
            begun = Detection(time, self._person, self._model.cues[best], start, confidence, True)
            self._shown, self._last_clear = (best, begun), time
            found.append(begun)
        return found

    def finish(self) -> list[Detection]:
        """The end of the cue that is going on, if one is."""
        if not self._shown:
            return []
        (index, begun), self._shown = self._shown, None
        end = max(self._last_clear - float(self._model.leads[index, 1]), begun.start + 0.1)
        self._free_from = end
        return [Detection(end, begun.person, begun.cue, begun.start, begun.confidence)]
