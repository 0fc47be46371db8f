from pathlib import Path
from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json

app = typer.Typer()

Names = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="LABEL=CUE", help="Give a label another name. Repeatable."),
]


@app.command()
def agreement(
    first: Annotated[
        Path, typer.Argument(help="What is checked: a video, cues.csv, a recording or a coding.")
    ],
    second: Annotated[
        Path, typer.Argument(help="The reference: an ELAN or BORIS file, or a folder of them.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the results.")] = Path("agreement"),
    names: Names = None,
    label: Annotated[
        list[str] | None, typer.Option(help="Compare this label. By default, those of both.")
    ] = None,
    tier: Annotated[list[str] | None, typer.Option(help="Read this ELAN tier alone.")] = None,
    person: Annotated[
        list[str] | None,
        typer.Option(metavar="FIRST=SECOND", help="Who is who, as in 1=child. Repeatable."),
    ] = None,
    overlap: Annotated[
        float, typer.Option(help="The share of the longer of two events that links them.")
    ] = 0.6,
    frame: Annotated[float, typer.Option(help="Seconds in a frame, for frame kappa.")] = 0.04,
    duration: Annotated[
        float | None, typer.Option(help="Seconds that were coded, if the video is not at hand.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Compare cues with a coder's ELAN or BORIS file, or two coders with each other."""
    from nodalong.api.agreement import agreement

    result = agreement(
        first,
        second,
        out,
        names=_pairs("--map", names),
        labels=label or (),
        tiers=tier or (),
        people=_pairs("--person", person),
        overlap=overlap,
        frame=frame,
        duration=duration,
    )
    if json:
        print_json(result)
        return
    keys = "first", "second", "matched", "precision", "recall", "f1", "frame_kappa"
    rows = {**result.labels, "all": result.overall}
    _print_table("label", keys, {name: [getattr(r, k) for k in keys] for name, r in rows.items()})
    kappas = _cell(result.event_kappa), _cell(result.event_kappa_linked)
    typer.echo("Event kappa: {}\nOver linked events alone: {}".format(*kappas))
    typer.echo(result.report)


@app.command()
def teach(
    labels: Annotated[
        list[Path],
        typer.Argument(help="A table of file, label, person, start_s and end_s, or ELAN files."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model, for --model.")],
    names: Names = None,
    part: Annotated[str | None, typer.Option(help="What moves: body or face.")] = None,
    rate: Annotated[
        float | None, typer.Option(help="Frames a second, for files that have no times.")
    ] = None,
    joint_order: Annotated[str | None, typer.Option(help="As for `analyze`.")] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="The examples show simulated people.")
    ] = False,
    jobs: Annotated[int | None, typer.Option(help="Processes. Every core by default.")] = None,
    json: JsonFlag = False,
) -> None:
    """Learn a new cue, such as a wave, from a few labelled examples."""
    from nodalong.api.teach import teach

    result = teach(
        labels,
        out,
        names=_pairs("--map", names),
        part=part,
        rate=rate,
        joint_order=joint_order,
        simulated=simulated,
        jobs=jobs,
    )
    if json:
        print_json(result)
        return
    if result.scores:
        typer.echo(f"Scores on {result.left_out} left out:")
        keys = "examples", "found", "false_alarms", "precision", "recall", "f1"
        _print_table(
            "cue", keys, {c: [getattr(s, k) for k in keys] for c, s in result.scores.items()}
        )
    typer.echo(result.model)


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    from nodalong.core.errors import InputError

    parts = [each.rpartition("=") for each in given or []]
    if not all(left.strip() and right.strip() for left, _, right in parts):
        raise InputError(f"{option} takes two names with = between them")
    return {left.strip(): right.strip() for left, _, right in parts}


def _print_table(title: str, keys: tuple[str, ...], rows: dict[str, list[float | None]]) -> None:
    width = max(map(len, (title, *rows)))
    typer.echo("  ".join([title.ljust(width), *(key.replace("_", " ").rjust(4) for key in keys)]))
    for name, row in rows.items():
        cells = (_cell(value).rjust(max(4, len(key))) for key, value in zip(keys, row, strict=True))
        typer.echo("  ".join([name.ljust(width), *cells]))


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:z.2f}" if isinstance(value, float) else str(value)
