"""Pieces cut from the base mesh, which remember where their points came from."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nodalong.core.value import Array


@dataclass(frozen=True)
class Surface:
    """Points on a mesh.

    Each point is a weighted sum of base points, so it inherits their bones and face units.
    """

    sources: sparse.csr_array
    triangles: Array

    @classmethod
    def of(cls, triangles: Array, base_points: int) -> "Surface":
        return cls(sparse.eye_array(base_points, format="csr"), triangles).only(triangles)

    def take(self, values: Array) -> Array:
        """Values at the base points, carried over to this surface."""
        return np.asarray(self.sources @ values)

    def only(self, triangles: Array) -> "Surface":
        used, renumbered = np.unique(triangles, return_inverse=True)
        return Surface(self.sources[used], renumbered.reshape(-1, 3))

    def cut(self, field: Array) -> "Surface":
        """The part where `field` is positive, with a clean edge through the triangles."""
        inside = (field > 0)[self.triangles]
        count = inside.sum(axis=1)
        crossed = (count == 1) | (count == 2)
        tip = count[crossed] == 1
        # Turn each crossed triangle so that the corner alone on its side comes first.
        alone = (inside[crossed] == tip[:, None]).argmax(axis=1)
        order = (alone[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(self.triangles[crossed], order, axis=1).T
        edges, (ab, ac) = self._edges(np.array([[a, b], [a, c]]))
        share = field[edges[0]] / (field[edges[0]] - field[edges[1]])
        pieces = [np.array([a, ab, ac])[:, tip], np.array([ab, b, c, ab, c, ac])[:, ~tip]]
        triangles = [self.triangles[count == 3], *(piece.T.reshape(-1, 3) for piece in pieces)]
        return self._with_points(edges, share, np.concatenate(triangles))

    def subdivided(self) -> "Surface":
        a, b, c = self.triangles.T
        edges, (ab, bc, ca) = self._edges(np.array([[a, b], [b, c], [c, a]]))
        triangles = np.array([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca]).T.reshape(-1, 3)
        return self._with_points(edges, np.full(edges.shape[1], 0.5), triangles)

    def _edges(self, ends: Array) -> tuple[Array, Array]:
        """The distinct edges (2, n) among `ends` (kinds, 2, m), and a new point number for each."""
        count = self.sources.shape[0]
        keys, index = np.unique(ends.min(axis=1) * count + ends.max(axis=1), return_inverse=True)
        return np.array(np.divmod(keys, count)), index.reshape(len(ends), -1) + count

    def _with_points(self, edges: Array, share: Array, triangles: Array) -> "Surface":
        between = sparse.diags_array(1 - share) @ self.sources[edges[0]]
        between += sparse.diags_array(share) @ self.sources[edges[1]]
        sources = sparse.vstack([self.sources, between], format="csr")
        return Surface(sources, triangles).only(triangles)


def relaxed(values: Array, triangles: Array, passes: int) -> Array:
    """Values at a mesh's points, each averaged with its neighbours' several times over."""
    ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    links = sparse.csr_array((np.ones(triangles.size), ends), shape=(len(values),) * 2)
    links = links + links.T + sparse.eye_array(len(values))
    average = sparse.diags_array(1 / links.sum(axis=1)) @ links
    for _ in range(passes):
        values = average @ values
    return values
