"""The whole study on simulated people, in a folder of its own."""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import msgspec

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.errors import InputError
from nodalong.core.seeds import stream
from nodalong.files.atomic import require_writable, write_atomically
from nodalong.files.output import hash_of
from nodalong.files.strict import spelled
from nodalong.records.dates import now
from nodalong.records.study.entries import Design, Ledger
from nodalong.records.study.folder import LOCK, STUDY_FILE, StudyFolder, is_study
from nodalong.rigs.parts import is_model
from nodalong.rigs.rig_file import Fidelity
from nodalong.runtime.parallel import run_all
from nodalong.studies.analysis_plan import Effects
from nodalong.studies.design import add_schedule
from nodalong.studies.enrolment import Applicant, admit, free_places
from nodalong.studies.forms import completed, questions_in
from nodalong.studies.measures import planted_effects
from nodalong.studies.schedules.schedule import JOINER
from nodalong.studies.simulated_answers import made_up
from nodalong.studies.study import Study
from nodalong.studies.study_rig import MODEL_COPY, StudyRig
from nodalong.studies.visit import visiting

log = logging.getLogger(__name__)

_NOTICE = b"# A copy, for the record. This folder is a rehearsal, and editing it changes nothing.\n"
_DRAWS = 200


def rehearse(
    source: Study,
    out: Path | None,
    seed: int,
    fidelity: Fidelity,
    jobs: int | None,
    scheduler: str | None,
    effects: Effects,
) -> Study:
    """A rehearsal that was cut short goes on where it stopped, if it is asked for again."""
    if source.ledger.rehearsal:
        raise InputError(f"{source.folder.path} is itself a rehearsal. Name the study.")
    design = msgspec.structs.replace(source.design, number=1, adopted_at=now())
    if source.spec.between:  # Its own assignment owes nothing to the study's earlier sizes.
        add_schedule(design, source.spec, [])
    planted_effects(source.spec, effects := effects or source.spec.rehearsal.effects)
    changes = {"cast": source.cast, "effects": effects, "free_speech": source.hears_all_speech}
    rehearsal = source.spec.rehearsal.model_copy(update=changes).model_dump(mode="json")
    design.study = design.study | {"rig": None, "rehearsal": rehearsal}
    # Other detectors may need a real device's readings.
    taught = tuple(filter(is_model, source.rig.detectors if source.rig else ()))
    models = [hash_of(Path(model)) for model in taught]
    asked = [design.study, design.dialogs, design.files, seed, fidelity, *models]
    mark = hashlib.sha256(msgspec.json.encode(asked)).hexdigest()[:16]
    path = _place(source.folder, out, mark)
    if is_study(path):
        log.info("Going on with the unfinished rehearsal in %s", path)
    else:
        _found(path, source, design, mark)
    study = Study(path)
    _enrol_stand_ins(study, seed)
    people = [p.id for p in study.folder.participants() if not p.excluded]
    play = partial(_play, source.dialogs, taught, seed, fidelity)
    if scheduler:
        _on_cluster(study, people, play, scheduler)
    else:
        for person in run_all(partial(play, path.resolve()), people, jobs=jobs):
            log.info("%s rehearsed", person)
    with study.folder.lock():
        study.folder.save_ledger(msgspec.structs.replace(study.folder.ledger(), rehearsed=True))
    return study


def _place(source: StudyFolder, out: Path | None, mark: str) -> Path:
    def usable(path: Path) -> bool:
        if not is_study(path):
            return not path.exists() or (path.is_dir() and not any(path.iterdir()))
        ledger = StudyFolder(path).ledger()
        return ledger.rehearsal == mark and not ledger.rehearsed

    home = source.path.resolve()
    if out is None:
        names = (f"{home.name}-rehearsal" + f"-{n}" * (n > 1) for n in count(1))
        return next(filter(usable, map(home.with_name, names)))
    if out.resolve().is_relative_to(home):
        raise InputError(f"--out {out} is inside the study. A rehearsal is kept apart from it.")
    require_writable(out)
    if not usable(out):
        raise InputError(f"--out {out} is not empty. Name a new folder.")
    return out


