"""A simulated person who has been briefed for the walk-up, and a world that suits a dialog."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.survey import model_steps, needs_free_speech
from nodalong.core.emotions import Emotion
from nodalong.core.seeds import stream
from nodalong.rigs.conversing import LanguageModelEntry
from nodalong.rigs.rig_file import World
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.sim.people.script import OnHearing, PersonScript, Reaction, ScreenRule, TraitSettings

Answer: TypeAlias = Literal["truth", "nod", "shake", "smile", "nothing"]

_SMALL_TALK: tuple[Answer, ...] = ("nod", "shake", "smile")


def participant(
    protocol: WalkUp, emotion: Emotion, seed: int, answer: Answer = "truth"
) -> PersonScript:
    """They walk at the prompt, answer every question, go at the farewell, and do nothing else."""
    other = _SMALL_TALK[stream(seed, "small talk").integers(len(_SMALL_TALK))]
    reactions = [
        Reaction(hears=("right",), question=True, do=(answer,)),
        Reaction(question=True, do=(other if answer == "truth" else answer,)),
        Reaction(hears=("goodbye", protocol.farewell or "bye"), do=("leave",)),
    ]
    return PersonScript(
        name="participant",
        emotion=emotion,
        population="still",
        traits=TraitSettings(leaving=0, silence=0),
        start=protocol.start_m,
        stop=protocol.stop_m,
        walks=OnHearing(hears=(protocol.prompt,)) if protocol.prompt else 0.5,
        reactions=tuple(reactions),
        screen=() if answer == "nothing" else (ScreenRule(press=("any",)),),
    )


def conversing(world: World, dialogs: Sequence[Dialog]) -> World:
    """The same world, with ears for free speech and a stand-in for a language model if need be."""
    model = LanguageModelEntry.model_validate({"replies": ["(A generated line.) What else?"]})
    return replace(
        world,
        free_speech=world.free_speech or any(map(needs_free_speech, dialogs)),
        language_model=model if any(map(model_steps, dialogs)) else None,
    )
