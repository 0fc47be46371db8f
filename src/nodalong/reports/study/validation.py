"""Cross-validating the study's methods, leaving one participant out."""

from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from nodalong.core.errors import InputError, NodalongError
from nodalong.learning.dataset import Dataset
from nodalong.learning.harness import Harness, folds_of
from nodalong.learning.method import Method, Options
from nodalong.learning.registry import method_named
from nodalong.learning.scores import Scores, score
from nodalong.learning.sources.episodes import in_recorded
from nodalong.learning.sources.study import RecordedTrial, dataset_of
from nodalong.perception.emotion import Judgement
from nodalong.records.recording.reader import Recording
from nodalong.reports.study.readings import TrialReading, reading_of, whole_entries
from nodalong.reports.study.tidy import StudyData
from nodalong.runtime.parallel import run_all
from nodalong.studies.study import Study

MAX_FOLDS = 32  # Leaving one out takes time in the square of the number of people.
_SHARES = 4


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


def read_and_validate(data: StudyData, jobs: int | None) -> list[Validation]:
    """Give `data` its readings, and score the methods. Each recording is read only once."""
    study = data.study
    analysis, methods = study.spec.analysis, configured_methods(study)
    if not (methods and data.trials):
        data.read_recordings(jobs)
        return []
    dataset = dataset_of(study.folder, data.audit, analysis.label, analysis.baseline)
    dataset = replace(dataset, examples=[example for example in dataset.examples if example.label])
    if len(dataset.people) < 2:
        reason = f"needs two participants with {analysis.label.replace('_', '-')} labels"
        reason += " and a baseline walk" * analysis.baseline
        data.read_recordings(jobs)
        return [_unscored(method, options, reason) for method, options in methods]
    loads = (example.load for example in dataset.examples)
    labelled = {load.recording: load for load in loads if isinstance(load, RecordedTrial)}
    paths = data.recordings
    people = [
        [(path, labelled.get(path)) for path in own]
        for _, own in groupby(paths, lambda path: path.parent)
    ]
    measure = partial(_measure, methods, analysis.least_seen)
    read = [each for own in run_all(measure, people, jobs=jobs) for each in own]
    data.keep_readings([reading for reading, _ in read])
    features = {path: row for path, (_, row) in zip(paths, read, strict=True)}
    rows = [features[path] for path in labelled]
    measured = [(*each, [row[index] for row in rows]) for index, each in enumerate(methods)]
    folds = folds_of(dataset.examples, MAX_FOLDS, study.spec.seed)
    # Each method's folds are shared out, so that the slowest method does not keep the cores idle.
    tasks = [(*each, folds[first::_SHARES]) for each in measured for first in range(_SHARES)]
    import_module("sklearn.tree")  # Most of a second, which each copied worker would repeat.
    judged = iter(list(run_all(partial(_judge, dataset, study.spec.seed), tasks, jobs=jobs)))
    return [_scored(*each, dataset, len(folds), list(islice(judged, _SHARES))) for each in methods]


def _measure(
    methods: list[tuple[Method, Options]],
    least_seen: float,
    trials: list[tuple[Path, RecordedTrial | None]],
) -> list[tuple[TrialReading, list[Any]]]:
    """Each trial's reading, and each method's features if it is an example."""
    settings = [(method.recogniser, options.model_dump(mode="json")) for method, options in methods]
    found = []
    for path, example in trials:
        entries, features = list(whole_entries(recording := Recording(path))), []
        if example:
            episode = example.measured(in_recorded(item for _, item in entries))
            features = [kind.measure(episode, given) for kind, given in settings]
        found.append((reading_of(recording.header, entries, least_seen), features))
    return found


def _judge(
    dataset: Dataset, seed: int, task: tuple[Method, Options, list[Any], list[list[int]]]
) -> list[Judgement | None] | str:
    """A judgement for each example in these folds, or else why there are none."""
    method, options, features, folds = task
    if all(found is None for found in features):
        return f"no trial has {method.recogniser.modality} evidence"
    try:
        return Harness(method, options, dataset, seed, features).cross_validate(folds)
    except NodalongError as error:
        return str(error)


def _scored(
    method: Method,
    options: Options,
    dataset: Dataset,
    folds: int,
    shares: list[list[Judgement | None] | str],
) -> Validation:
    if why_not := next((share for share in shares if isinstance(share, str)), ""):
        return _unscored(method, options, why_not)
    judgements = [next(filter(None, each), None) for each in zip(*shares, strict=True)]
    hits = {
        example.name: bool(j and max(j.scores, key=j.scores.__getitem__) == example.label)
        for example, j in zip(dataset.examples, judgements, strict=True)
    }
    scores = score(dataset.examples, judgements)
    return replace(_unscored(method, options, ""), scores=scores, hits=hits, folds=folds)


def _unscored(method: Method, options: Options, reason: str) -> Validation:
    settings = options.model_dump(mode="json")
    return Validation(method.name, method.recogniser.modality, settings, why_not=reason)
