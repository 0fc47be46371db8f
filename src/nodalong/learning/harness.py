"""Fitting and cross-validating any method, with no person on both sides of a split."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from nodalong.core.errors import InputError, MissingExtraError
from nodalong.core.seeds import stream
from nodalong.files.models import Card, ModelFile
from nodalong.learning.dataset import Dataset, Example, in_order
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.perception.emotion import Judgement, Recogniser

log = logging.getLogger(__name__)


class Harness:
    """Measures a data set once, then fits a method to all of it or to any part."""

    def __init__(
        self,
        method: Method,
        options: Options,
        dataset: Dataset,
        seed: int = 0,
        features: Sequence[Any] = (),
    ) -> None:
        """`features` are each example's, if they have been measured already."""
        if extra := method.missing_extra:
            raise MissingExtraError(f"Fitting {method.name}", extra)
        self._method, self._options, self._dataset, self._seed = method, options, dataset, seed
        self._settings = options.model_dump(mode="json")
        self._features = features or measured(method.recogniser, self._settings, dataset)

    def fit(self, rows: Iterable[int] | None = None) -> ModelFile:
        """A model of the given examples, or of all."""
        everything = self._dataset.examples
        rows = range(len(everything)) if rows is None else rows
        usable = [row for row in rows if self._features[row] is not None]
        examples = [everything[row] for row in usable]
        labels = in_order(example.label for example in examples)
        if len(labels) < 2:
            raise InputError(
                f"{self._dataset.name}: fitting needs two labels or more, and the examples to fit "
                f"have {len(labels)}. Each label should come from several people."
            )
        data = TrainingSet(
            [self._features[row] for row in usable],
            np.array([labels.index(example.label) for example in examples]),
            np.array([example.group for example in examples]),
            labels,
        )
        card = Card(
            method=self._method.name,
            data=self._dataset.name,
            terms="Those of the data" if self._dataset.real_people else "None: it is simulated",
            real_data=self._dataset.real_people,
            labels=labels,
            people=Dataset("", examples).people,
            settings=self._settings,
        )
        return ModelFile(card, self._method.fit(data, self._options, stream(self._seed, "fit")))

    def cross_validate(self, folds: Sequence[Sequence[int]]) -> list[Judgement | None]:
        """Each example, judged by a model that was fitted to the other folds."""
        judgements: list[Judgement | None] = [None] * len(self._features)
        for fold in folds:
            model = self.fit(sorted(set(range(len(judgements))) - set(fold)))
            recogniser = self._method.recogniser(model)
            for row in fold:
                if self._features[row] is not None:
                    judgements[row] = recogniser.decide(self._features[row])
        return judgements


def measured(
    recogniser: type[Recogniser[Any]], settings: Mapping[str, Any], dataset: Dataset
) -> list[Any]:
    """Each example's features, or None where it has no evidence of the recogniser's modality."""
    features = [recogniser.measure(example.load(), settings) for example in dataset.examples]
    empty = [e for e, found in zip(dataset.examples, features, strict=True) if found is None]
    if len(empty) == len(features):
        hint = ". For images that are each one face, give --cropped" * (
            recogniser.modality == "face" and dataset.real_people
        )
        raise InputError(
            f"{dataset.name} has no {recogniser.modality} evidence in any example{hint}"
        )
    if empty:
        log.warning(
            "No %s evidence in %d of %d examples, such as %s. They are not fitted, and are misses.",
            *(recogniser.modality, len(empty), len(features), empty[0].name),
        )
    return features


def folds_of(examples: Sequence[Example], count: int, seed: int) -> list[list[int]]:
    """Deal whole people into at most `count` folds, so that each has its share of every label."""
    groups: dict[str, list[int]] = {}
    for row, example in enumerate(examples):
        groups.setdefault(example.group, []).append(row)
    people = [groups[name] for name in stream(seed, "folds").permutation(sorted(groups))]
    people.sort(key=lambda rows: sorted(Counter(examples[row].label for row in rows).items()))
    count = min(count, len(people))
    return [[row for rows in people[fold::count] for row in rows] for fold in range(count)]
