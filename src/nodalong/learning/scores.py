"""Unweighted average recall (UAR), with an interval that resamples whole people."""

from collections.abc import Sequence

import msgspec
import numpy as np

from nodalong.core.emotions import UNSURE
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.learning.dataset import Example, in_order
from nodalong.perception.emotion import Judgement

_RESAMPLES = 2000


class Scores(msgspec.Struct, frozen=True):
    """A recogniser's accuracy.

    Each example counts under its likeliest label, even if the recogniser said `unsure`. `confusion`
    has a row for each true label and a column for each answer, in the order of `labels`. Its last
    column counts examples with nothing to judge, which are misses. `interval` holds 95%, and is
    None for one person, or for people who all score the same, since resampling them says nothing.
    `definite` is the share not answered with `unsure`.
    """

    uar: float
    interval: tuple[float, float] | None
    accuracy: float
    chance: float
    definite: float
    labels: tuple[str, ...]
    recalls: dict[str, float]
    confusion: list[list[int]]


def score(examples: Sequence[Example], judgements: Sequence[Judgement | None]) -> Scores:
    answers = [max(j.scores, key=j.scores.__getitem__) if j else None for j in judgements]
    labels = in_order([*(example.label for example in examples), *filter(None, answers)])
    _, groups = np.unique([example.group for example in examples], return_inverse=True)
    counts = np.zeros((groups.max() + 1, len(labels), len(labels) + 1), int)
    for group, example, answer in zip(groups, examples, answers, strict=True):
        counts[group, labels.index(example.label), labels.index(answer) if answer else -1] += 1
    hits, totals = counts.diagonal(axis1=1, axis2=2), counts.sum(2)
    by_label = zip(labels, hits.sum(0).tolist(), totals.sum(0).tolist(), strict=True)
    recalls = {label: right / total for label, right, total in by_label if total}
    return Scores(
        uar=sum(recalls.values()) / len(recalls),
        interval=_interval(hits, totals),
        accuracy=float(hits.sum() / totals.sum()),
        chance=1 / len(labels),
        definite=sum(j is not None and j.label != UNSURE for j in judgements) / len(examples),
        labels=labels,
        recalls=recalls,
        confusion=counts.sum(0).tolist(),
    )


def _interval(hits: Array, totals: Array) -> tuple[float, float] | None:
    """The percentile bootstrap. Both arguments are (people, labels)."""
    rng = stream(0, "bootstrap")
    uars = []
    for _ in range(_RESAMPLES):
        drawn = np.bincount(rng.integers(len(hits), size=len(hits)), minlength=len(hits))
        right, total = drawn @ hits, drawn @ totals
        uars.append((right[total > 0] / total[total > 0]).mean())
    low, high = np.quantile(uars, (0.025, 0.975)).tolist()
    return (low, high) if high - low > 1e-9 else None
