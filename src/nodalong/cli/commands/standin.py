import os
import signal
import threading
from pathlib import Path
from typing import Annotated

import typer

from nodalong.cli.output import tell

app = typer.Typer()

_CABLE_MBPS = 1000.0


@app.command()
def standin(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 9559,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="Play this scenario's people.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes who the people are.")] = 0,
    bridge_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Serve the room's Kinect and thermal camera here."),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add a line of JSON for each call.")
    ] = None,
    bandwidth: Annotated[
        float | None, typer.Option(metavar="MBPS", help="Of the link. Pepper's Wi-Fi has about 12.")
    ] = None,
    delay: Annotated[float, typer.Option(metavar="SECONDS", help="Of the link, each way.")] = 0.0,
    jitter: Annotated[float, typer.Option(metavar="SECONDS", help="Mean extra delay.")] = 0.0,
    fault: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND[,KEY=VALUE]", help="Such as hot_joints,start=5. Repeatable."),
    ] = None,
    naoqi: Annotated[str, typer.Option(metavar="2.5|2.9", help="2.9 lacks services.")] = "2.5",
    without: Annotated[
        list[str] | None, typer.Option(metavar="SERVICE[.METHOD]", help="Leave it out. Repeatable.")
    ] = None,
) -> None:
    """Serve a simulated Pepper over qi, and print its address, then the bridge's."""
    from nodalong.api.standin import standin

    over = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: over.set())
    faults = [_fault(text) for text in fault or ()]
    if bandwidth is not None or delay or jitter:
        link = {"bandwidth_mbps": _CABLE_MBPS if bandwidth is None else bandwidth, "jitter": jitter}
        faults.append({"kind": "slow_link", "delay": delay, **link})
    with standin(
        port,
        scenario=scenario,
        seed=seed,
        bridge_port=bridge_port,
        calls=log,
        faults=faults,
        naoqi=naoqi,
        without=without or (),
    ) as serving:
        typer.echo("\n".join(filter(None, (serving.url, serving.bridge))))
        tell(f"Try: nodalong run --robot {serving.url}\nCtrl-C stops the stand-in.")
        while not over.wait(0.2):  # The signal may land on one of qi's threads, and wake nothing.
            pass
    os._exit(0)  # qi's threads cannot be joined, and one may still be preparing the renderer.


def _fault(text: str) -> dict[str, object]:
    kind, *settings = text.split(",")
    pairs = (setting.partition("=") for setting in settings)
    return {"kind": kind.strip(), **{key.strip(): value.strip() for key, _, value in pairs}}
