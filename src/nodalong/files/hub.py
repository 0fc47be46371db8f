"""Other people's weights that their makers keep on the Hugging Face hub."""

import logging
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock

from nodalong.core.errors import MissingExtraError, NodalongError
from nodalong.files.assets import CURE, cache_folder
from nodalong.files.output import hash_of

log = logging.getLogger(__name__)

# Converted weights differ between releases of the converter, so each folder has its own hashes.
_HASHES = "SHA256SUMS"


def speech_library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise MissingExtraError("free speech", "speech") from None


def cached(name: str, make: Callable[[Path], Path]) -> Path:
    """A folder among the assets. If it is missing, `make` builds it within a scratch folder.

    One that has changed since is refused, because damaged weights still run.
    """
    folder = cache_folder() / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.is_dir():
                made = make(Path(scratch))
                lines = [f"{hash_of(path)}  {path.name}\n" for path in sorted(made.iterdir())]
                (made / _HASHES).write_bytes("".join(lines).encode())
                return made.rename(folder)
    if _is_damaged(folder):
        raise NodalongError(f"{folder} is damaged. {CURE}")
    return folder


def damaged_folders() -> list[Path]:
    """Those that `cached` made, in which a file has since been changed or lost."""
    folders = [*cache_folder().glob("piper-*"), *cache_folder().glob("whisper-*")]
    return [folder for folder in sorted(folders) if _is_damaged(folder)]


def _is_damaged(folder: Path) -> bool:
    if not (folder / _HASHES).is_file():
        return False
    lines = (folder / _HASHES).read_text("utf-8", "replace").splitlines()
    listed = [line.partition("  ")[::2] for line in lines]
    return not listed or any(hash_of(folder / name) != sha256 for sha256, name in listed)


def download(repository: str, files: dict[str, str], folder: Path) -> None:
    """Fetch each file into `folder`, with a progress bar, and check those that have a SHA-256."""
    hub = speech_library("huggingface_hub")
    log.info("Fetching %s (first use only)", repository)
    for name, sha256 in files.items():
        try:
            path = Path(hub.hf_hub_download(repository, name, local_dir=folder))
        except Exception as error:  # Each release of the client has its own kinds.
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise NodalongError(
                f"could not fetch {repository} ({cause}). Run `nodalong assets --recogniser NAME` "
                "on a machine that is online, copy the folder that it names, and point "
                "NODALONG_ASSETS at the copy."
            ) from error
        if sha256 and hash_of(path) != sha256:
            raise NodalongError(f"{name} of {repository} has the wrong SHA-256")


def onnx_session(path: Path) -> Any:
    """A network that runs on the calling thread alone."""
    runtime = speech_library("onnxruntime")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return runtime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
