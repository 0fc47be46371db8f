"""Face methods side by side on the same faces, and beside the rates that iCV published."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from nodalong.core.errors import InputError, choice
from nodalong.core.threads import one_blas_thread, one_opencv_thread
from nodalong.learning.dataset import Dataset, Example, label_of, labelled
from nodalong.learning.faces.icv import PUBLISHED
from nodalong.learning.faces.methods import METHODS
from nodalong.learning.harness import Harness, folds_of
from nodalong.learning.method import Method, Options
from nodalong.learning.registry import all_methods
from nodalong.learning.scores import Scores, score
from nodalong.learning.sources.loading import DataOptions, load_dataset
from nodalong.perception.emotion import DEFAULT_FACE, Episode, Judgement, Recogniser
from nodalong.perception.recognisers import default_face

log = logging.getLogger(__name__)

DEFAULT = "default-face"
_TIMED = 50  # Faces.


class ComparedMethod(msgspec.Struct, frozen=True):
    """One method's scores and cost.

    `cpu_ms` judges one frame of video, once the face tracker has found the face in it.
    """

    method: str
    uar: float
    interval: tuple[float, float] | None
    recalls: dict[str, float]
    cpu_ms: float


class Comparison(msgspec.Struct, frozen=True):
    """Methods compared on one data set.

    `published` is iCV's recall of each label, where the data is CK+ or JAFFE. The `split` is by
    file where people are unknown, and scores may then be too high.
    """

    data: str
    examples: int
    people: int
    split: Literal["person", "file"]
    methods: list[ComparedMethod]
    published: dict[str, float] | None


@one_blas_thread()
@one_opencv_thread()
def compare(
    data: str | Path,
    methods: Sequence[str] = (),
    *,
    labels: Sequence[str] = (),
    options: Mapping[str, object] | None = None,
    data_options: DataOptions | None = None,
    folds: int = 5,
    seed: int = 0,
) -> Comparison:
    """Cross-validate face `methods` on the same folds: by default the papers', and the default.

    Only examples of `labels` are used, which for CK+ and JAFFE default to those in iCV's table.
    The shipped model is scored as it is, choosing among those labels. Each of `options` goes to
    the methods that have it.
    """
    known = {n: m for n, m in all_methods().items() if m.recogniser.modality == "face"}
    asked = methods or [*(method.name for method in METHODS), DEFAULT]
    names = [*dict.fromkeys(choice("face method", name, [*known, DEFAULT]) for name in asked)]
    chosen = {name: known[DEFAULT_FACE if name == DEFAULT else name] for name in names}
    settings = _shared_out(options or {}, chosen)
    dataset = load_dataset(data, data_options, seed)
    published = PUBLISHED.get(dataset.name)
    present = {example.label for example in dataset.examples}
    shared = present & set(published or ())
    wanted = {choice("label", label_of(label), present) for label in labels}
    wanted = wanted or (shared if len(shared) > 1 else present)
    dataset = labelled(
        replace(dataset, examples=[e for e in dataset.examples if e.label in wanted])
    )

    features, samples = _measured(chosen, settings, dataset)
    parts, results = folds_of(dataset.examples, folds, seed), []
    for name, method in chosen.items():
        log.info("Scoring %s", name)
        if name == DEFAULT:
            recogniser = default_face()
            scores = _among_labels(recogniser, dataset.examples, features[name])
        else:
            harness = Harness(method, settings[name], dataset, seed, features[name])
            scores = score(dataset.examples, harness.cross_validate(parts))
            recogniser = method.recogniser(harness.fit())
        milliseconds = _milliseconds(recogniser, samples)
        results.append(
            ComparedMethod(name, scores.uar, scores.interval, scores.recalls, milliseconds)
        )
    return Comparison(
        dataset.name,
        len(dataset.examples),
        len(dataset.people),
        "person" if dataset.people_known else "file",
        results,
        published,
    )


def _shared_out(given: Mapping[str, object], methods: dict[str, Method]) -> dict[str, Options]:
    fields = {name: method.options.model_fields.keys() for name, method in methods.items()}
    every = {field for name, each in fields.items() if name != DEFAULT for field in each}
    values = {choice("option", key.replace("-", "_"), every): value for key, value in given.items()}
    return {
        name: method.configured({key: values[key] for key in values.keys() & fields[name]})
        for name, method in methods.items()
    }


def _measured(
    methods: dict[str, Method], options: dict[str, Options], dataset: Dataset
) -> tuple[dict[str, list[Any]], list[Episode]]:
    """Each method's features, from one reading of the files, and some faces to time them on."""
    settings = {name: each.model_dump(mode="json") for name, each in options.items()}
    features: dict[str, list[Any]] = {name: [] for name in methods}
    samples, missing = list[Episode](), 0
    for example in dataset.examples:
        episode = example.load()
        missing += episode.face is None
        if episode.face and len(samples) < _TIMED:
            samples.append(Episode(face=replace(episode.face, still=False)))
        for name, method in methods.items():
            features[name].append(method.recogniser.measure(episode, settings[name]))
    if not samples:
        hint = ". If each image is one, give --cropped" * dataset.real_people
        raise InputError(f"{dataset.name} shows no face{hint}")
    if missing:
        log.warning(
            "No face in %d of %d examples, which are misses", missing, len(dataset.examples)
        )
    return features, samples


def _among_labels(
    recogniser: Recogniser[Any], examples: Sequence[Example], features: Sequence[Any]
) -> Scores:
    labels = {example.label for example in examples}

    def narrowed(found: Any) -> Judgement:
        scores = recogniser.decide(found).scores
        scores = {label: p for label, p in scores.items() if label in labels} or scores
        return Judgement(max(scores, key=scores.__getitem__), scores)

    return score(examples, [None if found is None else narrowed(found) for found in features])


def _milliseconds(recogniser: Recogniser[Any], samples: Sequence[Episode]) -> float:
    recogniser.judge(samples[-1])  # The first call builds tables.
    start = time.process_time()
    for episode in samples:
        recogniser.judge(episode)
    return 1000 * (time.process_time() - start) / len(samples)
