"""A language model behind any server that speaks OpenAI's chat completions."""

import http.client
import json
import os
import re
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from nodalong.core.actions import Action, Generate, Progress, Status
from nodalong.core.clock import Clock
from nodalong.core.errors import InputError

_TIMEOUT_S = 60.0  # For the thread alone. The dialog has a deadline of its own.
_MOST_BYTES = 2_000_000
_MOST_LETTERS = 20_000
_NEW_SENTENCE = re.compile(r"[.!?…؟।。！？].", re.DOTALL)
_HINTS = {401: ". Check the key", 403: ". Check the key", 404: ". Check the url and the model"}


class ModelFailure(Exception):
    """Its message begins with one of `MODEL_FAILURES`. It never quotes the server or the key."""


class ReplyCutOff(ModelFailure):
    """The server stopped at its limit, perhaps in the middle of a sentence."""


def endpoint(url: str) -> str:
    """A server's address, which studies store, so it may hold no secret."""
    try:
        parts = urlsplit(url := url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", url):
        raise ValueError("give the server's address, as in http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("the address may hold no password or query. A key goes in `key_variable`")
    return url.rstrip("/").removesuffix("/chat/completions")


class LanguageModelClient:
    """The accessory that takes `Generate`. It follows no redirect and uses no proxy.

    While the text streams in, `running` reports give it so far, as each new sentence begins.
    `options` are added to each request, and one that is None is taken out.
    """

    offers = ("Generate",)

    def __init__(self, url: str, model: str, key_variable: str, options: Mapping[str, Any]) -> None:
        self._url, self._model, self._options = urlsplit(url), model, options
        self._headers = {"Content-Type": "application/json"}
        if key := os.environ.get(key_variable, "").strip():
            if not re.fullmatch(r"[!-~]+", key):
                raise InputError(f"{key_variable} holds a character that no key has")
            self._headers["Authorization"] = f"Bearer {key}"
        self._open: dict[int, http.client.HTTPConnection] = {}
        self._lock = threading.Lock()

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report = clock, report

    def perform(self, action_id: int, action: Action) -> None:
        connection = self._open[action_id] = self._connection()
        threading.Thread(
            target=self._work, args=(action_id, action, connection), name="model", daemon=True
        ).start()

    def cancel(self, action_id: int) -> None:
        connection = self._open.get(action_id)
        self._tell(action_id, "cancelled")
        if connection and (link := connection.sock):
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def stop(self) -> None:
        for action_id in list(self._open):
            self.cancel(action_id)

    def complete(self, action: Generate, timeout: float) -> str:
        """Wait for the text, as far as `max_tokens` lets it go."""
        text = ""
        with suppress(ReplyCutOff):
            for piece in self._pieces(action, self._connection(timeout)):
                text += piece
        return text

    def _connection(self, timeout: float = _TIMEOUT_S) -> http.client.HTTPConnection:
        secure = self._url.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        return kind(self._url.netloc, timeout=timeout)

    def _tell(self, action_id: int, status: Status, reason: str = "", text: Any = None) -> bool:
        """Nothing is reported after an action's end. Returns whether it was still under way."""
        with self._lock:
            if action_id not in self._open:
                return False
            if status != "running":
                del self._open[action_id]
            self._report(Progress(self._clock.stamp(), action_id, status, reason, text))
            return True

    def _work(self, action_id: int, action: Generate, link: http.client.HTTPConnection) -> None:
        text = ""
        try:
            for piece in self._pieces(action, link):
                text += piece
                if action_id not in self._open or len(text) > _MOST_LETTERS:
                    break
                if piece and _NEW_SENTENCE.search(text, max(len(text) - len(piece) - 20, 0)):
                    self._tell(action_id, "running", text=text[:_MOST_LETTERS])
            self._tell(action_id, "done", text=text[:_MOST_LETTERS])
        except ModelFailure as failure:
            self._tell(action_id, "failed", str(failure), text)

    def _pieces(self, action: Generate, link: http.client.HTTPConnection) -> Iterator[str]:
        try:
            with closing(link):
                path = f"{self._url.path}/chat/completions"
                link.request("POST", path, json.dumps(self._body(action)), self._headers)
                with link.getresponse() as response:
                    if (status := response.status) != 200:
                        hint = _HINTS.get(status, "")
                        raise ModelFailure(f"refused: the server answered {status}{hint}")
                    for piece in _pieces_in(response):
                        yield piece.encode(errors="ignore").decode()
        except OSError as error:
            cause = error.strerror or type(error).__name__
            raise ModelFailure(
                f"unreachable: no answer from {self._url.netloc} ({cause})"
            ) from None
        except (http.client.HTTPException, ValueError, LookupError, TypeError, AttributeError):
            raise ModelFailure("malformed: the server's reply is not a chat completion") from None
        except RecursionError:
            raise ModelFailure("malformed: the server's reply is nested too deeply") from None

    def _body(self, action: Generate) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": role, "content": text} for role, text in action.messages],
            "max_tokens": action.max_tokens,
            "stream": True,
        }
        if action.choices:
            schema = {
                "type": "object",
                "properties": {"choice": {"type": "string", "enum": action.choices}},
                "required": ["choice"],
                "additionalProperties": False,
            }
            named = {"name": "choice", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        return {key: value for key, value in {**body, **self._options}.items() if value is not None}


def _content(choice: dict[str, Any], part: str) -> Iterator[str]:
    yield (choice.get(part) or {}).get("content") or ""
    if choice.get("finish_reason") in ("length", "content_filter"):
        raise ReplyCutOff(f"malformed: the server cut its reply off ({choice['finish_reason']})")


def _pieces_in(response: http.client.HTTPResponse) -> Iterator[str]:
    """A server may also answer all at once."""
    if "event-stream" not in response.getheader("Content-Type", ""):
        yield from _content(json.loads(response.read(_MOST_BYTES))["choices"][0], "message")
        return
    left, finished = _MOST_BYTES, False
    while left > 0 and (line := response.readline(left)):
        left -= len(line)
        field, _, data = line.strip().partition(b":")
        if field == b"data" and data.strip() == b"[DONE]":
            return
        chunk = json.loads(data) if field == b"data" and data.strip() else {"choices": []}
        for choice in chunk.get("choices", [])[:1] if "usage" in chunk else chunk["choices"][:1]:
            finished |= bool(choice.get("finish_reason"))
            yield from _content(choice, "delta")
    if not finished:
        raise ModelFailure("malformed: the server's reply broke off")
