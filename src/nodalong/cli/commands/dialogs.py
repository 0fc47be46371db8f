from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json, tell
from nodalong.core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from nodalong.behaviors.diagram import Format

app = typer.Typer()

_FORMATS: "dict[str, Format]" = {"mermaid": "mermaid", "mmd": "mermaid", "dot": "dot", "svg": "svg"}


@app.command()
def check(
    dialogs: Annotated[
        list[str], typer.Argument(help="Dialog, scenario or study files, or bundled dialogs.")
    ],
    rig: Annotated[Path | None, typer.Option(help="A rig file that they must suit.")] = None,
    json: JsonFlag = False,
) -> None:
    """Find unknown names, unreachable steps and questions that can wait for ever."""
    from nodalong.api.dialogs import check

    problems, unreadable = [], []
    for dialog in dialogs:
        try:
            found = check(dialog, rig=rig)
        except InputError as error:
            unreadable.append(str(error))
            tell(f"error: {error}")
            continue
        for severity, where, message in found:
            tell(f"{severity}: {where}: {message}")
        if not found:
            tell(f"{dialog}: no problems")
        problems += [problem._asdict() for problem in found]
    if json:
        passed = not (problems or unreadable)
        print_json({"passed": passed, "problems": problems, "unreadable": unreadable})
    raise typer.Exit(2 if unreadable else 1 if problems else 0)


@app.command()
def draw(
    dialog: Annotated[str | None, typer.Argument(help="A dialog file, or a bundled name.")] = None,
    interpreter: Annotated[
        bool, typer.Option("--interpreter", help="Draw the interpreter's state machines.")
    ] = False,
    form: Annotated[
        str | None, typer.Option("--format", help="mermaid, dot or svg. By default, from --out.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A file, in place of standard output.")] = None,
) -> None:
    """Draw a dialog's tree, or the interpreter's state machines."""
    from nodalong.api.dialogs import draw, draw_interpreter
    from nodalong.files.output import write_output

    if interpreter == (dialog is not None):
        raise InputError("give either a dialog or --interpreter")
    name = (form or (out.suffix[1:] if out else "mermaid")).lower()
    if name not in _FORMATS:
        raise unknown_name("format", name, _FORMATS)
    text = draw_interpreter(_FORMATS[name]) if dialog is None else draw(dialog, _FORMATS[name])
    if out:
        write_output(out, text.encode())
    else:
        typer.echo(text.encode(), nl=False)


@app.command()
def schema(
    kind: Annotated[str | None, typer.Argument(help="The kind of file, such as dialog.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write to this folder: every kind, unless one is named.")
    ] = None,
) -> None:
    """Print the JSON Schema that gives an editor completion for a kind of file."""
    from nodalong.api.schemas import KINDS, schema, write_schemas

    if out is None:
        print_json(schema(kind or "dialog"))
        return
    for path in write_schemas(out, [kind] if kind else KINDS):
        typer.echo(path)
