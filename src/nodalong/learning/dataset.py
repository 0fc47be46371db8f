"""Labelled examples, whatever they were read from."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from nodalong.core.emotions import EMOTIONS, UNSURE
from nodalong.core.errors import InputError
from nodalong.perception.emotion import Episode

log = logging.getLogger(__name__)

_SYNONYMS = {
    "happiness": "happy",
    "joy": "happy",
    "anger": "angry",
    "sadness": "sad",
    "surprise": "surprised",
    "fear": "fearful",
    "disgust": "disgusted",
    UNSURE: "",
}


@dataclass(frozen=True, eq=False)
class Example:
    """One labelled piece of evidence.

    `load` reads the evidence when it is needed, so a data set need not fit in memory. Where
    `person` is unknown, examples with the same `kin`, or else `name`, stay in one fold.
    """

    name: str
    label: str
    person: str | None
    load: Callable[[], Episode]
    kin: str | None = None

    @property
    def group(self) -> str:
        if self.person:
            return f"person {self.person.casefold()}"
        return f"file {self.kin or self.name}"


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples to fit or evaluate on. `name` goes on the card of any model fitted to it."""

    name: str
    examples: Sequence[Example]
    real_people: bool = True
    study: Path | None = None  # Its folder, which keeps a list of the models for withdrawals.

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(sorted({e.group: e.person for e in self.examples if e.person}.values()))

    @property
    def people_known(self) -> bool:
        return all(example.person for example in self.examples)


def label_of(text: str) -> str:
    """A label as the project spells it. It is empty where none was given."""
    label = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(".\0")
    return _SYNONYMS.get(label, label)


def in_order(labels: Iterable[str]) -> tuple[str, ...]:
    """The distinct labels: emotions in their usual order, then any others."""
    found = set(labels)
    return (*(label for label in EMOTIONS if label in found), *sorted(found - set(EMOTIONS)))


def labelled(dataset: Dataset) -> Dataset:
    """Without the examples that have no label."""
    kept = [example for example in dataset.examples if example.label]
    if not kept:
        raise InputError(f"{dataset.name} holds no labelled examples")
    if dropped := len(dataset.examples) - len(kept):
        log.warning("Left out for want of a label: %d of %d", dropped, len(dataset.examples))
    counts = Counter(example.label for example in kept)
    log.info("%s: %s", dataset.name, ", ".join(f"{counts[n]} {n}" for n in in_order(counts)))
    return replace(dataset, examples=kept)


def with_neutral_baselines(dataset: Dataset) -> Dataset:
    """Each person's first neutral example becomes the baseline of their others, and leaves."""
    neutral = {e.group: e for e in reversed(dataset.examples) if e.person and e.label == "neutral"}
    if not neutral:
        raise InputError(f"--baseline: {dataset.name} has no neutral example of a known person")
    baselines = {group: cache(example.load) for group, example in neutral.items()}
    examples = [
        replace(e, load=partial(_against, e.load, baselines[e.group])) if e.group in neutral else e
        for e in dataset.examples
        if e is not neutral.get(e.group)
    ]
    return replace(dataset, examples=examples)


def _against(load: Callable[[], Episode], load_neutral: Callable[[], Episode]) -> Episode:
    return load().against(load_neutral())
