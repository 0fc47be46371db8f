"""Serving the console on loopback."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nodalong.console.desk import Desk, RunOptions
from nodalong.core.errors import DeviceError, MissingExtraError

_HOST = "127.0.0.1"
_THREADS = 16  # More than browsers keep busy, so that Stop never waits behind slow pages.
_MAX_BODY = 32_000_000


@dataclass(frozen=True)
class RunningConsole:
    """A console that is being served. `url` holds the token."""

    url: str
    desk: Desk


@contextmanager
def serve_console(
    folder: Path | str, port: int = 0, options: RunOptions | None = None
) -> Iterator[RunningConsole]:
    """Serve a study or a folder of recordings. Leaving the block ends any trial in an orderly way.

    Port 0 picks a free one. `options` say what is run in a folder that is no study.
    """
    try:
        from waitress import wasyncore
        from waitress.server import create_server

        from nodalong.console.routes import application
    except ModuleNotFoundError as error:
        raise MissingExtraError("The console", "console") from error
    from nodalong.console.background import BackgroundWorker
    from nodalong.console.pages import Site
    from nodalong.console.screen_forms import ScreenForms

    logging.getLogger("waitress").setLevel(logging.ERROR)
    desk = Desk(folder, options)
    site, aside = (
        Site(desk.folder, secrets.token_urlsafe(24), not desk.arrangement),
        BackgroundWorker(desk),
    )
    sockets: dict[int, Any] = {}
    with ExitStack() as stack:
        stack.callback(aside.close)
        stack.callback((screen := ScreenForms(desk)).take_back)
        try:
            server: Any = create_server(
                application(desk, site, aside, screen),
                sockets,
                host=_HOST,
                port=port,
                threads=_THREADS,
                max_request_body_size=_MAX_BODY,
            )
        except OSError as error:
            raise DeviceError(
                f"cannot listen on port {port}: {error.strerror}. --port 0 picks a free one."
            ) from error
        thread = threading.Thread(target=server.run, name="console", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(server.trigger.pull_trigger, lambda: wasyncore.close_all(sockets))
        stack.callback(server.task_dispatcher.shutdown, timeout=1)
        stack.callback(desk.close, "the console was closed")
        yield RunningConsole(f"http://{_HOST}:{server.effective_port}{site.link('/')}", desk)
