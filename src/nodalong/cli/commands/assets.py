from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json

app = typer.Typer()


@app.command()
def assets(
    recogniser: Annotated[
        list[str] | None, typer.Option(help="Also a speech model: tiny, base or small. Repeatable.")
    ] = None,
    voices: Annotated[
        bool, typer.Option("--voices", help="Also simulated speakers' voices.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Fetch the networks and meshes now, and print the folder that holds them."""
    from nodalong.api.assets import assets

    folder = assets(recogniser or (), voices=voices)
    if json:
        print_json({"folder": folder})
    else:
        typer.echo(folder)
