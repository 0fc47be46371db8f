import queue
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from nodalong.cli.output import tell
from nodalong.cli.rig import CameraSource, RigPath, RobotUrl
from nodalong.cli.trial import AnyModel, Seed, SettingsFile

app = typer.Typer()


@app.command()
def console(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A study, or a folder of recordings.")
    ],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    browse: Annotated[bool, typer.Option("--open/--no-open", help="Open a browser.")] = True,
    dialog: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="The dialog to run.")
    ] = None,
    rig: RigPath = None,
    robot: RobotUrl = None,
    camera: CameraSource = None,
    protocol: Annotated[str | None, typer.Option(help="conversation or walk-up.")] = None,
    settings: SettingsFile = None,
    model: AnyModel = None,
    seed: Seed = 0,
    keep_media: Annotated[
        bool, typer.Option("--keep-media", help="Store images and sound.")
    ] = False,
) -> None:
    """Run and review trials in the browser, and print the link.

    The options from --dialog on are as for `run`. A study takes them from its own file.
    """
    from nodalong.console.desk import RunOptions
    from nodalong.console.server import serve_console
    from nodalong.runtime.interrupt import signals_call

    options = RunOptions(dialog, rig, robot, camera, protocol, settings, model, seed, keep_media)
    reasons: queue.SimpleQueue[str] = queue.SimpleQueue()  # Its `put` is safe in a signal handler.
    with signals_call(reasons.put), serve_console(folder, port, options) as serving:
        typer.echo(serving.url)
        tell("Whoever has this link can run the robot and see the data. Ctrl-C ends the console.")
        if browse:  # A browser that runs in the terminal would never return.
            threading.Thread(target=webbrowser.open, args=(serving.url,), daemon=True).start()
        while True:
            with suppress(queue.Empty):  # A signal may land on another thread, and wake nothing.
                serving.desk.close(reasons.get(timeout=0.2))
                return
