"""The MakeHuman mesh, its shapes, face units and skin weights, packed once into the user's cache.

Everything is in metres with x forward, y left and z up. The origin is at mid-body.
"""

import io
import json
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from nodalong.core.errors import NodalongError
from nodalong.core.value import Array
from nodalong.files.assets import ANNY, CURE, cache_folder, is_damaged, unpacked
from nodalong.files.atomic import write_atomically
from nodalong.sim.render.mesh import normals_of, split_quads, unit
from nodalong.sim.render.skinning import BONES, bone_of
from nodalong.sim.render.surface import relaxed

_PACK = f"human-{ANNY.version}-v1.npz"  # A change to what is packed needs a new name.
_MASKS = ("lips", "eyelids", "inside-mouth", "ears")
ANCESTRIES = ("african", "asian", "caucasian")
# Each has a `-decr` and an `-incr` target.
FEATURES = (
    "nose/nose-scale-horiz",
    "nose/nose-scale-vert",
    "nose/nose-hump",
    "nose/nose-volume",
    "chin/chin-width",
    "chin/chin-height",
    "chin/chin-prominent",
    "head/head-fat",
    "head/head-scale-horiz",
    "mouth/mouth-scale-horiz",
    "mouth/mouth-lowerlip-volume",
    "mouth/mouth-upperlip-volume",
)


@dataclass(frozen=True)
class MakeHuman:
    points: Array
    groups: dict[str, Array]  # Triangles, by the OBJ's group names.
    masks: dict[str, Array]
    targets: dict[str, Array]  # Shifts of every point.
    weights: Array  # (points, BONES)
    unit_names: list[str]
    unit_points: Array  # The points that face units move.
    units: Array  # (unit_points, units, 7): change of position, normal and crease.

    def centre(self, group: str, points: Array) -> Array:
        return np.asarray(points[np.unique(self.groups[group])].mean(axis=0))


def is_pack_damaged() -> bool:
    """By the checksums of its own members."""
    try:
        with zipfile.ZipFile(cache_folder() / _PACK) as pack:
            return pack.testzip() is not None
    except FileNotFoundError:
        return False
    except (OSError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return True


def mend_pack() -> None:
    if is_pack_damaged():
        (cache_folder() / _PACK).unlink()


@cache
def makehuman() -> MakeHuman:
    path = cache_folder() / _PACK
    if is_pack_damaged() if path.exists() else is_damaged(ANNY):
        raise NodalongError(f"the simulated people's mesh in {path.parent} is damaged. {CURE}")
    if not path.exists():
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **_pack(unpacked(ANNY) / "anny" / "data"))
        write_atomically(path, packed.getvalue())
    with np.load(path) as pack:

        def section(prefix: str) -> dict[str, Array]:
            return {n.removeprefix(prefix): pack[n] for n in pack.files if n.startswith(prefix)}

        return MakeHuman(
            pack["points"],
            section("group:"),
            section("mask:"),
            section("target:"),
            pack["weights"],
            pack["unit_names"].tolist(),
            pack["unit_points"],
            pack["units"],
        )


def creases(points: Array, triangles: Array, normals: Array) -> Array:
    """How far each point lies below its surroundings, in metres. Folds get less light."""
    return np.asarray(((relaxed(points, triangles, 6) - points) * normals).sum(axis=1))


def _pack(data: Path) -> dict[str, Array]:
    points, uv, groups = _read_obj(data / "mpfb2/3dobjs/base.obj")
    rig = json.loads((data / "mpfb2/rigs/standard/weights.default.json").read_bytes())["weights"]
    weights = {bone: _scatter(np.array(rows), len(points), 1)[:, 0] for bone, rows in rig.items()}
    merged = np.zeros((len(points), len(BONES)), np.float32)
    for bone, weight in weights.items():
        merged[:, bone_of(bone)] += weight
    targets = {
        f"target:{Path(name).name}": _read_target(data / f"mpfb2/targets/{name}.target.gz", points)
        for name in _target_names()
    }
    return {
        "points": points,
        "weights": merged,
        "target:relaxed-hands": _relaxed_hands(points, groups, weights),
        **targets,
        **{f"group:{name}": triangles for name, triangles in groups.items()},
        **{f"mask:{n}": _read_mask(data / f"mpfb2/textures/mpfb_{n}.jpg", uv) for n in _MASKS},
        **_face_units(data / "faceunits01/targets/faceunits", points, groups["body"]),
    }


