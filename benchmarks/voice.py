"""Voice accuracy and false alarms: python -m benchmarks.voice DATA_FOLDER [PART...]

The parts are ravdess, read, plain, gmm, nonspeech and music. The folder holds speech-emodb,
speech-ravdess and speechocean-sample, and for the last part a folder `music` of Ogg files.
`plain` fits models.
"""

import csv
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

import nodalong
from benchmarks.nonspeech import KINDS, nonspeech
from nodalong.api.learning import Evaluation
from nodalong.core.emotions import UNSURE
from nodalong.core.samples import AudioBlock
from nodalong.core.seeds import stream
from nodalong.files.sound import RATE, read_sound
from nodalong.learning.harness import Harness
from nodalong.learning.scores import Scores, score
from nodalong.learning.voice.prosody import METHOD, ProsodyOptions
from nodalong.perception.recognisers import default_voice
from nodalong.perception.voice.decoder import spoken_in
from nodalong.perception.voice.utterances import Utterances
from training.speech_data import dataset_of, unpacked

STUDIED_ACTORS = {1, 4, 5, 11, 14, 17, 18, 21, 22}  # The other manners were designed on these.
FRAGMENT_S = 0.4


def show(title: str, result: Evaluation | Scores) -> None:
    recalls = ", ".join(f"{label} {recall:.0%}" for label, recall in result.recalls.items())
    low, high = result.interval
    print(f"{title}: UAR {result.uar:.1%} ({low:.0%} to {high:.0%}); {recalls}")


def show_halves(title: str, recogniser, rows: list[dict]) -> None:
    examples = dataset_of("RAVDESS", rows).examples
    judged = [(example, recogniser.judge(example.load())) for example in examples]
    show(f"{title}, all actors", score(*zip(*judged, strict=True)))
    for name, studied in ("the actors that were studied", True), ("the other actors", False):
        half = [pair for pair in judged if (int(pair[0].person) in STUDIED_ACTORS) == studied]
        show(f"{title}, {name}", score(*zip(*half, strict=True)))


def ravdess(data: Path, scratch: Path) -> None:
    rows = unpacked(data / "speech-ravdess", scratch)
    show_halves("RAVDESS", default_voice(), rows)
    analysis = nodalong.analyze([row["path"] for row in rows], scratch / "analysis")
    with analysis.summary.open(newline="", encoding="utf-8-sig") as table:
        results = list(csv.DictReader(table))
    answers = [result["emotion"] for result in results]
    totals = Counter(row["emotion"] for row in rows)
    right = [a for row, a in zip(rows, answers, strict=True) if a == row["emotion"]]
    uar = sum(1 / totals[label] for label in right) / len(totals)
    print(f"RAVDESS, analyze, where unsure is a miss: UAR {uar:.1%}; {dict(Counter(answers))}")
    given = [float(r[f"p_{r['emotion']}"]) for r in results if r["emotion"] not in ("", "unsure")]
    print(f"Mean probability {sum(given) / len(given):.0%}, right {len(right) / len(given):.0%}")


def read_aloud(data: Path, scratch: Path) -> None:
    """Nobody was asked for an emotion. Every other speaker had no part in the design."""
    paths = sorted((data / "speechocean-sample" / "audio").glob("*.flac"))
    for name, half in (("designed on", paths[::2]), ("held out", paths[1::2])):
        heard = [default_voice().judge(nodalong.Episode(sound=nodalong.read_clip(p))) for p in half]
        print(f"speechocean, {name}: {dict(Counter(each and each.label for each in heard))}")


def plain(data: Path, scratch: Path) -> None:
    """The default method without its other manners, as `train` fits it, and on short fragments."""
    emodb = dataset_of("EmoDB", unpacked(data / "speech-emodb", scratch))
    harness = Harness(METHOD, ProsodyOptions(), emodb)
    rows = unpacked(data / "speech-ravdess", scratch)
    show_halves("Without manners, RAVDESS", METHOD.recogniser(harness.fit()), rows)
    whole, fragments = {}, {}
    for left_out in emodb.people[::2], emodb.people[1::2]:
        tested = [row for row, example in enumerate(emodb.examples) if example.person in left_out]
        fitted = [row for row in range(len(emodb.examples)) if row not in tested]
        judge = METHOD.recogniser(harness.fit(fitted)).judge
        for row in tested:
            sound = emodb.examples[row].load().sound
            start = (len(sound.samples) - (length := round(FRAGMENT_S * sound.rate))) // 2
            middle = replace(sound, samples=sound.samples[start : start + length])
            whole[row], fragments[row] = (judge(nodalong.Episode(sound=s)) for s in (sound, middle))
    for name, judged in ("sentences", whole), (f"their middle {FRAGMENT_S} s", fragments):
        heard = {row: judgement for row, judgement in judged.items() if judgement}
        scores = score([emodb.examples[row] for row in heard], list(heard.values()))
        show(f"Without manners, fitted to half of EmoDB's speakers, {name}", scores)
        unsure = sum(judgement.label == UNSURE for judgement in heard.values())
        print(f"  {len(heard)} of {len(judged)} were taken for speech, and {unsure} were unsure")


def gmm(data: Path, scratch: Path) -> None:
    emodb, other = (
        dataset_of(
            name, [r | {"speaker": name + r["speaker"]} for r in unpacked(data / name, scratch)]
        )
        for name in ("speech-emodb", "speech-ravdess")
    )
    trained = nodalong.train("voice-gmm", emodb, scratch / "gmm.npz", folds=8)
    show("voice-gmm, EmoDB", trained.evaluation)
    show("voice-gmm, EmoDB to RAVDESS", nodalong.evaluate(trained.model, other))


def false_alarms(data: Path, scratch: Path) -> None:
    for kind in KINDS:
        rng = stream(1, kind)
        sounds = [nonspeech(kind, rng, in_a_room=i % 2) for i in range(40)]
        blocks = [AudioBlock("", len(sound) / RATE, RATE, sound) for sound in sounds]
        judged = sum(any(spoken_in([block], default_voice())) for block in blocks)
        print(f"{kind}: {judged} of {len(blocks)} were given an emotion")


def music(data: Path, scratch: Path) -> None:
    for path in sorted((data / "music").glob("*.ogg")):
        blocks, cutter = list(islice(read_sound(path), 100)), Utterances(1.2)
        parts = sum(len(cutter.add(block)) for block in blocks) + len(cutter.end())
        judged = len(list(spoken_in(blocks, default_voice())))
        print(f"{path.name}: {judged} of {parts} parts in its first 100 s were given an emotion")


if __name__ == "__main__":
    parts = {
        "ravdess": ravdess,
        "read": read_aloud,
        "plain": plain,
        "gmm": gmm,
        "nonspeech": false_alarms,
        "music": music,
    }
    for part in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(sys.argv[1]), Path(folder))
