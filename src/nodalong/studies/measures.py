"""The measures that a study gives, and the effects that a rehearsal plants in them."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.survey import has_python
from nodalong.behaviors.dialog.variables import possible_values
from nodalong.core.errors import InputError, choice, unknown_name
from nodalong.files.strict import folded, spelled
from nodalong.studies.analysis_plan import Effects
from nodalong.studies.forms import Form
from nodalong.studies.schedules.schedule import JOINER
from nodalong.studies.study_file import StudyFile

BEHAVIOURS = {
    "response_latency_s": "Mean seconds from the end of a question to the start of its answer",
    "nods_per_min": "Nods for each minute that the face was seen",
    "smiles_per_min": "Smiles for each minute that the face was seen",
    "smiling_share": "The share of the seen time that was spent smiling",
    "looking_share": "The share of the seen time in which the head was not turned from the robot",
    "talking_share": "The share of the time in which someone other than the robot spoke",
    "distance_m": "The median distance from the robot, in metres",
    "interruptions": "The robot's sentences that the person spoke into, or made it break off",
}
DURATION = "duration_s"
VARIABLE = "dialog_"  # Begins the name of a measure that is one of the dialog's variables.
# For each measure, how far it is shifted in each cell, in standard deviations.
Shifts: TypeAlias = dict[str, dict[str, float]]


class Measure(NamedTuple):
    """Something to analyse. `key` is its name in its form, in its dialog or among `BEHAVIOURS`."""

    name: str
    source: Literal["after_trial", "after_visit", "behaviour", "trial"]
    key: str
    meaning: str
    form: Form | None = None
    part: str = ""


def cells_each(spec: StudyFile) -> int:
    """How many cells one person is compared across."""
    return len(spec.within_conditions()) if spec.trials > 1 else 1


def parts_of(dialogs: Iterable[Dialog]) -> list[str]:
    """The dialogs' parts, and their steps that have a name."""
    names: list[str] = []
    for dialog in dialogs:
        names += [*dialog.parts, *filter(None, (p.step.name for p in walk(*dialog.roots())))]
    return list(dict.fromkeys(names))


def measures_of(spec: StudyFile, dialogs: Iterable[Dialog] = ()) -> dict[str, Measure]:
    """Scores, numbers that are in no score, and behaviour in the whole trial and in each part."""
    found: dict[str, Measure] = {}
    taken = {*BEHAVIOURS, DURATION, *spec.all_factors, "participant", "trial", "condition"}
    moment: Literal["after_trial", "after_visit"]
    for moment in ("after_trial", "after_visit"):
        for form in getattr(spec.forms, moment):
            for key, meaning in _numbers_of(form).items():
                prefix = "answer" if moment == "after_trial" else "closing"
                name = f"{prefix}_{key}" if key in taken or key in found else key
                found[name] = Measure(name, moment, key, meaning, form)
    for part in ("", *parts_of(dialogs)):
        for key, meaning in BEHAVIOURS.items():
            name = f"{part}.{key}" if part else key
            found[name] = Measure(
                name, "behaviour", key, meaning + f", in {part}" * bool(part), part=part
            )
    return found | {DURATION: Measure(DURATION, "trial", DURATION, "The trial's length")}


def variable_measure(name: str) -> Measure:
    key = name.removeprefix(VARIABLE)
    return Measure(name, "trial", key, f"The dialog's variable {key}, as the trial left it")


def primary_measures(spec: StudyFile, dialogs: Mapping[str, Dialog]) -> list[Measure]:
    if not spec.analysis.primary:
        return []
    known = measures_of(spec, dialogs.values())
    names = [VARIABLE + name for dialog in dialogs.values() for name in possible_values(dialog)]
    if any(map(has_python, dialogs.values())):  # It may write any variable.
        names += [name for name in spec.analysis.primary if name.startswith(VARIABLE)]
    known |= {name: variable_measure(name) for name in names}
    chosen = dict.fromkeys(choice("primary measure", name, known) for name in spec.analysis.primary)
    return [known[name] for name in chosen]


def planted_effects(spec: StudyFile, effects: Effects) -> Shifts:
    """A cell is shifted by every entry whose levels it has, such as `lively` or `lively+food`."""
    known = {n: m for n, m in measures_of(spec).items() if n != DURATION} if effects else {}
    shifts: Shifts = {}
    for typed, entries in effects.items():
        measure = known[choice("measure for an effect", typed, known)]
        cells = spec.cell_levels()
        own = shifts.setdefault(measure.name, dict.fromkeys(cells, 0.0))
        for where, size in entries.items():
            levels = dict(_level(spec, name) for name in _split(spec, where))
            if measure.source == "after_visit" and levels.keys() - spec.between.keys():
                raise InputError(f"{measure.name} is asked once, so only a group can shift it")
            for cell in (cell for cell, has in cells.items() if levels.items() <= has.items()):
                own[cell] += size
    return shifts


def _numbers_of(form: Form) -> dict[str, str]:
    questions = form.questions
    scored = {key for score in form.scores.values() for key in score.keys(questions)}
    scores = {
        name: f"The {'rescaled ' * bool(score.rescale)}{score.combine} of "
        f"{len(score.keys(questions))} items of “{form.title or 'a form'}”"
        for name, score in form.scores.items()
    }
    alone = (key for key, item in questions.items() if item.span and item.expect is None)
    return scores | {key: questions[key].text for key in alone if key not in scored}


def _split(spec: StudyFile, where: str) -> list[str]:
    whole = any(spelled(where, levels) in levels for levels in spec.all_factors.values())
    names = [where] if whole else where.split(JOINER)
    if len({_level(spec, name)[0] for name in names}) < len(names):
        raise InputError(f"{where} names two levels of one factor. Give each an entry of its own.")
    return names


def _level(spec: StudyFile, typed: str) -> tuple[str, str]:
    """A level that two factors have is written as `factor.level`."""
    pairs = [(factor, level) for factor, levels in spec.all_factors.items() for level in levels]
    found = [
        (f, level) for f, level in pairs if folded(typed) in map(folded, (level, f"{f}.{level}"))
    ]
    if not found:
        raise unknown_name("level", typed, [level for _, level in pairs])
    if len(found) > 1:
        raise InputError(f"several factors have the level {typed}. Write {'.'.join(found[0])}.")
    return found[0]
