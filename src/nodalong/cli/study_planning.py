"""The `study` commands that come before any data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json
from nodalong.cli.study_options import Folder, Jobs, Planted, effects_in
from nodalong.core.errors import InputError

if TYPE_CHECKING:
    from nodalong.studies.power import PowerCurve

app = typer.Typer()


@app.command()
def form(
    name: Annotated[str | None, typer.Argument(help="Without it, they are listed.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="NAME.yaml by default.")] = None,
    json: JsonFlag = False,
) -> None:
    """Copy a bundled questionnaire, to paste its wording in or to translate it."""
    from nodalong.api.study import write_form
    from nodalong.studies.forms import bundled_forms

    if name:
        path = write_form(name, out or f"{name}.yaml")
        print_json({"form": path}) if json else typer.echo(f"Wrote {path}")
        return
    forms = {
        name: {"title": form.title, "scores": list(form.scores), "worded": not form.unworded}
        for name, form in bundled_forms().items()
    }
    if json:
        print_json(forms)
        return
    for key, each in forms.items():
        typer.echo(f"{key:<19}{each['title']}" + " (a scoring key only)" * (not each["worded"]))


@app.command()
def power(
    folder: Folder,
    effect: Planted = None,
    sizes: Annotated[str, typer.Option(metavar="20,40", help="Numbers of participants.")] = "",
    dropout: Annotated[float | None, typer.Option(help="The share who are lost.")] = None,
    pool: Annotated[int | None, typer.Option(help="Simulated people for a behaviour (60).")] = None,
    jobs: Jobs = None,
    json: JsonFlag = False,
) -> None:
    """Give power against the number of participants, for the effects that you name."""
    from nodalong.api.planning import study_power
    from nodalong.api.schedule import levels_in
    from nodalong.studies.power import POOL

    if not all(size.isdecimal() and len(size) < 10 for size in levels_in(sizes)):
        raise InputError("--sizes takes whole numbers, as in 20,40,60")
    found = study_power(
        folder,
        effects_in(effect),
        sizes=[int(size) for size in levels_in(sizes)],
        dropout=dropout,
        pool=POOL if pool is None else pool,
        jobs=jobs,
    )
    if json:
        print_json(found)
        return
    for curve in found.curves:
        _show(curve)
    typer.echo(f"Wrote the curves into {found.files[0].parent}")


@app.command()
def preregister(folder: Folder, jobs: Jobs = None, json: JsonFlag = False) -> None:
    """Write a preregistration sheet from the design and its power analysis."""
    from nodalong.api.planning import preregister_study

    sheet = preregister_study(folder, jobs=jobs)
    print_json({"sheet": sheet}) if json else typer.echo(f"Wrote {sheet}")


def _show(curve: "PowerCurve") -> None:
    typer.echo(f"Power for {curve.measure}, with {curve.dropout:.0%} dropping out\n{curve.basis}")
    typer.echo("  participants" + "".join(f"  {each.effect:>5}" for each in curve.effects))
    for at, size in enumerate(curve.sizes):
        powers = (f"  {each.power[at]:>{max(len(each.effect), 5)}.0%}" for each in curve.effects)
        typer.echo(f"  {size:>12}{''.join(powers)}" + "  (planned)" * (size == curve.planned))
    for each in (each for each in curve.effects if each.planted):
        needs = f"needs {each.needed} participants" if each.needed else "is out of reach"
        typer.echo(f"80% power for {each.effect} {needs}.")
    typer.echo()
