"""The ethics sheet: every line that the robot can say, and every signal that is stored."""

from collections.abc import Iterator

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.survey import has_python, lines_of
from nodalong.behaviors.dialog.text import filled
from nodalong.behaviors.dialog.variables import possible_values
from nodalong.files.strict import folded, spelled
from nodalong.reports.study.sheet import Sheet
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.studies.study import Study
from nodalong.studies.study_file import Condition

_ALWAYS = (
    ("Skeleton", "The positions of 25 joints, in each frame"),
    ("Face landmarks", "Points on the face, with the head's place and pose, in each frame"),
    ("Action units", "How far each movement of the face goes, and the smile, in each frame"),
    ("Face temperatures", "The mean of the nose and of each cheek, in each frame"),
    ("Cues", "Nods, shakes, smiles, looking away, arriving and leaving, with their meanings"),
    ("The robot's actions", "What it said and did, and each step and variable of its dialog"),
    ("The operator's actions", "Cues, words, emotions and lines put in; stops, pauses and reasons"),
    ("Reviewers' notes", "Remarks, corrected labels, and snapshots of what a recording holds"),
    ("Answers", "To the questionnaires below, under a pseudonym"),
    ("Dates and times", "Of consent and of each trial"),
    ("Code", "The lab's own reference for the person, if one is given at enrolment"),
)
_INFERRED = (
    ("Facial expression", "Emotion scores and a label for the face, several times a second"),
    ("Emotion in the voice", "Scores and a label for each utterance, without its sound"),
    ("Emotion in gait and skin", "Scores and a label for each walk, and for face temperatures"),
    ("Combined emotion", "One running estimate from all of those, and the robot's guess"),
)
_WORDS = (("Words", "What the speech recogniser took to be said, as text. It can name people"),)
_GENERATED = (("Language model", "Each request, which holds the person's words, and each reply"),)
_MEDIA = (
    ("Colour and depth images", "Every camera frame. These identify the person"),
    ("Thermal images", "Every frame. These may identify the person"),
    ("Sound", "The microphone's signal. This identifies the person"),
)


def signal_sheet(study: Study) -> Sheet:
    spec = study.spec
    kinds = (_ALWAYS, True), (_INFERRED, spec.infers_emotion), (_MEDIA, spec.record.media)
    words = _WORDS + _GENERATED * study.speech.generates, spec.keeps_transcripts
    rows = [
        (*row, "yes" if stored else "no") for signals, stored in (*kinds, words) for row in signals
    ]
    return Sheet([{"signal": a, "what_it_is": b, "stored": c} for a, b, c in rows])


def line_sheet(study: Study) -> Sheet:
    """A line that is not in every condition names those that it is in."""
    heard: dict[str, dict[str, None]] = {}
    for slot in (slot for name in study.conditions for slot in study.slots([name])):
        for line in _lines(study, study.condition(slot)):
            heard.setdefault(line, {})[slot.condition if slot.kind == "trial" else slot.kind] = None
    everywhere = set(study.conditions)
    return Sheet(
        [
            {"line": line, "when": "any trial" if everywhere <= set(where) else ", ".join(where)}
            for line, where in heard.items()
        ],
        ("line", "when"),
    )


def _lines(study: Study, condition: Condition) -> Iterator[str]:
    spec = study.spec
    dialog = study.dialogs[condition.dialog or spec.dialog]
    if isinstance(walk := spec.protocol, WalkUp):
        own = condition.prompt
        yield from filter(None, (walk.prompt if own is None else own, walk.farewell))
    given = spec.settings.variables | condition.variables
    # Python may write any variable. What the study sets is then shown too, as how it starts.
    scripted = has_python(dialog)
    changing = _written(dialog) | ({"emotion"} if isinstance(walk, WalkUp) else set())
    fixed = {
        folded(key): value
        for key, value in (given if scripted else dialog.variables | given).items()
        if spelled(key, changing) not in changing
    }
    for line in lines_of(dialog):
        yield filled(line, lambda key: fixed.get(folded(key), f"{{{key}}}"))
        yield from [line] * scripted


def _written(dialog: Dialog) -> set[str]:
    """Those that a step writes, and whose starting value therefore does not settle a line."""
    return set(possible_values(dialog.model_copy(update={"variables": {}})))
