from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json, tell
from nodalong.cli.trial import EmotionModel, SettingsFile

if TYPE_CHECKING:
    from nodalong.api.replay import ReplayResult

app = typer.Typer()


@app.command()
def replay(
    recording: Annotated[Path, typer.Argument(help="A trial's .mcap file.")],
    perceive: Annotated[bool, typer.Option("--perceive", help="Start from the images.")] = False,
    dialog: Annotated[str | None, typer.Option(metavar="FILE", help="Another dialog.")] = None,
    settings: SettingsFile = None,
    model: EmotionModel = None,
    json: JsonFlag = False,
) -> None:
    """Decide again from a recording, and show what goes differently."""
    from nodalong.api.replay import replay

    result = replay(recording, perceive=perceive, dialog=dialog, settings=settings, model=model)
    if not result.complete:
        tell(f"{recording} was cut short, and is replayed as far as it goes.")
    if json:
        print_json(result)
    else:
        _describe(result)
    # A difference is what was asked for when something was changed, and a failure otherwise.
    raise typer.Exit(int(not (result.identical or dialog or settings or model)))


def _describe(result: "ReplayResult") -> None:
    if (first := result.first_difference) is None:
        typer.echo(f"Identical: all {result.decisions} decisions were reached again.")
        return
    typer.echo(first)
    if result.changes:
        typer.echo("\n".join(["\nTranscript (- recorded, + replayed):", *result.changes]))
