import dataclasses
import shutil
from pathlib import Path

import pytest

import nodalong
from nodalong.core.clock import Clock
from nodalong.rigs.building import build


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples" / "rigs"


@pytest.fixture
def rig(tmp_path):
    """Write a rig file beside a copy of parts.py."""
    shutil.copy(Path(__file__).with_name("parts.py"), tmp_path)

    def write(text):
        (tmp_path / "rig.yaml").write_text(text)
        return tmp_path / "rig.yaml"

    return write


@pytest.fixture
def unhurried():
    """Build a rig on a free clock. That suits every part that the clock itself drives."""

    def open_rig(path, **options):
        setup = build(nodalong.load_rig(path), seed=0, **options)
        return dataclasses.replace(setup, rig=dataclasses.replace(setup.rig, clock=Clock()))

    return open_rig
