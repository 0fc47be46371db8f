"""How simulated people fill in forms."""

from collections.abc import Callable, Collection
from math import sqrt
from statistics import fmean

import numpy as np

from nodalong.records.study.entries import Answers
from nodalong.studies.forms import Form, Forms
from nodalong.studies.scoring import SKIPPED, Item

# Guesses, as shares of an item's range: the SD of what a score measures, and each item's own noise.
_SPREAD, _NOISE = 0.14, 0.1


def made_up(forms: Forms, rng: np.random.Generator) -> Answers:
    """Answers at random, for every item that must be answered. Attention checks are passed."""
    items = {key: item for form in forms for key, item in form.questions.items()}
    return {key: _any_answer(item, rng) for key, item in items.items() if not item.optional}


def rated(
    form: Form,
    planted: Collection[str],
    standing: Callable[[str, float], float],
    rng: np.random.Generator,
) -> Answers:
    """Answers to the items that are in a score or are `planted`, which agree as real items do.

    `standing` gives a score's true value in SDs. Its second argument is the gain that an effect
    needs, to keep its size in spite of the items' noise.
    """
    questions, leanings = form.questions, dict[str, list[float]]()
    scales = {key: {key: False} for key in planted if key in questions}
    scales |= {name: score.keys(questions) for name, score in form.scores.items()}
    for name, keys in scales.items():
        noise = fmean(_NOISE**2 + _step(questions[key]) ** 2 / 12 for key in keys) / len(keys)
        rescale = form.scores[name].rescale if name in form.scores else None
        value = standing(name, sqrt(1 + noise / _SPREAD**2))
        value *= -1 if rescale and rescale[0] > rescale[1] else 1
        for key, turned in keys.items():
            leanings.setdefault(key, []).append(-value if turned else value)
    return {
        key: _nearest(questions[key], 0.5 + _SPREAD * fmean(own) + rng.normal(0, _NOISE))
        for key, own in leanings.items()
    }


def _range(item: Item) -> tuple[float, float]:
    assert item.span is not None
    if item.choices:
        return item.span
    low = item.min if item.min is not None else min(item.span[1], 0)
    return low, item.max if item.max is not None else low + 10


def _step(item: Item) -> float:
    return 1 / max(len(item.choices) - 1, 1) if item.choices else 0.0


def _nearest(item: Item, share: float) -> float:
    low, high = _range(item)
    value = low + (high - low) * min(max(share, 0.0), 1.0)
    options = [float(item.read("", key)) for key in item.choices if key != SKIPPED]
    return min(options, key=lambda option: abs(option - value), default=min(round(value, 2), high))


def _any_answer(item: Item, rng: np.random.Generator) -> str | float:
    if item.expect is not None:
        return item.expect
    if choices := [key for key in item.choices if key != SKIPPED]:
        return choices[rng.integers(len(choices))]
    if not item.span:
        return "simulated"
    low, high = _range(item)
    return float(np.clip(round(rng.uniform(low, high)), low, high))
