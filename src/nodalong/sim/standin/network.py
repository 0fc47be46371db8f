"""A poor network in front of the stand-in: a relay on loopback that delays every byte."""

import socket
import threading
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from time import monotonic

from nodalong.sim.standin.room import Room

_CHUNK = 16_384
_BUFFER_S = 0.05  # How much an access point queues before senders must wait. A guess.
_POLL_S = 0.02


class PoorNetwork:
    """Passes connections from `listener` to the port `inner`, as the room's link faults allow.

    In each direction, all connections share one queue and one bandwidth. As over TCP, a drop-out
    holds bytes back and loses none.
    """

    def __init__(self, room: Room, listener: socket.socket, inner: int) -> None:
        self._room, self._listener, self._inner = room, listener, inner
        self._free_at = {"up": 0.0, "down": 0.0}
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._sockets: set[socket.socket] = set()
        listener.settimeout(_POLL_S)
        self._thread = threading.Thread(target=self._accept, name="network", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._listener.close()
        for end in self._sockets.copy():
            self._hang_up(end)

    def _accept(self) -> None:
        while not self._closing.is_set():
            with suppress(OSError):
                outer = self._listener.accept()[0]
                self._room.note_call()
                inner = socket.create_connection(("127.0.0.1", self._inner))
                self._sockets |= {outer, inner}
                for way, source, target in ("up", outer, inner), ("down", inner, outer):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    travelling: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
                    for job, end in (partial(self._take, way), source), (self._deliver, target):
                        threading.Thread(target=job, args=(end, travelling), daemon=True).start()

    def _take(
        self, way: str, source: socket.socket, travelling: SimpleQueue[tuple[float, bytes]]
    ) -> None:
        with suppress(OSError):
            while data := source.recv(_CHUNK):
                sent, arrives = self._carry(way, len(data))
                travelling.put((arrives, data))
                self._closing.wait(sent - _BUFFER_S - monotonic())
        travelling.put((0.0, b""))

    def _carry(self, way: str, size: int) -> tuple[float, float]:
        """When the last of so many bytes has left, and when it arrives."""
        if not (faults := self._room.active("slow_link")):
            return 0.0, 0.0
        rate = 1e6 / 8 * min(fault.bandwidth_mbps for fault in faults)
        with self._lock:
            sent = self._free_at[way] = max(self._free_at[way], monotonic()) + size / rate
            delay = sum(f.delay + self._room.rng.exponential(f.jitter) for f in faults)
        return sent, sent + delay

    def _deliver(self, target: socket.socket, travelling: SimpleQueue[tuple[float, bytes]]) -> None:
        with suppress(OSError):
            while (item := travelling.get())[1]:
                self._closing.wait(item[0] - monotonic())
                while self._room.active("link_dropout") and not self._closing.wait(_POLL_S):
                    pass
                target.sendall(item[1])
        self._hang_up(target)

    def _hang_up(self, end: socket.socket) -> None:
        self._sockets.discard(end)
        with end, suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
