"""How well and how fast faces are measured in thermal images.

    python -m benchmarks.thermal [DATA]

Without DATA only simulated people are used. DATA holds `thermal-lepton` and `thermal-visitors`
(clips from the FeverScreen project), and `thermal-chips` (the Chips set).
"""

import math
import sys
import tarfile
import time
from pathlib import Path

import cv2
import numpy as np

from nodalong.core.geometry import Camera, Pose
from nodalong.core.samples import ThermalFrame
from nodalong.core.seeds import stream
from nodalong.files.tables import read_table
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.perception.thermal.decoder import ThermalDecoder
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.sensors.thermal_camera import SimulatedThermalCamera

LENS = math.radians(57)
DESIGNED_ON = {f"visit{number:02}" for number in (0, 6, 10, 14, 18, 22, 30, 34)}
EYE = (0.0, 0.0, 1.15)


def decoded(path: Path) -> list[list]:
    """The faces in each frame of a clip."""
    camera, decoder = Camera(120, 160, 80 / math.tan(LENS / 2), (60, 80)), ThermalDecoder()
    images = (np.load(path)["centikelvin"] / 100 - 273.15).astype(np.float32)
    return [decoder.decode(ThermalFrame("t", n / 9, camera, i)) for n, i in enumerate(images)]


def lepton(folder: Path) -> None:
    for path in sorted(folder.glob("clip*.npz")):
        frames = decoded(path)
        print(f"real {path.stem}: a face in {sum(map(bool, frames))} of {len(frames)} frames")


def visitors(folder: Path) -> None:
    measured = {"designed on": [], "held out": []}
    for clip, listed in (row.cells for row in read_table(folder / "labels.csv").rows()):
        frames = decoded(folder / f"{clip}.npz")
        part = measured["designed on" if clip in DESIGNED_ON else "held out"]
        part += [bool(frames[int(number)]) for number in listed.split()]
        if not listed:
            print(f"real {clip}, nobody near: a face in {sum(map(bool, frames))} of {len(frames)}")
    for name, hits in measured.items():
        print(f"real visitors, {name}: {sum(hits)} of {len(hits)} frontal faces measured")


def chips(folder: Path) -> None:
    """Only the grey palette keeps the order of temperatures. It is spread over 20 to 35 °C."""
    table = read_table(folder / "boxes.csv.gz")
    names = [row.cells[table.index("file")] for row in table.rows()]
    boxes = dict(zip(names, table.numbers(["box_cx", "box_cy", "box_w", "box_h"]), strict=True))
    camera = Camera.with_field_of_view(160, 120, LENS, Pose())
    results, strays = [], 0
    with tarfile.open(folder / "images.tar.gz") as archive:
        for member in (member for member in archive if member.name in boxes):
            image = cv2.imdecode(np.frombuffer(archive.extractfile(member).read(), np.uint8), 1)
            if np.ptp(image, axis=2).mean() > 3:
                continue
            celsius = (20 + image[..., 1] / 17).astype(np.float32)
            faces = ThermalDecoder().decode(ThermalFrame("t", 0.0, camera, celsius))
            noses = [np.add(face.regions[0][:2], face.regions[0][2] / 2) for face in faces]
            box = boxes[member.name]
            hits = [(abs(nose - box[:2]) < box[2:] / 2).all() for nose in noses]
            strays += hits.count(False)
            results.append((box[3], any(hits)))
    for least, most in ((0, 20), (20, 30), (30, 120)):
        hits = [hit for height, hit in results if least <= height < most]
        print(f"real chips, faces {least}-{most} px high: {sum(hits)} of {len(hits)} measured")
    print(f"real chips: {strays} noses outside the face's box")


def simulated(distance: float, guided: bool, people: int = 10) -> None:
    pose = Pose(EYE, pitch=-math.atan2(0.45, distance))
    camera = Camera.with_field_of_view(640, 480, LENS, pose)
    errors, seconds, times = [], [], np.arange(10) / 8
    for seed in range(people):
        person = SimulatedPerson(
            PersonScript(route="stand", population="still", start=distance), seed, EYE
        )
        scene, decoder, faces = Scene([person]), ThermalDecoder(), FaceDecoder()
        thermal = SimulatedThermalCamera("t", scene, lambda: camera, stream(seed, "t"))
        color = SimulatedCamera("c", scene, lambda: camera, stream(seed, "c"))
        for now in times:
            guides = [(face, camera) for face in faces.decode(color.read(now))] if guided else []
            frame, start = thermal.read(now), time.process_time()
            found = decoder.decode(frame, guides)
            if now:  # The first frame loads the networks.
                seconds.append(time.process_time() - start)
            offset = np.median(frame.celsius - scene.temperatures(camera, now))  # The camera's own.
            truth = offset + np.array(person.skin.temperatures(now))
            errors += [(face.nose, face.left_cheek, face.right_cheek) - truth for face in found]
    print(
        f"simulated, {distance} m, {'from colour' if guided else 'thermal alone'}: "
        f"{len(errors)} of {people * len(times)} frames, {1000 * np.mean(seconds):.1f} ms a frame, "
        f"mean absolute error {np.abs(errors).mean(axis=0).round(2)} °C (nose, left, right)"
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for data in map(Path, sys.argv[1:]):
        lepton(data / "thermal-lepton")
        visitors(data / "thermal-visitors")
        chips(data / "thermal-chips")
    for metres in (1.0, 2.0):
        simulated(metres, guided=False)
        simulated(metres, guided=True)
