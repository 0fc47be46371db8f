"""From a posture's 25 joints to the mesh's bones, and from the bones to its points.

The head goes exactly where the posture says, and so do the knees and ankles. The trunk and legs
stretch to fit between them. The arms keep their own lengths and take the joints' directions.
"""

import math

import numpy as np
from numba import njit

from nodalong.core.skeleton import Joint as J
from nodalong.core.value import Array
from nodalong.sim.figure import Posture
from nodalong.sim.render import triples as v

# Each bone, with the starts of the names of the MakeHuman bones that it stands for.
_TRUNK = {
    "pelvis": ("root", "pelvis", "spine05", "spine04", "spine03"),
    "chest": ("spine02", "spine01", "breast", "clavicle", "shoulder"),
    "neck": ("neck",),
    "head": (),
}
_LIMB = {
    "arm": ("upperarm",),
    "thigh": ("upperleg",),
    "forearm": ("lowerarm",),
    "shin": ("lowerleg",),
    "hand": ("wrist", "metacarpal", "finger"),
    "foot": ("foot", "toe"),
}
BONES = (*_TRUNK, *(f"{limb}.{side}" for limb in _LIMB for side in "LR"))
# Four joints down each of the four limbs.
_CHAINS = np.array(
    [
        [J.ShoulderLeft, J.ShoulderRight, J.HipLeft, J.HipRight],
        [J.ElbowLeft, J.ElbowRight, J.KneeLeft, J.KneeRight],
        [J.WristLeft, J.WristRight, J.AnkleLeft, J.AnkleRight],
        [J.HandTipLeft, J.HandTipRight, J.FootLeft, J.FootRight],
    ]
)
_SKULL_BASE = (-0.02, 0.0, -0.05)  # From the centre of the head.
_BONES_PER_POINT = 3


def bone_of(makehuman_bone: str) -> int:
    for name, starts in (_TRUNK | _LIMB).items():
        if makehuman_bone.startswith(starts):
            return BONES.index(name if name in _TRUNK else name + makehuman_bone[-2:])
    return BONES.index("head")


class Armature:
    """A mesh's bones, which a posture moves."""

    def __init__(self, rest: Array) -> None:
        """`rest` holds the joints (25, 3) of the mesh as it was modelled."""
        self._rest = np.array(rest, float, order="C")
        self._neck = math.dist(rest[J.Head], rest[J.SpineShoulder])
        self._trunk = np.linalg.inv(_trunk_frames(self._rest, np.eye(3), self._neck))

    def bones(self, posture: Posture) -> Array:
        """The transform (bones, 3, 4) from the modelled mesh to the room."""
        joints, head = (np.array(part, float, order="C") for part in (posture.joints, posture.head))
        bones = np.empty((len(BONES), 3, 4))
        bones[: len(_TRUNK)] = (_trunk_frames(joints, head, self._neck) @ self._trunk)[:, :3]
        _place_limbs(bones, self._rest, joints)
        return bones.astype(np.float32)


@njit(cache=True)
def _trunk_frames(joints: Array, head: Array, neck: float) -> Array:
    """Frames (4, 4, 4) whose z spans each bone and whose y points to the left."""
    centre, shoulder = v.at(joints[J.Head.value]), v.at(joints[J.SpineShoulder.value])
    left_hip, right_hip = v.at(joints[J.HipLeft.value]), v.at(joints[J.HipRight.value])
    top = v.plus(centre, v.unit(v.minus(centre, shoulder)), -neck)
    hips = v.minus(left_hip, right_hip)
    base = v.plus(right_hip, hips, 0.5)
    bend = v.unit(v.minus(v.at(joints[J.SpineMid.value]), shoulder))
    waist = v.plus(top, bend, 0.55 * v.length(v.minus(top, base)))
    skull = v.plus(centre, v.turned(v.axes(head), _SKULL_BASE))
    shoulders = v.minus(v.at(joints[J.ShoulderLeft.value]), v.at(joints[J.ShoulderRight.value]))
    shoulders, (_, ear, up) = v.unit(shoulders), v.axes(head)
    lefts = hips, shoulders, v.plus(shoulders, ear), ear
    spans = v.minus(waist, base), v.minus(top, waist), v.minus(skull, top), up
    frames = np.zeros((4, 4, 4))
    for bone, origin in enumerate((base, waist, top, centre)):
        forward = v.unit(v.cross(lefts[bone], spans[bone]))
        v.store(frames[bone], (forward, v.unit(v.cross(spans[bone], forward)), spans[bone]), origin)
        frames[bone, 3, 3] = 1
    return frames


