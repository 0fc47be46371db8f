"""A study's ELAN files link a video, which stays with the recordings unless a copy is asked for."""

import json

import nodalong
from nodalong.files.media import read_video
from nodalong.records.codings import read_codings


def test_elan_files_link_the_video_of_a_trial_that_kept_its_images(design):
    rig = {"sensors": {"camera": "simulated-camera"}, "fidelity": "sensors"}
    study = {"protocol": "conversation", "dialog": "a.yaml", "conditions": ["a", "b"], "rig": rig}
    brief = {"collect_only": 0, "record": {"media": True}, "settings": {"longest_trial_s": 0.3}}
    folder = design(**study | brief)
    (folder / "a.yaml").write_text(json.dumps({"steps": ["Hello."]}))
    with nodalong.open_visit(folder, nodalong.enroll(folder, {}, consent=True).id) as visit:
        visit.run_next()
    for videos, place in (False, "participants"), (True, "exports"):
        exports = nodalong.export_study(folder, jobs=1, videos=videos).exports
        (coding,) = read_codings(exports / "elan/P01-trial-01.eaf")
        assert coding.video.resolve().is_relative_to(folder / place)
        assert bool(list(exports.rglob("*.mp4"))) == videos
        assert max(frame.color.mean() for frame in read_video(coding.video)) > 50
    nodalong.withdraw(folder, "P01")
    assert not list(folder.rglob("*.mp4"))
