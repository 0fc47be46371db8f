"""A rig's connection to a bridge: one question at a time, each with a deadline."""

import threading
from collections import deque
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeVar

import zmq

from nodalong.core.errors import DeviceError, InputError
from nodalong.hardware.bridge import wire
from nodalong.hardware.bridge.keys import Address, keys_for
from nodalong.hardware.bridge.messages import VERSION, Batch, Hello, Offer, Refusal, Request

Answer = TypeVar("Answer", Offer, Batch)

CONNECT_S = 4.0
_ATTEMPTS, _ATTEMPT_S = 3, 0.7  # Together they leave time to end a trial within 3 s.
_GLANCE_MS = 25
_FIRST_PROBES = 8
_PROBES_KEPT = 30  # At one a second, clocks that differ by 100 ppm drift 3 ms in that time.
_SHUT_OUT = (
    zmq.EVENT_DISCONNECTED,
    zmq.EVENT_HANDSHAKE_FAILED_AUTH,
    zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL,
    zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL,
)


class Probe(NamedTuple):
    """The bridge's clock less `perf_counter`, which is right to within half of `round_trip`."""

    round_trip: float
    offset: float


class Link:
    """Connects, or raises DeviceError. For one thread at a time, whose wait `stopping` ends."""

    def __init__(self, url: str, keys: Path | str | None, stopping: threading.Event) -> None:
        self._stopping = stopping
        self.address = Address.parse(url)
        self._keys = keys_for(self.address, keys)
        self._probes: deque[Probe] = deque(maxlen=_PROBES_KEPT)
        self._context = zmq.Context()
        self._context.linger = 0
        self._socket = self._dealer()
        try:
            self.offer = self._greet()
            self.synchronise(_FIRST_PROBES)
        except BaseException:
            self.close()
            raise

    def synchronise(self, probes: int = 1) -> None:
        """Renew `offer`, and `probe`: of the latest exchanges, the quickest errs least."""
        for _ in range(probes):
            asked = perf_counter()
            offer = self.ask(Hello(), Offer)
            answered = perf_counter()
            if offer.run != self.offer.run:
                self._probes.clear()
            self.offer = offer
            self._probes.append(Probe(answered - asked, offer.time - (asked + answered) / 2))
        self.probe = min(self._probes)

    def ask(self, request: Request, expected: type[Answer]) -> Answer:
        for _ in range(_ATTEMPTS):
            self._socket.send_multipart([VERSION, wire.encode(request)])
            deadline = perf_counter() + _ATTEMPT_S
            while perf_counter() < deadline:
                if self._socket.poll(_GLANCE_MS):
                    return self._receive(expected)
                if self._stopping.is_set():
                    raise DeviceError("the sensor was stopped")
            # A new connection outlives a dead one, and leaves a late answer behind.
            self._socket.close()
            self._socket = self._dealer()
            self._socket.connect(str(self.address))
        raise DeviceError(
            f"the bridge at {self.address} has been silent for {_ATTEMPTS * _ATTEMPT_S:.0f} s. "
            "Check that it still runs, and the network"
        )

    def close(self) -> None:
        self._context.destroy()

    def _dealer(self) -> "zmq.Socket[bytes]":
        dealer: zmq.Socket[bytes] = self._context.socket(zmq.DEALER)
        dealer.maxmsgsize, dealer.rcvhwm = wire.MAX_REPLY_BYTES, 2
        dealer.sndtimeo = round(_ATTEMPT_S * 1000)
        if self._keys:
            dealer.curve_secretkey = self._keys.rig
            dealer.curve_publickey = zmq.curve_public(self._keys.rig)
            dealer.curve_serverkey = zmq.curve_public(self._keys.bridge)
        return dealer

    def _greet(self) -> Offer:
        monitor = self._socket.get_monitor_socket(sum(_SHUT_OUT))
        try:
            self._socket.connect(str(self.address))
        except zmq.ZMQError:
            raise InputError(f"{self.address} is no bridge's address") from None
        self._socket.send_multipart([VERSION, wire.encode(Hello())])
        ready = zmq.select([self._socket, monitor], [], [], CONNECT_S)[0]
        self._socket.disable_monitor()
        if self._socket in ready:
            monitor.close()
            return self._receive(Offer)
        if ready:
            cause = "has other keys or none" if self._keys else "needs keys"
            raise DeviceError(f"{self.address} turned the rig away: it {cause}, or is no bridge")
        raise DeviceError(
            f"no bridge answers at {self.address}. Start `nodalong bridge` there, and check the "
            "address and the firewall"
        )

    def _receive(self, expected: type[Answer]) -> Answer:
        parts = self._socket.recv_multipart(copy=False)
        if len(parts) != 2 or parts[0].bytes != VERSION:
            raise DeviceError(
                f"{self.address} does not speak {VERSION.decode()}. Install the same version of "
                "nodalong on both machines"
            )
        try:
            reply = wire.decode_reply(parts[1].buffer)
        except ValueError as error:
            raise DeviceError(f"the bridge at {self.address} sent a bad reply: {error}") from None
        if not isinstance(reply, expected):
            reason = reply.reason if isinstance(reply, Refusal) else "it answered out of turn"
            raise DeviceError(f"the bridge at {self.address} failed: {reason}")
        return reply
