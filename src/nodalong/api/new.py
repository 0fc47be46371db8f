"""Starting a dialog, or a regression scenario."""

import io
import os
from pathlib import Path

from ruamel.yaml import YAML

from nodalong.core.errors import InputError
from nodalong.files.atomic import require_writable
from nodalong.records.recording.reader import Recording
from nodalong.scenarios.history import History
from nodalong.scenarios.scenario import BUNDLED, SUFFIXES

_SCAFFOLD = BUNDLED.with_name("scaffold")
_REGRESSION_NOTE = """\
# Replays a recording, and expects what the robot said then.
# Add `dialog: FILE` or `settings:` to hold a changed dialog or thresholds to the same person.
"""


def new(folder: Path | str, *, recording: Path | str | None = None) -> list[Path]:
    """Write a dialog and a scenario into `folder`, and return their paths. Nothing is replaced.

    With a `recording`, write a scenario that replays it and expects the same lines and outcome.
    """
    folder = Path(folder)
    if recording:
        opened = Recording(Path(recording))
        files = {folder / f"{opened.path.stem}{SUFFIXES[0]}": _regression(opened, folder)}
    else:
        files = {folder / path.name: path.read_bytes() for path in sorted(_SCAFFOLD.iterdir())}
    require_writable(folder)
    if existing := [path for path in files if path.exists()]:
        raise InputError(f"{existing[0]} already exists. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    return list(files)


def _regression(recording: Recording, folder: Path) -> bytes:
    history = History()
    for entry in recording.entries():
        history(*entry)
    lines = [utterance.text for utterance in history.transcript.said]
    expect = [*([{"in_order": lines}] if lines else []), {"outcome": history.outcome.name}]
    source = Path(os.path.relpath(recording.path.resolve(), folder.resolve())).as_posix()
    text = io.StringIO()
    YAML().dump({"recording": source, "expect": expect}, text)
    return (_REGRESSION_NOTE + text.getvalue()).encode()
