"""Kinds of people, and the traits that one of them draws. All values are guesses unless cited."""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from nodalong.sim.people.style import expressiveness_spread

Population: TypeAlias = Literal[
    "typical", "still", "shy", "slow", "fidgety", "contrary", "expressive", "impatient"
]


class Traits(NamedTuple):
    """Defaults are the middle of the typical population. `script.TraitSettings` has the units."""

    gesture_size_deg: float = 8.0
    gesture_speed: float = 1.0
    walking_speed: float = 1.0
    reaction_time: float = 0.3  # Kihara, Fukushima and Naemura (2016).
    restlessness: float = 1.0
    irregularity: float = 1.0
    ambiguity: float = 1.0
    fidgeting: float = 0.0
    expressiveness: float = 1.0
    clarity: float = 1.5
    # Listeners give 2 nods and 2 smiles a minute (Bodur et al. 2021), and a sentence takes 3 s.
    backchannel: float = 0.1
    smiling: float = 0.1
    silence: float = 0.0
    leaving: float = 0.0
    contrariness: float = 0.0


POPULATIONS: dict[Population, Traits] = {
    "typical": Traits(),
    "still": Traits(
        restlessness=0.0, irregularity=0.0, ambiguity=0.0, backchannel=0.0, smiling=0.0
    ),
    "shy": Traits(gesture_size_deg=4.5, reaction_time=0.7, expressiveness=0.6, silence=0.2),
    "slow": Traits(gesture_speed=0.6, walking_speed=0.65, reaction_time=2.0),
    "fidgety": Traits(fidgeting=25.0, backchannel=0.3),
    "contrary": Traits(contrariness=0.7),
    "expressive": Traits(gesture_size_deg=14.0, expressiveness=1.5, backchannel=0.6),
    "impatient": Traits(gesture_speed=1.2, walking_speed=1.15, reaction_time=0.0, leaving=0.25),
}


def draw_traits(population: Population, rng: np.random.Generator) -> Traits:
    middle = POPULATIONS[population]
    size, speed, delay, fidgeting, acting = rng.standard_normal(5).clip(-2.5, 2.5).tolist()
    return middle._replace(
        gesture_size_deg=middle.gesture_size_deg * math.exp(0.3 * size),
        gesture_speed=middle.gesture_speed * math.exp(0.15 * speed),
        reaction_time=middle.reaction_time + 0.25 * delay,
        restlessness=middle.restlessness * math.exp(0.25 * fidgeting),
        fidgeting=middle.fidgeting * math.exp(0.4 * fidgeting),
        expressiveness=middle.expressiveness * max(1 + expressiveness_spread() * acting, 0.0),
    )
