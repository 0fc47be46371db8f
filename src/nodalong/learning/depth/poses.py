"""Fitting and cross-validating head pose, which has angles where other methods have labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.geometry import Point
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.files.models import Card, ModelFile
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.depth.saleh import DMP_POSE
from nodalong.learning.harness import folds_of, measured
from nodalong.learning.method import Options, TrainingSet
from nodalong.perception.depth.recognisers import DmpPose

ANGLES = "yaw", "pitch", "roll"


@dataclass(frozen=True, eq=False)
class PosedExample(Example):
    """A head with a known pose.

    `angles` are true ones, in radians, all zero for an upright head that faces the lens.
    """

    angles: Point = (0.0, 0.0, 0.0)


class PoseEvaluation(msgspec.Struct, frozen=True):
    """Mean absolute errors in degrees, over the share of examples in which a head was `found`.

    `constant_deg` is the error of always answering with the middle pose, and `within_5_deg` is the
    share of heads whose three errors average less than that.
    """

    method: str
    data: str
    simulated: bool
    examples: int
    people: int
    split: Literal["person", "none"]
    folds: int
    found: float
    error_deg: float
    errors_deg: dict[str, float]
    within_5_deg: float
    constant_deg: float
    seen_people: tuple[str, ...] = ()


class PoseHarness:
    def __init__(self, options: Options, dataset: Dataset, seed: int = 0) -> None:
        angles = [e.angles for e in dataset.examples if isinstance(e, PosedExample)]
        if len(angles) < len(dataset.examples):
            raise InputError(f"{dataset.name} has no head angles. Give Biwi, or `simulated`.")
        self._options, self._dataset, self._seed = options, dataset, seed
        self._settings = options.model_dump(mode="json")
        self._angles = np.array(angles)
        self._features = measured(DmpPose, self._settings, dataset)

    def fit(self, rows: Iterable[int] | None = None) -> ModelFile:
        """A model of the given examples, or of all."""
        dataset = self._dataset
        usable = self._usable(range(len(dataset.examples)) if rows is None else rows)
        if len(usable) < 2:
            raise InputError(f"{dataset.name}: too few heads were found to fit a model")
        examples = [dataset.examples[row] for row in usable]
        people = np.array([example.group for example in examples])
        data = TrainingSet(
            [self._features[r] for r in usable], self._angles[usable], people, ANGLES
        )
        card = Card(
            method=DMP_POSE.name,
            data=dataset.name,
            terms="Those of the data" if dataset.real_people else "None: it is simulated",
            real_data=dataset.real_people,
            labels=ANGLES,
            people=Dataset("", examples).people,
            settings=self._settings,
        )
        return ModelFile(card, DMP_POSE.fit(data, self._options, stream(self._seed, "fit")))

    def cross_validate(self, count: int) -> PoseEvaluation:
        folds = folds_of(self._dataset.examples, count, self._seed)
        if len(folds) < 2:
            raise InputError(
                f"{self._dataset.name}: cross-validation needs at least two people and two folds"
            )
        everyone = set(range(len(self._features)))
        errors = [self._errors(self.fit(sorted(everyone - set(fold))), fold) for fold in folds]
        return self._scored(np.concatenate(errors), len(folds))

    def score(self, model: ModelFile) -> PoseEvaluation:
        """Of a model that was fitted with this harness's options."""
        return self._scored(self._errors(model, range(len(self._features))), 0)

    def _usable(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if self._features[row] is not None]

    def _errors(self, model: ModelFile, rows: Sequence[int]) -> Array:
        regressor, usable = DmpPose(model), self._usable(rows)
        read = np.reshape([regressor.angles(self._features[row]) for row in usable], (-1, 3))
        return np.asarray(np.degrees(abs(read - self._angles[usable])))

    def _scored(self, errors: Array, folds: int) -> PoseEvaluation:
        dataset, true = self._dataset, self._angles[self._usable(range(len(self._angles)))]
        return PoseEvaluation(
            method=DMP_POSE.name,
            data=dataset.name,
            simulated=not dataset.real_people,
            examples=len(dataset.examples),
            people=len(dataset.people),
            split="person" if folds else "none",
            folds=folds,
            found=len(errors) / len(dataset.examples),
            error_deg=float(errors.mean()),
            errors_deg=dict(zip(ANGLES, errors.mean(0).tolist(), strict=True)),
            within_5_deg=float((errors.mean(1) < 5).mean()),
            constant_deg=float(np.degrees(abs(true - np.median(true, axis=0))).mean()),
        )
