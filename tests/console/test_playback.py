"""A trial's page in Chromium and in Firefox. Its video, transcript and tree stay together."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

import nodalong
from nodalong.core.actions import Progress, Say
from nodalong.core.decisions import Command, Outcome, Step
from nodalong.core.geometry import Camera, Pose
from nodalong.core.samples import ColorFrame
from nodalong.records.recording.header import Header, SensorInfo
from nodalong.records.recording.media import pack
from nodalong.records.recording.writer import Recorder
from tests.console.firefox import FIREFOX, firefox_tab

LINES = [f"This is line {number} of the talk." for number in range(30)]
TICKS_A_LINE = 6
GREY = """[...document.querySelectorAll(".views canvas")].slice(-1)
  .map((view) => view.getContext("2d").getImageData(view.width / 2, 60, 1, 1).data[1])[0]"""


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """Six seconds of talk. Its picture's grey level is the tick, so each frame can be told."""
    path = tmp_path_factory.mktemp("runs") / "talk.mcap"
    dialog = {"steps": [step for line in LINES for step in ({"eyes": "red"}, {"say": line})]}
    camera, sensors = Camera.with_field_of_view(64, 48, 1.0, Pose()), (SensorInfo("c", 30),)
    header = Header(0, {"kind": "conversation"}, dialog, {}, {}, "", sensors, 30, False, True)
    with Recorder(path, header) as out:
        for tick in range(len(LINES) * TICKS_A_LINE):
            at, (line, within) = tick / 30, divmod(tick, TICKS_A_LINE)
            out.write(tick, pack(ColorFrame("c", at, camera, np.full((48, 64, 3), tick, "u1"))))
            begun = (
                Progress(at, line + 100, "done"),
                Step(at, f"main/{2 * line + 1}-eyes"),
                Step(at, f"main/{2 * line + 2}-say"),
                Command(at, line + 101, Say(LINES[line])),
                Progress(at, line + 101, "running"),
            )
            for item in () if within else begun:
                out.write(tick, item)
        out.write(tick + 1, Outcome(6.0, "completed"))
    return path


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.firefox)])
def tab(request, tmp_path):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_context() as tabs:
            page = tabs.new_page()
            calls = {name: getattr(page, name) for name in ("goto", "evaluate", "click")}
            yield SimpleNamespace(**calls, press=page.keyboard.press)
    elif FIREFOX is None:
        pytest.skip("needs firefox-esr or firefox on PATH, with libavcodec for H.264")
    else:
        with firefox_tab(tmp_path) as opened:
            yield opened


def text(selector):
    return f"(document.querySelector({selector!r})?.textContent ?? '')"


def in_sight(selector):
    """Nothing covers it, and no list or window has scrolled away from it."""
    return f"""[document.querySelector({selector!r})].every((it) => {{
      const box = it.getBoundingClientRect();
      return it.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }})"""


def until(tab, expression, wanted=bool):
    for _ in range(900):
        if wanted(value := tab.evaluate(expression)):
            return
        assert not tab.evaluate(text(".warning"))
        time.sleep(0.1)
    raise AssertionError(f"{expression} stayed at {value!r}")


def shows(tab, tick):
    """The video has every second frame, and is lossy."""
    until(tab, GREY, lambda grey: abs(grey - tick) <= 4)


def test_scrubbing_and_playing_keep_every_view_together(filmed, tab):
    nodalong.write_trial_report(filmed, report := filmed.with_suffix(".html"))
    tab.goto(report.as_uri())
    tab.click(".transcript [data-time='2.0']")
    shows(tab, 60)

    with nodalong.serve_console(filmed.parent) as serving:
        tab.goto(serving.url.replace("/?", "/review/trial?recording=talk.mcap&"))
        tab.evaluate("addEventListener('error', (event) => (window.failure = event.message))")
        tab.click("#seek")  # Its middle is 3 s, where one line ends and the next begins.
        tab.press("ArrowRight")
        shows(tab, 92)
        for part in ("#caption", ".transcript .now", "#tree .lit > p"):
            assert LINES[15] in tab.evaluate(text(part)) and tab.evaluate(in_sight(part))

        tab.click("[data-path='main/55-eyes'] > p")  # It comes later, at the moment of a line.
        assert tab.evaluate("document.querySelector('.lit').dataset.path") == "main/55-eyes"
        shows(tab, 162)

        tab.click("[name=pictured]")
        until(
            tab, "document.querySelector('.undo') && document.querySelector('#remarks img').width"
        )
        saved = nodalong.review_of(filmed).remarks
        tab.evaluate("window.seen = []")
        tab.evaluate("document.addEventListener('moment', (event) => seen.push(event.detail))")
        tab.press(" ")
        until(tab, text("#clock"), lambda clock: clock == "6.0 / 6.0 s")
        shows(tab, 179)
        assert min(tab.evaluate("seen")) >= 5.4 - 1e-6 and not tab.evaluate("window.failure")
        assert nodalong.review_of(filmed).remarks == saved and saved[-1].time_s == 5.4
