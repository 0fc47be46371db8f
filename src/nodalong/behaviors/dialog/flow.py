"""The scripts of the steps that set variables and decide what comes next."""

import itertools

from nodalong.behaviors.dialog import steps
from nodalong.behaviors.dialog.cases import matches
from nodalong.behaviors.dialog.expressions import as_text, number
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.text import names_in


def set_variables(routine: StepBehaviour, step: steps.SetStep) -> None:
    for name, value in step.set.items():
        routine.stage.store(name, routine.stage.fill(value))


def count(routine: StepBehaviour, step: steps.CountStep) -> None:
    routine.stage.store(step.count, as_text((number(routine.stage.value(step.count)) or 0) + 1))


def choose(routine: StepBehaviour, step: steps.ChooseStep) -> Waiting[None]:
    read = routine.stage.fill if names_in(step.choose) else routine.stage.value
    return take_case(routine, step, step.choose, read(step.choose))


def take_case(routine: StepBehaviour, step: steps.Cases, subject: str, value: str) -> Waiting[None]:
    fits = [*(matches(case, value, routine.stage.fill) for case in step.when), True]
    for branch in itertools.compress(routine.children, fits):
        yield from routine.take(branch, f"{subject} is {value!r}")
        return


def vary(routine: StepBehaviour, step: steps.VaryStep) -> Waiting[None]:
    return routine.take(routine.children[routine.stage.pick(step.vary)], "drawn by chance")


def repeat(routine: StepBehaviour, step: steps.RepeatStep) -> Waiting[None]:
    stage = routine.stage
    for done in itertools.count(1):
        began = stage.now
        yield from routine.take(routine.children[0], f"round {done}")
        fits = [matches(case, stage.value(name), stage.fill) for name, case in step.until.items()]
        if done == step.times or (fits and all(fits)):
            return
        if stage.now == began:
            yield began  # A round takes at least a tick, so that no loop can stop the clock.


def do(routine: StepBehaviour, step: steps.DoStep) -> Waiting[None]:
    stage = routine.stage
    before = {name: stage.value(name) for name in step.args}
    for name, value in {name: stage.fill(value) for name, value in step.args.items()}.items():
        stage.store(name, value)
    yield from routine.take(routine.children[0], "")
    for name, value in before.items():
        stage.store(name, value)


def wait(routine: StepBehaviour, step: steps.WaitStep) -> Waiting[None]:
    return routine.stage.sleep(step.wait)


def end(routine: StepBehaviour, step: steps.EndStep) -> None:
    routine.stage.end(step.end, f"reached {routine.name}")
