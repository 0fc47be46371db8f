"""What all classifiers share: their scores, and their arrays in a model file."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from nodalong.core.value import Array

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


Classifier = TypeVar("Classifier", bound="DataclassInstance")


def stored(name: str, classifier: "DataclassInstance") -> dict[str, Array]:
    return {f"{name}/{field.name}": getattr(classifier, field.name) for field in fields(classifier)}


def restored(kind: type[Classifier], name: str, arrays: Mapping[str, Array]) -> Classifier:
    return kind(**{field.name: arrays[f"{name}/{field.name}"] for field in fields(kind)})


def softmax(logs: Array) -> Array:
    odds = np.exp(logs - logs.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))
