from pathlib import Path
from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json

app = typer.Typer()


@app.command()
def analyze(
    paths: Annotated[
        list[Path],
        typer.Argument(
            help="Videos, images, skeleton files, thermal sequences, head tracks or folders.",
            readable=False,
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder for the tables and the report.")],
    cropped: Annotated[
        bool, typer.Option("--cropped", help="Each still image is already one face.")
    ] = False,
    body: Annotated[
        bool, typer.Option("--body", help="Also find skeletons in videos, to judge gait. Slow.")
    ] = False,
    baseline: Annotated[
        Path | None, typer.Option(help="A neutral walk by the same person, to compare with.")
    ] = None,
    model: Annotated[
        list[Path] | None, typer.Option(help="A model made by `train` or `teach`. Repeatable.")
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The thresholds of cues.")
    ] = None,
    detector: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE.py:NAME", help="A detector of your own. Repeatable."),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(help="Frames a second, for files that have no times.")
    ] = None,
    joint_order: Annotated[
        str | None,
        typer.Option(
            help="Which joints a table's columns are: header, kinect, or a list of names."
        ),
    ] = None,
    transcribe: Annotated[
        bool, typer.Option("--transcribe", help="Also write what was said, into speech.csv.")
    ] = False,
    language: Annotated[
        str | None, typer.Option(help="The spoken language, such as en. Otherwise it is guessed.")
    ] = None,
    recogniser: Annotated[
        str | None, typer.Option(help="tiny, base, small (the default), or a folder of weights.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(help="Processes. Every core by default.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use Dask.")] = None,
    json: JsonFlag = False,
) -> None:
    """Measure head pose, smiles, cues, emotion and temperatures in files."""
    from nodalong.api.analyze import analyze
    from nodalong.core.errors import InputError

    result = analyze(
        paths,
        out,
        cropped=cropped,
        body=body,
        baseline=baseline,
        model=model,
        settings=settings,
        detectors=detector or (),
        rate=rate,
        joint_order=joint_order,
        transcribe=transcribe,
        language=language,
        recogniser=recogniser,
        jobs=jobs,
        scheduler=scheduler,
    )
    if json:
        print_json(result)
    elif result.files:
        typer.echo(result.report)
    if result.failed:
        raise typer.Exit(InputError.exit_status)
