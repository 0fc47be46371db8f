"""A questionnaire's items, what counts as an answer to one, and how scores are made."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from nodalong.core.errors import AnswerError
from nodalong.files.strict import Strict, folded, spelled
from nodalong.records.study.entries import Answers

MAX_ANSWER = 10_000
SKIPPED = "skipped"  # What is stored for a choice such as "does not fit".


def _worded(choices: Any) -> Any:
    """A list of choices is worded as it is stored."""
    if not isinstance(choices, list):
        return choices
    return {name: name for name in (getattr(item, "text", str(item)) for item in choices)}


Choices: TypeAlias = Annotated[dict[str, str], BeforeValidator(_worded)]


class Item(Strict):
    """A choice if it has `choices`, a number if it has `min` or `max`, and otherwise free text."""

    text: str = ""
    choices: Choices = Field(
        default={}, description="A list, or each stored value with its wording."
    )
    min: float | None = None
    max: float | None = None
    optional: bool = False
    left: str = Field(default="", description="A bipolar item's word for the first choice.")
    right: str = Field(default="", description="And for the last.")
    expect: str | None = Field(default=None, description="Makes it an attention check.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_worded(self) -> Self:
        if bool(self.left) != bool(self.right) or not (self.text or self.left):
            raise ValueError("an item needs `text`, or both `left` and `right`")
        return self

    def on_scale(self, scale: Choices, skip: str) -> "Item":
        """As it is put: with its form's scale, the poles at its ends, and any way to skip it."""
        choices = dict(self.choices if self.choices or self.span else scale)
        if self.left and choices:
            for key, pole in (
                (next(iter(choices)), self.left),
                (next(reversed(choices)), self.right),
            ):
                choices[key] = f"{key} {pole}"
        if skip and choices and self.expect is None:
            choices[SKIPPED] = skip
        poles = f"{self.left} … {self.right}" if self.left else ""
        text = f"{self.text} ({poles})" if self.text and poles and not choices else self.text
        return self.model_copy(update={"choices": choices, "text": text or poles})

    @property
    def span(self) -> tuple[float, float] | None:
        """The lowest and highest answers, if answers are numbers."""
        if keys := [key for key in self.choices if key != SKIPPED]:
            values = [value for value in map(_number, keys) if value is not None]
            return (min(values), max(values)) if len(values) == len(keys) else None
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
                text if text.partition(" ")[0] == k or k == text else f"{k} = {text}"
                for k, text in self.choices.items()
            )
        return "a number from {:g} to {:g}".format(*self.span) if self.span else "any text"

    def read(self, name: str, given: object) -> str | float:
        """An answer as it is stored. A choice may be given by its value or by its wording."""
        # A browser can send half of an emoji, which no file can store.
        typed = str(given).strip().encode(errors="replace").decode()
        if len(typed) > MAX_ANSWER:
            raise self._refusal(name, f"the answer is over the limit of {MAX_ANSWER} characters")
        number = _number(typed)
        for value, wording in self.choices.items():
            words = map(folded, (value, wording, wording.removeprefix(f"{value} ")))
            same_number = number is not None and number == _number(value)
            if same_number or (number is None and folded(typed) in words):
                return float(value.replace(",", ".")) if self.span and value != SKIPPED else value
        if not self.choices and not self.span:
            return typed
        span = self.span
        if self.choices or number is None or not span or not span[0] <= number <= span[1]:
            raise self._refusal(name, f"{typed[:40]!r} is not an answer. Give {self.hint}.")
        return number

    def _refusal(self, name: str, problem: str) -> AnswerError:
        return AnswerError(f"{name}: {problem}", f"“{self.text}”: {problem}", [name])

    def fails(self, answer: str | float) -> bool:
        """Whether this is an attention check, and the answer is not the one asked for."""
        if self.expect is None:
            return False
        return folded(str(answer)) != folded(str(self.read("expect", self.expect)))


class Score(Strict):
    items: tuple[str, ...] = ()
    reversed: tuple[str, ...] = Field(
        default=(), description="Further items, counted from the other end."
    )
    combine: Literal["sum", "mean"] = "sum"
    rescale: tuple[float, float] | None = Field(
        default=None, description="What the lowest and the highest score become."
    )
    least: int | None = Field(
        default=None, ge=1, description="The fewest answers that give a score. All, by default."
    )

    def keys(self, questions: Mapping[str, Item]) -> dict[str, bool]:
        """Its items, and whether each is reversed."""
        turned = {spelled(key, questions): True for key in self.reversed}
        return {spelled(key, questions): False for key in self.items} | turned

    def keyed(self, questions: Mapping[str, Item], answers: Answers) -> list[float]:
        """Each item's answer, turned round if it is reversed, or NaN."""
        values = []
        for key, turned in self.keys(questions).items():
            value = answer if isinstance(answer := answers.get(key), float) else math.nan
            values.append(sum(questions[key].span or ()) - value if turned else value)
        return values

    def span(self, questions: Mapping[str, Item]) -> tuple[float, float]:
        low, high = self.rescale or self._raw_span(questions)
        return min(low, high), max(low, high)

    def of(self, questions: Mapping[str, Item], answers: Answers) -> float | None:
        """A missing answer counts as the mean of the others, if there are at `least` so many."""
        keyed = self.keyed(questions, answers)
        given = [value for value in keyed if not math.isnan(value)]
        if len(given) < (self.least or len(keyed)):
            return None
        raw = self._combined(given + [fmean(given)] * (len(keyed) - len(given)))
        if not self.rescale:
            return raw
        (low, high), (new_low, new_high) = self._raw_span(questions), self.rescale
        return new_low + (raw - low) * (new_high - new_low) / ((high - low) or 1)

    def _combined(self, values: Sequence[float]) -> float:
        return sum(values) / (len(values) if self.combine == "mean" else 1)

    def _raw_span(self, questions: Mapping[str, Item]) -> tuple[float, float]:
        spans = (questions[key].span or (0, 0) for key in self.keys(questions))
        low, high = map(self._combined, zip(*spans, strict=True))
        return low, high


def _number(text: str) -> float | None:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
