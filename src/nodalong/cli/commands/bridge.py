from pathlib import Path
from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json, tell
from nodalong.hardware.bridge.keys import DEFAULT_PORT, LOOPBACK

app = typer.Typer()

_SENSOR_HELP = (
    "KIND, KIND:VALUE or NAME=KIND:VALUE, such as kinect, webcam:1 or thermal=optris:pi640.xml. "
    "With --rig, the name of one of its sensors. May be repeated."
)


@app.command()
def bridge(
    rig: Annotated[Path | None, typer.Option(help="Serve this rig file's sensors.")] = None,
    sensor: Annotated[list[str] | None, typer.Option(help=_SENSOR_HELP)] = None,
    host: Annotated[str, typer.Option(help="This machine's address. Needs --keys.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks one.")] = DEFAULT_PORT,
    keys: Annotated[Path | None, typer.Option(help="The file that the rig also has.")] = None,
    make_keys: Annotated[Path | None, typer.Option(help="Write new keys here, and exit.")] = None,
    json: JsonFlag = False,
) -> None:
    """Serve this machine's sensors to a rig on another, until Ctrl-C. Prints its address first."""
    import signal
    import threading

    from nodalong.api.bridge import bridge, make_bridge_keys

    def show(key: str, value: object) -> None:
        print_json({key: value}) if json else typer.echo(value)

    if make_keys:
        make_bridge_keys(make_keys)
        show("keys", make_keys)
        tell("Copy this file to the other machine, and keep it as you would a password.")
        return
    stop = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        # From a thread, as the handler may interrupt a wait that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    bridge(
        rig,
        sensor or (),
        host=host,
        port=port,
        keys=keys,
        ready=lambda url: show("url", url),
        stop=stop,
    )
