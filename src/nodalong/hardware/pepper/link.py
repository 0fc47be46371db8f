"""The connection to NAOqi: calls with deadlines, and a heartbeat that notices a lost robot."""

import logging
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any

from nodalong.core.errors import DeviceError
from nodalong.core.naoqi import load_qi
from nodalong.hardware.pepper.address import PASSWORD_VARIABLE, Login, robot_url

log = logging.getLogger(__name__)

CALL_S = 5.0
SLOW_CALL_S = 60.0  # For waking, and starting a camera. The heartbeat cuts it short if need be.
_CONNECT_S = 5.0
_BEAT_S = 0.2
_POLL_MS = 20
_FIRST_SOUNDINGS = 3
_AGEING = 2e-4  # How fast a sounding loses worth, in seconds a second. Clocks drift by less.
_PULSE = "nodalong/Pulse"


@dataclass(frozen=True)
class RobotHealth:
    """What a robot says about itself.

    None where the robot would not say. Languages are NAOqi's names: see `language_name`.
    """

    version: str | None
    battery_percent: int | None
    life: str | None
    awake: bool | None
    speaks: list[str] | None
    understands: list[str] | None
    volume_percent: int | None
    round_trip_s: float


class CallRefused(DeviceError):
    """The robot is there, and answered a call with an error."""


class Unavailable(CallRefused):
    """This robot, or this version of NAOqi, has no such service or method."""


@dataclass(frozen=True)
class Call:
    name: str
    future: Any
    sent: float