def _found(path: Path, source: Study, design: Design, mark: str) -> None:
    """The folder appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".rehearsal-", dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        text = source.folder.file.read_bytes().removeprefix(b"\xef\xbb\xbf")
        write_atomically(draft / STUDY_FILE, _NOTICE + text)
        if source.spec.model:
            shutil.copyfile(source.folder.path / source.spec.model, draft / MODEL_COPY)
        StudyFolder(draft).save_design(design)
        StudyFolder(draft).save_ledger(Ledger(rehearsal=mark))
        if path.exists():
            path.rmdir()
        draft.rename(path)


def _enrol_stand_ins(study: Study, seed: int) -> None:
    folder = study.folder
    enrolled = folder.participants()
    seats = [(s, place) for s, places in free_places(study, enrolled).items() for place in places]
    admit(study, [_stand_in(study, stratum, place, seed) for stratum, place in seats])


def _stand_in(study: Study, stratum: str, place: int, seed: int) -> Applicant:
    """Answers are drawn until their scores fit the stratum. They change no behavior."""
    spec, rng = study.spec, stream(seed, "enrolment", stratum, str(place))
    forms, questions = spec.forms.enrolment, questions_in(spec.forms.enrolment)
    levels = dict(zip(spec.strata, stratum.split(JOINER), strict=False))
    stated = {
        key: level
        for name, level in levels.items()
        if (key := spelled(name, questions)) in questions and not spec.strata[name].cuts
    }
    for _ in range(_DRAWS):
        answers = completed(forms, made_up(forms, rng)) | stated
        if all(spec.strata[name].level_for(answers) in (None, levels[name]) for name in levels):
            break
    return Applicant(answers, stratum)


def _play(
    dialogs: dict[str, Dialog],
    taught: tuple[str, ...],
    seed: int,
    fidelity: Fidelity,
    path: Path,
    person: str,
) -> str:
    study = Study(path, dialogs)
    rigging = StudyRig(study, seed=seed, fidelity=fidelity, taught=taught)
    # A worker of a rehearsal that was killed may still be finishing this person.
    with visiting(study, person, rigging, wait=True) as visit:
        visit.stand_in_answers()
        while visit.next_slot():
            visit.run_next()
            visit.stand_in_answers()
    return person


def _on_cluster(
    study: Study, people: list[str], play: Callable[[Path, str], str], scheduler: str
) -> None:
    """Workers need not share this disk: each is sent the files it needs, and sends its own back."""
    folder = study.folder
    names = [STUDY_FILE, "ledger.json", "designs/1.json", MODEL_COPY]
    common = {n: (folder.path / n).read_bytes() for n in names if (folder.path / n).exists()}
    tasks = [(person, common | _files_of(folder, person)) for person in people]
    for person, files in run_all(partial(_play_away, play), tasks, scheduler=scheduler):
        with folder.lock_person(person, wait=True):
            _unpack(files, folder.path)
        log.info("%s rehearsed", person)


def _play_away(
    play: Callable[[Path, str], str], task: tuple[str, dict[str, bytes]]
) -> tuple[str, dict[str, bytes]]:
    person, files = task
    with tempfile.TemporaryDirectory() as scratch:
        _unpack(files, Path(scratch))
        play(Path(scratch), person)
        made = _files_of(StudyFolder(scratch), person)
    return person, {name: data for name, data in made.items() if files.get(name) != data}


def _files_of(folder: StudyFolder, person: str) -> dict[str, bytes]:
    """The log comes after the recordings that it lists."""
    paths = [p for p in folder.home(person).rglob("*") if p.is_file() and p.name != LOCK]
    paths.sort(key=lambda path: path.suffix == ".json")
    return {path.relative_to(folder.path).as_posix(): path.read_bytes() for path in paths}


def _unpack(files: dict[str, bytes], root: Path) -> None:
    for name, content in files.items():
        write_atomically(root / name, content)
