"""Failures that a user can meet. Each message names the cause and what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TypeVar

Name = TypeVar("Name", bound=str)


class NodalongError(Exception):
    """The root of every error that is reported as one line and not as a traceback.

    `on_page` is for a message that names options or keys. The console shows it instead.
    """

    exit_status = 1

    def __init__(self, *args: object, on_page: str = "") -> None:
        super().__init__(*args)
        self.on_page = on_page

    def __str__(self) -> str:
        """A message may quote a user's text, line breaks and all."""
        return " ".join(super().__str__().splitlines())


class InputError(NodalongError):
    """A file, name or setting that the user gave cannot be used."""

    exit_status = 2


class AnswerError(InputError):
    """A questionnaire cannot be taken as it was filled in. `questions` are the keys to mark."""

    def __init__(self, message: str, on_page: str = "", questions: Iterable[str] = ()) -> None:
        super().__init__(message, on_page=on_page)
        self.questions = list(questions)


class DamagedFileError(InputError):
    """A file that nodalong wrote can no longer be read. Work on other files can go on."""


class DeviceError(NodalongError):
    """A camera, robot or disk failed."""


class MissingExtraError(NodalongError):
    """An optional dependency is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return (
            f"{feature} needs the {extra} extra: install nodalong again with [{extra}] after "
            f'the wheel or the name, or run pip install ".[{extra}]" in a checkout'
        )


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """Answer a wrong name with the nearest and the valid ones."""
    choices = sorted(valid)
    nearest = get_close_matches(name, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = f"Choose from: {', '.join(choices)}" if choices else "There are none to choose from."
    return InputError(f"unknown {kind} {name!r}.{hint} {listed}")


def choice(kind: str, name: str, valid: Iterable[Name]) -> Name:
    """The valid name that the user typed, in whatever letter case."""
    by_spelling = {option.casefold(): option for option in valid}
    if (typed := name.strip().casefold()) not in by_spelling:
        raise unknown_name(kind, name, by_spelling.values())
    return by_spelling[typed]
