"""The console's keys make the simulated person act, and the sensors have to perceive it."""

import pytest

import nodalong
from nodalong.core.actions import Say
from nodalong.core.decisions import Command
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.settings import Settings
from nodalong.sim.people.script import PersonScript

ASK = {"ask": "Hello! Are you having a good day?", "store": "answer", "retries": 0}


def answer_to_a_key(key, seed):
    world = World([PersonScript(population="still", start=6.0)], sensors=("camera",))
    setup, presses = simulate(world, seed, "percepts"), []
    person = setup.witness.people[0]
    person.played = True

    def press(tick, item):
        now = setup.rig.clock.now
        if isinstance(item, Command) and item.action == Say("Are you having a good day?"):
            presses.append(now + 1.3)
        if presses and now >= presses[0]:
            person.act(presses.pop(), (key,))

    at_once = Settings(interpreter={"approach_wait": 0.3})
    plan = Plan(nodalong.Dialog(steps=[ASK]), settings=at_once, seed=seed)
    return run_trial(setup, plan, None, [press]).variables["answer"]


@pytest.mark.parametrize(("key", "answer"), [("nod", "yes"), ("shake", "no")])
def test_the_first_key_answers_while_the_person_walks_in(key, answer):
    assert [answer_to_a_key(key, seed) for seed in range(8)] == [answer] * 8
