"""How items, the header and the summary are spelt inside an MCAP file."""

import re
import zlib
from binascii import a2b_base64
from functools import cache
from typing import Any, TypeAlias, TypeVar, get_args

import msgspec
import numpy as np

from nodalong.core.decisions import Decision
from nodalong.core.inbox import Input
from nodalong.core.truth import Truth
from nodalong.core.value import Array
from nodalong.records.recording.media import MEDIA, PackedFrame, PackedSound
from nodalong.records.recording.video import VideoPacket

Item: TypeAlias = Input | Decision | Truth | PackedFrame | PackedSound
KINDS: tuple[type[Item], ...] = get_args(Item)
HEADER, SUMMARY = "nodalong.header", "nodalong.summary"
Part = TypeVar("Part", bound=msgspec.Struct)

_ARRAY_SCHEMA = {
    "type": "object",
    "properties": {
        "dtype": {"type": "string"},
        "shape": {"type": "array", "items": {"type": "integer"}},
        "data": {"type": "string", "contentEncoding": "base64"},
    },
    "required": ["dtype", "shape", "data"],
}
_PACKET_SCHEMA = {
    "type": "object",
    "properties": {
        "data": {"type": "string", "contentEncoding": "base64"},
        "key": {"type": "boolean"},
    },
    "required": ["data", "key"],
}


def _from_numpy(value: object) -> object:
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.str, "shape": value.shape, "data": value.tobytes()}
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"a {type(value).__name__} cannot be recorded")


def as_recorded(result: object) -> Any:
    """An action's result as a replay will see it: tuples and arrays become lists, for example."""

    def plain(value: object) -> object:
        return value.tolist() if isinstance(value, np.ndarray) else _from_numpy(value)

    return msgspec.json.decode(msgspec.json.encode(result, enc_hook=plain))


def _to_stored(value: object) -> object:
    if isinstance(value, VideoPacket):
        return {"data": value.data, "key": value.key}
    return _from_numpy(value)


def _from_stored(kind: type, stored: dict[str, Any]) -> Array | VideoPacket:
    if kind is VideoPacket:
        return VideoPacket(bytes(stored["data"]), stored["key"])
    return np.frombuffer(a2b_base64(stored["data"]), stored["dtype"]).reshape(stored["shape"])


class Codec:
    """One kind of item's topic, schema and encoding."""

    def __init__(self, kind: type[Item]) -> None:
        self.kind = kind
        self.topic = topic_of(kind)
        self.encoding = "msgpack" if kind in MEDIA else "json"
        spelling = getattr(msgspec, self.encoding)
        self.encode = spelling.Encoder(enc_hook=_to_stored).encode
        self.decode = spelling.Decoder(kind, dec_hook=_from_stored).decode


@cache
def codec_of(kind: type[Item]) -> Codec:
    return Codec(kind)


def topic_of(kind: type[Item]) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", f"/{kind.__name__}").lower()


@cache
def schema_of(kind: type[Item]) -> bytes:
    def described(part: type) -> dict[str, Any]:
        return _PACKET_SCHEMA if part is VideoPacket else _ARRAY_SCHEMA

    return msgspec.json.encode(msgspec.json.schema(kind, schema_hook=described))


def to_metadata(part: msgspec.Struct) -> dict[str, str]:
    """MCAP checks its chunks but not its metadata, so this carries a checksum of its own."""
    text = msgspec.json.encode(part, enc_hook=_from_numpy)
    return {"json": text.decode(), "crc32": str(zlib.crc32(text))}


def from_metadata(metadata: dict[str, str], kind: type[Part]) -> Part:
    text = metadata["json"].encode()
    if str(zlib.crc32(text)) != metadata["crc32"]:
        raise ValueError("wrong checksum")
    return msgspec.json.decode(text, type=kind)
