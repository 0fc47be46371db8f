"""Voice accuracy and false alarms: python -m benchmarks.voice DATA_FOLDER [PART...]

The parts are ravdess, read, gmm, nonspeech and music. The folder holds speech-emodb,
speech-ravdess and speechocean-sample, and for the last part a folder `music` of Ogg files.
"""

import csv
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

import nodalong
from benchmarks.nonspeech import KINDS, nonspeech
from nodalong.api.learning import Evaluation
from nodalong.core.samples import AudioBlock
from nodalong.core.seeds import stream
from nodalong.files.sound import RATE, read_sound
from nodalong.perception.recognisers import default_voice
from nodalong.perception.voice.decoder import spoken_in
from training.speech_data import dataset_of, unpacked


def show(title: str, result: Evaluation) -> None:
    recalls = ", ".join(f"{label} {recall:.0%}" for label, recall in result.recalls.items())
    low, high = result.interval
    print(f"{title}: UAR {result.uar:.1%} ({low:.0%} to {high:.0%}); {recalls}")


def ravdess(data: Path, scratch: Path) -> None:
    rows = unpacked(data / "speech-ravdess", scratch)
    show("RAVDESS, evaluate", nodalong.evaluate("default-voice", dataset_of("RAVDESS", rows)))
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
        parts = spoken_in(islice(read_sound(path), 100), default_voice())
        print(f"{path.name}: {len(list(parts))} parts of its first 100 s were given an emotion")


if __name__ == "__main__":
    parts = {
        "ravdess": ravdess,
        "read": read_aloud,
        "gmm": gmm,
        "nonspeech": false_alarms,
        "music": music,
    }
    for part in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(sys.argv[1]), Path(folder))
