"""Reading the curves of Choregraphe's files: `.qianim`, `.xar` and exports to Python.

Two of these hold programs. They are only read as text, and nothing in them is ever run.
"""

import ast
import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from nodalong.core.errors import InputError, choice

log = logging.getLogger(__name__)

SUFFIXES = (".qianim", ".xar", ".py")
MAX_BYTES, MAX_KEYS, MAX_SECONDS = 10_000_000, 20_000, 120.0
Handle2D: TypeAlias = tuple[float, float]

_DEGREE = math.pi / 180
_SCALES = {"degree": _DEGREE, "radian": 1.0, "dimensionless": 1.0, "meter": 1.0}
_APPEND = re.compile(r"(?<![^\r\n])[ \t]*(names|times|keys)\.append\(([^()]*)\)")


class CurveKey(NamedTuple):
    """Seconds and radians, or a hand's opening. Bézier handles are offsets in the same units."""

    time: float
    angle: float
    before: Handle2D | None = None
    after: Handle2D | None = None


Curves: TypeAlias = dict[str, tuple[CurveKey, ...]]


def read_animation(path: Path, timeline: int | None = None) -> Curves:
    """Each joint's keys. `timeline` picks one of a behaviour's, counting from 1."""
    try:
        suffix = choice("kind of animation file", path.suffix, SUFFIXES)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES // 1_000_000} MB")
        timelines = [_exported(content)] if suffix == ".py" else list(_timelines(content))
        curves = _chosen([each for each in timelines if each], timeline, path)
        check_curves(curves)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return curves


def check_curves(curves: Curves) -> None:
    if sum(map(len, curves.values())) > MAX_KEYS:
        raise InputError(f"it has more than {MAX_KEYS} keys")
    for joint, keys in curves.items():
        numbers = (n for k in keys for n in (k.time, k.angle, *(k.before or ()), *(k.after or ())))
        if not keys or not all(abs(number) < 1e6 for number in numbers):
            raise InputError(f"{joint} needs keys, each with a time and an angle that are numbers")
        times = [key.time for key in keys]
        if times != sorted(set(times)) or times[0] < 0:
            raise InputError(f"the keys of {joint} are not in the order of time")
        if times[-1] > MAX_SECONDS:
            raise InputError(f"it lasts longer than the limit of {MAX_SECONDS:.0f} s")


def _chosen(timelines: list[Curves], number: int | None, path: Path) -> Curves:
    if not timelines:
        raise InputError("it holds no motion curves. Only timelines are read, and never scripts.")
    if number is None and len(timelines) > 1:
        hint = "warning: %s has %d timelines, and the first is played. Choose with `timeline`."
        log.warning(hint, path, len(timelines))
    if (number or 1) > len(timelines):
        raise InputError(f"there is no timeline {number}. It has {len(timelines)} with motion.")
    return timelines[(number or 1) - 1]


def _timelines(content: bytes) -> Iterator[Curves]:
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"it is not the XML that Choregraphe saves ({error})") from None
    yield _curves(root.findall("{*}ActuatorCurve"), None)
    for timeline in root.iterfind(".//{*}Timeline"):
        yield _curves(timeline.findall("{*}ActuatorList/{*}ActuatorCurve"), timeline)


def _curves(elements: list[Element], timeline: Element | None) -> Curves:
    """A `.qianim` names each curve's unit and rate. A behaviour's angles are always in degrees."""
    curves: Curves = {}
    for curve in elements:
        joint, keys = curve.get("actuator", ""), curve.findall("{*}Key")
        if curve.get("mute", "").lower() in ("1", "true") or not keys:
            continue
        if joint in curves:
            raise InputError(f"{joint} has two curves")
        unit = choice("unit", curve.get("unit", ""), _SCALES) if timeline is None else "degree"
        scale = 1.0 if joint.endswith("Hand") else _SCALES[unit]
        if not (fps := _number(curve if timeline is None else timeline, "fps")) > 0:
            raise InputError("`fps` must be more than 0")
        curves[joint] = tuple(_key(key, fps, scale) for key in keys)
    return curves


def _key(key: Element, fps: float, scale: float) -> CurveKey:
    handles = {
        side.get("side"): (
            _number(side, "abscissaParam") / fps,
            _number(side, "ordinateParam") * scale,
        )
        for side in key.findall("{*}Tangent")
    }
    time, angle = _number(key, "frame") / fps, _number(key, "value") * scale
    return CurveKey(time, angle, handles.get("left"), handles.get("right"))


def _number(element: Element, name: str) -> float:
    try:
        return float(element.get(name, ""))
    except ValueError:
        tag = element.tag.rpartition("}")[2]
        raise InputError(f"a {tag}'s `{name}` is {element.get(name)!r}, not a number") from None


def _exported(content: bytes) -> Curves:
    """The lists that "Export motion to clipboard" builds. The code around them is Python 2."""
    lists: dict[str, list[Any]] = {"names": [], "times": [], "keys": []}
    try:
        for name, literal in _APPEND.findall(content.decode("utf-8-sig", "replace")):
            lists[name].append(ast.literal_eval(literal.strip()))
        curves = {
            str(joint): tuple(_exported_key(*pair) for pair in zip(times, keys, strict=True))
            for joint, times, keys in zip(*lists.values(), strict=True)
        }
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, OverflowError):
        raise InputError(
            "it is not a motion as Choregraphe exports it: for each joint, a line each of "
            "names.append, times.append and keys.append, with plain numbers"
        ) from None
    if len(curves) < len(lists["names"]):
        raise InputError("it holds more than one motion. Keep each in a file of its own.")
    return {
        joint: _hand(keys) if joint.endswith("Hand") else keys for joint, keys in curves.items()
    }


def _exported_key(time: float, key: Any) -> CurveKey:
    if not isinstance(key, list):
        return CurveKey(float(time), float(key))
    angle, (_, early, above), (_, late, below) = key
    handles = (float(early), float(above)), (float(late), float(below))
    return CurveKey(float(time), float(angle), *handles)


def _hand(keys: tuple[CurveKey, ...]) -> tuple[CurveKey, ...]:
    """Old versions turned a hand's opening into radians too."""
    if any(key.angle > 1.001 * _DEGREE for key in keys):
        return keys
    return tuple(CurveKey(key.time, key.angle / _DEGREE) for key in keys)
