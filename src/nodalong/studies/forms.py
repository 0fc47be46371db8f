"""Questionnaires: their items, what counts as an answer, and scoring."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from nodalong.core.errors import InputError, unknown_name
from nodalong.files.strict import Strict, folded, spelled
from nodalong.files.yaml import load_yaml
from nodalong.records.study.entries import Answers

BUNDLED = Path(__file__).with_name("bundled")
MAX_ANSWER = 10_000
Given: TypeAlias = Mapping[str, object]


def _worded(choices: Any) -> Any:
    """A list of choices is worded as it is stored."""
    if not isinstance(choices, list):
        return choices
    return {name: name for name in (getattr(item, "text", str(item)) for item in choices)}


Choices: TypeAlias = Annotated[dict[str, str], BeforeValidator(_worded)]


class Item(Strict):
    """A choice if it has `choices`, a number if it has `min` or `max`, and otherwise free text."""

    text: str
    choices: Choices = Field(
        default={}, description="A list, or each stored value with its wording."
    )
    min: float | None = None
    max: float | None = None
    optional: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given

    @property
    def span(self) -> tuple[float, float] | None:
        """The lowest and highest answers, if answers are numbers."""
        if self.choices:
            values = [value for value in map(_number, self.choices) if value is not None]
            return (min(values), max(values)) if len(values) == len(self.choices) else None
        if self.min is None and self.max is None:
            return None
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )

    @property
    def hint(self) -> str:
        if self.choices:
            return ", ".join(
                k if k == text else f"{k} = {text}" for k, text in self.choices.items()
            )
        return "a number from {:g} to {:g}".format(*self.span) if self.span else "any text"

    def read(self, name: str, given: object) -> str | float:
        """An answer as it is stored. A choice may be given by its value or by its wording."""
        typed = str(given).strip()
        if len(typed) > MAX_ANSWER:
            raise InputError(f"{name}: the answer is over the limit of {MAX_ANSWER} characters")
        number = _number(typed)
        for value, wording in self.choices.items():
            same_number = number is not None and number == _number(value)
            if same_number or (number is None and folded(typed) in map(folded, (value, wording))):
                return float(value) if self.span else value
        if not self.choices and not self.span:
            return typed
        if self.choices or number is None or not self.span or not _within(number, self.span):
            raise InputError(f"{name}: {typed[:40]!r} is not an answer. Give {self.hint}.")
        return number


class Score(Strict):
    items: tuple[str, ...] = ()
    reversed: tuple[str, ...] = Field(
        default=(), description="Further items, counted from the other end."
    )
    combine: Literal["sum", "mean"] = "sum"


class Form(Strict):
    title: str = ""
    instructions: str = ""
    source: str = Field(default="", description="Whom to credit.")
    scale: Choices = Field(
        default={}, description="The choices of every item that has none of its own."
    )
    items: dict[str, Item] = Field(min_length=1, max_length=500)
    scores: dict[str, Score] = {}

    @model_validator(mode="after")
    def _scores_add_up(self) -> Self:
        questions = self.questions
        for name, score in self.scores.items():
            if not score.items + score.reversed:
                raise ValueError(f"the score {name} has no items")
            for key in (spelled(key, questions) for key in score.items + score.reversed):
                if key not in questions:
                    raise unknown_name("item", key, questions)
                if not (span := questions[key].span) or math.inf in map(abs, span):
                    raise ValueError(f"{key} needs numbered choices, or min and max, to be scored")
        return self

    @property
    def questions(self) -> dict[str, Item]:
        """The items, with the form's scale filled in."""
        return {
            key: item
            if item.choices or item.span
            else item.model_copy(update={"choices": self.scale})
            for key, item in self.items.items()
        }

    def score_item(self, name: str) -> Item:
        """A score as a question, for when it was worked out elsewhere."""
        questions = self.questions
        spans = {key: item.span or (0, 0) for key, item in questions.items()}
        score = self.scores[name]
        used = [spans[spelled(key, spans)] for key in score.items + score.reversed]
        count = len(used) if score.combine == "mean" else 1
        low, high = (sum(ends) / count for ends in zip(*used, strict=True))
        return Item(text=name, min=low, max=high)

    def scored(self, answers: Answers) -> Answers:
        """The scores whose items were all answered."""
        questions, scores = self.questions, Answers()
        for name, score in self.scores.items():
            plain, turned = (
                [spelled(k, questions) for k in s] for s in (score.items, score.reversed)
            )
            if all(key in answers for key in plain + turned):
                values = [float(answers[key]) for key in plain]
                values += [sum(questions[k].span or ()) - float(answers[k]) for k in turned]
                scores[name] = sum(values) / (len(values) if score.combine == "mean" else 1)
        return scores


def _from_file(given: Any, info: ValidationInfo) -> Any:
    if not isinstance(given, str):
        return given
    path = (info.context or {}).get("folder", Path()) / given
    bundled = [file.stem for file in BUNDLED.glob("*.yaml") if file.stem != "study"]
    if path.is_file() or path.suffix:
        return load_yaml(path, Form)
    if (name := spelled(given, bundled)) not in bundled:
        raise unknown_name("form", given, bundled)
    return load_yaml(BUNDLED / f"{name}.yaml", Form)


Forms: TypeAlias = tuple[Annotated[Form, BeforeValidator(_from_file)], ...]


def questions_in(forms: Iterable[Form]) -> dict[str, Item]:
    """All that can be given by name: items, and scores that were worked out elsewhere."""
    return {
        key: item
        for form in forms
        for key, item in (form.questions | {n: form.score_item(n) for n in form.scores}).items()
    }


def completed(forms: Forms, given: Given, excused: Iterable[str] = ()) -> Answers:
    """Checked answers with their scores. Scores that are given or `excused` spare their form."""
    answers, missing = answered(forms, given, excused)
    if missing:
        instead = [n for form in forms if form.items.keys() & missing for n in form.scores]
        scores = f" The score {' and '.join(instead)} will do for its items." if instead else ""
        raise InputError(f"no answer to {', '.join(missing)}.{scores}")
    return answers


def answered(forms: Forms, given: Given, excused: Iterable[str] = ()) -> tuple[Answers, list[str]]:
    """As `completed`, with the items that still need an answer."""
    questions = questions_in(forms)
    answers = Answers()
    for typed, value in given.items():
        if (key := spelled(typed, questions)) not in questions:
            raise unknown_name("question", typed, questions)
        if value is not None and str(value).strip():
            answers[key] = questions[key].read(key, value)
    missing: list[str] = []
    for form in forms:
        if not is_settled(form, answers, excused):
            missing += [k for k, item in form.items.items() if not (item.optional or k in answers)]
        for name, score in form.scored(answers).items():
            if not math.isclose(float(answers.setdefault(name, score)), float(score), abs_tol=0.05):
                raise InputError(f"{name} is given as {answers[name]}, but its items make {score}")
    return answers, missing


def is_settled(form: Form, answers: Given, excused: Iterable[str]) -> bool:
    return bool(form.scores) and form.scores.keys() <= {*answers, *excused}


def _within(number: float, span: tuple[float, float]) -> bool:
    return span[0] <= number <= span[1]


def _number(text: str) -> float | None:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
