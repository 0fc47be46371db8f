"""The scripts of the steps that go through a table's rows and log a row."""

from nodalong.behaviors.dialog.party import in_turn
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.steps import EachStep, LogStep
from nodalong.core.decisions import LoggedRow


def each(routine: StepBehaviour, step: EachStep) -> Waiting[None]:
    stage, order = routine.stage, list(range(len(step.rows)))
    if step.each == "party":
        yield from in_turn(
            stage, lambda: routine.take(routine.children[0], stage.fill("person {partner.id}"))
        )
        return
    if step.shuffle or step.sample:
        order = stage.random.permutation(order).tolist()[: step.sample]
    before, outer = {name: stage.value(name) for name in step.rows[0]}, stage.item
    try:
        for index in order:
            began, stage.item, stage.answer = stage.now, outer | step.rows[index], None
            for name, value in step.rows[index].items():
                stage.store(name, value)
            yield from routine.take(routine.children[0], f"row {index + 1}")
            if stage.now == began:
                yield began  # A round takes at least a tick, so that no loop can stop the clock.
    finally:
        stage.item = outer
    for name, value in before.items():
        stage.store(name, value)


def log(routine: StepBehaviour, step: LogStep) -> None:
    stage = routine.stage
    values = stage.item | {name: stage.fill(value) for name, value in step.log.items()}
    stage.record(LoggedRow(stage.now, routine.name, values, stage.answer))
