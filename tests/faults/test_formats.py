"""What earlier versions wrote must open whole. Deciding as they did is not asked."""

import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest
from mcap.reader import make_reader

import nodalong
from nodalong.core.decisions import Outcome
from nodalong.files.models import load_model
from nodalong.files.tables import read_table
from nodalong.records.recording.media import PackedFrame, PackedSound, unpack, unpack_sound
from nodalong.records.recording.messages import HEADER, codec_of
from nodalong.records.recording.writer import Recorder
from nodalong.runtime.trial_recorder import plan_of
from tests.fixtures.make import CELSIUS, COLOR, DEPTH, FILM, SOUND

FIXTURES = Path(__file__).parents[1] / "fixtures"
TAKE = "study/participants/P01/simulated/trial-01-take-1.mcap"


@pytest.fixture(params=sorted(path.name for path in FIXTURES.glob("format-*")))
def old(request, tmp_path):
    return shutil.copytree(FIXTURES / request.param, tmp_path / "old")


def assert_keeps(opened, stored):
    """Decoders pass over fields that they do not know, so a renamed one would be lost unnoticed."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_keeps(opened[key], value)
    elif isinstance(stored, list):
        for pair in zip(opened, stored, strict=True):
            assert_keeps(*pair)
    else:
        assert opened == stored


def plain(value):
    return json.loads(msgspec.json.encode(value))


@pytest.mark.parametrize("name", ["trial.mcap", "rarities.mcap", TAKE])
def test_every_field_of_every_item_is_read(old, name):
    recording = nodalong.Recording(old / name)
    assert recording.complete and not recording.header.real_people
    with (old / name).open("rb") as file:
        stock = make_reader(file)
        header = next(part for part in stock.iter_metadata() if part.name == HEADER)
        assert_keeps(plain(recording.header), json.loads(header.metadata["json"]))
        messages = stock.iter_messages(log_time_order=False)
        for (_, item), (_, channel, message) in zip(recording.entries(True), messages, strict=True):
            decode = getattr(msgspec, channel.message_encoding).decode
            assert_keeps(decode(codec_of(type(item)).encode(item)), decode(message.data))


def test_images_and_sound_unpack_as_they_were(old):
    recording = nodalong.Recording(old / "rarities.mcap")
    frame, thermal, *film = map(unpack, recording.items(PackedFrame))
    assert len(film) == (0 if recording.header.format_version == 1 else len(FILM))
    for shown, color in zip(film, FILM, strict=False):
        np.testing.assert_allclose(shown.color, color, atol=6)
    np.testing.assert_allclose(frame.color, COLOR, atol=4)
    np.testing.assert_array_equal(frame.depth, DEPTH)
    np.testing.assert_array_equal(thermal.celsius, CELSIUS)
    np.testing.assert_array_equal(unpack_sound(*recording.items(PackedSound)).samples, SOUND)


def test_a_recording_is_reported_and_replayed(old):
    recording = nodalong.Recording(old / "trial.mcap")
    header, plan = recording.header, plan_of(recording)
    for part in ("dialog", "protocol", "settings"):
        assert_keeps(getattr(plan, part).model_dump(mode="json"), getattr(header, part))
    assert next(recording.items(Outcome)).variables["confirmed"] == "yes"
    nodalong.write_trial_report(recording.path, old / "trial.html")
    assert "nod" in (old / "trial.html").read_text(encoding="utf-8")
    assert "nod" in [cue.cue for cue in nodalong.replay(recording.path).cues]


def test_keys_that_a_header_never_had_take_their_defaults(old):
    """As when a later version has added them."""
    recording = nodalong.Recording(old / "trial.mcap")
    dialog = {"steps": [{"ask": "Well?"}]}
    header = msgspec.structs.replace(recording.header, settings={}, protocol={}, dialog=dialog)
    with Recorder(old / "bare.mcap", header) as recorder:
        for entry in recording.entries():
            recorder.write(*entry)
    assert nodalong.replay(old / "bare.mcap").said[0].text == "Well?"


def test_every_field_of_a_study_is_read(old):
    folder = nodalong.open_study(old / "study").folder
    entries = {
        "ledger.json": folder.ledger(),
        "designs/1.json": folder.designs()[0],
        "participants/P01/participant.json": folder.participant("P01"),
        "participants/P01/simulated/visit.json": folder.log("P01", simulated=True),
    }
    for name, entry in entries.items():
        assert_keeps(plain(entry), json.loads((folder.path / name).read_bytes()))


def test_a_study_is_exported_and_reported(old):
    status = nodalong.study_status(old / "study")
    assert (status.trials, status.planned, status.design_changes) == (1, 4, [])
    exported = nodalong.export_study(old / "study", jobs=1)
    assert len(list(exported.exports.rglob("*.eaf"))) == exported.trials == 1
    trials = read_table(exported.exports / "trials.csv")
    ((_, cells),) = trials.rows()
    assert [cells[trials.index(name)] for name in ("participant", "condition")] == ["P01", "sad"]
    report = nodalong.report_study(old / "study", jobs=1)
    assert "A study that is under way" in report.report.read_text(encoding="utf-8")


def test_a_study_goes_on_after_an_upgrade_that_adds_keys(old):
    path = old / "study" / "designs" / "1.json"
    design = json.loads(path.read_bytes())
    del design["study"]["rest_s"], design["study"]["settings"]["interpreter"]["approach_wait"]
    del design["dialogs"]["dialog.yaml"]["steps"][0]["retries"]
    path.write_text(json.dumps(design))
    with nodalong.open_visit(old / "study") as visit:
        assert visit.next_slot().name == "trial-02"
    with (old / "study" / "study.yaml").open("a") as file:
        file.write("rest_s: 5\n")
    assert nodalong.study_status(old / "study").design_changes == ["rest_s: 0 → 5"]


def test_a_model_judges(old):
    with np.load(old / "model.npz") as archive:
        card = json.loads(str(archive["card"]))
    assert_keeps(plain(load_model(old / "model.npz").card), card)
    (example,) = nodalong.load_dataset(old / "study").examples
    judgement = nodalong.load_recogniser(old / "model.npz").judge(example.load())
    assert list(judgement.scores) == card["labels"] == ["neutral", "happy", "angry", "sad"]
    assert sum(judgement.scores.values()) == pytest.approx(1)
