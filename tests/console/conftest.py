import json
import shutil
import threading
import urllib.error
import urllib.request
from typing import NamedTuple
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

import nodalong
from nodalong.core.decisions import Step
from nodalong.core.inbox import OperatorInput

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 90_000
DIALOG = {
    "steps": [
        {"ask": "Ready?", "timeout": "never", "store": "answer", "yes": "Good.", "no": "Pity."},
        {"set": {"mood": "{partner.emotion}"}},
    ]
}
STUDY = {
    "title": "<b>Moods</b>",
    "participants": 2,
    "trials": 2,
    "conditions": {
        "happy": {"induction": "Think of <i>summer</i>."},
        "sad": {"induction": "Rain."},
    },
    "protocol": "conversation",
    "dialog": "ready.yaml",
    "forms": {
        "enrolment": [{"items": {"hand": {"text": "Hand", "choices": ["left", "right"]}}}],
        "after_trial": [{"items": {"fun": {"text": "Fun?", "choices": ["much", "little"]}}}],
    },
}


@pytest.fixture
def study(tmp_path):
    """A study whose one question waits for ever, so no test races the clock."""
    folder = tmp_path / "my étude"
    folder.mkdir()
    (folder / "study.yaml").write_text(json.dumps(STUDY), encoding="utf-8")
    (folder / "ready.yaml").write_text(json.dumps(DIALOG), encoding="utf-8")
    return folder


@pytest.fixture
def recorded(study):
    """The recording of P01's first trial, in which the operator answered for them."""
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    with nodalong.open_visit(study, "P01") as visit:

        def answer(tick, item):
            if isinstance(item, Step) and item.path == "main/1-ask":
                visit.setup.inbox.put(OperatorInput(item.time, "words", "yes"))

        return visit.folder / visit.run_next([answer]).file_name


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict


class Client:
    """Talks to a console on this machine as a browser would, and never through a proxy."""

    def __init__(self, url):
        self.origin, _, self.token = url.partition("/?token=")
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(self, path, headers=None, body=None, **query):
        address = f"{self.origin}{path}?{urlencode({'token': self.token} | query)}"
        try:
            reply = self._opener.open(urllib.request.Request(address, body, headers or {}))
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return Reply(reply.status, reply.read().decode(errors="replace"), dict(reply.headers))

    def do(self, action, **fields):
        return self.get(f"/do/{action}", body=urlencode(fields).encode())

    def state_when(self, wanted):
        """Ask until the state is as wanted."""
        idle = threading.Event()
        for _ in range(3000):
            if wanted(state := json.loads(self.get("/state", seen="").text)):
                return state
            idle.wait(0.04)
        raise AssertionError(f"the console stayed at {state}")


@pytest.fixture
def client_of():
    return Client


@pytest.fixture
def served(study):
    with nodalong.serve_console(study) as serving:
        yield serving


@pytest.fixture
def client(served):
    return Client(served.url)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def page(served, browser):
    """It fails the test if a script fails, or if anything is asked of another server."""
    problems, origin = [], served.url.partition("/?")[0]
    with browser.new_context(viewport={"width": 1366, "height": 768}) as tabs:
        tabs.set_default_timeout(PATIENCE_MS)
        tabs.on("weberror", lambda failure: problems.append(failure.error))
        tabs.on("request", lambda asked: origin in asked.url or problems.append(asked.url))
        page = tabs.new_page()
        page.goto(served.url)
        yield page
    assert not problems
