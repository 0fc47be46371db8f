"""Serving this machine's sensors to a rig on another."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from pydantic import ValidationError

from nodalong.core.clock import RealTimeClock
from nodalong.core.errors import InputError, NodalongError, choice
from nodalong.core.profile import PEPPER
from nodalong.files.strict import spelled
from nodalong.hardware.bridge.keys import DEFAULT_PORT, LOOPBACK, Address, keys_for, make_keys
from nodalong.hardware.bridge.server import BridgeServer
from nodalong.rigs.devices import open_sensor, pose_of
from nodalong.rigs.rig_file import SENSOR_KINDS, SensorEntry, load_rig

log = logging.getLogger(__name__)

_STEP_S = 0.05
_LAST_WORD_S = 0.5  # For rigs to hear why a sensor ended, before the bridge closes.
_REOPEN_S = 2.0


def bridge(
    rig: Path | str | None = None,
    sensors: Sequence[str] = (),
    *,
    host: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    keys: Path | str | None = None,
    ready: Callable[[str], None] = lambda url: None,
    stop: threading.Event | None = None,
) -> None:
    """Serve sensors until `stop` is set, or until all of them are videos that have ended.

    `sensors` names some of a `rig` file's, or without one lists them as `[NAME=]KIND[:VALUE]`.
    `ready` is given the address once it is served. When a device fails after that, all are opened
    anew until it is back. Any `host` but loopback needs a file of `keys`.
    """
    url = f"{host}:{port}"
    keys_for(Address.parse(url), keys)  # Refused before any camera is switched on.
    entries = _of_rig(rig, sensors) if rig else _of_list(sensors)
    stop = stop or threading.Event()
    server: BridgeServer | None = _open(entries, url, keys)
    while server:
        url = server.url
        try:
            clock = RealTimeClock()
            server.start(clock)
            ready(url)
            log.info("serving %s", ", ".join(entries))
            failure = _serve(server, clock, len(entries), stop)
        finally:
            server.stop()
        if not failure:
            return
        log.warning("%s Trying again every %.0f s.", failure, _REOPEN_S)
        server, ready = _reopen(entries, url, keys, stop), lambda url: None


def make_bridge_keys(path: Path | str) -> None:
    """Write the file of keys that a bridge and its rigs share. It never replaces a file."""
    make_keys(Path(path))


def _serve(server: BridgeServer, clock: RealTimeClock, count: int, stop: threading.Event) -> str:
    """The failure that ended it, if any."""
    while not stop.is_set():
        clock.run(clock.now + _STEP_S)
        ended = server.ended
        failures = [f"{end.sensor}: {end.failure}" for end in ended if end.failure]
        if failures or len(ended) == count:
            stop.wait(_LAST_WORD_S)
            return " ".join(failures)
    return ""


def _open(entries: Mapping[str, SensorEntry], url: str, keys: Path | str | None) -> BridgeServer:
    with ExitStack() as opened:
        sensors = []
        for name, entry in entries.items():
            sensors.append(sensor := open_sensor(name, entry))
            opened.callback(sensor.stop)
        poses = {name: pose_of(entry, PEPPER) for name, entry in entries.items()}
        server = BridgeServer(sensors, url, keys=keys, poses=poses)
        opened.pop_all()
    return server


def _reopen(
    entries: Mapping[str, SensorEntry], url: str, keys: Path | str | None, stop: threading.Event
) -> BridgeServer | None:
    while not stop.wait(_REOPEN_S):
        try:
            return _open(entries, url, keys)
        except NodalongError as error:
            log.debug("%s", error)
    return None


def _of_rig(path: Path | str, names: Sequence[str]) -> dict[str, SensorEntry]:
    listed = load_rig(path).sensors
    chosen = [choice(f"sensor in {path}", name, listed) for name in names] or list(listed)
    if not chosen:
        raise InputError(f"{path} has no sensors to serve")
    return {name: _servable(name, listed[name]) for name in chosen}


def _of_list(typed: Sequence[str]) -> dict[str, SensorEntry]:
    if not typed:
        raise InputError("name what to serve: --rig FILE, or for example --sensor kinect")
    entries: dict[str, SensorEntry] = {}
    for name, entry in map(_entry, typed):
        if name in entries:
            raise InputError(f"two sensors are called {name}. Name them, as in left=webcam:0")
        entries[name] = _servable(name, entry)
    return entries


def _entry(typed: str) -> tuple[str, SensorEntry]:
    """The value is for the kind's first key, or names a key to switch on, as in kinect:color."""
    name, _, what = typed.partition("=") if "=" in typed.partition(":")[0] else ("", "", typed)
    kind, _, value = what.partition(":")
    kind = spelled(kind, SENSOR_KINDS)
    given = {"kind": kind if kind in SENSOR_KINDS else what}
    if value and kind in SENSOR_KINDS:
        needed, optional = SENSOR_KINDS[kind]
        keys = needed + optional or ("value",)
        given |= {value: "true"} if value in keys else {keys[0]: value}
    try:
        entry = SensorEntry.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"--sensor {typed}: {problem}") from None
    return name.strip() or entry.kind.rpartition(":")[2], entry


def _servable(name: str, entry: SensorEntry) -> SensorEntry:
    if entry.simulated:
        raise InputError(f"{name} is simulated. Those are served by `nodalong standin`")
    if entry.of_the_robot or entry.kind == "bridge":
        raise InputError(f"{name} is not plugged into this machine. Choose others with --sensor")
    # Only the receiving rig knows where the robot's head is.
    return entry.model_copy(update={"mount": None})
