"""Cross-validating the study's methods, leaving one participant out."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

from nodalong.core.errors import InputError, NodalongError
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.harness import Harness, folds_of
from nodalong.learning.method import Method, Options
from nodalong.learning.registry import method_named
from nodalong.learning.scores import Scores, score
from nodalong.learning.sources.study import dataset_of
from nodalong.reports.study.tidy import StudyData
from nodalong.runtime.parallel import run_all
from nodalong.studies.study import Study

MAX_FOLDS = 32  # Leaving one out takes time in the square of the number of people.


@dataclass(frozen=True)
class Validation:
    """One method's cross-validated scores.

    `hits` says of each trial whether it was judged rightly. `why_not` explains no score.
    """

    method: str
    modality: str
    options: dict[str, Any]
    scores: Scores | None = None
    hits: dict[str, bool] = field(default_factory=dict)
    folds: int = 0
    why_not: str = ""


def configured_methods(study: Study) -> list[tuple[Method, Options]]:
    try:
        methods = [(method_named(n.casefold()), o) for n, o in study.spec.analysis.methods.items()]
        return [(method, method.configured(given or {})) for method, given in methods]
    except InputError as error:
        raise InputError(f"{study.folder.file}, analysis: {error}") from None


def validate(data: StudyData, jobs: int | None) -> list[Validation]:
    """Each recording is read once, however many methods there are."""
    study = data.study
    analysis, methods = study.spec.analysis, configured_methods(study)
    if not methods:
        return []
    dataset = dataset_of(study.folder, data.audit, analysis.label, analysis.baseline)
    dataset = replace(dataset, examples=[example for example in dataset.examples if example.label])
    if len(dataset.people) < 2:
        reason = f"needs two participants with {analysis.label.replace('_', '-')} labels"
        reason += " and a baseline walk" * analysis.baseline
        return [_unscored(method, options, reason) for method, options in methods]
    people = [list(own) for _, own in groupby(dataset.examples, lambda example: example.person)]
    rows = [row for own in run_all(partial(_measure, methods), people, jobs=jobs) for row in own]
    tasks = [(*each, [row[index] for row in rows]) for index, each in enumerate(methods)]
    return list(run_all(partial(_validate, dataset, study.spec.seed), tasks, jobs=jobs))


def _measure(methods: list[tuple[Method, Options]], examples: list[Example]) -> list[list[Any]]:
    settings = [(method.recogniser, options.model_dump(mode="json")) for method, options in methods]
    episodes = (example.load() for example in examples)
    return [[kind.measure(episode, given) for kind, given in settings] for episode in episodes]


def _validate(dataset: Dataset, seed: int, task: tuple[Method, Options, list[Any]]) -> Validation:
    method, options, features = task
    if all(found is None for found in features):
        return _unscored(method, options, f"no trial has {method.recogniser.modality} evidence")
    folds = folds_of(dataset.examples, MAX_FOLDS, seed)
    try:
        judgements = Harness(method, options, dataset, seed, features).cross_validate(folds)
    except NodalongError as error:
        return _unscored(method, options, str(error))
    hits = {
        example.name: bool(j and max(j.scores, key=j.scores.__getitem__) == example.label)
        for example, j in zip(dataset.examples, judgements, strict=True)
    }
    scores = score(dataset.examples, judgements)
    return replace(_unscored(method, options, ""), scores=scores, hits=hits, folds=len(folds))


def _unscored(method: Method, options: Options, reason: str) -> Validation:
    settings = options.model_dump(mode="json")
    return Validation(method.name, method.recogniser.modality, settings, why_not=reason)
