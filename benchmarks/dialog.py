"""How often the walk-up takes simulated people's answers rightly: python -m benchmarks.dialog"""

from collections import Counter

from nodalong.behaviors.dialog.loading import load_dialog
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.settings import Settings
from nodalong.sim.people.script import PersonScript

SEEDS = 25
POPULATIONS = ("typical", "shy", "slow", "fidgety", "expressive")


def answers() -> None:
    dialog, settings = load_dialog("walk-up"), Settings(variables={"emotion": "sad"})
    for population in POPULATIONS:
        taken: Counter[str] = Counter()
        for seed in range(2 * SEEDS):
            cue, meant = (("nod", "yes"), ("shake", "no"))[seed % 2]
            person = PersonScript(
                population=population, start=2.0, reactions=[{"question": True, "do": cue}]
            )
            setup = simulate(World([person], sensors=["camera"]), seed, "percepts")
            given = run_trial(setup, Plan(dialog, settings=settings, seed=seed)).variables
            answer = given.get("confirmed")
            taken["right" if answer == meant else "wrong" if answer else "missed"] += 1
        print(population, *(f"{taken[k]} {k}" for k in ("right", "wrong", "missed")), sep=", ")


if __name__ == "__main__":
    answers()
