"""Skin, eyes, brows and mouth: their colours and temperatures.

Lengths are read off the base mesh. Temperatures are typical of an adult at rest in a room at
22 °C, and are estimates, not measurements.
"""

import numpy as np
from scipy import sparse

from nodalong.core.geometry import Point
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.sim.render.makehuman import creases
from nodalong.sim.render.mesh import blend, grid, painted, smoothstep
from nodalong.sim.render.physique import BodyPart, Physique
from nodalong.sim.render.surface import Surface, relaxed

_TONES = np.array([[236, 194, 170], [222, 172, 140], [196, 142, 104], [146, 98, 68], [104, 69, 52]])
_IRISES = np.array([[70, 44, 28], [98, 64, 36], [88, 104, 72], [84, 116, 146]])
_FORWARD = np.array([1.0, 0.0, 0.0])
SHADE_PER_CREASE = 75.0  # Brightness lost for each metre that a point is sunk.


def skin_field(physique: Physique, hair_color: Array) -> tuple[Array, Array]:
    """Colour and temperature at every base point."""
    build, masks, body = physique.build, physique.base.masks, physique.base.groups["body"]
    chart = physique.base.points.copy()
    chart[:, 1] = np.abs(chart[:, 1])
    tone = np.array([np.interp(build.skin_tone * 4, range(5), channel) for channel in _TONES.T])
    rng = stream(build.style, "skin")
    mottle = relaxed(rng.normal(size=len(chart)), body, 2)

    flush = _spot(chart, (0.135, 0.046, 0.695), 0.032) + 0.7 * _spot(chart, (0.168, 0, 0.69), 0.02)
    colors = blend(tone, tone * (1.0, 0.87, 0.87), 0.55 * flush + masks["ears"])
    colors = blend(colors, tone * (0.8, 0.74, 0.76), 0.55 * masks["eyelids"])
    jaw = smoothstep(chart[:, 2] - 0.25 * (0.06 - chart[:, 1]).clip(0), 0.675, 0.655)
    jaw *= smoothstep(chart[:, 2], 0.595, 0.615) * smoothstep(chart[:, 0], 0.06, 0.09)
    stubble = rng.uniform(0, 0.3) * (build.masculinity > 0.6)
    colors = blend(colors, (hair_color + 70) / 2, jaw * stubble)
    lips = tone * (0.88, 0.62, 0.68) + (0, 6, 6) * np.array(build.masculinity * 2)
    colors = blend(colors, lips, masks["lips"])
    colors = blend(colors, (70, 24, 26), masks["inside-mouth"])
    sunk = creases(physique.points, body, physique.normals)
    deepest = 0.9 - 0.25 * smoothstep(chart[:, 2], 0.61, 0.65)  # The neck's hollows are open.
    shade = np.clip(1 - SHADE_PER_CREASE * sunk, deepest, 1.03) + 0.025 * mottle
    colors *= shade[:, None] ** (0.85, 1.1, 1.2)  # Light that scatters in skin comes out red.

    celsius = 34.3 + 0.35 * mottle - 2.5 * masks["ears"] - 2.6 * smoothstep(chart[:, 1], 0.2, 0.46)
    celsius += 1.3 * _spot(chart, (0.138, 0.014, 0.727), 0.016) + 1.5 * masks["inside-mouth"]
    return colors, celsius + 0.5 * _spot(chart, (0.15, 0, 0.775), 0.05)


def thermal_response(celsius: Array, chart: Array) -> tuple[Array, Array]:
    """Each point's temperature, as a constant plus shares (3, points) of the nose's and cheeks'.

    `celsius` holds when the cheeks are at 34 °C. The rest of the skin follows them part of the way.
    """
    nose = _spot(chart, (0.165, 0, 0.695), 0.034)
    left, right = (_spot(chart, (0.132, y, 0.688), 0.044) * (1 - nose) for y in (0.047, -0.047))
    rest = 1 - nose - left - right
    follows = 0.35 * rest * smoothstep(celsius, 30, 33)
    shares = np.array([nose, left + follows, right + follows])
    return (rest * celsius - 2 * 34 * follows).astype(np.float32), shares.astype(np.float32)


def skin(physique: Physique, bare: Surface, colors: Array, celsius: Array) -> BodyPart:
    masks = physique.base.masks
    gloss = (0.17 + 0.15 * masks["lips"]) * (1 - masks["inside-mouth"])
    values = (bare.take(field) for field in (colors, gloss, celsius, physique.normals))
    return BodyPart(bare, painted(bare.take(physique.points), bare.triangles, *values))


