from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json, tell

app = typer.Typer()


@app.command()
def schedule(
    participants: Annotated[int, typer.Option(min=1, help="How many people.")],
    conditions: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Give it again to cross another factor.")
    ] = None,
    between: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y", help="Groups to assign people to. Give it again to cross."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, help="For each participant. One block by default.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same schedule.")] = 0,
    strata: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Each gets whole squares. Give it again to cross."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Print a counterbalanced order of conditions for each participant, as CSV."""
    from nodalong.api.schedule import levels_in, schedule

    factors, kinds, groups = (
        [levels_in(text) for text in given or ()] for given in (conditions, strata, between)
    )
    made = schedule(factors, participants, trials, seed, strata=kinds, between=groups)
    for note in made.notes:
        tell(f"warning: {note}")
    if json:
        rows = [dict(zip(made.columns, line, strict=True)) for line in made.lines()]
        print_json({"balanced": not made.notes, "notes": made.notes, "rows": rows})
    else:
        typer.echo(made.csv(), nl=False)
