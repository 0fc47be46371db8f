"""The statistics against R's answers, and their error rates and power in simulated studies.

    python -m benchmarks.experiments [DATA]
    python -m benchmarks.experiments behaviour

DATA/experiments holds public data sets, each as `data.csv` with R's `expected.json` (afex, emmeans,
effectsize and psych), and `power/expected.json` (pwr). Without DATA, only the error rates are run.
`behaviour` plants an effect in each habit of simulated people, and tells how much is measured.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np

import nodalong
from nodalong.studies.simulated_talk import HABITS
from nodalong.studies.statistics.anova import anova
from nodalong.studies.statistics.sample import CellMeans

LOOSE = ("g_low", "g_high")  # R finds these with a coarse optimiser.
NULL_STUDIES = 2000


def differences(ours, theirs, place):
    """Each of R's values, with its place and how far ours is from it."""
    if isinstance(theirs, dict):
        for key in theirs.keys() - {"keep", "mixed_model", "range"}:
            yield from differences(ours[key], theirs[key], (*place, key))
    elif isinstance(theirs, list):
        for at, (one, other) in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(one, other, (*place, at))
    elif isinstance(theirs, str):
        yield place, float(ours != theirs)
    else:
        yield place, abs(ours - theirs) / max(abs(theirs), 1e-300)


def against_r(folder):
    expected = json.loads((folder / "expected.json").read_text())
    keys = {
        name: {"items": s["items"], "reverse": s["reversed"], "scale": tuple(s["range"])}
        for name, s in expected.get("scales", {}).items()
    }
    for name, key in keys.items():
        found = nodalong.stats(folder / "data.csv", name, **key).reliability
        yield from differences(msgspec.to_builtins(found), expected["scales"][name], (name,))
    for name, theirs in expected["analyses"].items():
        options = {key: theirs[key] for key in ("between", "within", "keep")}
        options |= keys.get(theirs["measure"], {})
        found = nodalong.stats(folder / "data.csv", theirs["measure"], **options)
        yield from differences(msgspec.to_builtins(found), theirs, (name,))


def power_of(design, effects, size):
    with tempfile.TemporaryDirectory() as folder:
        form = {"items": {"y": {"text": "y", "min": 1, "max": 7}}}
        study = {"participants": size, "protocol": "conversation", "dialog": "greeting"}
        text = json.dumps(study | {"forms": {"after_trial": [form]}} | design)
        Path(folder, "study.yaml").write_text(text)
        return nodalong.study_power(folder, {"y": effects}).curves[0].effects


def against_pwr(expected):
    """Pairs of our power and the analytic one, and of the sizes that give 80%."""
    groups, pair = {"between": {"g": ["a", "b"]}, "trials": 1}, {"within": {"w": ["a", "b"]}}
    for kind, design, count in ("two_groups", groups, 2), ("paired", pair | {"trials": 2}, 1):
        for case in expected[kind]:
            (found,) = power_of(design, {"b": case["d"]}, count * case["n"])
            yield found.at_planned, case["power"], (found.needed // count, case["n_for_80"])
    three = expected["three_groups"]
    shift, design = three["f"] * 1.5**0.5, {"between": {"g": ["a", "b", "c"]}, "trials": 1}
    (found,) = power_of(design, {"a": -shift, "c": shift}, 3 * three["n"])
    yield found.at_planned, three["power"], None
    for case in expected["mixed"]:
        levels = [f"w{at}" for at in range(len(case["means"][0]))]
        design = groups | {"within": {"w": levels}, "trials": len(levels)}
        design["rehearsal"] = {"correlation": case["rho"]}
        effects = {
            f"{group}+{level}": mean
            for group, row in zip("ab", case["means"], strict=True)
            for level, mean in zip(levels, row, strict=True)
        }
        found = power_of(design, effects, 2 * case["n_per_group"])
        for ours, theirs in zip(found, case["power"].values(), strict=True):
            yield ours.at_planned, theirs, None


def false_alarms(sizes, cells, rounded):
    """Later cells vary more, so sphericity fails. `rounded` makes answers on a scale of seven."""
    rng, rejected = np.random.default_rng(0), Counter()
    between = {"group": [str(at) for at in range(len(sizes))]}
    within, n = {"level": [str(at) for at in range(cells)]}, sum(sizes)
    groups = np.repeat(range(len(sizes)), sizes)
    for _ in range(NULL_STUDIES):
        values = rng.normal(4, 0.8, (n, 1)) + 0.6 * rng.normal(size=(n, cells)).cumsum(axis=1)
        values = values.round().clip(1, 7) if rounded else values
        for row in anova(CellMeans(between, within, [""] * n, groups, values, {})):
            rejected[row.effect] += row.p_gg < 0.05
    return ", ".join(f"{name} {count / NULL_STUDIES:.1%}" for name, count in rejected.items())


def planted_behaviour():
    with tempfile.TemporaryDirectory() as folder:
        nodalong.init_study(folder, "conversation")
        design = {"participants": 32, "trials": 2, "conditions": ["a", "b"]}
        design |= {"protocol": "conversation", "dialog": "dialog.yaml"}
        for name, habit in HABITS.items():
            rehearsal = {"free_speech": name == "talking_share"}
            Path(folder, "study.yaml").write_text(json.dumps(design | {"rehearsal": rehearsal}))
            (curve,) = nodalong.study_power(folder, {name: {"b": 1}}, pool=24, jobs=1).curves
            (effect,) = curve.effects
            print(f"{name}, whose habit has an SD of {abs(habit.sd)}: {curve.basis}")
            print(f"  Power with 32 people is {effect.at_planned:.0%}. 80% needs {effect.needed}.")


def main():
    if sys.argv[1:] == ["behaviour"]:
        planted_behaviour()
        return
    for sizes, cells, rounded in ((16, 16), 2, False), ((16, 16), 2, True), ((12, 20), 4, False):
        kind = "answers from 1 to 7" if rounded else "normal scores"
        print(f"No effect, {sizes} people, {cells} levels, {kind}:", end=" ")
        print(false_alarms(sizes, cells, rounded))
    if len(sys.argv) < 2:
        return
    root = Path(sys.argv[1], "experiments")
    for table in sorted(root.glob("*/data.csv")):
        found = dict(against_r(table.parent))
        for loose, limit in (False, 1e-8), (True, 1e-3):
            own = {place: off for place, off in found.items() if (place[-1] in LOOSE) == loose}
            missed = {place: off for place, off in own.items() if off > limit}
            print(f"{table.parent.name}: {len(own) - len(missed)} of {len(own)} within {limit:g}")
            for place, off in missed.items():
                print("  ", *place, f"{off:.2g}")
    started = time.process_time()
    cases = list(against_pwr(json.loads((root / "power/expected.json").read_text())))
    worst = max(abs(ours - theirs) for ours, theirs, _ in cases)
    print(f"Power: {len(cases)} values, at most {worst:.3f} from the analytic ones")
    print("Sizes for 80%, ours and analytic:", *(sizes for _, _, sizes in cases if sizes))
    print(f"A curve takes {(time.process_time() - started) / 12:.2f} CPU seconds")


if __name__ == "__main__":
    main()
