"""A wave and a raised hand, taught from five people of Kinder-Gator and found in the others.

python -m benchmarks.teach DATA [--held-out] reads DATA/kinder-gator. `teach` was designed on ten
people. With --held-out it is taught from five of those, and tested on four who had no part in that.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

import numpy as np

from nodalong import read_file
from nodalong.learning.taught.examples import NONE, examples_in
from nodalong.learning.taught.fitting import fit_cues, score_of, spotted
from nodalong.perception.taught.features import body_signals
from nodalong.records.codings import CodedEvent

HELD_OUT = {"adult604", "adult921", "child169", "child644"}
CUES = {"wave": "hand.wave", "raise": "hand.raise"}  # With either hand.


def examples_of(folder: Path) -> list:
    examples = []
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            (motion,) = read_file(folder / "tracks" / f"{row['track']}.csv.gz").people
            label = CUES.get(row["label"].split("_")[0], NONE)
            marks = [CodedEvent(label, -np.inf, np.inf, row["person"])]
            found = examples_in(motion.times, body_signals(motion.joints), marks, "body")
            examples += (example for _, example in found)
    return examples


def measure(examples: list, held_out: bool, draws: int = 10, with_none: bool = True) -> None:
    rng, counts, each = np.random.default_rng(0), Counter(), []
    people = sorted({example.person for example in examples} - HELD_OUT)
    for _ in range(draws):
        teachers, drawn = set(rng.choice(people, 5, replace=False)), Counter()
        shown = [e for e in examples if e.person in teachers and (with_none or e.label != NONE)]
        model = fit_cues(shown, "body")
        for example in examples:
            if example.person in (HELD_OUT if held_out else set(people) - teachers):
                given = {cue.cue for cue in spotted(model, example)}
                drawn[example.label, "examples"] += 1
                drawn.update((cue, "found" if cue == example.label else "false") for cue in given)
        counts += drawn
        each.append(drawn)
    for cue in CUES.values():
        whole, *single = (
            score_of(c[cue, "examples"], c[cue, "found"], c[cue, "false"]) for c in (counts, *each)
        )
        print(
            f"{cue}, {'with' if with_none else 'without'} examples of none: F1 {whole.f1:.2f} "
            f"(draws from {min(s.f1 for s in single):.2f} to {max(s.f1 for s in single):.2f}), "
            f"precision {whole.precision:.2f}, recall {whole.recall:.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    found = examples_of(options.data / "kinder-gator")
    for with_none in True, False:
        measure(found, options.held_out, with_none=with_none)
