import io
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import Body, Face, FaceTemperature
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.reports.charts import Span, SpanLane, Trace, stack
from nodalong.reports.stills import Stills


def test_a_trace_breaks_where_nobody_was_seen():
    trace = Trace("smile", "smile", [0, 0.1, 0.2, 5, 5.1], [0, 1, np.nan, 0.5, 0.5])
    assert trace.path(10, 0, 1) == "M0 100.0V100.0L10 0.0M500 50.0V50.0L510 50.0"


def test_an_hour_long_trace_stays_small_and_keeps_a_single_peak():
    values = np.zeros(108_000)
    values[54_321] = 1
    path = Trace("pitch", "pitch", np.arange(108_000) / 30, values).path(3600, 0, 1)
    assert len(path) < 12_000
    assert "L503 0.0V100.0" in path


def test_overlapping_spans_get_rows_of_their_own():
    a, b, c = Span(0, 2, "a", ""), Span(1, 4, "b", ""), Span(2, 3, "c", "")
    assert stack([c, b, a]) == [[a, c], [b]]


@pytest.mark.parametrize(("duration", "letters"), [(34, 26), (3600, 0)])
def test_speech_has_room_for_its_words_and_no_label_covers_another(duration, letters):
    starts = np.arange(duration - 10, duration - 1, 1.5) if letters else np.arange(0, duration, 4)
    lines = [Span(at, at + 1.4, "Thank you for telling me.", "speech") for at in starts]
    rows = SpanLane("Speech", lines).rows(duration)
    assert len(rows) <= 7 and sum(map(len, rows)) == len(lines)
    for row in rows:
        assert all(a.label_end <= b.label_start for a, b in pairwise(row))
        for each in row:  # On a lane of 88 letters.
            assert each.label_start >= 0 and each.label_end <= duration
            assert 88 * (each.label_end - each.label_start) / duration >= letters


def test_someone_who_is_in_no_still_has_a_face_all_the_same():
    camera, stills = Camera.with_field_of_view(160, 120, 1.0, Pose()), Stills(8)
    for frame in range(100):
        image = np.zeros((120, 160, 3), np.uint8)
        image[:, :80, 0], image[:, 80:, 2] = 250, 2 * frame
        faces = [Face(frame, 1, (1, 0, 1), 0, 0, 0, 0, 1, (-5, 40, 30, 30))]
        if frame in (51, 52, 53):  # They look at the camera in the second of these.
            faces.append(Face(frame, 2, (1, 0, 1), frame - 52, 0, 0, 0, 1, (110, 40, 30, 30)))
        stills.offer(frame, faces, ColorFrame("c", frame, camera, image))
    cheeks = (78, 58, 4, 4), (70, 60, 4, 4), (86, 60, 4, 4)
    warm = FaceTemperature(100, 3, (1, 0, 1), 33, 33, 33, cheeks)
    stills.offer(100, [warm], ThermalFrame("t", 100, camera, np.full((120, 160), 33.0)))
    assert not [mark for still in stills.chosen() for mark in still.marks if mark["id"] == 2]
    colours = {n: np.mean(Image.open(io.BytesIO(f)), (0, 1)) for n, f in stills.faces.items()}
    np.testing.assert_allclose([colours[1], colours[2]], [(250, 0, 0), (0, 0, 104)], atol=1.5)
    assert 3 in colours


def test_stills_are_spread_over_the_whole_stream():
    stills = Stills(8)
    for frame in range(1000):
        stills.offer(frame, [Body(frame, 1, np.zeros((25, 3)))], None)
    assert [still.time for still in stills.chosen()] == [0, 224, 448, 672, 896]
