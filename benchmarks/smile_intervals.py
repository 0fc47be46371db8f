"""How well the smiles of cues.csv cover the smiling frames of frames.csv.

python -m benchmarks.smile_intervals DATA reads DATA/face-videos. A frame smiles if its own score is
0.5 or more, so this measures the intervals, and not how well a smile is recognised.
"""

import csv
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nodalong
from nodalong.core.percepts import SMILE_THRESHOLD


def rows_of(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as out:
        result = nodalong.analyze(Path(sys.argv[1], "face-videos"), out, jobs=1)
        frames, cues = rows_of(result.frames), rows_of(result.cues)
    smiling, inside, both = Counter(), Counter(), Counter()
    for frame in (frame for frame in frames if frame["smile"]):
        smiles = float(frame["smile"]) >= SMILE_THRESHOLD
        covered = any(
            (cue["file"], cue["person"], cue["cue"]) == (frame["file"], frame["person"], "smile")
            and float(cue["start_s"]) - 1e-3 <= float(frame["time_s"]) <= float(cue["end_s"]) + 1e-3
            for cue in cues
        )
        for name in Path(frame["file"]).stem, "all":
            smiling[name] += smiles
            inside[name] += covered
            both[name] += smiles and covered
    for name in sorted(+smiling, key="all".__eq__):
        print(
            f"{name}: {both[name]} of {smiling[name]} smiling frames are covered "
            f"({both[name] / smiling[name]:.0%}), and {inside[name] - both[name]} others"
        )
