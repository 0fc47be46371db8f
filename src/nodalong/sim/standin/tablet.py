"""ALTabletService. In place of a browser, it asks nodalong's page for news as that page's script
does, and lets the people in the room touch the buttons."""

import json
import threading
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlsplit

from nodalong.core.actions import Show
from nodalong.sim.standin.room import Room

_PATIENCE_S, _RETRY_S = 3.0, 0.3


class ALTabletService:
    """It reaches only 127.0.0.1, as a real tablet reaches only its own Wi-Fi."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._hidden = threading.Event()
        self.url = ""
        self.shown = Show()

    def getWifiStatus(self) -> str:
        return "CONNECTED"

    def robotIp(self) -> str:
        return "198.18.0.1"

    def showWebview(self, url: str) -> bool:
        self.hideWebview()
        if not url.startswith("http://127.0.0.1:") or _ask(url, "") is None:
            return False
        self.url, self._hidden = url, threading.Event()
        threading.Thread(target=self._browse, args=(url, self._hidden), daemon=True).start()
        return True

    def hideWebview(self) -> bool:
        self._hidden.set()
        self.url, self.shown = "", Show()
        return True

    def _browse(self, url: str, hidden: threading.Event) -> None:
        had = ""
        while not hidden.is_set():
            reply = _ask(url, f"news?had={had}")
            if reply is None or not reply.startswith(b"{"):
                hidden.wait(_RETRY_S)
            elif (view := json.loads(reply))["id"] != had and not hidden.is_set():
                had = view["id"]
                self.shown = Show(view.get("text", ""), buttons=tuple(view.get("buttons", ())))
                _ask(url, f"seen/{had}", "null")
                if view["open"] and "forms" not in view:
                    self._offer(url, had)

    def _offer(self, url: str, view_id: str) -> None:
        with self._room.visit() as visit:
            now = visit.now
            planned = [(user, user.plan(self.shown, now)) for user in visit.screen_users]
            touches = [touch for user, touch in planned if touch and user.can_touch(now)]
        for touch in touches:
            answer = url, f"answer/{view_id}", str(touch.button)
            timer = threading.Timer(touch.time - now, _ask, answer)
            timer.daemon = True
            timer.start()


def _ask(url: str, path: str, body: str | None = None) -> bytes | None:
    headers: dict[str, Any] = {"Content-Type": "application/json"} if body else {}
    with suppress(OSError, HTTPException, ValueError):
        parts = urlsplit(url)
        connection = HTTPConnection("127.0.0.1", parts.port, timeout=_PATIENCE_S)
        try:
            connection.request("POST" if body else "GET", parts.path + path, body, headers)
            reply = connection.getresponse()
            return reply.read() if reply.status == 200 else None
        finally:
            connection.close()
    return None
