"""The ways a step may be typed: a bare line, one step for a list, and keys in any order."""

from collections.abc import Sequence
from typing import Any

from nodalong.behaviors.dialog.step_base import DialogStep
from nodalong.core.errors import unknown_name
from nodalong.files.strict import folded


def kind_of(step: Any, known: Sequence[str]) -> str:
    if isinstance(step, DialogStep):
        return step.kind
    keys = [folded(str(key)) for key in step]
    kinds = [key for key in keys if key in known]
    for option in ("gesture", "show"):
        if option in kinds and set(kinds) - {"gesture", "show"}:
            kinds.remove(option)
    if len(kinds) > 1:
        raise ValueError(f"one step cannot both {kinds[0]} and {kinds[1]}. Begin each with '- '")
    if not kinds:
        raise ValueError(str(unknown_name("step", next(iter(keys), ""), known)))
    return kinds[0]


def as_step(step: Any, known: Sequence[str]) -> Any:
    if isinstance(step, str | int | float):
        return {"end": None} if folded(str(step)) == "end" else {"say": step}
    if not isinstance(step, dict | DialogStep):
        raise ValueError("a step should be a line to say, or begin with a key such as 'say:'")
    kind_of(step, known)  # Its errors are reported from here, and not from a discriminator.
    return step


def as_list(steps: Any) -> Any:
    if steps is None:
        return ()
    return steps if isinstance(steps, list | tuple) else (steps,)
