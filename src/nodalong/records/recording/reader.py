"""Reading a recording, whole or up to where a crash cut it."""

import os
import struct
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import IO, TypeVar, cast, get_args

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import (
    Channel,
    Chunk,
    McapRecord,
    Message,
    Metadata,
    MetadataIndex,
    SummaryOffset,
)
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from nodalong.core.decisions import Outcome
from nodalong.core.errors import InputError
from nodalong.core.truth import Truth
from nodalong.records.recording.header import FORMAT_VERSION, Header, Summary
from nodalong.records.recording.media import MEDIA, PackedFrame
from nodalong.records.recording.messages import (
    HEADER,
    KINDS,
    SUMMARY,
    Item,
    codec_of,
    from_metadata,
    topic_of,
)
from nodalong.records.recording.video import VideoPacket

Kind = TypeVar("Kind", bound=Item)
# A footer record and the closing magic: opcode, length, two offsets and a checksum.
_TAIL = struct.Struct("<BQQQI8s")
_PREFIX = struct.Struct("<BQ")  # A record's opcode and length.
# A damaged length field shows as one of the last two.
_DAMAGE = (McapError, ZstdError, struct.error, ValueError, KeyError, OverflowError, MemoryError)


class Recording:
    """A recording on disk. Opening it reads only its two ends, and keeps no file open.

    `complete` is false if the trial crashed or the file was cut short.
    """

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        with self._opened() as file:
            self.header = self._read_header(file)
            index = _index_offset(file)
            self._closed = index is not None
            self._summary = None if index is None else _read_summary(file, index)
        self.complete = self._summary is not None

    @cached_property
    def summary(self) -> Summary:
        """Stored in a complete recording, and worked out from the items of any other."""
        if self._summary:
            return self._summary
        outcome, tick, count = None, 0, 0
        for kind, message in self._messages():
            tick, count = message.sequence, count + 1
            if kind is Outcome:
                outcome = codec_of(Outcome).decode(message.data).name
        return Summary(outcome, tick / self.header.tick_rate, count)

    def entries(self, media: bool = False, truth: bool = True) -> Iterator[tuple[int, Item]]:
        """Each item with its tick, in the order written. Images and sound need `media`."""
        left_out = (() if media else MEDIA) + (() if truth else get_args(Truth))
        return self._entries([kind for kind in KINDS if kind not in left_out])

    def items(self, *kinds: type[Kind]) -> Iterator[Kind]:
        """The items of some kinds alone. The others are not decoded."""
        return (cast(Kind, item) for _, item in self._entries(kinds))

    def verify(self) -> None:
        """Read it all, which raises if any part fails its checksum."""
        deque(self._messages(), maxlen=0)

    def _entries(self, kinds: Collection[type]) -> Iterator[tuple[int, Item]]:
        codecs = {kind: codec_of(kind) for kind in kinds}
        last: dict[str, VideoPacket] = {}
        try:
            for kind, message in self._messages():
                if codec := codecs.get(kind):
                    item = codec.decode(message.data)
                    if kind is PackedFrame and item.h264:
                        item.h264.follow(last.get(item.sensor))
                        last[item.sensor] = item.h264
                    yield message.sequence, item
        except (ValueError, KeyError) as error:
            raise self._damaged() from error

    def _messages(self) -> Iterator[tuple[type[Item], Message]]:
        by_topic = {topic_of(kind): kind for kind in KINDS}
        by_channel: dict[int, type[Item]] = {}
        count = 0
        for record in self._chunked_records():
            if type(record) is Message:
                if record.channel_id not in by_channel:
                    raise self._damaged()
                count += 1
                yield by_channel[record.channel_id], record
            elif type(record) is Channel:
                if record.topic not in by_topic:
                    raise self._newer(f"the topic {record.topic!r}")
                by_channel[record.id] = by_topic[record.topic]
        if self._summary and count != self._summary.items:
            raise self._damaged()

    def _chunked_records(self) -> Iterator[McapRecord]:
        with self._opened() as file:
            try:
                for chunk in _chunks(file):
                    yield from breakup_chunk(chunk, validate_crc=True)
            except _DAMAGE:
                if self._closed:  # Otherwise this is the cut.
                    raise

    def _read_header(self, file: IO[bytes]) -> Header:
        magic = file.read(len(MCAP0_MAGIC))
        if not magic:
            raise InputError(f"{self.path} is empty")
        if magic == MCAP0_MAGIC:
            records = _records_at(file, len(magic))
            next(records)
            first = next(records)
            if isinstance(first, Metadata) and first.name == HEADER:
                if (version := int(first.metadata["format_version"])) > FORMAT_VERSION:
                    raise self._newer(f"recording format {version}")
                return from_metadata(first.metadata, Header)
        raise InputError(f"{self.path} is not a nodalong recording")

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as file:
                yield file
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error
        except _DAMAGE as error:
            raise self._damaged() from error

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is damaged and cannot be read as a recording")

    def _newer(self, feature: str) -> InputError:
        return InputError(f"{self.path} has {feature}. Upgrade nodalong to open it.")


def _records_at(file: IO[bytes], offset: int) -> Iterator[McapRecord]:
    size = file.seek(0, os.SEEK_END)
    file.seek(offset)
    return StreamReader(file, skip_magic=True, emit_chunks=True, record_size_limit=size).records


def _chunks(file: IO[bytes]) -> Iterator[Chunk]:
    """The stock reader also parses the index entry of every message, which costs as much again."""
    size = file.seek(0, os.SEEK_END)
    file.seek(len(MCAP0_MAGIC))
    while True:
        opcode, length = _PREFIX.unpack(file.read(_PREFIX.size))
        if opcode == Opcode.FOOTER:
            return
        if length > size or len(body := file.read(length)) < length:
            raise ValueError("a record runs past the end")
        if opcode == Opcode.CHUNK:
            yield Chunk.read(ReadDataStream(BytesIO(body)))


def _index_offset(file: IO[bytes]) -> int | None:
    """Where MCAP's table of its own indexes starts, or None if the file has lost its end."""
    file.seek(-_TAIL.size, os.SEEK_END)
    opcode, _, _, offset, _, magic = _TAIL.unpack(file.read())
    return offset if (opcode, magic) == (Opcode.FOOTER, MCAP0_MAGIC) else None


def _read_summary(file: IO[bytes], index: int) -> Summary | None:
    """Go straight to the summary. The stock reader would first parse an entry for every chunk."""
    for group in list(_records_at(file, index)):
        if isinstance(group, SummaryOffset) and group.group_opcode == Opcode.METADATA_INDEX:
            for entry in list(_records_at(file, group.group_start)):
                if isinstance(entry, MetadataIndex) and entry.name == SUMMARY:
                    record = next(_records_at(file, entry.offset))
                    if not isinstance(record, Metadata):
                        raise ValueError("no summary where the index says")
                    return from_metadata(record.metadata, Summary)
    return None
