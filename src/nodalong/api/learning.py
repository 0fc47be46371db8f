"""Listing, fitting and evaluating the methods that judge emotion."""

import logging
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict, replace

from nodalong.core.errors import InputError, unknown_name
from nodalong.core.threads import one_blas_thread, one_opencv_thread
from nodalong.files.atomic import require_writable
from nodalong.files.models import Card, ModelFile, load_model, save_model
from nodalong.learning.dataset import Dataset
from nodalong.learning.depth.poses import PoseEvaluation, PoseHarness
from nodalong.learning.depth.sources import depth_dataset, meant
from nodalong.learning.harness import Harness, folds_of, measured
from nodalong.learning.method import Method, Options
from nodalong.learning.registry import all_methods, method_named
from nodalong.learning.scores import Scores, score
from nodalong.learning.sources.loading import DataOptions, load_dataset
from nodalong.learning.sources.study import note_model
from nodalong.perception.emotion import POSE, Judgement, Recogniser
from nodalong.perception.recognisers import (
    default_face,
    default_gait,
    default_pose,
    default_voice,
    load_recogniser,
)

log = logging.getLogger(__name__)

SHIPPED_MODELS: dict[str, Callable[[], Recogniser[Any]]] = {
    "default-face": default_face,
    "default-gait": default_gait,
    "default-pose": default_pose,
    "default-voice": default_voice,
}


class MethodInfo(msgspec.Struct, frozen=True):
    """A method, as `methods` lists it.

    `missing_extra` must be installed before the method can be fitted.
    """

    name: str
    modality: str
    summary: str
    options: dict[str, Any]
    missing_extra: str | None


class Evaluation(Scores, frozen=True):
    """How well a method recognises labels.

    `split` is by `person`, by `file` where people are unknown, or `none` for a fitted model.
    `seen_people` are those in the data whom such a model was fitted to.
    """

    method: str
    data: str
    simulated: bool
    examples: int
    people: int
    split: Literal["person", "file", "none"]
    folds: int
    seen_people: tuple[str, ...] = ()


class Trained(msgspec.Struct, frozen=True):
    """A model that `train` saved.

    `evaluation` is from cross-validation, and is None where the data is too small for it.
    """

    model: Path
    method: str
    labels: tuple[str, ...]
    simulated: bool
    uar: float | None
    evaluation: Evaluation | PoseEvaluation | None


def methods() -> list[MethodInfo]:
    """Every method, with its options' defaults, whether or not its extra is installed."""
    return [
        MethodInfo(
            m.name,
            m.recogniser.modality,
            m.summary,
            m.options().model_dump(mode="json"),
            m.missing_extra,
        )
        for m in all_methods().values()
    ]


@one_blas_thread()
@one_opencv_thread()
def train(
    method: str,
    data: str | Path | Dataset,
    out: str | Path,
    *,
    options: Mapping[str, object] | None = None,
    data_options: DataOptions | None = None,
    folds: int = 5,
    seed: int = 0,
) -> Trained:
    """Fit `method` to all of `data` and save it, with its cross-validated scores on its card.

    `out` may be a new file or an earlier model, and nothing else. `folds=0` skips the scores.
    """
    out = Path(out)
    _check_replaceable(out)
    chosen = method_named(method)
    settings = chosen.configured(options or {})
    dataset = _loaded(data, chosen.recogniser.modality, data_options, seed)
    harness = _harness(chosen, settings, dataset, seed)
    model = harness.fit()
    evaluation, scores = None, {}
    if folds:
        try:
            evaluation = _validated(harness, method, dataset, folds, seed)
            scores = (
                {f"uar_split_by_{evaluation.split}": evaluation.uar}
                if isinstance(evaluation, Evaluation)
                else {"error_deg_split_by_person": evaluation.error_deg}
            )
        except InputError as error:
            log.warning("The model has no scores. %s", error)
    words = ["nodalong", "train", method, dataset.name if data is dataset else str(data)]
    words += ["--out", out.name, "--seed", str(seed), *(data_options or DataOptions()).arguments()]
    words += [f"--option={name}={value}" for name, value in (options or {}).items()]
    card = replace(model.card, scores=scores, command=shlex.join(words))
    if out.exists():
        log.warning("Replacing the earlier model in %s", out)
    save_model(out, ModelFile(card, model.arrays))
    if dataset.study:
        note_model(dataset.study, out, card.people)
    uar = evaluation.uar if isinstance(evaluation, Evaluation) else None
    return Trained(out, method, card.labels, not card.real_data, uar, evaluation)


