"""The bridge's serving end."""

import logging
import socket
import threading
import uuid
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import msgspec
import zmq
from zmq.utils import z85

from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError
from nodalong.core.geometry import Pose
from nodalong.core.inbox import SensorEnded
from nodalong.core.rig import Positioned, Reading, Sensor, prepare
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.hardware.bridge import wire
from nodalong.hardware.bridge.keys import LOOPBACK, Address, keys_for
from nodalong.hardware.bridge.messages import (
    HOLD_S,
    MAX_READINGS,
    VERSION,
    Batch,
    Hello,
    Offer,
    Pull,
    Refusal,
    Reply,
    Served,
)

# Skeletons, sound and percepts are small, and gait and speech suffer from gaps in them.
_KEEP_S = 1.0
log = logging.getLogger(__name__)

_POLL_MS = 50


class ReadingBuffer:
    """The newest image of each kind, and the last second of everything else. Thread-safe."""

    def __init__(self) -> None:
        self.count = 0
        self.kinds: frozenset[str] = frozenset()
        self.ended: SensorEnded | None = None
        self._held: deque[tuple[int, float, Reading]] = deque(maxlen=MAX_READINGS - 1)
        self._lock = threading.Lock()

    def put(self, reading: Reading, now: float) -> None:
        with self._lock:
            if isinstance(reading, SensorEnded):
                self.ended = reading
                return
            if isinstance(reading, ColorFrame | ThermalFrame):
                others = [held for held in self._held if type(held[2]) is not type(reading)]
                self._held = deque(others, self._held.maxlen)
            self.kinds |= {type(reading).__name__}
            self.count += 1
            self._held.append((self.count, now, reading))

    def since(self, after: int, now: float) -> tuple[int, int, tuple[Reading, ...]]:
        """The last number, how many readings are gone, and those that are still fresh."""
        with self._lock:
            fresh = [
                one for number, put, one in self._held if number > after and now - put < _KEEP_S
            ]
            skipped = self.count - after - len(fresh)
            return self.count, skipped, (*fresh, *([self.ended] if self.ended else []))


class _Waiting(NamedTuple):
    pull: Pull
    after: int
    until: float


