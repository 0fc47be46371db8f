"""A bridge's address, and the keys that it needs beyond loopback."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import msgspec
import zmq

from nodalong.core.errors import InputError

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 9570
_FORM = re.compile(r"(?:tcp://)?([\w.-]+)(?::(\d{1,5}))?/?", re.ASCII)
MAKE_THEM = "nodalong bridge --make-keys FILE"
_MAX_BYTES = 4096

_Secret = Annotated[bytes, msgspec.Meta(min_length=40, max_length=40)]


class Address(NamedTuple):
    host: str = LOOPBACK
    port: int = DEFAULT_PORT

    @classmethod
    def parse(cls, typed: str) -> Self:
        """From tcp://HOST:PORT, of which only the host is needed."""
        found = _FORM.fullmatch(typed.strip().lower())
        if not found or int(found[2] or 0) > 65535:
            raise InputError(f"{typed!r} is no bridge's address. Write it as tcp://HOST:PORT")
        host = LOOPBACK if found[1] == "localhost" else found[1]
        return cls(host, int(found[2] or DEFAULT_PORT))

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    def __str__(self) -> str:
        return f"tcp://{self.host}:{self.port}"


class Keys(msgspec.Struct, frozen=True):
    """Secret keys in Z85. Each end derives the other's public key."""

    version: Literal[1]
    bridge: _Secret
    rig: _Secret


def make_keys(path: Path) -> None:
    """Write new keys that only their owner may read. An existing file is never replaced."""
    keys = Keys(1, zmq.curve_keypair()[1], zmq.curve_keypair()[1])
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise InputError(f"{path} exists already. Delete it first, or name another file") from None
    with os.fdopen(descriptor, "wb") as file:
        file.write(msgspec.json.encode(keys) + b"\n")


def keys_for(address: Address, path: Path | str | None) -> Keys | None:
    """The keys in a file. Only a loopback address may do without."""
    if path is None:
        if not address.loopback:
            raise InputError(
                f"{address} is not loopback, so it needs keys. Make them with `{MAKE_THEM}`, "
                "and give that file to both the bridge and the rig"
            )
        return None
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            keys = msgspec.json.decode(file.read(_MAX_BYTES), type=Keys)
        zmq.curve_public(keys.bridge), zmq.curve_public(keys.rig)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Keys are made by `{MAKE_THEM}`") from None
    except (ValueError, RecursionError, msgspec.DecodeError, zmq.ZMQError):
        raise InputError(f"{path} holds no bridge keys. They are made by `{MAKE_THEM}`") from None
    return keys