class PepperLink:
    """Connects, or raises `DeviceError`. Once `failure` is set it stays so: make a new link.

    A second connection, `beside` a first, has no heartbeat of its own and fails when that one does.
    """

    def __init__(self, url: str, beside: "PepperLink | None" = None) -> None:
        self.url, self._beside = robot_url(url), beside
        self.failure = ""
        self._patience = _CONNECT_S
        self._on_loss: Callable[[str], None] = lambda reason: None
        self._losing = threading.Lock()
        self.session = load_qi().Session()
        self._services: dict[str, Any] = {}
        self._absent: set[str] = set()
        self.round_trip = math.inf  # Seconds, when nothing else is on the link.
        self.clock_offset: float | None = None  # The robot's clock less `time.monotonic()`.
        self._sounded = 0.0
        self._closing = threading.Event()
        self._heart = threading.Thread(target=self._beat, name="heartbeat", daemon=True)
        try:
            self._connect()
            for _ in range(0 if beside else _FIRST_SOUNDINGS):
                self._sound()
        except BaseException:
            self.session.close()
            raise
        self._heart.start()

    def watch(self, on_loss: Callable[[str], None], patience: float) -> None:
        """`on_loss` hears, before any caller, of a broken link or `patience` seconds' silence."""
        with self._losing:
            self._on_loss, self._patience = on_loss, patience
            if self.failure:
                on_loss(self.failure)

    def call(self, method: str, *arguments: Any, deadline: float = CALL_S) -> Any:
        """Call `Service.method` and wait for its answer."""
        return self.result(self.send(method, *arguments), deadline)

    def ask(self, method: str, *arguments: Any) -> Any:
        """Make a call that this robot may lack or refuse, and give None if it does."""
        with suppress(CallRefused):
            return self.call(method, *arguments)

    def send(self, method: str, *arguments: Any) -> Call:
        function, sent = self.require(method), monotonic()
        return Call(method, function(*arguments, _async=True), sent)

    def require(self, method: str) -> Any:
        """The method, if the robot has it."""
        service, name = method.split(".")
        if not hasattr(proxy := self._service(service), name):
            raise Unavailable(f"the robot has no {method}")
        return getattr(proxy, name)

    def answered(self, call: Call, deadline: float = CALL_S, wait_ms: int = _POLL_MS) -> bool:
        """Wait a moment for the answer. It raises once the robot is lost or the call overdue."""
        call.future.wait(0 if self.failure else wait_ms)
        if call.future.isFinished():
            return True
        self.check()
        if monotonic() > call.sent + deadline:
            raise DeviceError(
                f"the robot at {self.url} did not answer {call.name} within {deadline:.0f} s"
            )
        return False

    def result(self, call: Call, deadline: float = CALL_S) -> Any:
        while not self.answered(call, deadline):
            pass
        if call.future.hasValue():
            return call.future.value()
        # Calls break an instant before the session knows that its socket has closed.
        if not self.session.isConnected() or not self._reachable():
            raise DeviceError(self._lose("broke the connection"))
        cause = " ".join(call.future.error().split("\n\nAt:")[0].split())
        raise CallRefused(f"the robot refused {call.name}: {cause.removeprefix('RuntimeError: ')}")

    def settle(self, *calls: list[Any]) -> bool:
        """Make each `[method, *arguments]` whatever becomes of the others, and say if all worked.

        They are sent even to a robot that has gone silent, in case it comes round.
        """
        settled = True
        for method, *arguments in calls:
            try:
                self.call(method, *arguments, deadline=SLOW_CALL_S)
            except DeviceError as error:
                log.debug("%s", error)
                settled = False
        return settled

    def check(self) -> None:
        if self._beside:
            self._beside.check()
        if self.failure:
            raise DeviceError(self.failure)

    def health(self) -> RobotHealth:
        """Asking changes nothing on the robot."""

        ask = self.ask
        return RobotHealth(
            ask("ALSystem.systemVersion"),
            ask("ALBattery.getBatteryCharge"),
            ask("ALAutonomousLife.getState"),
            ask("ALMotion.robotIsWakeUp"),
            ask("ALTextToSpeech.getAvailableLanguages"),
            ask("ALSpeechRecognition.getAvailableLanguages"),
            ask("ALAudioDevice.getOutputVolume"),
            self.round_trip,
        )

    def signatures(self) -> dict[str, list[str] | None]:
        """Each service's methods and signals, in qi's notation. None if it would not be opened."""
        listing = self.result(Call("services", self.session.services(_async=True), monotonic()))
        found: dict[str, list[str] | None] = {}
        for name in sorted(service["name"] for service in listing):
            try:
                described = self._service(name).metaObject()
            except (DeviceError, RuntimeError):
                self.check()
                found[name] = None
                continue
            found[name] = sorted(
                f"{m['name']}{m['parametersSignature']} -> {m['returnSignature']}"
                for m in described["methods"].values()
            ) + sorted(f"signal {s['name']}{s['signature']}" for s in described["signals"].values())
        return found

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self.failure = self.failure or f"the connection to the robot at {self.url} is closed"
            self._heart.join()
            self.session.close()

    def _connect(self) -> None:
        secure = self.url.startswith("tcps")
        if secure:
            self.session.setClientAuthenticatorFactory(Login())
        attempt = self.session.connect(self.url, _async=True)
        attempt.wait(round(1000 * _CONNECT_S))
        if not (attempt.isFinished() and attempt.hasValue()):
            also = f"check {PASSWORD_VARIABLE}" if secure else "on NAOqi 2.9 use tcps://HOST:9503"
            raise DeviceError(
                f"no robot answers at {self.url}. Press its chest button to hear its address, "
                f"and {also}."
            )

    def _service(self, name: str) -> Any:
        if name not in self._services and name not in self._absent:
            self.check()
            lookup = Call(name, self.session.service(name, _async=True), monotonic())
            try:
                self._services[name] = self.result(lookup)
            except CallRefused:
                self._absent.add(name)
        if name in self._absent:
            raise Unavailable(f"the robot at {self.url} has no {name}")
        return self._services[name]

    def _reachable(self) -> bool:
        listing = self.session.services(_async=True)
        listing.wait(10 * _POLL_MS)
        return not (listing.isFinished() and listing.hasError())

    def _sound(self) -> None:
        """Have the robot stamp an event: the stamp falls within that call's round trip."""
        pulse = self.send("ALMemory.raiseEvent", _PULSE, 1)
        self._await(pulse)
        trip, offset = monotonic() - pulse.sent, None
        with suppress(CallRefused):
            _, seconds, micros = self._await(self.send("ALMemory.getTimestamp", _PULSE))
            offset = seconds + micros / 1e6 - (pulse.sent + trip / 2)
        # Soundings that queued behind images are slow, so a quick one is kept for long.
        jumped = None not in (offset, self.clock_offset) and (
            abs((offset or 0) - (self.clock_offset or 0)) > trip + self.round_trip
        )
        if jumped or trip <= self.round_trip + _AGEING * (pulse.sent - self._sounded):
            self.round_trip, self.clock_offset, self._sounded = trip, offset, pulse.sent

    def _await(self, call: Call) -> Any:
        while not self.answered(call, self._patience):  # Which `watch` may shorten meanwhile.
            pass
        return self.result(call)

    def _beat(self) -> None:
        try:
            while not self._beside and not self._closing.wait(_BEAT_S):
                self._sound()
        except Exception:  # Whatever stops the heartbeat, the robot is no longer watched.
            log.debug("the heartbeat stopped", exc_info=True)
            connected = self.session.isConnected()
            self._lose("stopped answering" if connected else "broke the connection")

    def _lose(self, how: str) -> str:
        if self._beside:
            return self._beside._lose(how)
        with self._losing:
            if not self.failure:
                reason = f"the robot at {self.url} {how}"
                self._on_loss(reason)  # First, or its sensors would end and take the blame.
                self.failure = reason
        return self.failure