@njit(cache=True)
def _place_limbs(bones: Array, rest: Array, joints: Array) -> None:
    """Fill in the bones of the two arms and two legs, which hang from the trunk's."""
    for limb in range(4):
        chain, leg = _CHAINS[:, limb], limb >= 2
        parent = bones[0 if leg else 1]
        start = v.plus(v.at(parent[:, 3]), v.turned(v.axes(parent), v.at(rest[chain[0]])))
        left = v.unit(v.at(parent[:, 1]))
        forward = v.unit(v.cross(left, v.at(parent[:, 2])))
        turn = upright = forward, left, v.cross(forward, left)
        for level in range(3):
            root, end = v.at(rest[chain[level]]), v.at(joints[chain[level + 1]])
            modelled = v.minus(v.at(rest[chain[level + 1]]), root)
            length, direction = v.length(modelled), v.unit(modelled)
            span = v.scaled(v.unit(v.minus(end, v.at(joints[chain[level]]))), length)
            if leg and level < 2:
                span = v.minus(end, start)
            elif leg:
                turn = upright  # The mesh's legs are splayed, yet its soles are level.
            turn = v.swung(turn, v.turned(turn, direction), v.unit(span))
            stretch = v.scaled(v.unit(span), v.length(span) / length - 1)
            (x, y, z), (by_x, by_y, by_z) = turn, direction
            axes = v.plus(x, stretch, by_x), v.plus(y, stretch, by_y), v.plus(z, stretch, by_z)
            v.store(bones[4 + 4 * level + limb], axes, v.minus(start, v.turned(axes, root)))
            start = v.plus(start, span)


class SkinWeights:
    """How far each point follows each bone.

    The points must be put in `order`, where those that follow the same bones are together.
    """

    def __init__(self, weights: Array) -> None:
        """`weights` is (points, bones)."""
        bones = np.argsort(-weights, axis=1)[:, :_BONES_PER_POINT]
        shares = np.take_along_axis(weights, bones, axis=1)
        bones[shares < 0.01], shares[shares < 0.01] = -1, 0
        kinds = bones @ (len(BONES) + 1) ** np.arange(_BONES_PER_POINT)
        self.order = np.argsort(kinds, kind="stable")
        shares = (shares / shares.sum(axis=1, keepdims=True))[self.order]
        self._shares = np.array(shares.T, np.float32, order="C")
        starts = np.unique(kinds[self.order], return_index=True)[1]
        self._runs = np.column_stack([starts, [*starts[1:], len(kinds)], bones[self.order[starts]]])

    def posed(self, state: Array, colors: Array, bones: Array) -> tuple[Array, Array, Array]:
        """Points, normals and colours. The rows of `state` are position, normal and added light."""
        moved = _moved(state, bones, self._runs, self._shares)
        points, normals, shaded = _finished(moved, state[6], colors.ravel()).reshape(3, -1, 3)
        return points, normals, shaded


@njit(cache=True, fastmath=True)
def _moved(state: Array, bones: Array, runs: Array, shares: Array) -> Array:
    """Positions and normals (6, points). Each loop over a run of points is vectorised."""
    moved = np.zeros((6, state.shape[1]), np.float32)
    for run in runs:
        start, end = run[0], run[1]
        for rank, bone in enumerate(run[2:]):
            share = shares[rank, start:end]
            for field in range(6 if bone >= 0 else 0):
                axis, first = field % 3, field // 3 * 3
                by_x, by_y, by_z, shift = bones[bone, axis]
                shift = np.float32(0) if first else shift
                x, y = state[first, start:end], state[first + 1, start:end]
                z, total = state[first + 2, start:end], moved[field, start:end]
                for i in range(len(total)):
                    total[i] += share[i] * (by_x * x[i] + by_y * y[i] + by_z * z[i] + shift)
    return moved


@njit(cache=True, fastmath=True, error_model="numpy")
def _finished(moved: Array, light: Array, colors: Array) -> Array:
    """Points, unit normals and shaded colours, each as a flat row."""
    rows, single = np.empty((3, len(colors)), np.float32), np.float32
    points, normals, shaded = rows[0], rows[1], rows[2]
    for i in range(len(light)):
        for axis in range(3):
            points[3 * i + axis] = moved[axis, i]
    for i in range(len(light)):
        u, v, w = moved[3, i], moved[4, i], moved[5, i]
        scale = single(1) / np.sqrt(u * u + v * v + w * w + single(1e-12))
        normals[3 * i], normals[3 * i + 1], normals[3 * i + 2] = u * scale, v * scale, w * scale
    for i in range(len(light)):
        crease = min(max(light[i], single(-0.14)), single(0.04))
        for channel in range(3):
            # A crease in skin keeps more of its red.
            gain = single(1) + crease * single(0.9 + 0.25 * channel)
            shaded[3 * i + channel] = colors[3 * i + channel] * gain
    return rows