class BridgeServer:
    """Serves `sensors` at `url` between `start` and `stop`. Port 0 picks a free one.

    It binds at once, and without a file of `keys` only to loopback. `poses` says where the sensors
    were taken to be, so that a rig can put them elsewhere; the default is a sensor's own `pose`.
    """

    def __init__(
        self,
        sensors: Sequence[Sensor],
        address: str = f"{LOOPBACK}:0",
        *,
        keys: Path | str | None = None,
        poses: Mapping[str, Pose] | None = None,
    ) -> None:
        where = Address.parse(address)
        self._keys = keys_for(where, keys)
        self._sensors = {sensor.name: sensor for sensor in sensors}
        self._poses = {s.name: s.pose if isinstance(s, Positioned) else None for s in sensors}
        self._poses |= poses or {}
        self._shelves = {name: ReadingBuffer() for name in self._sensors}
        self._waiting: dict[bytes, _Waiting] = {}
        self._run = uuid.uuid4().hex[:12]
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="bridge", daemon=True)
        self._context = zmq.Context()
        self._context.linger = 0
        self._gate = self._context.socket(zmq.REP)
        self._gate.bind("inproc://zeromq.zap.01")
        self._socket = self._listen(where)
        self.url = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self._bell, self._rung = socket.socketpair()
        self._bell.setblocking(False)

    @property
    def ended(self) -> list[SensorEnded]:
        """The sensors that have nothing more to give."""
        return [shelf.ended for shelf in self._shelves.values() if shelf.ended]

    def start(self, clock: Clock) -> None:
        """Start the sensors on a paced clock, which the caller runs if any of them needs that."""
        self._clock = clock
        for name, sensor in self._sensors.items():
            sensor.start(clock, partial(self._take, self._shelves[name]))
        self._thread.start()

    def stop(self) -> None:
        """Release the sensors and the port. Safe to call twice, or without `start`."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()
        self._context.destroy()
        for sensor in self._sensors.values():
            sensor.stop()
        self._bell.close()
        self._rung.close()

    def _listen(self, where: Address) -> "zmq.Socket[bytes]":
        router: zmq.Socket[bytes] = self._context.socket(zmq.ROUTER)
        router.maxmsgsize = wire.MAX_REQUEST_BYTES
        router.sndhwm = router.rcvhwm = 4
        if self._keys:
            router.curve_secretkey, router.curve_server = self._keys.bridge, True
        try:
            router.bind(str(where))
        except zmq.ZMQError as error:
            self._context.destroy()
            cause = zmq.strerror(error.errno or 0)
            raise DeviceError(f"the bridge cannot listen at {where}: {cause}") from None
        return router

    def _take(self, shelf: ReadingBuffer, reading: Reading) -> None:
        shelf.put(reading, monotonic())
        with suppress(OSError):  # It has rung often enough, or the bridge has stopped.
            self._bell.send(b"!")

    def _serve(self) -> None:
        poller = zmq.Poller()
        for source in self._gate, self._socket, self._rung:
            poller.register(source, zmq.POLLIN)
        while not self._stopping.is_set():
            ready = dict(poller.poll(_POLL_MS))
            if self._gate in ready:
                self._admit()
            if self._rung.fileno() in ready:
                self._rung.recv(4096)
            if self._socket in ready:
                rig, *parts = self._socket.recv_multipart()
                self._hear(rig, parts)
            self._answer_pulls()

    def _admit(self) -> None:
        """Let in only the rig's key. The fields are those of ZeroMQ's RFC 27."""
        version, request, _, origin, _, _, *credentials = self._gate.recv_multipart()
        known = self._keys and credentials == [z85.decode(zmq.curve_public(self._keys.rig))]
        if not known:
            log.warning("refused a rig at %s, which has other keys", origin.decode())
        self._gate.send_multipart([version, request, b"200" if known else b"400", b"", b"", b""])

    def _hear(self, rig: bytes, parts: list[bytes]) -> None:
        if len(parts) != 2 or parts[0] != VERSION:
            return self._send(rig, Refusal("that is another protocol"))
        try:
            request = wire.decode_request(parts[1])
        except (msgspec.DecodeError, ValueError, RecursionError):
            return self._send(rig, Refusal("that request is malformed"))
        if isinstance(request, Hello):
            return self._send(rig, self._offer())
        if request.sensor not in self._sensors:
            return self._send(rig, Refusal(f"it serves no sensor {request.sensor!r}"))
        after = request.after if request.run == self._run else self._shelves[request.sensor].count
        self._waiting[rig] = _Waiting(request, after, monotonic() + HOLD_S)
        if request.prepare:
            prepare(self._sensors[request.sensor])
        return None

    def _offer(self) -> Offer:
        return Offer(self._run, self._clock.stamp(), tuple(map(self._served, self._sensors)))

    def _served(self, name: str) -> Served:
        sensor, shelf = self._sensors[name], self._shelves[name]
        ended = (shelf.ended.failure or "it has reached its end") if shelf.ended else None
        return Served(name, sensor.rate, sensor.real_people, self._poses[name], ended, shelf.kinds)

    def _answer_pulls(self) -> None:
        for rig, (pull, after, until) in list(self._waiting.items()):
            now = monotonic()
            batch = Batch(self._run, *self._shelves[pull.sensor].since(after, now))
            if batch.readings or now >= until:
                del self._waiting[rig]
                self._send(rig, batch, pull.compress)

    def _send(self, rig: bytes, reply: Reply, compress: bool = False) -> None:
        try:
            data = wire.encode(reply, compress)
        except TypeError as error:
            data = wire.encode(Refusal(str(error)))
        self._socket.send_multipart([rig, VERSION, data], copy=False)
