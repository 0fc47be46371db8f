"""Questionnaires: forms, the bundled ones, and checking a set of answers."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from numpy.random import Generator
from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, model_validator

from nodalong.core.errors import AnswerError, choice, unknown_name
from nodalong.files.paths import is_file
from nodalong.files.strict import Strict, folded, spelled
from nodalong.files.yaml import load_yaml
from nodalong.records.study.entries import Answers
from nodalong.studies.scoring import Choices, Item, Score

BUNDLED = Path(__file__).with_name("bundled")
UNWORDED = "PASTE "  # Begins the text of an item whose wording may not be shipped.
Given: TypeAlias = Mapping[str, object]


class Form(Strict):
    title: str = ""
    instructions: str = ""
    source: str = Field(default="", description="Whom to credit.")
    scale: Choices = Field(
        default={}, description="The choices of every item that has none of its own."
    )
    skip: str = Field(default="", description="The wording of a choice that gives no answer.")
    shuffle: bool = Field(default=False, description="Put the items in a new order each time.")
    imported: bool = Field(default=False, description="A survey tool asks it, and not nodalong.")
    items: dict[str, Item] = Field(min_length=1, max_length=500)
    scores: dict[str, Score] = {}

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        questions = self.questions
        for key, item in questions.items():
            if item.left and not item.span:
                raise ValueError(f"{key} is bipolar, so it needs a numbered scale")
            if item.expect is not None:
                item.read(f"{key}.expect", item.expect)
        for name, score in self.scores.items():
            if not (keys := score.keys(questions)):
                raise ValueError(f"the score {name} has no items")
            if (score.least or 0) > len(keys):
                raise ValueError(f"the score {name} has fewer items than its `least`")
            for key in keys:
                if key not in questions:
                    raise unknown_name("item", key, questions)
                if not (span := questions[key].span) or math.inf in map(abs, span):
                    raise ValueError(f"{key} needs numbered choices, or min and max, to be scored")
        return self

    @property
    def questions(self) -> dict[str, Item]:
        """The items as they are put."""
        return {key: item.on_scale(self.scale, self.skip) for key, item in self.items.items()}

    @property
    def unworded(self) -> list[str]:
        return [
            key
            for key, item in self.items.items()
            if any(text.startswith(UNWORDED) for text in (item.text, item.left, item.right))
        ]

    def in_order(self, rng: Generator) -> "Form":
        """With its items shuffled, if it asks for that."""
        if not self.shuffle:
            return self
        items = list(self.items.items())
        return self.model_copy(
            update={"items": dict(items[at] for at in rng.permutation(len(items)))}
        )

    def score_item(self, name: str) -> Item:
        """A score as a question, for when it was worked out elsewhere."""
        low, high = self.scores[name].span(self.questions)
        return Item(text=name, min=low, max=high)

    def scored(self, answers: Answers) -> Answers:
        """The scores that have enough answers."""
        questions = self.questions
        scores = {name: score.of(questions, answers) for name, score in self.scores.items()}
        return {name: score for name, score in scores.items() if score is not None}

    def only(self, names: Iterable[str]) -> "Form":
        """Without the other scores, or the items that serve only those."""
        kept = {(name := choice("score", n, self.scores)): self.scores[name] for n in names}
        used, wanted = (
            {key for score in scores.values() for key in score.keys(self.items)}
            for scores in (self.scores, kept)
        )
        items = {key: item for key, item in self.items.items() if key not in used - wanted}
        return self.model_copy(update={"items": items, "scores": kept})


def bundled_form(name: str) -> Path:
    files = {file.stem: file for file in sorted(BUNDLED.glob("forms/*.yaml"))}
    return files[choice("form", name, files)]


def bundled_forms() -> dict[str, Form]:
    return {file.stem: load_yaml(file, Form) for file in sorted(BUNDLED.glob("forms/*.yaml"))}


def _from_file(given: Any, info: ValidationInfo) -> Any:
    """A form may be a name or a file, or `use` one and change some of its keys."""
    if isinstance(given, str):
        path = (info.context or {}).get("folder", Path()) / given
        return load_yaml(path if is_file(path) or path.suffix else bundled_form(given), Form)
    if not isinstance(given, dict) or "use" not in map(folded, map(str, given)):
        return given
    own = {folded(str(key)): value for key, value in given.items()}
    form = _from_file(str(own.pop("use")), info)
    if only := own.pop("only", None):
        form = form.only(map(str, only if isinstance(only, list) else str(only).split(",")))
    base = form.model_dump()
    added = {k: base[k] | own[k] for k in ("items", "scores") if isinstance(own.get(k), dict)}
    return base | own | added


class UsedForm(BaseModel, extra="allow", defer_build=True):
    """Tells editors how a form may start from another. Any key of a form may follow."""

    use: str = Field(description="A bundled form, or a file.")
    only: list[str] | str = Field(default=[], description="The scores to keep.")


_AS_TYPED = BeforeValidator(_from_file, json_schema_input_type=Form | UsedForm | str)
Forms: TypeAlias = tuple[Annotated[Form, _AS_TYPED], ...]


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
        on_page = "Please answer the questions that are marked."
        raise AnswerError(f"no answer to {', '.join(missing)}.{scores}", on_page, missing)
    return answers


def answered(forms: Forms, given: Given, excused: Iterable[str] = ()) -> tuple[Answers, list[str]]:
    """As `completed`, with the items that still need an answer."""
    questions = questions_in(forms)
    answers = Answers()
    for typed, value in given.items():
        if (key := spelled(typed, questions)) not in questions:
            on_page = "The questionnaire has changed since this page was opened. Reload the page."
            raise AnswerError(str(unknown_name("question", typed, questions)), on_page)
        if value is not None and str(value).strip():
            answers[key] = questions[key].read(key, value)
    missing: list[str] = []
    for form in forms:
        if not (form.imported or is_settled(form, answers, excused)):
            missing += [k for k, item in form.items.items() if not (item.optional or k in answers)]
        for name, score in form.scored(answers).items():
            if not math.isclose(float(answers.setdefault(name, score)), float(score), abs_tol=0.05):
                raise AnswerError(
                    f"{name} is given as {answers[name]}, but its items make {score}",
                    f"The answers make a score of {score:g}. Correct or empty the marked score.",
                    [name],
                )
    return answers, missing


def is_settled(form: Form, answers: Given, excused: Iterable[str]) -> bool:
    return bool(form.scores) and form.scores.keys() <= {*answers, *excused}


def asked(forms: Forms) -> Forms:
    """Those that nodalong puts to people itself."""
    return tuple(form for form in forms if not form.imported)


def merged(forms: Forms, earlier: Answers | None, given: Given) -> dict[str, object]:
    """Later answers over earlier ones. A score that its items gave is worked out afresh."""
    questions, earlier = questions_in(forms), earlier or {}
    worked_out = {name for form in forms for name in form.scored(earlier)}
    kept = {key: value for key, value in earlier.items() if key in questions.keys() - worked_out}
    return kept | {spelled(k, questions): v for k, v in given.items() if v not in (None, "")}


def failed_checks(forms: Forms, answers: Answers | None) -> list[str]:
    questions = {key: item for form in forms for key, item in form.questions.items()}
    given = (answers or {}).items()
    return [key for key, answer in given if key in questions and questions[key].fails(answer)]
