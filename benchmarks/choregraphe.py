"""Choregraphe's own files against keyframes that were worked out from them separately.

    python -m benchmarks.choregraphe DATA/choregraphe

That folder has the files, and `expected.csv` with `file`, `joint`, `time_s` and `angle_deg`.
"""

import csv
import math
import sys
from pathlib import Path

from nodalong.behaviors.gestures.animations import AnimationScript, animated
from nodalong.core.animation import Animation
from nodalong.core.profile import PEPPER

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    right = 0
    for row in rows:
        made = animated("x", AnimationScript(file=str(folder / row["file"]), timeline=1), PEPPER)
        joint, time, wanted = row["joint"], float(row["time_s"]), float(row["angle_deg"])
        keys = [
            f.angles[joint]
            for f in made.keyframes
            if abs(f.time - time) < 1e-3 and joint in f.angles
        ]
        right += [round(math.degrees(key) - wanted, 2) for key in keys] == [0]
        (animation := Animation(PEPPER)).play(0.0, made, 1)
        if abs((played := math.degrees(animation.angle(joint, time))) - wanted) > 0.01:
            print(f"{row['file']}: {joint} is drawn at {wanted}°, and held to {played:.1f}°")
    print(f"{right} of {len(rows)} keyframes are as expected")
