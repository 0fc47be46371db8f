"""`nodalong export`."""

import logging
from contextlib import ExitStack
from pathlib import Path

from nodalong.files.output import OutputFolder
from nodalong.records.recording.reader import Recording
from nodalong.records.study.folder import StudyFolder, is_study
from nodalong.reports.foxglove import write_foxglove

log = logging.getLogger(__name__)


def export_recording(recording: Path | str, out: Path | str | None = None) -> Path:
    """Write a trial in Foxglove's schemas, for Lichtblick, Foxglove or Rerun. Return its path.

    It holds whatever images and sound the trial kept. `out` is a file or a folder. By default it
    is `exports`, and for a study's trial that study's own, where a withdrawal erases it.
    """
    source = Recording(Path(recording))
    person = source.header.labels.get("participant")
    study = next((StudyFolder(p) for p in source.path.absolute().parents if is_study(p)), None)
    target = Path(out or (study.exports if person and study else "exports"))
    if target.is_dir() or not target.suffix:
        target /= "-".join(filter(None, (person, f"{source.path.stem}.foxglove.mcap")))
    folder = OutputFolder(target.parent)
    folder.require_free([target.name])
    with ExitStack() as stack:
        if study and folder.path.resolve() == study.exports.resolve():
            stack.enter_context(study.lock_results())
        elif person:
            log.warning("warning: if %s withdraws, you must erase %s yourself", person, target)
        draft = stack.enter_context(folder.replacing(whole=False))
        write_foxglove(source, stack.enter_context((draft / target.name).open("wb")))
    return folder.placed[target.name]
