"""Reading YAML 1.2 as people type it, with errors that name the file, the line and the choices."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from nodalong.core.errors import InputError
from nodalong.files.strict import Strict, WrittenFloat, WrittenInt, spelled

__all__ = ["YAML_SUFFIXES", "Document", "Strict", "load_yaml", "validated"]

YAML_SUFFIXES = (".yaml", ".yml")
MAX_BYTES = 500_000
MAX_DEPTH = 64
MAX_VALUES = 100_000  # With every alias expanded.

Model = TypeVar("Model", bound=BaseModel)
Location = Sequence[str | int]
_TAG = "tag:yaml.org,2002:"
# A web page gives no-break spaces for a line's indentation and for the space after its key.
_LINE_HEAD = re.compile(rb"(?m)^(?:[ -]|\xc2\xa0)*(?:\w+:\xc2\xa0)?")


def load_yaml(path: Path | str, model: type[Model]) -> Model:
    """Read a file into `model`, or raise one InputError."""
    return Document(Path(path)).validate(model)


def validated(data: Any, model: type[Model], source: str) -> Model:
    """The same check for data that came from elsewhere, which errors call `source`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{source}: {_explain(error)[1]}") from None


class Document:
    """A parsed file: its plain `data`, and the line on which each part of it stands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._yaml = YAML(typ="safe", pure=True)
        self._yaml.composer.warn_double_anchors = False  # YAML allows them.
        self._values = 0
        self._root = self._compose()
        self.data = self._plain(self._root, 0)

    def validate(self, model: type[Model], context: Any = None) -> Model:
        """Validators find the file's `folder` in their context, for the paths that it names."""
        context = context or {"folder": self.path.resolve().parent}
        try:
            return model.model_validate(self.data, context=context)
        except ValidationError as error:
            raise self.error(*_explain(error)) from None
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None

    def error(self, location: Location, message: str) -> InputError:
        return InputError(f"{self.where(location)}: {message}")

    def where(self, location: Location) -> str:
        """The file and line of the value at these keys and indices, or of the nearest to it."""
        node = shown = self._root
        for part in location:
            if isinstance(node, MappingNode):
                pairs = {str(key.value): (key, value) for key, value in node.value}
                shown, node = pairs.get(spelled(str(part), pairs), (shown, node))
            elif isinstance(node, SequenceNode) and part in range(len(node.value)):
                shown = node = node.value[part]
        return self._place(shown)

    def _place(self, node: Node) -> str:
        return f"{self.path}, line {node.start_mark.line + 1}"

    def _compose(self) -> Node:
        try:
            root: Node | None = self._yaml.compose(self._bytes())
        except MarkedYAMLError as error:
            raise InputError(f"{self.path}, {_syntax_problem(error)}") from None
        except YAMLError:
            raise InputError(f"{self.path}: not UTF-8 text. Save it as UTF-8.") from None
        except RecursionError:
            raise InputError(f"{self.path}: nested more than {MAX_DEPTH} levels deep") from None
        if root is None:
            raise InputError(f"{self.path}: the file is empty")
        return root

    def _bytes(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from None
        if len(content) > MAX_BYTES:
            raise InputError(f"{self.path}: larger than the limit of {MAX_BYTES // 1000} kB")
        return _LINE_HEAD.sub(lambda head: head[0].replace(b"\xc2\xa0", b" "), content)

    def _plain(self, node: Node, depth: int) -> Any:
        self._values += 1
        if depth > MAX_DEPTH:
            raise InputError(f"{self._place(node)}: nested more than {MAX_DEPTH} levels deep")
        if self._values > MAX_VALUES:
            raise InputError(
                f"{self.path}: more than {MAX_VALUES} values once aliases are expanded"
            )
        if not str(node.tag).startswith(_TAG) or "python" in str(node.tag):
            raise InputError(f"{self._place(node)}: put text that begins with ! in quotes")
        if isinstance(node, MappingNode):
            return self._mapping(node, depth + 1)
        if isinstance(node, SequenceNode):
            return [self._plain(item, depth + 1) for item in node.value]
        return self._scalar(node)

    def _mapping(self, node: MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, item in _rejoined(node.value):
            if not isinstance(key, ScalarNode):
                raise InputError(f"{self._place(key)}: put text that begins with {{ or [ in quotes")
            name, value = key.value.strip(), self._plain(item, depth)
            if name in own:
                raise InputError(f"{self._place(key)}: the key {name!r} is given twice")
            bases = value if isinstance(value, list) else [value]
            if name == "<<" and all(isinstance(base, dict) for base in bases):
                merged = {k: v for base in reversed(bases) for k, v in base.items()} | merged
            else:
                own[name] = value
        return merged | own

    def _scalar(self, node: Node) -> Any:
        if "\0" in node.value:  # As in the Windows path "clips\01.mp4". No path can hold one.
            raise InputError(f"{self._place(node)}: put text that has \\0 in single quotes")
        kind = str(node.tag).removeprefix(_TAG)
        if kind not in ("null", "bool", "int", "float"):
            return node.value
        try:
            value = self._yaml.constructor.construct_object(node)
        except (ValueError, LookupError):
            return node.value
        if kind in ("int", "float"):
            value = WrittenInt(value) if kind == "int" else WrittenFloat(value)
            value.text = node.value
        return value


def _rejoined(pairs: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """Mend decimal commas in braces: YAML reads `{wait: 0,5}` as `wait: 0` and a bare key `5`."""
    mended: list[tuple[Node, Node]] = []
    for key, item in pairs:
        if mended and key.tag == f"{_TAG}int" and item.value == "":
            name, whole = mended[-1]
            if whole.tag == key.tag and whole.end_mark.index + 1 == key.start_mark.index:
                mended[-1] = name, ScalarNode(f"{_TAG}str", f"{whole.value},{key.value}")
                continue
        mended.append((key, item))
    return mended


def _syntax_problem(error: MarkedYAMLError) -> str:
    problem = " ".join(f"{error.context or ''} {error.problem or ''}".split())
    if "'\\t'" in problem:
        problem = "indent with spaces, not tabs"
    elif "mapping values are not allowed" in problem:
        problem = "check the indentation, and put text that holds ': ' in quotes"
    elif "expected <block end>" in problem:
        problem = (
            'check the indentation, and put quotes round all of a text that begins with { or "'
        )
    return f"line {(error.problem_mark or error.context_mark).line + 1}: {problem}"


def _explain(error: ValidationError) -> tuple[Location, str]:
    """Where and what the first problem is. Of a union, the member that got furthest tells."""
    problems = error.errors(include_url=False)
    related = [p for p in problems if _keys(p)[: len(_keys(problems[0]))] == _keys(problems[0])]
    problem = max(related, key=lambda p: (len(_keys(p)), not p["type"].endswith("_type")))
    keys = _keys(problem)
    name = next((key for key in reversed(keys) if isinstance(key, str)), "")
    if problem["type"] == "key":
        return keys, problem["msg"]
    if problem["type"] == "missing" and isinstance(keys[-1], str):
        return keys, f"the key {name!r} is missing"
    return keys, f"{name}: {_cause(problem)}" if name else _cause(problem)


def _keys(problem: ErrorDetails) -> list[str | int]:
    """A problem's location, without the names that pydantic gives to the members of a union."""
    plain = (
        "str",
        "int",
        "float",
        "bool",
        "constrained-str",
        "constrained-int",
        "constrained-float",
    )
    keys = [k for k in problem["loc"] if k not in plain and "[" not in str(k)]
    return [*keys, problem["ctx"]["key"]] if problem["type"] == "key" else keys


def _cause(problem: ErrorDetails) -> str:
    kind, given = problem["type"], problem["input"]
    if kind in ("value_error", "assertion_error"):
        return str(problem["ctx"]["error"])
    # Pydantic begins with the name of a Python type, as in "Tuple should have at most 2 items".
    message = re.sub(r"^\w+ (?=should)| after validation", "", problem["msg"])
    if kind in ("model_type", "dict_type", "model_attributes_type"):
        message = "should be keys with values"
    elif kind in ("tuple_type", "list_type"):
        message = "should be a list"
    elif kind == "string_type" and isinstance(given, dict):
        message = "should be text. Put text that begins with { or holds ': ' in quotes"
    if isinstance(given, dict | list | tuple):
        return message
    return f"{message}, not {'empty' if given is None else repr(given)[:60]}"
