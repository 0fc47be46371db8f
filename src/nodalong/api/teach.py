"""Learning a new cue from a few labelled examples."""

import logging
import os
import shlex
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from nodalong.api.analysis.sources import open_source
from nodalong.core.errors import InputError, choice
from nodalong.core.value import Array
from nodalong.files.media import VIDEO_SUFFIXES
from nodalong.files.models import TAUGHT, Card, ModelFile, save_model
from nodalong.files.output import OutputFolder, write_output
from nodalong.learning.taught.examples import NONE, CueExample, examples_in
from nodalong.learning.taught.fitting import CueScore, fit_cues, scores_left_out
from nodalong.learning.taught.labels import MarkedTrack, read_marks
from nodalong.perception.taught.detector import signals_in
from nodalong.perception.taught.features import Part
from nodalong.records.codings import CodedEvent
from nodalong.records.readers import ReadOptions
from nodalong.runtime.parallel import run_all

log = logging.getLogger(__name__)

_OF_THE_FACE = {"head", "face", "brow", "brows", "eye", "eyes", "mouth", "lip", "lips", "nose"}


@dataclass(frozen=True)
class Taught:
    """A `model` of `cues`, with `scores` on examples of the `people` or `files` `left_out`."""

    model: Path
    cues: tuple[str, ...]
    part: str
    examples: dict[str, int]
    people: int
    left_out: str
    scores: dict[str, CueScore]


def teach(
    labels: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    names: Mapping[str, str] | None = None,
    part: str | None = None,
    rate: float | None = None,
    joint_order: str | None = None,
    simulated: bool = False,
    jobs: int | None = None,
) -> Taught:
    """Learn the cues that `labels` marks, and save a model for `analyze` and `run` as `out`.

    `labels` is a table of `file`, `label` and perhaps `person`, `start_s` and `end_s`, or ELAN
    files. `names` renames labels, as in `{"waving": "hand.wave"}`. `part` is `body` or `face`: by
    default the face, if every cue is named as in `head.turn` or `brow.raise`.
    """
    paths = [Path(p) for p in ([labels] if isinstance(labels, str | os.PathLike) else labels)]
    out, options = Path(out), ReadOptions(rate, joint_order)
    OutputFolder(out.parent).require_free([out.name])
    marks = read_marks(paths, {old.casefold(): new for old, new in (names or {}).items()})
    cues = {mark.label for listed in marks.values() for mark in listed} - {NONE}
    facial = all(cue.partition(".")[0] in _OF_THE_FACE for cue in cues)
    watched: Part = choice("part", part or ("face" if facial else "body"), get_args(Part))
    examples = list(_examples(marks, watched, options, jobs))
    counts = Counter(each.label for each in examples)
    _require_enough(cues, counts)

    model, scores = fit_cues(examples, watched), scores_left_out(examples, watched)
    for cue in sorted(cues - set(scores)):
        log.warning("%s has no score, since it needs examples from two people or more", cue)
    if NONE not in counts:
        log.warning("No example is of `none`, so other movements may well give these cues")
    people = sorted({mark.person for listed in marks.values() for mark in listed} - {""})
    named = all(mark.person for listed in marks.values() for mark in listed)
    renamed = [word for pair in (names or {}).items() for word in ("--map", "=".join(pair))]
    command = ["nodalong", "teach", *(p.name for p in paths), *renamed, "--part", watched]
    card = Card(
        method=TAUGHT,
        data=f"{len(examples)} examples in {len({track.file for track in marks})} files",
        terms="Those of the examples",
        real_data=not simulated,
        labels=model.cues,
        people=tuple(people),
        scores={f"{cue} f1": score.f1 for cue, score in scores.items()},
        settings={"part": watched},
        command=shlex.join([*command, "--out", out.name]),
    )
    with tempfile.TemporaryDirectory() as folder:
        save_model(draft := Path(folder, "model"), ModelFile(card, model.arrays))
        write_output(out, draft.read_bytes())
    left_out = "people" if named else "files"
    return Taught(out, model.cues, watched, dict(counts), len(people), left_out, scores)


def _require_enough(cues: set[str], counts: Counter[str]) -> None:
    for cue in sorted(cues):
        if counts[cue] < 2:
            raise InputError(f"{cue} needs two examples or more, and has {counts[cue]}")
    if len(counts) < 2:
        raise InputError("a cue is learnt against other movement. Label some examples `none`.")


def _examples(
    marks: Mapping[MarkedTrack, Sequence[CodedEvent]],
    part: Part,
    options: ReadOptions,
    jobs: int | None,
) -> Iterator[CueExample]:
    files = list(dict.fromkeys(track.file for track in marks))
    slow = any(file.suffix.lower() in VIDEO_SUFFIXES for file in files)
    read = run_all(partial(_tracks_in, part, options), files, jobs=jobs or (None if slow else 1))
    for done, (file, tracks) in enumerate(zip(files, read, strict=True), 1):
        if slow:
            log.info("[%d/%d] %s", done, len(files), file.name)
        for track in (track for track in marks if track.file == file):
            number = _seen_longest(file, tracks) if track.number is None else track.number
            if number not in tracks:
                raise InputError(f"{file} shows no {part} of person {number}")
            own = [m._replace(person=m.person.casefold() or str(file)) for m in marks[track]]
            for mark, example in examples_in(*tracks[number], own, part):
                if example:
                    yield example
                elif mark:
                    when = f"{mark.label} at {max(mark.start, 0):g} s"
                    log.warning("%s: %s is left out, since no %s was seen then", file, when, part)


def _seen_longest(file: Path, tracks: Mapping[int, tuple[Array, Array]]) -> int:
    frames = Counter({number: len(times) for number, (times, _) in tracks.items()})
    (number, most), *others = frames.most_common()
    if others and 2 * others[0][1] > most:
        log.warning("%s shows several people. Its labels go to person %d", file, number)
    return number


def _tracks_in(part: Part, options: ReadOptions, path: Path) -> dict[int, tuple[Array, Array]]:
    """Each person's times and signals."""
    rows: dict[int, list[Array]] = defaultdict(list)
    for moment in open_source(path, options, cropped=False, body=part == "body").moments:
        for person, signals in signals_in(moment.percepts, part):
            rows[person].append(np.r_[moment.time, signals])
    if not rows:
        other = "face" if part == "body" else "body"
        raise InputError(f"{path} shows no {part}. For a cue of the {other}, give --part {other}.")
    tracks = {person: np.array(listed) for person, listed in rows.items()}
    return {person: (track[:, 0], track[:, 1:]) for person, track in tracks.items()}
