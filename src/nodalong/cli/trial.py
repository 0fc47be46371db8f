"""Options and printing that `demo`, `run` and `replay` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from nodalong.cli.output import print_json, tell

if TYPE_CHECKING:
    from nodalong.api.trial import TrialResult

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the recording and report.")]
Seed = Annotated[int, typer.Option(min=0, help="Fixes everything that is random.")]
SettingsFile = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="Thresholds and variables.")
]
EmotionModel = Annotated[
    Path | None, typer.Option("--model", metavar="FILE", help="Another emotion model.")
]
AnyModel = Annotated[
    Path | None,
    typer.Option("--model", metavar="FILE", help="Another emotion model, or one made by `teach`."),
]


def show_line(line: object) -> None:
    tell(str(line))


def finish(result: "TrialResult", json: bool) -> NoReturn:
    if json:
        print_json(result)
    elif result.recording:
        typer.echo(f"\nRecording: {result.recording}\nReport:    {result.report}")
    raise typer.Exit(int(result.failed))
