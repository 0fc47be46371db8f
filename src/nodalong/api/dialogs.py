"""Checking and drawing dialogs."""

import re
from pathlib import Path

from nodalong.behaviors.diagram import Format, draw_charts, draw_trees
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import Problem, load_dialog, read_dialog
from nodalong.behaviors.dialog.survey import outline
from nodalong.behaviors.interpreter.interpreter import CHARTS
from nodalong.core.errors import InputError

_OTHER_FILE = re.compile(r"^study\.yaml$|\.scenario\.ya?ml$", re.IGNORECASE)


def check(dialog: Path | str, *, rig: Path | str | None = None) -> list[Problem]:
    """All that is wrong with a dialog file or a bundled dialog, each with its file and line.

    With a `rig` file, it must also suit that rig. A file that cannot be read raises InputError,
    and so does the first fault in a scenario file or a `study.yaml`.
    """
    if _OTHER_FILE.search(Path(dialog).name):
        _load_other(Path(dialog), rig)
        return []
    if rig is None:
        return read_dialog(dialog)[1]
    from nodalong.rigs.devices import offered_by, profile_of
    from nodalong.rigs.rig_file import load_rig

    loaded = load_rig(rig)
    return read_dialog(dialog, profile_of(loaded.robot), offered_by(loaded))[1]


def _load_other(path: Path, rig: Path | str | None) -> None:
    from nodalong.scenarios.scenario import load_scenarios
    from nodalong.studies.design import read_design

    if rig is not None:
        raise InputError(f"{path} is not a dialog, and only a dialog is checked against a rig")
    if path.name.lower() == "study.yaml":
        read_design(path)
    else:
        load_scenarios([path])


def draw(dialog: Dialog | Path | str, form: Format = "mermaid") -> str:
    """A dialog's tree, as the text of a Mermaid, DOT or SVG file."""
    loaded = dialog if isinstance(dialog, Dialog) else load_dialog(dialog)
    return draw_trees(loaded.name, outline(loaded), form)


def draw_interpreter(form: Format = "mermaid") -> str:
    """The interpreter's state machines, as the text of a Mermaid, DOT or SVG file."""
    return draw_charts(CHARTS, form)