def brows(physique: Physique, colors: Array, celsius: Array, hair_color: Array) -> BodyPart:
    """A finer patch just above the skin, since the face's own points are too far apart."""
    rng = stream(physique.build.style, "brows")
    thickness = 0.0028 + 0.0012 * physique.build.masculinity + rng.uniform(0, 0.0008)
    arch = rng.uniform(0.002, 0.0045)

    def density(surface: Surface) -> Array:
        _, y, z = physique.chart(surface)
        middle = 0.7455 + arch * (1 - ((y - 0.035) / 0.026) ** 2)
        half = thickness * np.interp(y, (0.008, 0.016, 0.04, 0.06), (0.8, 1.1, 0.95, 0.45))
        return np.asarray(
            np.minimum(1.3 - np.abs(z - middle) / half, (0.026 - np.abs(y - 0.034)) / 0.007)
        )

    body = physique.surface("body")
    x, y, z = physique.chart(body)
    near = (x > 0.11) & (y < 0.064) & (z > 0.738) & (z < 0.76)
    patch = body.only(body.triangles[near[body.triangles].any(axis=1)]).subdivided().subdivided()
    patch = patch.cut(density(patch))
    cover = smoothstep(density(patch), 0, 0.75)
    cover *= rng.uniform(0.75, 1.0, len(cover))
    normals = patch.take(physique.normals)
    mesh = painted(
        patch.take(physique.points) + 0.0005 * normals,
        patch.triangles,
        blend(patch.take(colors), hair_color * 0.6, cover),
        0.17 * (1 - cover),
        patch.take(celsius) - 1.2 * cover,
        normals,
    )
    return BodyPart(patch, mesh)


def lashes(physique: Physique) -> BodyPart:
    """The roots of the upper lashes, which give the eye its dark line."""
    strips = physique.surface("helper-l-eyelashes-2", "helper-r-eyelashes-2")
    from_eye = physique.chart(strips).T - physique.base.centre("joint-l-eye", physique.base.points)
    strips = strips.cut(
        0.0192 - 0.001 * physique.build.masculinity - np.linalg.norm(from_eye, axis=1)
    )
    both_sides = np.concatenate([strips.triangles, strips.triangles[:, ::-1]])
    points = strips.take(physique.points)
    return BodyPart(strips, painted(points, both_sides, (34, 26, 24), 0, 33, _FORWARD))


def eye(physique: Physique, side: str) -> BodyPart:
    """An eyeball in rings about its axis, moved by whatever moves MakeHuman's coarse one."""
    build = physique.build
    rng = stream(build.style, "eyes")
    iris = _IRISES[rng.integers(4 if build.skin_tone < 0.4 else 2)]
    white = np.array([236, 228, 222])
    rings = {0.5: (8, 8, 8), 9: (8, 8, 8), 10.5: iris * 0.8, 19: iris * 1.15, 23.5: iris * 0.5}
    rings |= {26: white, 42: white, 60: white * (0.85, 0.74, 0.73), 95: white * (0.7, 0.5, 0.5)}
    polar, around = np.radians(list(rings))[:, None], np.linspace(0, 2 * np.pi, 16, endpoint=False)
    axes = np.cos(polar), np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around)
    normals = np.stack(np.broadcast_arrays(*axes), axis=-1).reshape(-1, 3)
    colors = np.repeat(np.array(list(rings.values()), float), len(around), axis=0)
    colors *= 1 - 0.45 * smoothstep(normals[:, 2], 0.0, 0.45)[:, None]  # The upper lid's shadow.

    coarse = physique.surface(f"helper-{side}-eye")
    shell = coarse.take(physique.points)
    centre = physique.base.centre(f"joint-{side}-eye", physique.points)
    points = centre + normals * np.linalg.norm(shell - centre, axis=1).mean()
    affine = np.insert(points, 3, 1, axis=1) @ np.linalg.pinv(np.insert(shell, 3, 1, axis=1))
    surface = Surface(sparse.csr_array(affine) @ coarse.sources, grid(len(rings), 16, closed=True))
    return BodyPart(surface, painted(points, surface.triangles, colors, 0.25, 34.0, normals))


def mouth(physique: Physique) -> list[BodyPart]:
    """Teeth and tongue, darker the deeper they lie."""
    parts = []
    for groups, color in (
        (("helper-upper-teeth",), (238, 232, 218)),
        (("helper-lower-teeth",), (214, 204, 190)),
        (("helper-tongue",), (160, 72, 76)),
    ):
        surface = physique.surface(*groups)
        light = 0.2 + 0.8 * smoothstep(physique.chart(surface)[0], 0.112, 0.146)
        points, colors = surface.take(physique.points), np.outer(light, color)
        # These meshes are so coarse that their own normals would shade them grey.
        parts.append(BodyPart(surface, painted(points, surface.triangles, colors, 0, 35, _FORWARD)))
    return parts


def _spot(points: Array, centre: Point, radius: float) -> Array:
    """1 over the middle half of a ball, fading to 0 at its edge."""
    return smoothstep(np.linalg.norm(points - centre, axis=1), radius, radius / 2)
