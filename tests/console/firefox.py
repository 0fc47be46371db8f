"""Drives an ordinary Firefox through Marionette. Playwright needs its own build of that browser."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE_S = 90
KEYS = {"ArrowRight": "\ue014"}
PREFERENCES = {
    "marionette.port": 0,  # A free one, on 127.0.0.1.
    # Marionette turns off updates and telemetry. Without names, nothing else can call out either.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    # Fewer processes start sooner.
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
}


class FirefoxTab:
    """One tab, with the few calls of a Playwright page that the tests need."""

    def __init__(self, stream):
        self._stream, self._sent = stream, 0
        self._receive()  # Its greeting.
        self._ask("NewSession")
        self._ask("SetWindowRect", width=1366, height=860)

    def goto(self, url):
        self._ask("Navigate", url=url)

    def evaluate(self, expression):
        return self._ask("ExecuteScript", script=f"return {expression}", args=[], sandbox=None)

    def click(self, selector):
        (found,) = self._ask("FindElement", using="css selector", value=selector).values()
        self._ask("ElementClick", id=found)

    def press(self, key):
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def _ask(self, command, **parameters):
        self._sent += 1
        message = json.dumps([0, self._sent, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error["message"]
        return result.get("value")

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox_tab(profile):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    own = os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"}
    with subprocess.Popen(command, env=own) as firefox:
        try:
            address = "127.0.0.1", _port(profile / "MarionetteActivePort", firefox)
            with socket.create_connection(address, PATIENCE_S) as link, link.makefile("rwb") as io:
                yield FirefoxTab(io)
        finally:
            firefox.terminate()


def _port(file, firefox):
    for _ in range(10 * PATIENCE_S):
        assert firefox.poll() is None, "Firefox ended as it started"
        if file.exists() and (port := file.read_text().strip()):
            return int(port)
        time.sleep(0.1)
    raise AssertionError("Firefox never opened its port")
