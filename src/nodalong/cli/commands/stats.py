from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json, tell
from nodalong.core.errors import InputError

app = typer.Typer()


@app.command()
def stats(
    table: Annotated[Path, typer.Argument(help="A table with a participant column.")],
    measure: Annotated[str, typer.Option(help="The column to test, or a name for the --items.")],
    between: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A factor between people.")
    ] = None,
    within: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A factor within people.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=A,B", help="Use only these rows.")
    ] = None,
    items: Annotated[str, typer.Option(metavar="A,B", help="Average these, and give alpha.")] = "",
    reverse: Annotated[str, typer.Option(metavar="A,B", help="Items to turn round.")] = "",
    scale: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="The items' range.")
    ] = None,
    order: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Trial numbers, to test order effects.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page, tables and an R script.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Test a measure in any tidy table: ANOVA, contrasts, and sentences in APA style."""
    from nodalong.api.schedule import levels_in
    from nodalong.api.stats import stats

    filters: dict[str, list[str]] = {}
    for column, equals, values in (text.partition("=") for text in keep or ()):
        if not equals:
            raise InputError(f"--keep {column}: write it as COLUMN=A,B")
        filters.setdefault(column, []).extend(levels_in(values))
    found = stats(
        table,
        measure,
        between=between or (),
        within=within or (),
        keep=filters,
        items=levels_in(items),
        reverse=levels_in(reverse),
        scale=scale,
        order=order,
        out=out,
    )
    for note in filter(None, [*found.notes, found.reliability and found.reliability.note]):
        tell(f"warning: {note}")
    if json:
        print_json(found)
        return
    cells = [list(found.cells[0]), *([*map(_shown, cell.values())] for cell in found.cells)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        typer.echo("  ".join(map(str.rjust, row, widths)))
    typer.echo(
        "\n" + "\n".join(fill(line, 100, subsequent_indent="  ") for line in found.sentences)
    )
    for who, why in list(found.left_out.items())[:10]:
        typer.echo(f"Left out: {who} ({why})")
    if len(found.left_out) > 10:
        typer.echo(f"--json and --out list all {len(found.left_out)} who are left out.")
    if out:
        typer.echo(f"Wrote the page, its tables and an R script into {out}")


def _shown(value: object) -> str:
    return "" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)
