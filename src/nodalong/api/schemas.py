"""JSON Schemas of the files that users write, which give editors completion."""

import json
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from nodalong.core.errors import unknown_name
from nodalong.files.output import write_output
from nodalong.files.strict import spelled

# The model of each kind of file, imported only when it is asked for.
KINDS = {
    "dialog": "nodalong.behaviors.dialog.dialog:Dialog",
    "meanings": "nodalong.behaviors.interpreter.table:MeaningTable",
    "rig": "nodalong.rigs.rig_file:RigFile",
    "scenario": "nodalong.scenarios.scenario:ScenarioFile",
    "settings": "nodalong.runtime.settings:Settings",
    "study": "nodalong.studies.study_file:StudyFile",
    "form": "nodalong.studies.forms:Form",
}


class _AsTyped(GenerateJsonSchema):
    """Allows what the loader does: a number as text, an empty key, and the short forms."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        full = super().default_schema(schema)
        default = {"default": full.pop("default")} if "default" in full else {}
        return self.get_union_of_schemas([full, {"type": "null"}]) | default

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        full = super().tuple_schema(schema)
        numbers = full.get("items") == {"type": "number"}  # One needs no brackets.
        return {"anyOf": [full, full["items"]]} if numbers else full

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        """A validator that runs before a list's or a mapping's own is there for a short form."""
        full = super().function_before_schema(schema)
        if "json_schema_input_schema" in schema:
            return full
        if full.get("type") == "array":
            return {"anyOf": [full, full["items"]]}
        if full.get("type") == "object" or full.keys() & {"$ref", "oneOf"}:
            return {"anyOf": [full, {"type": ["string", "array"]}]}
        return full

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        content = super().model_schema(schema)
        if "anyOf" in content:  # It has a short form, and only the long one has keys.
            content["anyOf"][0]["additionalProperties"] = content.pop("additionalProperties")
        return content


def schema(kind: str = "dialog") -> dict[str, Any]:
    """The JSON Schema of one kind of file."""
    if (kind := spelled(kind, KINDS)) not in KINDS:
        raise unknown_name("kind of file", kind, KINDS)
    content = resolve_name(KINDS[kind]).model_json_schema(schema_generator=_AsTyped)
    return {"$schema": _AsTyped.schema_dialect, **content}


def write_schemas(folder: Path | str, kinds: Iterable[str] = KINDS) -> list[Path]:
    """Write `KIND.schema.json` for each kind, and return the paths."""
    schemas = {Path(folder, f"{spelled(kind, KINDS)}.schema.json"): schema(kind) for kind in kinds}
    for path, content in schemas.items():
        write_output(path, json.dumps(content, indent=2).encode())
    return list(schemas)
