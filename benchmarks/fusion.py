"""Each modality alone, and both kinds of fusion, on simulated people split by person.

python -m benchmarks.fusion

Faces are rendered 3 m away in poor light, so that the face alone does not settle the answer.
"""

from dataclasses import replace

from nodalong.core.emotions import WALK_UP_EMOTIONS
from nodalong.core.percepts import EmotionScores
from nodalong.core.seeds import stream
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.harness import Harness, folds_of
from nodalong.learning.registry import method_named
from nodalong.learning.scores import score
from nodalong.learning.sources.simulated import walk_up
from nodalong.perception.emotion import Judgement, Portrait
from nodalong.perception.face.mesh import FaceMesh
from nodalong.perception.fusion import fuse
from nodalong.perception.recognisers import default_face, default_gait
from nodalong.sim.people.appearance import Expression, draw_build
from training.rendered_faces import photograph

PEOPLE = 40


def examples():
    network = FaceMesh()
    for person in range(PEOPLE):
        rng = stream(person, "fusion")
        build = draw_build(rng)
        for trial, emotion in enumerate(WALK_UP_EMOTIONS):
            face = Expression(emotion, rng.uniform(0.45, 1.6), rng)
            units = face.face_units(0.0, face.resting_smile, 0.0)
            frame, mesh = photograph(network, build, units, rng, metres=3, turn_deg=12, light=0.3)
            walk = walk_up(emotion, person, 4 * person + trial)
            episode = replace(walk, face=Portrait(frame.color, mesh.landmarks))
            yield Example(f"{person}-{trial}", emotion, str(person), lambda e=episode: e)


def cross_validated(name, data):
    method = method_named(name)
    return Harness(method, method.options(), data).cross_validate(folds_of(data.examples, 5, 0))


def fused(names, judgements):
    pairs = zip(names, judgements, strict=True)
    label, scores, _ = fuse(EmotionScores(0, 0, name, j.label, j.scores) for name, j in pairs if j)
    return Judgement(label, scores)


if __name__ == "__main__":
    data = Dataset("simulated", list(examples()), real_people=False)
    shipped = {"face": default_face(), "gait": default_gait()}
    alone = {name: [r.judge(e.load()) for e in data.examples] for name, r in shipped.items()}
    alone["thermal"] = cross_validated("thermal-forest", data)
    together = {
        "decision level": [fused(alone, row) for row in zip(*alone.values(), strict=True)],
        "feature level": cross_validated("feature-fusion", data),
    }
    for name, judgements in (alone | together).items():
        result = score(data.examples, judgements)
        print(
            f"{name}: UAR {result.uar:.0%} ({result.interval[0]:.0%} to {result.interval[1]:.0%})"
        )
