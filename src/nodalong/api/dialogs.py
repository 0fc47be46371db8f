"""Checking and drawing dialogs."""

from pathlib import Path

from nodalong.behaviors.diagram import Format, draw_charts, draw_trees
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import Problem, load_dialog, read_dialog
from nodalong.behaviors.dialog.survey import outline
from nodalong.behaviors.interpreter.interpreter import CHARTS


def check(dialog: Path | str, *, rig: Path | str | None = None) -> list[Problem]:
    """All that is wrong with a dialog file or a bundled dialog, each with its file and line.

    With a `rig` file, it must also suit that rig. A file that cannot be read raises InputError.
    """
    if rig is None:
        return read_dialog(dialog)[1]
    from nodalong.rigs.devices import offered_by, profile_of
    from nodalong.rigs.rig_file import load_rig

    loaded = load_rig(rig)
    return read_dialog(dialog, profile_of(loaded.robot), offered_by(loaded))[1]


def draw(dialog: Dialog | Path | str, form: Format = "mermaid") -> str:
    """A dialog's tree, as the text of a Mermaid, DOT or SVG file."""
    loaded = dialog if isinstance(dialog, Dialog) else load_dialog(dialog)
    return draw_trees(loaded.name, outline(loaded), form)


def draw_interpreter(form: Format = "mermaid") -> str:
    """The interpreter's state machines, as the text of a Mermaid, DOT or SVG file."""
    return draw_charts(CHARTS, form)
