"""What every trial needs of this machine."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from nodalong.core.errors import InputError
from nodalong.files.assets import CURE, MEDIAPIPE, SPEECH_WHEELS, WHEELS, cache_folder, is_damaged
from nodalong.files.hub import damaged_folders
from nodalong.files.models import SHIPPED, load_model
from nodalong.rigs.doctor.check import Check, failed, judged
from nodalong.sim.render.makehuman import is_pack_damaged

_EXTRAS = {
    "pepper": "qi",
    "kinect": "kinect_next",
    "realsense": "pyrealsense2",
    "audio": "sounddevice",
    "speech": "ctranslate2",
    "sim": "qibullet",
    "console": "flask",
    "lsl": "pylsl",
    "viewers": "foxglove_schemas_protobuf",
    "cluster": "distributed",
    "train": "torch",
}
_LITTLE_GB, _TOO_LITTLE_GB = 5.0, 0.2  # Guesses, for trials that keep their images.


def check_machine(out: Path) -> Iterator[Check]:
    extras = ", ".join(name for name, module in _EXTRAS.items() if find_spec(module)) or "none"
    found = f"{version('nodalong')} on Python {platform.python_version()}. Extras: {extras}"
    yield Check("nodalong", "ok", found)
    yield _assets()
    yield _models()
    yield _disk(out)


def check_lsl() -> Check:
    """It opens no stream, which a recorder would take for a trial's."""
    if find_spec(_EXTRAS["lsl"]):
        return Check("lsl", "ok", "installed. Its streams open with the first trial")
    return Check("lsl", "fail", "the rig asks for it, but pylsl is missing", 'pip install ".[lsl]"')


def _assets() -> Check:
    damaged = [wheel.folder.name for wheel in (*WHEELS, *SPEECH_WHEELS) if is_damaged(wheel)]
    damaged += [folder.name for folder in damaged_folders()]
    if damaged := damaged + ["the packed mesh"] * is_pack_damaged():
        return Check("assets", "fail", f"damaged or incomplete: {', '.join(damaged)}", CURE)
    if not MEDIAPIPE.folder.is_dir():
        remedy = "Run `nodalong assets` while online: a robot's network often is not."
        return Check("assets", "warn", "the face networks are not fetched yet", remedy)
    return Check("assets", "ok", f"in {cache_folder()}")


def _models() -> Check:
    try:
        models = [load_model(path) for path in sorted(SHIPPED.glob("*.npz"))]
    except InputError as error:
        return failed("models", error, "Install nodalong again.")
    found = f"{len(models)} shipped models load"
    return judged("models", found, "Install nodalong again.", fail=not models)


def _disk(out: Path) -> Check:
    folder = next(path for path in (out.absolute(), *out.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        found = f"cannot write in {folder}: {error.strerror}"
        return Check("disk", "fail", found, "Choose another folder with --out.")
    free = shutil.disk_usage(folder).free / 1e9
    found, remedy = f"{free:.1f} GB free for {out}", "Free some space, or choose another --out."
    return judged("disk", found, remedy, warn=free < _LITTLE_GB, fail=free < _TOO_LITTLE_GB)
