"""Loading a dialog from its file and the files that it includes."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nodalong.behaviors.dialog.checker import Finding, findings_in, not_offered_in, parts_used
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.pictures import with_pictures
from nodalong.behaviors.dialog.step_base import Location
from nodalong.core.errors import InputError, unknown_name
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.files.paths import is_file, is_folder
from nodalong.files.strict import spelled
from nodalong.files.yaml import Document

log = logging.getLogger(__name__)

BUNDLED = Path(__file__).with_name("bundled")
MAX_FILES = 100
_SHARED = ("parts", "gestures", "variables", "panel")


class Problem(NamedTuple):
    severity: str
    where: str
    message: str


def bundled_dialogs() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))


def dialog_path(dialog: Path | str, folder: Path = Path()) -> Path:
    """The file that a path from `folder`, or the name of a bundled dialog, stands for."""
    path = folder / dialog
    if is_file(path):
        return path
    if (name := spelled(str(dialog), bundled_dialogs())) in bundled_dialogs():
        return BUNDLED / f"{name}.yaml"
    if path.suffix or is_folder(path) or len(Path(dialog).parts) > 1:
        raise InputError(f"{path}: there is no such dialog file")
    raise unknown_name("dialog", str(dialog), bundled_dialogs())


def load_dialog(dialog: Path | str, also: Sequence[Path] = ()) -> Dialog:
    """Read and check a dialog file or a bundled dialog. This imports the behaviours it names.

    `also` are files that it is to include, such as a wizard's panel.
    """
    loaded, problems = read_dialog(dialog, also=also)
    for severity, where, message in problems:
        if severity == "error":
            raise InputError(f"{where}: {message}")
        log.warning("warning: %s: %s", where, message)
    return loaded


def read_dialog(
    dialog: Path | str,
    profile: RobotProfile = PEPPER,
    offered: Collection[str] | None = None,
    also: Sequence[Path] = (),
) -> tuple[Dialog, list[Problem]]:
    """A dialog with its includes resolved, and all that the checker finds in it."""
    files = _Files()
    for path in also:
        files.read(path, ())
    root, own = files.read(dialog_path(dialog), ())
    name = own.name if "name" in own.model_fields_set else root.path.stem
    whole = own.model_copy(update={"name": name, "include": (), **files.shared})
    # A file of parts may hold more than this dialog needs.
    needed = parts_used(whole, *own.roots(), *whole.buttons().values())
    parts = {k: steps for k, steps in whole.parts.items() if k in own.parts or k in needed}
    whole = whole.model_copy(update={"parts": parts})
    whole, unseen = with_pictures(whole)
    lacking = [Finding("error", *fault) for fault in unseen]
    lacking += [] if offered is None else not_offered_in(whole, offered)
    return whole, [
        Problem(severity, files.origins.get(location[:2], root).where(location), message)
        for severity, location, message in findings_in(whole, profile) + lacking
    ]


class _Files:
    """Gathers what files share. A file's own names win over those that it includes."""

    def __init__(self) -> None:
        self.shared: dict[str, dict[str, Any]] = {section: {} for section in _SHARED}
        self.origins: dict[Location, Document] = {}
        self._read: set[Path] = set()

    def read(self, path: Path, chain: tuple[Path, ...]) -> tuple[Document, Dialog]:
        document, file = Document(path), path.resolve()
        self._read.add(file)
        dialog = document.validate(Dialog)
        for index, name in enumerate(dialog.include):
            self._include(document, ("include", index), name, (*chain, file))
        for section in _SHARED:
            self.shared[section] |= getattr(dialog, section)
            self.origins |= {(section, name): document for name in getattr(dialog, section)}
        return document, dialog

    def _include(
        self, document: Document, at: Location, name: str, chain: tuple[Path, ...]
    ) -> None:
        try:
            path = dialog_path(name, document.path.parent)
        except InputError as error:
            raise document.error(at, str(error)) from None
        if path.resolve() in chain:
            names = " > ".join(file.name for file in (*chain, path))
            raise document.error(at, f"the dialog includes itself ({names})")
        if len(self._read) >= MAX_FILES:
            raise document.error(at, f"more than {MAX_FILES} files are included")
        if path.resolve() not in self._read:
            self.read(path, chain)
