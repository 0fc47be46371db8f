"""A top, trousers and shoes: the body's own surface, smoothed, let out and cut."""

import numpy as np
from scipy.spatial import ConvexHull

from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.sim.render.mesh import normals_of, painted, smoothstep, unit
from nodalong.sim.render.physique import BodyPart, Physique
from nodalong.sim.render.surface import Surface, relaxed

_TOPS = (
    (62, 104, 160),
    (170, 72, 66),
    (66, 128, 104),
    (214, 170, 76),
    (112, 92, 138),
    (58, 66, 84),
    (214, 216, 220),
    (56, 132, 146),
)
_TROUSERS = ((52, 70, 104), (48, 50, 56), (150, 132, 104), (84, 106, 140), (92, 94, 98))
_SHOES = ((40, 38, 40), (92, 62, 44), (226, 224, 220))
# Of the top, trousers and shoes. Estimates for indoor clothing.
_CELSIUS = (28.5, 27.5, 25.0)
# Heights on the base mesh.
_HEM = 0.06
_CUFF = -0.735


def dressed(physique: Physique) -> tuple[list[BodyPart], Surface]:
    """The clothes, and the skin that they leave bare."""
    rng = stream(physique.build.style, "clothes")
    sleeve = rng.choice([0.13, 0.375, 0.375])
    body = physique.surface("body")
    clothed = body.cut(_covered(physique.chart(body), sleeve))
    clothed = clothed.cut(physique.chart(clothed)[2] - _CUFF)
    cloth = _cloth(physique, clothed, sleeve, rng)

    # The hem is cut from the cloth as it hangs, so that it is level.
    hem = cloth[np.abs(physique.chart(clothed)[2] - _HEM) < 0.01, 2].mean()
    above = np.where(physique.chart(clothed)[1] > 0.27, 1, cloth[:, 2] - hem)
    above[physique.chart(clothed)[2] < -0.1] = -1
    whole = Surface.of(clothed.triangles, len(cloth))

    def garment(piece: Surface, ease: float, color: Array, celsius: float) -> BodyPart:
        points, normals, folds, free = np.split(piece.take(cloth), [3, 6, 7], axis=1)
        colors, warmth = color * (1 + 0.04 * folds), celsius + 0.6 * folds[:, 0]
        mesh = painted(points + normals * ease * free, piece.triangles, colors, 0, warmth, normals)
        return BodyPart(Surface(piece.sources @ clothed.sources, piece.triangles), mesh)

    parts = [
        garment(whole.cut(above), 0.005, rng.choice(_TOPS), _CELSIUS[0]),
        garment(whole.cut(0.03 - above), 0.0, rng.choice(_TROUSERS), _CELSIUS[1]),
        _shoes(physique, rng.choice(_SHOES)),
    ]
    return parts, body.cut(0.012 - _covered(physique.chart(body), sleeve))


def _cloth(physique: Physique, clothed: Surface, sleeve: float, rng: np.random.Generator) -> Array:
    """Rows of position, normal, fold and looseness, for cloth that bridges the body's hollows."""
    tight, triangles = clothed.take(physique.points), clothed.triangles
    chart = physique.chart(clothed)
    # Cloth closes on the skin at its openings, so that no gap shows.
    free = smoothstep(np.minimum(_covered(chart, sleeve), chart[2] - _CUFF), 0.0, 0.05)
    points = tight = _draped(tight, triangles, chart, free)
    for _ in range(8):
        points = tight + (relaxed(points, triangles, 6) - tight) * free[:, None]
        normals = normals_of(points, triangles)
        sunk = ((tight - points) * normals).sum(axis=1)
        points += normals * relaxed(np.maximum(sunk, 0), triangles, 10)[:, None]
    ease = np.interp(chart[2], (_CUFF, -0.55, -0.38, -0.1), (0.02, 0.01, 0.013, 0.003))
    folds = 3 * relaxed(rng.normal(size=len(points)), triangles, 3) * free
    points += normals * (ease + 0.001 * folds)[:, None]
    normals = relaxed(normals_of(points, triangles), triangles, 1)
    soft = _bust(chart)[:, None]
    normals = unit(normals + (relaxed(normals, triangles, 40) - normals) * soft)
    return np.column_stack([points, normals, folds * (1 - soft[:, 0]), free])


def _bust(chart: Array) -> Array:
    x, y, z = chart
    return np.asarray(smoothstep(np.hypot(y - 0.08, z - 0.385), 0.065, 0.03) * (x > 0.05))


def _draped(points: Array, triangles: Array, chart: Array, free: Array) -> Array:
    """The trunk without its detail, let out toward the convex shape in which cloth hangs."""
    _, y, z = chart
    points = points + (relaxed(points, triangles, 25) - points) * _bust(chart)[:, None]
    share = free * smoothstep(z, -0.03, 0.08) * smoothstep(z, 0.56, 0.46) * (y < 0.2)
    share *= 1 - smoothstep(y, 0.1, 0.15) * smoothstep(z, 0.25, 0.38)  # Not under the arms.
    trunk = points[share > 0.02]
    outward = (trunk - trunk.mean(axis=0)) * (1, 1, 0)
    planes = ConvexHull(trunk).equations
    gaps = -(trunk @ planes[:, :3].T + planes[:, 3])
    reach = (gaps.clip(1e-4) / (outward @ planes[:, :3].T).clip(1e-6)).min(axis=1)
    shift = np.zeros_like(points)
    shift[share > 0.02] = outward * reach[:, None]
    return np.asarray(points + 0.8 * relaxed(shift * share[:, None], triangles, 2))


def _shoes(physique: Physique, color: Array) -> BodyPart:
    """The feet of MakeHuman's body stocking, which has no toes."""
    stocking = physique.surface("helper-tights")
    shoes = stocking.cut(_CUFF + 0.03 - physique.chart(stocking)[2])
    points = shoes.take(physique.points)
    return BodyPart(shoes, painted(points, shoes.triangles, color, 0.1, _CELSIUS[2]))


def _covered(chart: Array, sleeve: float) -> Array:
    """Distance under the clothes, for sleeves that reach so far from the shoulder."""
    x, y, z = chart
    below_collar = np.linalg.norm([0.8 * (x - 0.045), y, 0.9 * (z - 0.625).clip(max=0)], axis=0)
    below_collar = np.minimum(below_collar - 0.08, 0.605 - z)
    along_arm = 0.35 * (x - 0.015) + 0.65 * (y - 0.168) - 0.67 * (z - 0.525)
    on_arm = (y > 0.185) & (z > 0.12)
    return np.asarray(np.minimum(below_collar, np.where(on_arm, sleeve - along_arm, 0.1)))
