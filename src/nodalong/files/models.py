"""Model files: named arrays and a card in one NumPy archive, with no pickle."""

import hashlib
import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.value import Array
from nodalong.files.atomic import write_atomically

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 1 << 30
TAUGHT = "taught-cues"  # The method on the card of a model that `teach` made.
SHIPPED = Path(__file__).parent.parent / "models"


class Card(msgspec.Struct, frozen=True, kw_only=True):
    """What a model is, what it was fitted to, and how well it did."""

    method: str
    data: str
    terms: str
    real_data: bool
    labels: tuple[str, ...] = ()
    people: tuple[str, ...] = ()  # Whose data it holds, so that a withdrawal can name it.
    scores: dict[str, float] = {}
    settings: dict[str, Any] = {}
    command: str = ""  # The command that rebuilds it.


@dataclass(frozen=True, eq=False)
class ModelFile:
    card: Card
    arrays: Mapping[str, Array]

    @cached_property
    def sha256(self) -> str:
        """A hash of the content, the same wherever and whenever it was saved."""
        digest = hashlib.sha256(msgspec.json.encode(self.card, order="sorted"))
        for name in sorted(self.arrays):
            digest.update(name.encode() + self.arrays[name].tobytes())
        return digest.hexdigest()


def save_model(path: Path, model: ModelFile) -> None:
    card = np.array(msgspec.json.encode(model.card).decode())
    entries = {"format_version": np.array(FORMAT_VERSION), "card": card}
    entries |= {f"arrays/{name}": array for name, array in model.arrays.items()}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **entries)
    write_atomically(path, buffer.getvalue())


def load_model(path: Path) -> ModelFile:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return _read(archive, path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except InputError:
        raise
    except Exception as error:  # zipfile and NumPy let through whatever a damaged header causes.
        raise InputError(f"{path} is not a nodalong model file, or is damaged") from error


def is_taught(path: Path) -> bool:
    """Whether `teach` made this model. What cannot be read is left for its loader to refuse."""
    with suppress(InputError):
        return load_model(path).card.method == TAUGHT
    return False


def shipped_model(name: str) -> ModelFile:
    return load_model(SHIPPED / f"{name}.npz")


def _read(archive: np.lib.npyio.NpzFile[Any], path: Path) -> ModelFile:
    assert archive.zip is not None
    if sum(entry.file_size for entry in archive.zip.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of 1 GiB for a model")
    if (version := int(archive["format_version"])) > FORMAT_VERSION:
        raise InputError(f"{path} has model format {version}. Upgrade nodalong to open it.")
    card = msgspec.json.decode(str(archive["card"]), type=Card)
    names = [name for name in archive.files if name.startswith("arrays/")]
    return ModelFile(card, {name.removeprefix("arrays/"): archive[name] for name in names})
