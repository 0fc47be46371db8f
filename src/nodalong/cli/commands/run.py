from pathlib import Path
from typing import Annotated, Any

import typer

from nodalong.cli.output import JsonFlag, print_json
from nodalong.cli.rig import CameraSource, RigPath, RobotUrl
from nodalong.cli.trial import AnyModel, Out, Seed, SettingsFile, finish, show_line
from nodalong.core.errors import InputError

app = typer.Typer()


@app.command()
def run(
    dialog: Annotated[
        str | None, typer.Argument(help="A dialog file or a bundled name. Usually greeting.")
    ] = None,
    rig: RigPath = None,
    robot: RobotUrl = None,
    camera: CameraSource = None,
    protocol: Annotated[str, typer.Option(help="conversation or walk-up.")] = "conversation",
    out: Out = Path("runs"),
    seed: Seed = 0,
    settings: SettingsFile = None,
    emotion: Annotated[
        bool | None,
        typer.Option(help="Infer emotion. Otherwise only if the protocol or dialog uses it."),
    ] = None,
    model: AnyModel = None,
    keep_media: Annotated[
        bool, typer.Option("--keep-media", help="Store images and sound.")
    ] = False,
    recording: Annotated[bool, typer.Option(help="Write a recording and a report.")] = True,
    continuous: Annotated[
        bool, typer.Option("--continuous", help="Serve one visitor after another, until Ctrl-C.")
    ] = False,
    visitors: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Run continuously, for so many.")
    ] = None,
    mute: Annotated[bool, typer.Option("--mute", help="Keep the simulated Pepper quiet.")] = False,
    json: JsonFlag = False,
) -> None:
    """Hold a dialog in real time. With no camera, robot or rig, cues come from the keyboard."""
    from nodalong.api import run as api

    if keep_media and not recording:
        raise InputError("--keep-media needs a recording, so leave out --no-recording")
    if keep_media and (continuous or visitors):
        raise InputError("--continuous never stores visitors' images, so leave out --keep-media")
    given: dict[str, Any] = {
        "rig": rig,
        "robot": robot,
        "camera": camera,
        "protocol": protocol,
        "out": out if recording else None,
        "seed": seed,
        "settings": settings,
        "emotion": emotion,
        "model": model,
        "aloud": not mute,
        "show": show_line,
    }
    if not (continuous or visitors):
        finish(api.run(dialog, keep_media=keep_media, **given), json)
    day = api.open_day(dialog, visitors=visitors, **given)
    if json:
        print_json(day)
    else:
        endings = "".join(f", {count} {name}" for name, count in day.outcomes.items())
        typer.echo(f"\nVisitors: {day.visitors}{endings}. Reconnections: {day.reconnections}.")
