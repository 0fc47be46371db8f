"""The client against a mock server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

import pytest

import nodalong
from nodalong.api import steps
from nodalong.core.actions import Generate
from nodalong.core.clock import RealTimeClock
from nodalong.files.yaml import validated
from nodalong.records.recording.reader import Recording
from nodalong.rigs.conversing import LanguageModelEntry
from nodalong.rigs.rig_file import RigFile
from tests.hardware.listening import PATIENCE

KEY = "sk-not-a-real-key"
HELLO = Generate((("user", "Hi"),), 20)
STREAM = "text/event-stream"
CUT_OFF = b'data: {"choices": [{"finish_reason": "length"}]}\n'


def events(*pieces):
    chunks = (json.dumps({"choices": [{"delta": {"content": piece}}]}) for piece in pieces)
    return "".join(f"data: {chunk}\n\n" for chunk in chunks).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        server.requests.append((self.path, self.headers["Authorization"], json.loads(body)))
        status, kind, *parts = server.answer
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        for part in parts:
            self.wfile.write(part) if isinstance(part, bytes) else part.wait(PATIENCE)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NODALONG_MODEL_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.requests, mock.url = [], f"http://127.0.0.1:{mock.server_port}/v1"
        mock.handle_error = lambda *_: None
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


def ask(url, action=HELLO, **entry):
    client, reports = LanguageModelEntry(url=url, **entry).open(), Queue()
    client.start(RealTimeClock(), reports.put)
    client.perform(1, action)
    return client, lambda: reports.get(timeout=PATIENCE)


def test_the_first_sentence_is_reported_before_the_rest_is_sent(server):
    rest = threading.Event()
    server.answer = (
        200,
        STREAM,
        events("Hel", "lo.", " How"),
        rest,
        events(" so?"),
        b"data: [DONE]\n",
    )
    _, report = ask(server.url, options={"seed": 1, "max_tokens": None})
    assert ((first := report()).status, first.result) == ("running", "Hello. How")
    rest.set()
    while (last := report()).status == "running":
        pass
    assert (last.status, last.result) == ("done", "Hello. How so?")
    path, key, body = server.requests[0]
    assert (path, key, body["seed"]) == ("/v1/chat/completions", f"Bearer {KEY}", 1)
    assert "max_tokens" not in body


def test_choices_become_a_schema_and_an_unstreamed_answer_is_taken(server):
    server.answer = 200, "application/json", b'{"choices": [{"message": {"content": "a"}}]}'
    assert ask(server.url, Generate(HELLO.messages, 20, ("a", "b")))[1]().result == "a"
    schema = server.requests[0][2]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["choice"]["enum"] == ["a", "b"]


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ((401, "text/plain", f"bad key {KEY}".encode()), "refused"),
        ((307, "text/plain"), "refused"),
        ((200, "text/html", b"<html>"), "malformed"),
        ((200, "application/json", b"[" * 100_000), "malformed"),
        ((200, STREAM, b'data: {"error": "overloaded"}\n'), "malformed"),
        ((200, STREAM, b'data: {"choices": [{"delta": {"content": 5}}]}\n'), "malformed"),
        ((200, STREAM, events("It broke")), "malformed"),
        ((200, STREAM, events("And I"), CUT_OFF, b"data: [DONE]\n"), "malformed"),
    ],
)
def test_a_bad_answer_is_named_without_the_key(server, answer, name):
    server.answer = answer
    report = ask(server.url)[1]()
    assert (report.status, report.reason.partition(":")[0]) == ("failed", name)
    assert KEY not in repr(report) and len(server.requests) == 1


def test_events_without_text_are_passed_over(server):
    server.answer = 200, STREAM, b'data:\n\ndata: {"usage": {}}\n', events("Hi"), b"data: [DONE]\n"
    assert ((report := ask(server.url)[1]()).status, report.result) == ("done", "Hi")


def test_the_doctor_takes_a_greeting_that_its_own_limit_cut_off(server):
    server.answer = 200, STREAM, events("Hello, and"), CUT_OFF
    assert LanguageModelEntry(url=server.url).client().complete(HELLO, PATIENCE) == "Hello, and"


def test_a_request_that_hangs_can_be_cancelled(server):
    server.answer = 200, STREAM, (never := threading.Event())
    client, report = ask(server.url)
    client.cancel(1)
    assert report().status == "cancelled"
    never.set()


@pytest.mark.parametrize(
    "entry",
    [
        {},
        "127.0.0.1:8080",
        "http://me:secret@127.0.0.1/v1",
        "http://127.0.0.1/v1?key=secret",
        {"url": "http://127.0.0.1/v1", "key_variable": "sk-secret"},
        {"url": "http://127.0.0.1/v1", "options": {"api_key": "secret"}},
    ],
)
def test_there_is_no_default_server_and_no_place_for_a_key(entry):
    with pytest.raises(nodalong.InputError):
        validated({"language_model": entry}, RigFile, "the rig")


def test_a_run_replays_with_the_server_stopped_and_holds_no_key(server, tmp_path):
    server.answer = 200, STREAM, events("Hi."), b"data: [DONE]\n"
    reply = steps.reply("Greet.", fallback="Oh.", deadline=PATIENCE, result="result")
    person = {"route": "stand", "population": "still"}
    rig = RigFile(sensors={"eye": "simulated-camera"}, people=[person], language_model=server.url)
    result = nodalong.run(steps.dialog(reply), rig=rig, out=tmp_path, aloud=False)
    assert ([line.text for line in result.said], result.variables["result"]) == (
        ["Hi."],
        "generated",
    )
    server.shutdown()
    server.server_close()
    assert nodalong.replay(result.recording).identical and len(server.requests) == 1
    opened = Recording(result.recording)
    assert KEY not in repr([opened.header, *opened.entries()]) + result.report.read_text("utf-8")
    assert ask(server.url)[1]().reason.startswith("unreachable")
