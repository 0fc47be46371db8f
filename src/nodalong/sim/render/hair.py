"""Hair: a shell over the scalp, with a bun or a curtain for the longer styles."""

import numpy as np

from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.sim.figure import Build
from nodalong.sim.render.mesh import blend, ellipsoid, grid, painted, smoothstep, unit
from nodalong.sim.render.physique import BodyPart, Physique
from nodalong.sim.render.surface import Surface

_COLORS = np.array([[30, 25, 24], [48, 34, 28], [78, 52, 36], [122, 70, 40], [176, 138, 88]])
_GREY = np.array([176, 174, 172])
# The hairline's height on the base mesh, by the angle round the head from the nose.
_HAIRLINE = (
    (0, 25, 42, 55, 66, 74, 80, 88, 105, 118, 140, 180),
    (0.797, 0.797, 0.79, 0.765, 0.742, 0.714, 0.716, 0.742, 0.742, 0.70, 0.668, 0.66),
)
_CELSIUS = 28.5  # An estimate.
_GLOSS = 0.16


def hair_color(build: Build) -> Array:
    rng = stream(build.style, "hair color")
    color = _COLORS[rng.integers(len(_COLORS) if build.skin_tone < 0.4 else 2)]
    return np.asarray(color + (_GREY - color) * np.clip(2 * build.age - 0.9, 0, 1))


def hair(physique: Physique, skin_colors: Array) -> list[BodyPart]:
    build = physique.build
    rng = stream(build.style, "hair")
    styles = (
        ("crop", "short", "short", "full") if build.masculinity > 0.5 else ("bun", "bob", "long")
    )
    style = rng.choice(styles)
    color = hair_color(build)
    volume = {"crop": 0.005, "full": 0.024, "bun": 0.009}.get(style, 0.015)
    cap = _cap(physique, skin_colors, volume, rng)
    if style == "bun":
        x, y, z = physique.head + np.array([-0.115, 0, 0.06])
        bun = ellipsoid((x, y, z), (0.042, 0.046, 0.042), color)
        mesh = painted(bun.points, bun.triangles, color, _GLOSS, _CELSIUS - 2)
        return [cap, physique.fixed_to_head(mesh)]
    if style in ("bob", "long"):
        return [cap, *_curtain(physique, cap.mesh.points, 0.105 if style == "bob" else 0.16, rng)]
    return [cap]


def _cap(
    physique: Physique, skin_colors: Array, volume: float, rng: np.random.Generator
) -> BodyPart:
    sweep = rng.uniform(-0.012, 0.012)
    recession = 0.03 * physique.build.age * physique.build.masculinity - 0.006

    def above_hairline(surface: Surface) -> Array:
        x, y, z = surface.take(physique.base.points).T
        angle = np.degrees(np.arctan2(np.abs(y), x - 0.055))
        front = smoothstep(angle, 60, 35)
        return np.asarray(z - np.interp(angle, *_HAIRLINE) - front * (recession + sweep * y / 0.06))

    body = physique.surface("body")
    hairless = body.take(physique.base.masks["ears"] + physique.base.masks["inside-mouth"]) > 0.3
    near = (above_hairline(body) > -0.01) & ~hairless
    scalp = body.only(body.triangles[near[body.triangles].sum(axis=1) >= 2]).subdivided()
    scalp = scalp.cut(above_hairline(scalp))
    height = above_hairline(scalp)
    x, y, z = scalp.take(physique.base.points).T
    streaks = _streaks(np.arctan2(y - 2 * sweep, z - 0.72 + 0.3 * np.abs(x - 0.04)), rng)
    lift = volume * smoothstep(height, -0.002, 0.022) * (0.45 + 0.55 * smoothstep(z, 0.72, 0.8))
    points = scalp.take(physique.points)
    points += unit(points - physique.head) * (0.0008 + lift * (1 + 0.07 * streaks))[:, None]
    colors = np.outer(1 + 0.13 * streaks, hair_color(physique.build))
    cover = smoothstep(height, -0.001, 0.005)
    colors = blend(scalp.take(skin_colors), colors, cover)
    celsius = 34 + (_CELSIUS - 34) * smoothstep(lift, -0.001, 0.008)
    return BodyPart(scalp, painted(points, scalp.triangles, colors, _GLOSS, celsius))


def _curtain(
    physique: Physique, cap: Array, length: float, rng: np.random.Generator
) -> list[BodyPart]:
    """Strands that leave the cap and hang round the sides and back, with a darker inner face."""
    angles = np.radians(np.linspace(58, 302, 56))
    outward = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    heights = np.array([0.09, 0.07, 0.045, 0.015, -0.02, -0.6 * length, -0.85 * length, -length])
    local = cap - physique.head
    rays = unit(outward * 0.085 + heights[:4, None, None] * (0, 0, 1))
    nearness = np.exp(150 * (rays @ unit(local).T - 1))
    top = rays * (nearness @ np.linalg.norm(local, axis=1) / nearness.sum(axis=-1))[..., None]
    top *= np.array([0.96, 1.02, 1.05, 1.12])[:, None, None]
    flare = np.array([1.04, 1.02, 0.97, 0.86])[:, None, None]
    hanging = top[-1] * (1, 1, 0) * flare + heights[4:, None, None] * (0, 0, 1)
    streaks = np.tile(_streaks(angles, rng), len(heights))
    points = np.concatenate([top, hanging]).reshape(-1, 3) * (1 + 0.012 * streaks[:, None])
    colors = np.outer(1 + 0.13 * streaks, hair_color(physique.build))
    triangles = grid(len(heights), len(angles))
    outer = painted(points + physique.head, triangles, colors, _GLOSS, _CELSIUS - 1.5)
    inner = painted(points + physique.head, triangles[:, ::-1], colors * 0.6, 0, _CELSIUS + 1)
    return [physique.fixed_to_head(outer), physique.fixed_to_head(inner)]


def _streaks(angles: Array, rng: np.random.Generator) -> Array:
    knots = np.linspace(-np.pi, np.pi, 70)
    return np.asarray(np.interp(angles, knots, rng.normal(size=len(knots)), period=2 * np.pi))
