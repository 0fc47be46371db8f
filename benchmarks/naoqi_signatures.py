"""Check the adapter's calls and the stand-in's methods against NAOqi's own signatures.

    python -m benchmarks.naoqi_signatures SIGNATURES.json

That file is not distributed with nodalong. It maps each source, such as a manual, to methods, and
each `Service.method` to a list of signatures such as `(string name, bool on) -> void`.
"""

import inspect
import io
import json
import re
import sys
import typing
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue
from types import UnionType

import nodalong.hardware.pepper
from nodalong.behaviors.gestures.library import gesture
from nodalong.core.actions import Eyes, Gesture, Keyframe, Listen, LookAt, Say
from nodalong.core.clock import RealTimeClock
from nodalong.hardware.pepper.camera import PepperCamera
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.microphone import PepperMicrophone
from nodalong.hardware.pepper.robot import Pepper
from nodalong.hardware.pepper.words import PepperWords
from nodalong.sim.standin.exposure import methods_of
from nodalong.sim.standin.room import Room
from nodalong.sim.standin.server import StandIn

TYPES = {"string": str, "int": int, "integer": int, "float": float, "bool": bool, "boolean": bool}
TYPES |= {"vector": list, "list": list}


def read_signatures(path: Path) -> dict[str, list[list[type | None]]]:
    """Each method's overloads, as the types of their parameters. None is any type."""
    known = defaultdict(list)
    for source, methods in json.loads(path.read_text(encoding="utf-8")).items():
        for method, signatures in methods.items() if source != "sources" else ():
            for signature in signatures:
                inside = re.sub(r"<[^()]*?>+", "", signature[1 : signature.rindex(") ->")])
                words = (each.split()[0].lower() for each in inside.split(",") if each.strip())
                known[method].append([TYPES.get(word) for word in words if word != "void"])
    return known


def accepted_by(annotation: object) -> set[object]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return accepted_by(arguments[0])
    if origin is typing.Literal:
        return set(map(type, arguments))
    if origin in (typing.Union, UnionType):
        return set().union(*map(accepted_by, arguments))
    return {origin or annotation}


def fits(overloads: list[list[type | None]], given: list[set[object]]) -> bool:
    return any(
        len(types) == len(given)
        and all(t is None or g & {t, typing.Any} for t, g in zip(types, given, strict=True))
        for types in overloads
    )


def exercise(url: str) -> None:
    """Use every part of the adapter once."""
    robot, clock, reports = Pepper(PepperLink(url)), RealTimeClock(), SimpleQueue()
    frames = SimpleQueue()
    robot.link.health()
    PepperWords("ears", robot)
    PepperMicrophone("microphone", robot)
    PepperCamera("camera", robot, depth=True).start(clock, frames.put)
    robot.start(clock, reports.put)
    installed = Gesture("hey", (Keyframe(1, {}),), installed="animations/Stand/Gestures/Hey_1")
    actions = [LookAt((1, 1, 1)), Listen(("ja",), "de"), Say("Hi"), Eyes((0, 1, 0)), gesture("nod")]
    for number, action in enumerate([*actions, installed], 1):
        robot.perform(number, action)
        while reports.get(timeout=30).status == "running":
            pass
    robot.stop()


def mismatches(path: Path) -> Iterator[str]:
    known, log = read_signatures(path), io.StringIO()
    standin = StandIn(Room(()), log=log)
    try:
        exercise(standin.url)
    finally:
        standin.close()
    calls = [call for call in map(json.loads, log.getvalue().splitlines()) if "arguments" in call]
    for call in calls:
        if not fits(known[call["call"]], [{type(each)} for each in call["arguments"]]):
            yield f"the adapter calls {call['call']}{call['arguments']}"[:200]
    folder = Path(nodalong.hardware.pepper.__file__).parent
    source = "".join(file.read_text(encoding="utf-8") for file in folder.glob("*.py"))
    named = set(re.findall(r'"(AL\w+\.\w+)"', source.replace("{_ASR}", "ALSpeechRecognition")))
    yield from (f"the adapter names {name}" for name in sorted(named) if not known[name])
    offered = {name: m for each in standin.services for name, m in methods_of(each).items()}
    for name, method in offered.items():
        parameters = inspect.signature(method).parameters.values()
        open_ended = any(each.kind == each.VAR_POSITIONAL for each in parameters)
        types = [accepted_by(each.annotation) for each in parameters]
        if not (known[name] if open_ended else fits(known[name], types)):
            yield f"the stand-in offers {name}{inspect.signature(method)}"
    made = {call["call"] for call in calls}
    print(f"{len(made)} methods called, {len(made | named)} named, {len(offered)} offered")


if __name__ == "__main__":
    found = sorted(set(mismatches(Path(sys.argv[1]))))
    print(*found, f"{len(found)} do not match", sep="\n")
    sys.exit(bool(found))
