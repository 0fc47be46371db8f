"""`complementary` on simulated faces whose halves show different emotions.

python -m benchmarks.compound_faces [network|clm]
"""

import sys
from collections import Counter

from nodalong.core.emotions import EMOTIONS
from nodalong.core.seeds import stream
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.harness import Harness
from nodalong.learning.registry import method_named
from nodalong.perception.classical.icv import ADVERBS, SHOWN_ABOVE
from nodalong.perception.emotion import Episode, Portrait
from nodalong.perception.face.mesh import FaceMesh
from nodalong.sim.people.appearance import Expression, draw_build
from training.rendered_faces import photograph

FITTED, TESTED = 16, 4  # People.
ABOVE = ("brow", "eye", "cheek", "nose")  # The face units of the upper half.


class Poser:
    """One simulated person, who can pose any emotion in either half of their face."""

    def __init__(self, number, network):
        self.rng, self.network = stream(number, "compound faces"), network
        self.build = draw_build(self.rng)
        self.neutral = self.photograph({})

    def photograph(self, units):
        frame, mesh = photograph(self.network, self.build, units, self.rng, metres=0.7, turn_deg=2)
        return Episode(face=Portrait(frame.color, mesh.landmarks, still=True))

    def units(self, emotion):
        expression = Expression(emotion, self.rng.uniform(0.8, 1.3), self.rng)
        units = expression.face_units(0.0, 0.9 * (emotion == "happy"), 0.0)
        return {name: weight for name, weight in units.items() if "Blink" not in name}

    def pose(self, upper, lower):
        units = {k: w for k, w in self.units(upper).items() if k.startswith(ABOVE)}
        units |= {k: w for k, w in self.units(lower).items() if not k.startswith(ABOVE)}
        return self.photograph(units).against(self.neutral)


def fitted(posers, emotions, points):
    """To faces of one emotion each, as in the paper."""
    examples = [
        Example(emotion, emotion, str(n), lambda p=poser, e=emotion: p.pose(e, e))
        for n, poser in enumerate(posers)
        for emotion in emotions
    ]
    method = method_named("complementary")
    data = Dataset("simulated faces", examples, real_people=False)
    return method.recogniser(Harness(method, method.configured({"points": points}), data).fit())


def main(points="network"):
    network = FaceMesh()
    recogniser = fitted([Poser(n, network) for n in range(FITTED)], EMOTIONS, points)
    settings, tallies = recogniser.model.card.settings, {}
    for poser in (Poser(FITTED + n, network) for n in range(TESTED)):
        for dominant in ADVERBS:
            for second in ADVERBS:
                above = dominant in SHOWN_ABOVE
                episode = poser.pose(*((dominant, second) if above else (second, dominant)))
                name = dominant if second == dominant else f"{ADVERBS[second]} {dominant}"
                kind = "single" if second == dominant else "compound"
                own = recogniser.measure(episode, settings)
                for neutral, shapes in (("own", own), ("mean", own._replace(neutral=None))):
                    judgement = recogniser.decide(shapes)
                    half = recogniser.judge_part(shapes, "lower" if above else "upper")
                    tallies.setdefault(f"{kind} faces, {neutral} neutral", Counter()).update(
                        faces=1,
                        dominant=judgement.label == dominant,
                        half=half.label == second,
                        pair=judgement.details["compound"] == name,
                    )
    for kind, tally in tallies.items():
        rates = (f"{k} right {tally[k] / tally['faces']:.0%}" for k in ("dominant", "half", "pair"))
        print(f"{tally['faces']} simulated {kind}: {', '.join(rates)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
