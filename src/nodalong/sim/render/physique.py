"""One person's bare shape: the base mesh, changed by their build."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from nodalong.core.seeds import stream
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.sim.figure import Build
from nodalong.sim.render.makehuman import ANCESTRIES, FEATURES, MakeHuman, makehuman
from nodalong.sim.render.mesh import Mesh, normals_of, smoothstep
from nodalong.sim.render.skinning import BONES
from nodalong.sim.render.surface import Surface

_MARKERS = {
    "Shoulder": "shoulder",
    "Elbow": "elbow",
    "Wrist": "hand",
    "HandTip": "finger-3-1",
    "Hip": "upper-leg",
    "Knee": "knee",
    "Ankle": "ankle",
    "Foot": "foot-2",
}
_EYES_AHEAD = 0.068  # From the centre of the head to between the centres of the eyeballs.


@dataclass(frozen=True)
class BodyPart:
    """A piece of a person. `surface` ties each point of `mesh` to the base mesh."""

    surface: Surface
    mesh: Mesh


class Physique:
    def __init__(self, build: Build) -> None:
        self.build = build
        self.base = base = makehuman()
        self.points = _sized(base, _shaped(base, build), build.height)
        self.normals = normals_of(self.points, base.groups["body"])
        self.head = _head_centre(base, self.points)

    def surface(self, *groups: str) -> Surface:
        triangles = np.concatenate([self.base.groups[group] for group in groups])
        return Surface.of(triangles, len(self.points))

    def chart(self, surface: Surface) -> Array:
        """Where a surface's points are on the unshaped mesh, with the right side mirrored.

        Regions that are drawn in these coordinates (3, points) fit every build.
        """
        x, y, z = surface.take(self.base.points).T
        return np.array([x, np.abs(y), z])

    def fixed_to_head(self, mesh: Mesh) -> BodyPart:
        crown = self.base.points[:, 2].argmax()
        sources = Surface.of(np.full((1, 3), crown), len(self.points)).sources
        return BodyPart(Surface(sources[np.zeros(len(mesh.points), int)], mesh.triangles), mesh)

    def joints(self) -> Array:
        """The joints that the armature uses. The spine's stand on a line under the head."""
        joints = np.zeros((len(Joint), 3))
        for (name, marker), side in product(_MARKERS.items(), ("Left", "Right")):
            group = f"joint-{side[0].lower()}-{marker}"
            joints[Joint[name + side]] = self.base.centre(group, self.points)
        joints[Joint.Head] = self.head
        shoulder, hip = joints[[Joint.ShoulderLeft, Joint.HipLeft], 2]
        joints[Joint.SpineShoulder] = self.head[0] - 0.015, 0, shoulder + 0.04
        joints[Joint.SpineMid] = self.head[0] - 0.02, 0, (shoulder + hip) / 2
        return joints


def _shaped(base: MakeHuman, build: Build) -> Array:
    rng = stream(build.style, "face")
    # Features go with skin tone only loosely.
    tone = build.skin_tone
    ancestry = rng.dirichlet(
        0.25 + 3 * np.array([tone**2, tone * (1 - tone) * 1.5, (1 - tone) ** 2])
    )
    amounts = {"relaxed-hands": 1.0}
    sexes = {"female": 1 - build.masculinity, "male": build.masculinity}
    ages = {"young": 1 - 0.85 * build.age, "old": 0.85 * build.age}
    heft = "maxweight" if build.weight > 0.5 else "minweight"
    for sex, age in product(sexes, ages):
        share = sexes[sex] * ages[age]
        amounts[f"universal-{sex}-{age}-averagemuscle-{heft}"] = share * abs(2 * build.weight - 1)
        for name, part in zip(ANCESTRIES, ancestry, strict=True):
            amounts[f"{name}-{sex}-{age}"] = share * part
    for feature, amount in zip(FEATURES, rng.uniform(-0.35, 0.35, len(FEATURES)), strict=True):
        amounts[f"{feature.split('/')[1]}-{'incr' if amount > 0 else 'decr'}"] = abs(amount)
    shift = sum(base.targets[name] * share for name, share in amounts.items())
    return np.asarray(base.points + shift + _dropped_shoulders(base.points))


def _dropped_shoulders(points: Array) -> Array:
    """The mesh holds its arms out, which lifts the shoulders. Arms that hang do not."""
    y, z = np.abs(points[:, 1]), points[:, 2]
    arm = smoothstep(y, 0.18, 0.24) * (z > 0.12)
    share = np.maximum(smoothstep(y, 0.05, 0.2) * smoothstep(z, 0.3, 0.48) * (z < 0.62), arm)
    shift = np.column_stack([0 * y, -0.012 * np.sign(points[:, 1]), -0.022 + 0 * y])
    return np.asarray(shift * share[:, None])


def _sized(base: MakeHuman, points: Array, height: float) -> Array:
    """Heads differ in size much less than bodies do."""
    scale = height / np.ptp(points[base.groups["body"], 2])
    points = points * scale
    from_head = points - _head_centre(base, points)
    return np.asarray(
        points + from_head * base.weights[:, [BONES.index("head")]] * (scale**-0.6 - 1)
    )


def _head_centre(base: MakeHuman, points: Array) -> Array:
    x, _, z = base.centre("joint-l-eye", points)
    return np.array([x - _EYES_AHEAD, 0.0, z])
