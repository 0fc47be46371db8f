"""The `nodalong` command. Command modules import the API inside their functions, to start fast."""

import gc
import logging
import os
import sys
from importlib import import_module

import typer

from nodalong.cli.output import tell
from nodalong.core.errors import NodalongError

# The modules of `cli/commands`, under the headings and in the order that `--help` shows.
SECTIONS = {
    "Try it": ("demo", "run", "analyze"),
    "Code videos": ("coding",),
    "Write and test a dialog": ("scenarios", "dialogs", "replay", "export"),
    "Run a study": ("study", "schedule", "stats", "console"),
    "Go live": ("assets", "doctor", "standin", "bridge", "calibrate"),
    "Train recognisers": ("learning", "compare"),
}

app = typer.Typer(
    help="A simulation-first behavior engine for social robots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for heading, modules in SECTIONS.items():
    for module in modules:
        part = import_module(f"nodalong.cli.commands.{module}").app
        for entry in (*part.registered_commands, *part.registered_groups):
            entry.rich_help_panel = heading
        app.add_typer(part)


def main() -> None:
    # By default OpenBLAS's idle threads spin for 0.1 s after each product, which doubles CPU time.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # OpenCV's spin too, and on images of this size they finish no sooner.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    gc.set_threshold(10_000)  # At the default of 700, collecting takes a twentieth of a sweep.
    logger = logging.getLogger("nodalong")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        app(prog_name="nodalong")
    except NodalongError as error:
        tell(f"error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        tell(f"error: {error.filename or 'the system says'}: {error.strerror or error}")
        sys.exit(1)
