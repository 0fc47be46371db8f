"""The arguments and options that the `study` commands share."""

from pathlib import Path
from typing import Annotated

import typer

from nodalong.core.errors import InputError

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes. One for each core by default.")]
Planted = Annotated[
    list[str] | None,
    typer.Option(
        "--effect", metavar="MEASURE:LEVEL=SDS", help="An effect, in place of the file's own."
    ),
]


def pairs_in(option: str, given: list[str] | None) -> dict[str, str]:
    parts = [text.partition("=") for text in given or []]
    for name, equals, _ in parts:
        if not equals:
            raise InputError(f"{option} {name}: write it as NAME=VALUE")
    return {name.strip(): value for name, _, value in parts}


def effects_in(given: list[str] | None) -> dict[str, dict[str, float]]:
    effects: dict[str, dict[str, float]] = {}
    for text in given or ():
        where, _, size = text.rpartition("=")
        try:
            measure, level = where.split(":", 1)
            effects.setdefault(measure.strip(), {})[level.strip()] = float(size.replace(",", "."))
        except ValueError:
            raise InputError(f"--effect {text}: write it as in trust:lively=0.5") from None
    return effects
