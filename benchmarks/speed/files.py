"""`analyze` on photographs, skeleton tables, thermal sequences and OpenFace's tables."""

from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

import nodalong
from benchmarks.speed.bench import LARGER, Bench
from benchmarks.speed.inputs import EYE, RATE, facing, lively, portraits
from benchmarks.timing import cpu_seconds
from nodalong.core.seeds import stream
from nodalong.core.skeleton import Joint
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.thermal_camera import SimulatedThermalCamera

OPENFACE = [  # In its order, which puts the columns that are used at both ends and in the middle.
    *("frame", "face_id", "timestamp", "confidence", "success"),
    *(f"unused_gaze_{n}" for n in range(288)),
    *(f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"),
    *(f"unused_shape_{n}" for n in range(398)),
    *(f"AU{unit:02}_r" for unit in range(1, 18)),
]


def photographs(folder: Path, seed: int, count: int) -> None:
    for number, frame in enumerate(portraits(seed, count, rate=1)):
        Image.fromarray(frame.color).save(folder / f"{number}.jpg")


def write_skeletons(path: Path, person: SimulatedPerson) -> None:
    header = ",".join(["time_s", *(f"{joint.name}_{axis}" for joint in Joint for axis in "XYZ")])
    rows = [[at, *person.posture(at).joints.ravel()] for at in np.arange(5 * RATE) / RATE]
    np.savetxt(path, rows, "%.4f", ",", header=header, comments="")


def walks(folder: Path, seed: int, count: int) -> None:
    for n in range(count):
        write_skeletons(folder / f"{n}.csv", SimulatedPerson(PersonScript(), seed + n, EYE))


def thermal(folder: Path, seed: int, count: int) -> None:
    person = SimulatedPerson(lively(5), seed, EYE)
    camera = SimulatedThermalCamera("t", Scene([person]), partial(facing, person, 0), stream(seed))
    centikelvin = [camera.read(n / camera.rate).celsius * 100 + 27315 for n in range(20)]
    pages = cycle(Image.fromarray(each.astype(np.uint16)) for each in centikelvin)
    first, *others = islice(pages, count)
    first.save(folder / "face.tiff", save_all=True, append_images=others)


def openface(folder: Path, seed: int, count: int) -> None:
    rng = stream(seed, "openface")
    gaze, shape = (", ".join(f"{x:.1f}" for x in rng.uniform(0, 640, n)) for n in (288, 398))
    with (folder / "faces.csv").open("w") as file:
        print(", ".join(OPENFACE), file=file)
        for frame in range(count):
            values = rng.normal((0, 0, 1000, 0, 0, 0, *[1] * 17), 0.01)
            cells = [f"{value:.3f}" for value in values]
            start = frame + 1, 0, f"{frame / RATE:.3f}", 0.98, 1
            print(*start, gaze, *cells[:6], shape, *cells[6:], sep=", ", file=file)


def analyze_both_sizes(bench: Bench, unit: str, write, small: int) -> Path:
    """Returns the folder that holds the larger input."""
    seconds = []
    for count in small, LARGER * small:
        (folder := bench.fresh()).mkdir()
        write(folder, bench.seed, count)
        arguments = ["analyze", folder, "--out", bench.fresh()]
        call = partial(nodalong.analyze, folder, bench.fresh(), jobs=1)  # Workers are not counted.
        timed = bench.feature("`analyze`", f"{count:,} {unit}", arguments, call, cold=not seconds)
        seconds.append(timed.python)
    bench.linear(f"`analyze` of {unit}", *seconds)
    return folder


def measure(bench: Bench) -> None:
    analyze_both_sizes(bench, "photographs", photographs, 5)
    analyze_both_sizes(bench, "skeleton tables", walks, 10)
    analyze_both_sizes(bench, "thermal frames", thermal, 20)
    table = analyze_both_sizes(bench, "OpenFace rows", openface, 60 * RATE) / "faces.csv"
    ours = cpu_seconds(partial(nodalong.read_file, table), 3)
    columns = [at for at, name in enumerate(OPENFACE) if not name.startswith("unused")]
    peer = cpu_seconds(partial(np.loadtxt, table, delimiter=",", skiprows=1, usecols=columns), 3)
    work = "Reading 18,000 OpenFace rows, against `numpy.loadtxt` on the same columns"
    bench.target(work, "≤ 1.5× the time", f"{ours / peer:.2f}×", ours <= 1.5 * peer)
