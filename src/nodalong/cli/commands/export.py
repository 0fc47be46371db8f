from pathlib import Path
from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json

app = typer.Typer()


@app.command()
def export(
    recording: Annotated[Path, typer.Argument(help="A trial's .mcap file.")],
    out: Annotated[
        Path | None, typer.Option(help="A file, or a folder other than exports.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Write a trial's pictures, overlays and skeletons for Lichtblick, Foxglove or Rerun."""
    from nodalong.api.export import export_recording

    path = export_recording(recording, out)
    if json:
        print_json({"export": str(path)})
    else:
        typer.echo(path)
