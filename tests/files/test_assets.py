import hashlib
import shutil
import zipfile
from dataclasses import replace
from importlib import import_module

import pytest

from nodalong import NodalongError
from nodalong.files.assets import MEDIAPIPE, Wheel, digest_of, is_damaged, mend, unpacked
from nodalong.files.hub import cached
from nodalong.perception.network import Network
from nodalong.perception.speech import weights
from nodalong.rigs.doctor.machine import check_machine


@pytest.fixture
def local_wheel(tmp_path, monkeypatch):
    """A wheel in a folder that pip uses in place of an index."""
    path = tmp_path / "meshes-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("meshes/head.obj", "v 0 0 0")
        wheel.writestr("meshes/code.py", "")
        wheel.writestr("meshes-1.0.dist-info/METADATA", "Name: meshes\nVersion: 1.0\n")
        wheel.writestr("meshes-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("NODALONG_ASSETS", str(tmp_path / "cache"))
    return path


def test_only_the_wanted_files_are_kept_and_they_are_fetched_once(local_wheel):
    digest = hashlib.sha256(local_wheel.read_bytes()).hexdigest()
    wheel = Wheel("meshes", "1.0", digest, ("*.obj",), "")
    folder = unpacked(wheel)
    local_wheel.unlink()
    assert [path.name for path in unpacked(wheel).rglob("*.*")] == ["head.obj"]
    assert folder.parent == local_wheel.parent / "cache"


def test_a_wheel_with_another_hash_is_refused(local_wheel):
    with pytest.raises(NodalongError, match="SHA-256"):
        unpacked(Wheel("meshes", "1.0", "0" * 64, ("*.obj",), ""))
    assert not list(local_wheel.parent.rglob("head.obj"))


def test_a_changed_file_is_noticed_and_fetched_again(local_wheel):
    digest = hashlib.sha256(local_wheel.read_bytes()).hexdigest()
    wheel = Wheel("meshes", "1.0", digest, ("*.obj",), "")
    head = unpacked(wheel) / "meshes" / "head.obj"
    wheel = replace(wheel, contents=digest_of(wheel))
    head.with_name("._head.obj").touch()
    assert not is_damaged(wheel)
    head.write_text("v 0 0 1")
    assert is_damaged(wheel)
    mend(wheel)
    assert head.read_text() == "v 0 0 0"


def test_a_network_with_damaged_weights_is_refused_and_fails_the_doctor(tmp_path, monkeypatch):
    whole = unpacked(MEDIAPIPE)
    assert not is_damaged(MEDIAPIPE)
    monkeypatch.setenv("NODALONG_ASSETS", str(tmp_path))
    shutil.copytree(whole, MEDIAPIPE.folder)
    with next(tmp_path.rglob("face_landmark.tflite")).open("r+b") as file:
        file.seek(600_000)
        file.write(bytes(1000))
    with pytest.raises(NodalongError, match=r"damaged.*nodalong assets"):
        Network("face_landmark/face_landmark")
    assert next(c for c in check_machine(tmp_path) if c.name == "assets").status == "fail"


def made_in(scratch):
    (folder := scratch / "made").mkdir()
    (folder / "model.bin").write_text("whole")
    return folder


@pytest.mark.parametrize("name", ["whisper-tiny", "piper-john"])
@pytest.mark.parametrize("harm", [lambda path: path.write_text("wholf"), lambda p: p.unlink()])
def test_damaged_speech_weights_are_refused_and_fail_the_doctor(tmp_path, monkeypatch, name, harm):
    monkeypatch.setenv("NODALONG_ASSETS", str(tmp_path))
    folder = cached(name, made_in)
    (folder / "._model.bin").touch()
    assert cached(name, made_in) == folder
    harm(folder / "model.bin")
    with pytest.raises(NodalongError, match=r"damaged.*nodalong assets"):
        cached(name, made_in)
    assert next(c for c in check_machine(tmp_path) if c.name == "assets").status == "fail"


def test_damaged_speech_weights_are_fetched_again_without_being_named(tmp_path, monkeypatch):
    api = import_module("nodalong.api.assets")
    monkeypatch.setenv("NODALONG_ASSETS", str(tmp_path))
    for name in ("unpacked", "mend_pack", "makehuman", "silero"):
        monkeypatch.setattr(api, name, lambda *_: None)
    monkeypatch.setattr(weights, "_fetch", lambda _, scratch: made_in(scratch))
    monkeypatch.setattr(api.piper, "load_voices", lambda: cached("piper-john", made_in))
    files = [cached(name, made_in) / "model.bin" for name in ("whisper-base", "piper-john")]
    for file in files:
        file.write_text("wholf")
    api.assets()
    assert [file.read_text() for file in files] == ["whole", "whole"]
