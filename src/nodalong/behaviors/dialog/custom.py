"""Users' own behaviours. Code is reached only from a dialog that the user loaded or built."""

import logging
from collections.abc import Callable, Generator
from copy import deepcopy
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from py_trees.behaviour import Behaviour

from nodalong.behaviors.dialog.flow import take_case
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.steps import BehaviourStep
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.paths import is_file
from nodalong.files.python import defined_in

log = logging.getLogger(__name__)

ENTRY_POINTS = "nodalong.behaviours"
BEHAVIOUR_FAILED = "behaviour_failed"


def code_of(step: BehaviourStep) -> Callable[..., Any]:
    origin = step._origin
    if origin is None:
        raise InputError(
            f"the dialog runs the Python behaviour {step.behaviour!r}, and code is never loaded "
            "from a recording. If you trust the dialog, pass its own file."
        )
    if not isinstance(origin, Path):
        return origin
    file, colon, name = step.behaviour.rpartition(":")
    if not colon:
        return _installed(name)
    path = origin / file
    if not is_file(path):
        raise InputError(f"there is no file {path}")
    found: dict[str, Callable[..., Any]] = {
        key: code for key, code in defined_in(path).items() if callable(code) and key[0] != "_"
    }
    if name not in found:
        raise unknown_name(f"behaviour in {file}", name, found)
    return found[name]


@cache
def _installed(name: str) -> Callable[..., Any]:
    points = entry_points(group=ENTRY_POINTS)
    if name not in points.names:
        raise unknown_name("installed behaviour", name, [*points.names, f"FILE.py:{name}"])
    code: Callable[..., Any] = points[name].load()
    return code


def behaviour(routine: StepBehaviour, step: BehaviourStep) -> Waiting[None]:
    """Resume the user's code on every tick, since there is no telling what it waits for."""
    stage = routine.stage
    deadline, earlier = stage.now + step.timeout, set(stage.under_way)
    running = _call(routine, step)
    try:
        while stage.now <= deadline:
            next(running)
            yield stage.now
        result = "timeout"
        for handle in [handle for handle in stage.under_way if handle not in earlier]:
            stage.cancel(handle)
    except StopIteration as stop:
        result = stop.value
    except Exception as error:
        log.exception("The behaviour %s failed", step.behaviour)
        stage.end(BEHAVIOUR_FAILED, f"{step.behaviour} raised {type(error).__name__}: {error}")
    finally:
        running.close()
    if stage.ending:
        return
    if step.store:
        stage.store(step.store, result)
    yield from take_case(routine, step, step.behaviour, result)


def _call(routine: StepBehaviour, step: BehaviourStep) -> Waiting[str]:
    result = code_of(step)(routine.stage, **deepcopy(step.args))
    if isinstance(result, Behaviour):
        yield from routine.run(result)
        return result.status.name.lower()
    if isinstance(result, Generator):
        result = yield from result
    if isinstance(result, bool):
        return "yes" if result else "no"
    return "" if result is None else str(result)
