"""Writing a recording as the trial runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from mcap.writer import Writer

from nodalong.core.decisions import Outcome
from nodalong.core.errors import DeviceError, InputError
from nodalong.records.recording.header import Header, Summary
from nodalong.records.recording.messages import (
    HEADER,
    SUMMARY,
    Codec,
    Item,
    codec_of,
    schema_of,
    to_metadata,
)

FLUSH_SECONDS = 0.5
# Chunks end at a flush, between ticks, and not at a size. So a crash never leaves half a tick.
_CHUNK_BYTES = 1 << 28


class Recorder:
    """Creates `path`, which must not exist, and appends items to it. Use it in a `with` block.

    If the block raises, what was written is kept, and the recording reads as not complete.
    """

    def __init__(self, path: Path, header: Header) -> None:
        self.path = Path(path)
        self._tick_rate = header.tick_rate
        self._flush_ticks = max(1, int(FLUSH_SECONDS * header.tick_rate))
        self._flush_at = self._flush_ticks
        self._channels: dict[type[Item], tuple[int, Codec]] = {}
        self._tick = self._items = 0
        self._outcome: str | None = None
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._file = self.path.open("xb")
        except FileExistsError:
            raise InputError(f"{path} already exists, and a recording is never replaced") from None
        except OSError as error:
            raise self._failure(error) from error
        self._writer = Writer(self._file, chunk_size=_CHUNK_BYTES)
        with self._disk():
            self._writer.start(profile="nodalong")
            version = {"format_version": str(header.format_version)}
            self._writer.add_metadata(HEADER, version | to_metadata(header))
            self._writer.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._finish(Summary(self._outcome, self._tick / self._tick_rate, self._items))
        else:
            with suppress(DeviceError):  # The first failure is the one to report.
                self._finish(None)

    def write(self, tick: int, item: Item) -> None:
        """Append an item. Ticks never go back."""
        if tick >= self._flush_at:
            self._flush_at = tick + self._flush_ticks
            self.flush()
        channel, codec = self._channels.get(type(item)) or self._open_channel(type(item))
        data = codec.encode(item)
        if b":null" in data:
            codec.decode(data)  # JSON turns NaN into null. Refuse that now, and not at replay.
        nanoseconds = round(tick * 1e9 / self._tick_rate)
        self._writer.add_message(channel, nanoseconds, data, nanoseconds, tick)
        self._tick = tick
        self._items += 1
        if type(item) is Outcome:
            self._outcome = item.name

    def flush(self) -> None:
        """Hand everything so far to the system, so that it outlives this process."""
        with self._disk():
            self._writer.flush()

    def _open_channel(self, kind: type[Item]) -> tuple[int, Codec]:
        codec = codec_of(kind)
        # Viewers refuse a schema with references or unions, and plot a channel that has none.
        described = {"type": f"nodalong.{kind.__name__}", "jsonschema": schema_of(kind).decode()}
        channel = self._writer.register_channel(codec.topic, codec.encoding, 0, described)
        self._channels[kind] = channel, codec
        return channel, codec

    def _finish(self, summary: Summary | None) -> None:
        if self._file.closed:
            return
        with self._disk():
            self._writer.flush()
            if summary:
                self._writer.add_metadata(SUMMARY, to_metadata(summary))
            self._writer.finish()
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()

    @contextmanager
    def _disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with suppress(OSError):
                self._file.close()
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> DeviceError:
        return DeviceError(
            f"cannot record to {self.path}: {error.strerror}. Free some space or use another disk."
        )
