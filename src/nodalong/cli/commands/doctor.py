from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json, tell
from nodalong.cli.rig import CameraSource, RigPath, RobotUrl
from nodalong.cli.trial import AnyModel, Out

if TYPE_CHECKING:
    from nodalong.api.doctor import Diagnosis

app = typer.Typer()

_STYLES = {"ok": "green", "warn": "yellow", "fail": "bold red"}


@app.command()
def doctor(
    dialog: Annotated[str, typer.Argument(help="A dialog file or a bundled name.")] = "greeting",
    rig: RigPath = None,
    robot: RobotUrl = None,
    camera: CameraSource = None,
    model: AnyModel = None,
    out: Out = Path("runs"),
    seconds: Annotated[float, typer.Option(min=0.5, max=600, help="To measure for.")] = 3.0,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the robot's services, rates and delays as JSON."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Check this machine and a rig, before the participant arrives."""
    from nodalong.api.doctor import doctor

    found = doctor(
        dialog,
        rig=rig,
        robot=robot,
        camera=camera,
        model=model,
        out=out,
        seconds=seconds,
        report=report,
    )
    if report:
        tell(f"Wrote {report}. It holds no images, sound, addresses or passwords.")
    if json:
        print_json(found)
    else:
        _print_table(found)
    raise typer.Exit(int(not found.ok))


def _print_table(diagnosis: "Diagnosis") -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table("Check", "", Column("Found, and what to do", overflow="fold"), box=None)
    for check in diagnosis.checks:
        remedy = Text(f"\n{check.remedy}" if check.remedy else "", "bold")
        status = Text(check.status, _STYLES[check.status])
        table.add_row(Text(check.name), status, Text(check.found) + remedy)
    Console().print(table)
