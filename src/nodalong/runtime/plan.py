"""All that decides how the behaviors act, apart from what they sense."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, Field, RootModel

from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.variables import read_by
from nodalong.core.emotions import EMOTIONS
from nodalong.core.errors import unknown_name
from nodalong.files.strict import folded, spelled
from nodalong.runtime.protocols.conversation import Conversation
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.settings import Settings

_KINDS = ("conversation", "walk-up")


def _with_kind(given: Any) -> Any:
    """A protocol may be given by its name alone."""
    given = {"kind": given} if isinstance(given, str) else given
    if not isinstance(given, dict):
        return given
    given = {("kind" if folded(str(key)) == "kind" else key): item for key, item in given.items()}
    if (kind := spelled(str(given.get("kind", _KINDS[0])), _KINDS)) not in _KINDS:
        raise ValueError(str(unknown_name("protocol", kind, _KINDS)))
    return given | {"kind": kind}


TrialProtocol: TypeAlias = Annotated[
    Conversation | WalkUp, Field(discriminator="kind"), BeforeValidator(_with_kind)
]
ProtocolFile = RootModel[TrialProtocol]


@dataclass(frozen=True)
class Plan:
    """What a trial is to do.

    `labels` say whose trial it is and under what condition. They change no decision.
    """

    dialog: Dialog
    protocol: Conversation | WalkUp = field(default_factory=Conversation)
    settings: Settings = field(default_factory=Settings)
    seed: int = 0
    labels: Mapping[str, str] = field(default_factory=dict)


def uses_emotion(plan: Plan) -> bool:
    """The walk-up does, and so does a dialog or a meaning that depends on an emotion."""
    read = (name for place in walk(*plan.dialog.roots()) for name in read_by(place.step))
    signs = (sign for rule in plan.settings.interpreter.meanings.rules for sign in rule.when)
    return (
        isinstance(plan.protocol, WalkUp)
        or any("partner.emotion" in folded(name) for name in read)
        or any(sign in EMOTIONS for sign in signs)
    )
