"""Rendered faces with known expressions, cut out by the same mesh as a live camera's."""

import numpy as np

from nodalong.core.emotions import EMOTIONS, WALK_UP_EMOTIONS
from nodalong.core.seeds import stream
from nodalong.perception.emotion import Portrait
from nodalong.perception.expression.views import views_of
from nodalong.perception.face.mesh import FaceMesh
from nodalong.perception.face.region import Region
from nodalong.sim.people.appearance import Expression, draw_build
from training.sitter import Sitter, film, looking_at

# Rendered contempt is left out, because it is too like a closed-lipped smile.
SHOTS = WALK_UP_EMOTIONS * 3 + ("surprised", "fearful", "disgusted")


def photograph(network, build, units, rng, *, metres, turn_deg, light=1.0):
    """A frame and its mesh. The head is turned at random, with a spread of `turn_deg`."""
    degrees = rng.normal(0, turn_deg, 3) * (1.0, 0.7, 0.4)
    place = (metres, metres * rng.uniform(-0.4, 0.4))
    sitter = Sitter(lambda _: place, lambda _: degrees, lambda _: units, build)
    frame = next(film([sitter], 1, aim=looking_at(sitter), depth=False, light=lambda _: light))
    column, row, depth = frame.camera.project(sitter.head()).tolist()
    guess = Region(column, row, 0.3 * frame.camera.focal / depth)
    return frame, network.settle(frame.color, guess, frame.camera)


def rendered_views(name, people):
    """Views, and their indices into `EMOTIONS`. Each `name` has people of its own."""
    network, views, labels = FaceMesh(), [], []
    for person in range(people):
        rng = stream(person, "rendered faces", name)
        build = draw_build(rng)
        for emotion in SHOTS:
            expression = Expression(emotion, rng.uniform(0.45, 1.6), rng)
            smile, speaking = (
                expression.resting_smile,
                rng.random() if rng.random() < 0.25 else 0.0,
            )
            if rng.random() < 0.05:
                smile, emotion = rng.uniform(0.65, 1.0), "happy"
            units = expression.face_units(rng.uniform(0, 60), smile, speaking)
            metres, light = 0.6 * 4 ** rng.random(), min(rng.uniform(0.15, 2.5), 1.0)
            frame, mesh = photograph(
                network, build, units, rng, metres=metres, turn_deg=12, light=light
            )
            if mesh.presence > 0:
                views.append(views_of(Portrait(frame.color, mesh.landmarks)))
                labels.append(EMOTIONS.index(emotion))
    return np.array(views), np.array(labels)