@one_blas_thread()
@one_opencv_thread()
def evaluate(
    method_or_model: str | Path,
    data: str | Path | Dataset,
    *,
    options: Mapping[str, object] | None = None,
    data_options: DataOptions | None = None,
    folds: int = 5,
    seed: int = 0,
) -> Evaluation | PoseEvaluation:
    """Cross-validate a method by person, or score a model file or a shipped model as it is.

    With as many `folds` as people, or more, one person is left out at a time. Head pose is
    scored in degrees.
    """
    name, known = str(method_or_model), all_methods()
    if name in known:
        settings = known[name].configured(options or {})
        dataset = _loaded(data, known[name].recogniser.modality, data_options, seed)
        harness = _harness(known[name], settings, dataset, seed)
        return _validated(harness, name, dataset, folds, seed)
    path = Path(name)
    if name not in SHIPPED_MODELS and not path.exists() and not path.suffix:
        raise unknown_name("method or model", name, [*known, *SHIPPED_MODELS])
    if options:
        raise InputError(f"options are for fitting a method, and {name} is already fitted")
    recogniser = SHIPPED_MODELS[name]() if name in SHIPPED_MODELS else load_recogniser(path)
    dataset = _loaded(data, recogniser.modality, data_options, seed)
    if recogniser.modality != POSE:
        return _as_fitted(recogniser, dataset)
    card = recogniser.model.card
    result = PoseHarness(known[card.method].configured(card.settings), dataset).score(
        recogniser.model
    )
    return replace(result, seen_people=_seen_people(card, dataset))


def _loaded(
    data: str | Path | Dataset, modality: str, options: DataOptions | None, seed: int
) -> Dataset:
    if isinstance(data, Dataset):
        return data
    data = meant(data, modality)
    posed = depth_dataset(data, seed) if modality == POSE else None  # It needs no labels.
    return posed or load_dataset(data, options, seed)


def _harness(
    method: Method, settings: Options, dataset: Dataset, seed: int
) -> Harness | PoseHarness:
    if method.recogniser.modality == POSE:
        return PoseHarness(settings, dataset, seed)
    return Harness(method, settings, dataset, seed)


def _validated(
    harness: Harness | PoseHarness, method: str, dataset: Dataset, folds: int, seed: int
) -> Evaluation | PoseEvaluation:
    if isinstance(harness, PoseHarness):
        return harness.cross_validate(folds)
    return cross_validated(harness, method, dataset, folds, seed)


def _check_replaceable(out: Path) -> None:
    require_writable(out.parent)
    if out.is_dir():
        raise InputError(f"--out {out} is a folder. Name a file, such as {out / 'model.npz'}")
    if out.exists() and out.stat().st_size:
        try:
            load_model(out)
        except InputError as error:
            raise InputError(f"--out {out} exists and is not a model. Name another.") from error


def cross_validated(
    harness: Harness, method: str, dataset: Dataset, folds: int, seed: int
) -> Evaluation:
    parts = folds_of(dataset.examples, folds, seed)
    if len(parts) < 2:
        raise InputError(
            f"{dataset.name}: cross-validation needs at least two people and two folds"
        )
    if not dataset.people_known:
        log.warning(
            "The data does not say whose every example is, so some are split by file. If a person "
            "has several files the score is too high: add a person column, or give --person."
        )
    result = _evaluation(method, dataset, harness.cross_validate(parts))
    return replace(result, split="person" if dataset.people_known else "file", folds=len(parts))


def _as_fitted(recogniser: Recogniser[Any], dataset: Dataset) -> Evaluation:
    card = recogniser.model.card
    if strange := sorted({example.label for example in dataset.examples} - set(card.labels)):
        log.warning("The model does not know %s, so those are misses", " or ".join(strange))
    seen = _seen_people(card, dataset)
    features = measured(type(recogniser), card.settings, dataset)
    judgements = [None if found is None else recogniser.decide(found) for found in features]
    result = _evaluation(card.method, dataset, judgements)
    # Guessing among the model's labels recalls nothing of a label that it does not know.
    known = 1 - len(strange) / len(result.recalls)
    return replace(result, seen_people=seen, chance=known / len(card.labels))


def _seen_people(card: Card, dataset: Dataset) -> tuple[str, ...]:
    """Those whom the model was fitted to, with a warning of whatever flatters its score."""
    fitted_to = {person.casefold() for person in card.people}
    seen = tuple(person for person in dataset.people if person.casefold() in fitted_to)
    if seen:
        log.warning(
            "The model was fitted to %d of these %d people (%s), so the score is too high",
            *(len(seen), len(dataset.people), ", ".join(seen[:5]) + ", …" * (len(seen) > 5)),
        )
    elif not (dataset.people_known and card.people):
        log.warning("People are not named, so the model may have been fitted to some of these")
    if not card.real_data:
        log.warning("The model was fitted to simulated people")
    return seen


def _evaluation(method: str, dataset: Dataset, judgements: list[Judgement | None]) -> Evaluation:
    return Evaluation(
        **asdict(score(dataset.examples, judgements)),
        method=method,
        data=dataset.name,
        simulated=not dataset.real_people,
        examples=len(dataset.examples),
        people=len(dataset.people),
        split="none",
        folds=0,
    )
