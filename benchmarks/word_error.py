"""Word error and CPU time of `analyze --transcribe`, beside stock faster-whisper.

    pip install faster-whisper
    python -m benchmarks.word_error DATA [--recogniser base] [--first 0] [--every 1] [--room]

It reads speechocean-sample, speech-ravdess and spoken-words. Both recognisers get the same 8-bit
weights, one thread and the language. The peer keeps its defaults, with its own voice filter on.
"""

import argparse
import csv
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.nonspeech import KINDS, nonspeech
from nodalong.core.samples import AudioBlock
from nodalong.files.sound import RATE, read_clip
from nodalong.perception.speech.recogniser import load_speech_recogniser
from nodalong.perception.speech.transcription import transcribed
from nodalong.perception.speech.weights import whisper_folder
from nodalong.sim.acoustics import reverberant
from training.speech_data import unpacked

RAVDESS = {"1": "kids are talking by the door", "2": "dogs are sitting by the door"}
DIGITS = "zero one two three four five six seven eight nine ten"


def words_of(text):
    words = re.findall(r"[\w']+", text.lower())
    return [DIGITS.split()[int(w)] if w.isdecimal() and int(w) <= 10 else w for w in words]


def errors(truth, found):
    """The fewest words to change, add or drop."""
    row = list(range(len(found) + 1))
    for i, word in enumerate(truth, 1):
        before, row = row, [i]
        for j, other in enumerate(found, 1):
            row.append(min(before[j] + 1, row[-1] + 1, before[j - 1] + (word != other)))
    return row[-1]


def clips(data, scratch):
    def rows(corpus):
        with (data / corpus / "labels.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    for row in rows("speechocean-sample"):
        group = "accented adults" if int(row["age"]) >= 16 else "accented children"
        yield group, data / "speechocean-sample" / row["file"], row["text"]
    for row in unpacked(data / "speech-ravdess", scratch)[::17]:
        yield "native actors", row["path"], RAVDESS[row["sentence"]]
    for row in rows("spoken-words")[::5]:
        yield "single words", data / "spoken-words" / "audio" / f"{row['track']}.wav", row["label"]


def in_room(sound, rng):
    """An echo of 0.5 s, and noise 20 dB below the voice."""
    sound = reverberant(sound, 0.5, 4.0, rng)
    return (sound + 0.1 * sound.std() * rng.standard_normal(len(sound))).astype(np.float32)


def recognisers(name, peer):
    recogniser = load_speech_recogniser(name)

    def ours(sound):
        blocks = [AudioBlock("", len(sound) / RATE, RATE, sound)]
        return " ".join(heard.words for heard in transcribed(blocks, recogniser, "en"))

    found = {"nodalong": ours}
    if peer:
        from faster_whisper import WhisperModel

        model = WhisperModel(str(whisper_folder(name)), "cpu", compute_type="int8", cpu_threads=1)
        found["faster-whisper"] = lambda sound: "".join(
            part.text for part in model.transcribe(sound, language="en", vad_filter=True)[0]
        )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recogniser", default="base")
    parser.add_argument("--first", type=int, default=0, help="begin with this clip")
    parser.add_argument("--every", type=int, default=1, help="take each Nth clip")
    parser.add_argument(
        "--room", action="store_true", help="add a simulated room, without the peer"
    )
    options = parser.parse_args()
    runs = recognisers(options.recogniser, not options.room)
    rng = np.random.default_rng(0)
    totals = defaultdict(lambda: np.zeros(4))
    with tempfile.TemporaryDirectory() as scratch:
        for group, path, text in list(clips(options.data, Path(scratch)))[
            options.first :: options.every
        ]:
            sound, truth = read_clip(path).samples, words_of(text)
            sound = in_room(sound, rng) if options.room else sound
            for name, run in runs.items():
                began = time.process_time()
                found = words_of(run(sound))
                counts = 1, len(truth), errors(truth, found), time.process_time() - began
                totals[group, name] += counts
                totals["(all)", name] += counts
    print("| Speech | Recogniser | Clips | Word error | CPU s a clip |\n|---|---|---|---|---|")
    for (group, name), (count, words, wrong, seconds) in sorted(totals.items()):
        print(f"| {group} | {name} | {count:.0f} | {wrong / words:.1%} | {seconds / count:.2f} |")
    sounds = [nonspeech(kind, rng, room) for kind in KINDS for room in (False, True) * 2]
    worded = sum(bool(runs["nodalong"](sound)) for sound in sounds)
    print(f"\nSynthesised noise and music: words in {worded} of {len(sounds)} clips")


if __name__ == "__main__":
    main()
