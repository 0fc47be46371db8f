"""Studies, from the design to the results. `open_visit` gives the operator's steps."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import msgspec

from nodalong.core.errors import InputError, choice
from nodalong.files.atomic import require_writable, write_atomically
from nodalong.files.output import write_output
from nodalong.records.study import withdrawal
from nodalong.records.study.audit import audit
from nodalong.records.study.entries import Participant, Take
from nodalong.records.study.folder import STUDY_FILE, StudyFolder
from nodalong.records.study.withdrawal import Withdrawal
from nodalong.rigs.rig_file import Fidelity
from nodalong.runtime.loop import Watcher
from nodalong.studies import rehearsal, roster, survey_import
from nodalong.studies.analysis_plan import Effects, checked_effects
from nodalong.studies.enrolment import admit, applicant
from nodalong.studies.forms import BUNDLED, Given, bundled_form
from nodalong.studies.lab_time import LabTime, lab_time
from nodalong.studies.progress import Status, status_of
from nodalong.studies.study import Study
from nodalong.studies.study_rig import StudyRig
from nodalong.studies.survey_import import ImportedAnswers
from nodalong.studies.visit import INTERRUPTIONS, Visit, visiting

log = logging.getLogger(__name__)


class Rehearsed(msgspec.Struct, frozen=True):
    """What a rehearsal did.

    `simulated_s` is the length of every take, practice and dropped ones included. `unreached`
    has each dialog's branches that no trial took.
    """

    study: Path
    participants: list[str]
    trials: int
    dropped_takes: int
    simulated_s: float
    lab_time: LabTime
    questions: int = 0
    unanswered: int = 0
    unreached: dict[str, list[str]] = {}


class MethodResult(msgspec.Struct, frozen=True):
    method: str
    uar: float | None
    interval: tuple[float, float] | None
    accuracy: float | None
    why_not: str


class StudyReport(msgspec.Struct, frozen=True):
    """A study's written report.

    `report` is the ethics sheet until there is data. `notes` bear on reading the figures.
    `results` has a paragraph in APA style for each primary measure.
    """

    report: Path
    trials: int
    simulated: bool
    methods: list[MethodResult]
    notes: list[str] = []
    results: dict[str, str] = {}


class Exported(msgspec.Struct, frozen=True):
    exports: Path
    files: list[Path]
    trials: int
    notes: list[str] = []


def init_study(folder: Path | str, template: str = "walk-up") -> Status:
    """Write a design into `folder`, ready to rehearse or run.

    The templates are the `walk-up` of Yu and Tapus (2019), a mixed `conversation` and a `wizard`.
    """
    templates = {path.name: path for path in sorted(BUNDLED.glob("templates/[a-z]*"))}
    sources = templates[choice("template", template, templates)].glob("*.yaml")
    require_writable(Path(folder))
    # The study file comes last, since it makes the folder a study.
    files = {Path(folder) / s.name: s for s in sorted(sources, key=lambda s: s.name == STUDY_FILE)}
    for path in (path for path in reversed(files) if path.exists() or path.is_symlink()):
        raise InputError(f"{path} already exists, and is never replaced")
    for path, source in files.items():
        write_atomically(path, source.read_bytes())
    return study_status(folder)


def write_form(name: str, out: Path | str) -> Path:
    """Copy a bundled questionnaire, to paste its wording in or to translate it."""
    write_output(Path(out), bundled_form(name).read_bytes())
    return Path(out)


def open_study(folder: Path | str) -> Study:
    """The design and the folder. Its `spec` has the consent text and the forms to show."""
    return Study(folder)


def study_status(folder: Path | str, *, thorough: bool = True) -> Status:
    """Each participant's progress and gaps, the free rows, damage, and any change to the design.

    Unless `thorough`, a recording that has not been written to since it closed is not read.
    """
    study = Study(folder)
    return status_of(study, audit(study.folder, thorough))


def enroll(
    folder: Path | str, answers: Given, *, consent: bool, stratum: str | None = None, code: str = ""
) -> Participant:
    """Give someone a pseudonym and the first free row of the stratum that their answers lead to.

    Nothing is stored without `consent`. `code` is the lab's own reference, which cannot come twice.
    """
    study = Study(folder)
    if not consent:
        raise InputError(
            "nothing is recorded without consent. Once it is given, add --consent.",
            on_page="Nothing is stored until “I consent” is ticked.",
        )
    return admit(study, [applicant(study.spec, answers, stratum, code.strip())])[0]


def import_roster(
    folder: Path | str, table: Path | str, *, consent: bool = False
) -> dict[int, Participant]:
    """Enrol everyone in a CSV who has consented, or nobody if a row is wrong. Keys are lines."""
    return roster.import_roster(Study(folder), Path(table), consent)


def import_answers(
    folder: Path | str,
    table: Path | str,
    *,
    columns: Mapping[str, str] | None = None,
    replace: bool = False,
) -> ImportedAnswers:
    """Store the answers in a survey tool's table, or none if a row is wrong.

    `columns` maps the table's names to the study's. `replace` lets them change stored answers.
    """
    return survey_import.import_answers(Study(folder), Path(table), columns or {}, replace)


def exclude(folder: Path | str, participant: str, reason: str) -> Participant:
    """Leave someone out of the results, and free their row for a replacement. Their data stays."""
    if not reason.strip():
        raise InputError("give a reason, which the report will show")
    study = StudyFolder(folder)
    with study.lock_person(study.participant(participant).id), study.lock():
        excluded = msgspec.structs.replace(study.participant(participant), excluded=reason.strip())
        study.save_participant(excluded)
    return excluded


@contextmanager
def open_visit(
    folder: Path | str,
    participant: str | None = None,
    *,
    amend: str | None = None,
    paced: bool = False,
    fidelity: Fidelity = "percepts",
) -> Iterator[Visit]:
    """Take up a participant's visit where it stands, and keep other processes from it.

    `participant` may be left out when only one has trials to do. `amend` is the reason for a change
    to the design, needed once there is data. With `paced`, a simulated rig runs in real time.
    `fidelity` is for a study with no rig.
    """
    study = Study(folder)
    rigging = StudyRig(study, fidelity=fidelity, paced=paced)
    with visiting(study, participant or _only_one_due(study), rigging, amend) as visit:
        if study.model_warning:
            log.warning("warning: %s", study.model_warning)
        yield visit


def run_visit(
    visit: Visit,
    limit: int | None = None,
    watchers: Sequence[Watcher] = (),
    done: Callable[[Take], None] | None = None,
) -> Take | None:
    """Run trials with no operator, until all or `limit` more are kept. `done` is given each take.

    Returns the take that cut the visit short, if a device failed or someone stopped it.
    """
    goal = None if limit is None else len(visit.log.trials) + limit
    visit.stand_in_answers()
    while visit.next_slot() and len(visit.log.trials) != goal:
        take = visit.run_next(watchers)
        visit.stand_in_answers()
        if done:
            done(take)
        if take.facts and take.facts.outcome in INTERRUPTIONS:
            return take
    return None


def rehearse_study(
    folder: Path | str,
    out: Path | str | None = None,
    *,
    seed: int | None = None,
    fidelity: str = "percepts",
    jobs: int | None = None,
    scheduler: str | None = None,
    effects: Effects | None = None,
) -> Rehearsed:
    """Run the whole study on simulated people, in `out` or a new folder beside the study's.

    `seed` draws the people, and is the study's by default. Where it runs changes no result.
    `effects`, such as `{"trust": {"lively": 0.5}}`, replace the file's `rehearsal.effects`.
    """
    from nodalong.reports.study.coverage import DialogCoverage
    from nodalong.reports.study.tidy import StudyData

    source = Study(folder)
    chosen: Fidelity = choice("fidelity", fidelity, get_args(Fidelity))
    seed = source.spec.seed if seed is None else seed
    for note in source.design.notes:
        log.warning("warning: %s", note)
    place, planted = Path(out) if out else None, checked_effects(effects)
    study = rehearsal.rehearse(source, place, seed, chosen, jobs, scheduler, planted)
    visits, data = study.visits(), StudyData(study)
    data.read_recordings(jobs, steps_only=True)
    coverage = DialogCoverage(data)
    _told([coverage.note])
    takes = [take for _, visit in visits for take in visit.takes]
    return Rehearsed(
        study.folder.path.resolve(),
        [participant.id for participant, _ in visits],
        sum(len(visit.trials) for _, visit in visits),
        sum(not take.kept for take in takes),
        round(sum(take.facts.duration_s for take in takes if take.facts), 1),
        lab_time(study, [visit for _, visit in visits]),
        coverage.questions,
        coverage.unanswered,
        coverage.unreached,
    )


def report_study(folder: Path | str, *, jobs: int | None = None) -> StudyReport:
    """Write into `report/` the page, the ethics sheet, figures as SVG and tables as CSV."""
    from nodalong.reports.study.findings import StudyFindings
    from nodalong.reports.study.pages import write_report
    from nodalong.reports.study.results import Results
    from nodalong.reports.study.tidy import StudyData
    from nodalong.reports.study.validation import configured_methods, read_and_validate

    study = Study(folder)
    configured_methods(study)  # A mistake in the analysis shows before there is data.
    with study.folder.lock_results():
        data = StudyData(study)
        validations = read_and_validate(data, jobs)
        findings = StudyFindings(data)
        results = Results(data, validations) if data.has_takes else None
        page = write_report(data, results, findings)
    notes = _told(
        [*data.damage, data.model_note, results.review_note if results else "", *findings.notes]
    )
    methods = [
        MethodResult(each.method, s.uar, s.interval, s.accuracy, "")
        if (s := each.scores)
        else MethodResult(each.method, None, None, None, each.why_not)
        for each in validations
    ]
    simulated = data.has_takes and data.ledger.simulated
    primary = findings.primary if data.trials else []
    paragraphs = {each.found.measure: " ".join(each.found.sentences) for each in primary}
    return StudyReport(page.resolve(), len(data.trials), simulated, methods, notes, paragraphs)


def export_study(folder: Path | str, *, jobs: int | None = None, videos: bool = False) -> Exported:
    """Write into `exports/` tidy CSV tables, an R script, and an ELAN file for each trial.

    A trial that kept its images gets a video beside its recording, which its ELAN file links.
    With `videos`, a copy goes into the exports.
    """
    from nodalong.reports.study.export import write_exports
    from nodalong.reports.study.tidy import StudyData

    study = Study(folder)
    with study.folder.lock_results():
        data = StudyData(study)
        files = write_exports(data, jobs, videos)
    return Exported(study.folder.exports.resolve(), files, len(data.trials), _told(data.damage))


def withdraw(folder: Path | str, participant: str, *, dry_run: bool = False) -> Withdrawal:
    """Erase a person's data, and the report and exports, which hold it. Their row is free again.

    With `dry_run`, only say what would go.
    """
    act = withdrawal.plan_withdrawal if dry_run else withdrawal.withdraw
    return act(StudyFolder(folder), participant)


def _told(notes: list[str]) -> list[str]:
    for note in (notes := list(filter(None, notes))):
        log.warning("warning: %s", note)
    return notes


def _only_one_due(study: Study) -> str:
    people = status_of(study, audit(study.folder, thorough=False)).participants
    active = [each for each in people if not each.excluded]
    if damaged := next((each for each in active if each.damaged), None):
        raise InputError(f"name the participant, since {damaged.gaps[0]}")  # They may be due too.
    due = [each.participant for each in active if each.next]
    if len(due) > 1:
        raise InputError(f"name the participant. These have trials to do: {', '.join(due[:40])}")
    if not due and len(people) != 1:
        raise InputError("nobody has trials to do. Enrol someone with `nodalong study enroll`.")
    return (due or [people[0].participant])[0]