def _target_names() -> list[str]:
    names = [f"{feature}-{way}" for feature in FEATURES for way in ("decr", "incr")]
    for sex, age in product(("female", "male"), ("young", "old")):
        names += [f"macrodetails/{ancestry}-{sex}-{age}" for ancestry in ANCESTRIES]
        universal = f"macrodetails/universal-{sex}-{age}-averagemuscle"
        names += [f"{universal}-minweight", f"{universal}-maxweight"]
    return names


def _to_metres(decimetres: Array) -> Array:
    return np.ascontiguousarray(decimetres[:, [2, 0, 1]] / 10, np.float32)


def _read_obj(path: Path) -> tuple[Array, Array, dict[str, Array]]:
    """Points, their texture coordinates and each group's triangles."""
    rows: dict[str, list[list[str]]] = defaultdict(list)
    quads: dict[str, list[list[list[str]]]] = defaultdict(list)
    for kind, *fields in filter(None, map(str.split, path.read_text("utf-8").splitlines())):
        if kind == "f":
            quads[rows["g"][-1][0]].append([corner.split("/") for corner in fields])
        else:
            rows[kind].append(fields)
    points = _to_metres(np.array(rows["v"], float))
    corners = {name: np.array(faces, np.int32) - 1 for name, faces in quads.items()}
    uv = np.zeros((len(points), 2))
    uv[corners["body"][..., 0]] = np.array(rows["vt"], float)[corners["body"][..., 1]]
    return points, uv, {name: split_quads(faces[..., 0]) for name, faces in corners.items()}


def _scatter(rows: Array, count: int, width: int) -> Array:
    """Rows that each start with a point's index, as an array over all points."""
    rows = rows.reshape(-1, width + 1)
    dense = np.zeros((count, width))
    dense[rows[:, 0].astype(int)] = rows[:, 1:]
    return dense


def _read_target(path: Path, points: Array) -> Array:
    return _to_metres(_scatter(np.loadtxt(path, encoding="utf-8"), len(points), 3))


def _read_mask(path: Path, uv: Array) -> Array:
    image = np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE))
    rows, columns = ((1 - uv[:, 1]) * (len(image) - 1), uv[:, 0] * (image.shape[1] - 1))
    return np.asarray(image[rows.astype(int), columns.astype(int)] / np.float32(255))


def _face_units(folder: Path, points: Array, body: Array) -> dict[str, Array]:
    def state(shape: Array) -> Array:
        normals = normals_of(shape, head)
        return np.column_stack([shape, normals, creases(shape, head, normals)])

    head = body[points[body, 2].min(axis=1) > 0.5]
    paths = sorted(folder.glob("*.target"))
    rest = state(points)
    units = np.stack([state(points + _read_target(path, points)) - rest for path in paths], axis=1)
    moved = np.flatnonzero(np.abs(units[..., :3]).max(axis=(1, 2)) > 2e-5)
    names = np.array([path.stem for path in paths])
    return {"unit_names": names, "unit_points": moved, "units": units[moved].astype(np.float32)}


def _relaxed_hands(points: Array, groups: dict[str, Array], weights: dict[str, Array]) -> Array:
    """The shift that closes the fingers together and curls them, as in a hand that hangs."""

    def knuckle(side: str, finger: int, joint: int) -> Array:
        return np.asarray(points[groups[f"joint-{side}-finger-{finger}-{joint}"]].mean(axis=(0, 1)))

    curled = points.astype(float)
    for side, finger, joint in product("lr", range(1, 6), (3, 2, 1)):
        pivot = knuckle(side, finger, joint)
        across = unit(knuckle(side, 2, 1) - knuckle(side, 5, 1)) * (1 if side == "r" else -1)
        turn = across * (0.3 if finger > 1 else 0.0)
        if joint == 1:
            middle = unit(knuckle(side, 3, 2) - knuckle(side, 3, 1))
            turn += 0.6 * np.cross(unit(knuckle(side, finger, 3) - pivot), middle)
        share = sum(weights[f"finger{finger}-{j}.{side.upper()}"] for j in range(joint, 4))
        rotation = cv2.Rodrigues(turn.astype(float))[0]
        curled += ((curled - pivot) @ rotation.T + pivot - curled) * np.asarray(share)[:, None]
    return np.asarray(curled - points, np.float32)
