"""The parts of a rig that free conversation needs: a recogniser and a language model."""

import logging
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from nodalong.core.rig import Accessory
from nodalong.files.paths import expanded, is_folder
from nodalong.files.strict import Strict, folded
from nodalong.hardware.language_model import LanguageModelClient, endpoint
from nodalong.sim.language_model import Reply, ScriptedModel

log = logging.getLogger(__name__)

EXTERNAL = "external"  # The words come from an operator, or from a lab's own sensor.
_NOT_PATHS = ("tiny", "base", "small", EXTERNAL)


class LanguageModelEntry(Strict):
    """A server that the user names, or else scripted replies. There is no default server."""

    url: Annotated[str, AfterValidator(endpoint)] | None = Field(
        default=None, description="An OpenAI-compatible server, as in http://127.0.0.1:8080/v1."
    )
    model: str = Field(default="default", description="The server's name for the model.")
    key_variable: str = Field(
        default="NODALONG_MODEL_KEY",
        pattern=r"^[A-Z_][A-Z0-9_]{0,63}$",
        description="The name of the environment variable that holds the key.",
    )
    options: dict[str, JsonValue] = Field(
        default={}, description="Added to each request, as in {temperature: 0}."
    )
    replies: tuple[Reply, ...] = Field(default=(), description="In place of a server.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.url) == bool(self.replies):
            raise ValueError("a language model needs either a `url` or scripted `replies`")
        if secret := [k for k in self.options if folded(k) in ("key", "api_key", "authorization")]:
            raise ValueError(f"{secret[0]} would be stored. Put the key in {self.key_variable}")
        return self

    def open(self) -> Accessory:
        return self.client() if self.url else ScriptedModel(self.replies)

    def client(self) -> LanguageModelClient:
        return LanguageModelClient(str(self.url), self.model, self.key_variable, self.options)


def _short_forms(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return {"replies": given}
    return {"url": given} if isinstance(given, str) else given


LanguageModel: TypeAlias = Annotated[
    LanguageModelEntry,
    BeforeValidator(_short_forms, json_schema_input_type=LanguageModelEntry | str | list[Reply]),
]


def recogniser_within(name: str, folder: Path) -> str:
    """A bare name that is no file stays, to be answered with the valid ones."""
    if folded(name) in _NOT_PATHS:
        return folded(name)
    path = folder / expanded(name)
    return str(path) if is_folder(path) or not name.replace("-", "").isalnum() else name


def gives_sound(kind: str, built_in: Collection[str]) -> bool:
    """A bridge or a lab's own sensor may be a microphone, for all that the rig file tells."""
    return kind.endswith(("microphone", "bridge")) or kind not in built_in


def check_recogniser(name: str | None, kinds: Collection[str], built_in: Collection[str]) -> None:
    hears = (kind == "simulated-ears" or gives_sound(kind, built_in) for kind in kinds)
    if name and folded(name) != EXTERNAL and not any(hears):
        raise ValueError("a `recogniser` needs a microphone among the sensors")


def simulated_hearing(
    sensors: Collection[str], free_speech: bool, fidelity: str
) -> tuple[tuple[str, ...], str | None]:
    """A simulated rig's sensors and recogniser.

    At `sensors` fidelity, with the speech extra, a microphone takes the place of the ears.
    """
    if not free_speech or "ears" not in sensors:
        return tuple(sensors), None
    if fidelity == "sensors" and find_spec("ctranslate2"):
        sensors = dict.fromkeys("microphone" if kind == "ears" else kind for kind in sensors)
    elif fidelity == "sensors":
        log.warning("warning: without the speech extra, words are simulated and make no sound")
    return tuple(sensors), "base"
