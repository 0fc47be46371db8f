import gc
from pathlib import Path
from typing import Annotated

import typer

from nodalong.cli.output import JsonFlag
from nodalong.cli.trial import EmotionModel, Out, Seed, SettingsFile, finish, show_line

app = typer.Typer()


@app.command()
def demo(
    seed: Seed = 0,
    emotion: Annotated[
        str | None,
        typer.Option(help="neutral, happy, angry or sad. Drawn by the seed if left out."),
    ] = None,
    answer: Annotated[
        str | None,
        typer.Option(
            help="truth, nod, shake, smile or nothing. By the seed, or truth with --emotion."
        ),
    ] = None,
    fidelity: Annotated[str, typer.Option(help="sensors, or percepts for speed.")] = "sensors",
    out: Out = Path("runs"),
    model: EmotionModel = None,
    settings: SettingsFile = None,
    json: JsonFlag = False,
) -> None:
    """Watch a simulated person walk up to Pepper and answer its question."""
    gc.disable()  # It would free next to nothing in so short a run, and take 2% of the time.
    from nodalong.api.demo import demo

    result = demo(
        seed,
        emotion,
        out,
        answer=answer,
        fidelity=fidelity,
        model=model,
        settings=settings,
        show=show_line,
    )
    gc.freeze()  # Python would still search every object for cycles as it exits.
    finish(result, json)
