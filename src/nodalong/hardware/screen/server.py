"""Serving the participant's page. It has its own port and token, and none of the console's paths.

A server lasts as long as the process, so that a tablet stays connected from trial to trial.
"""

import ipaddress
import logging
import os
import re
import secrets
import threading
from functools import cache
from hmac import compare_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nodalong.core.errors import DeviceError, InputError, MissingExtraError, NodalongError
from nodalong.hardware.screen.page import AnswersAmiss, ScreenPage

if TYPE_CHECKING:
    from flask import Flask

log = logging.getLogger(__name__)

TOKEN_VARIABLE = "NODALONG_SCREEN_TOKEN"
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # It may have to be typed on a tablet.
_FILES = {"": "text/html", "screen.js": "text/javascript", "screen.css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_MAX_BODY = 1_000_000


@cache
def screen_page(host: str, port: int) -> ScreenPage:
    """The page at this address, which is served from the first call on. Port 0 picks a free one."""
    try:
        import flask  # noqa: F401
        from waitress.server import create_server
    except ModuleNotFoundError as error:
        raise MissingExtraError("A screen", "console") from error
    logging.getLogger("waitress").setLevel(logging.ERROR)
    page, token = ScreenPage(), _token()
    try:
        server: Any = create_server(
            _application(page, token),
            host=host,
            port=port,
            threads=8,
            max_request_body_size=_MAX_BODY,
        )
    except OSError as error:
        raise DeviceError(
            f"the screen cannot listen on {host}, port {port}: {error.strerror}. "
            "Its `host` must be an address of this computer, and its `port` must be free."
        ) from error
    threading.Thread(target=server.run, name="screen", daemon=True).start()
    name = f"[{host}]" if ipaddress.ip_address(host).version == 6 else host
    page.url = f"http://{name}:{server.effective_port}/{token}/"
    log.info("The participant's screen is at %s", page.url)
    return page


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE) or "".join(secrets.choice(_LETTERS) for _ in range(12))
    if not re.fullmatch(r"[A-Za-z0-9_-]{12,100}", token):
        raise InputError(f"{TOKEN_VARIABLE} must be 12 to 100 letters and digits")
    return token


def _application(page: ScreenPage, token: str) -> "Flask":
    from flask import Flask, Response, abort, request

    app, base = Flask(__name__, static_folder=None), f"/{token}"

    @app.before_request
    def require_token() -> Response | None:
        if compare_digest(request.path.split("/")[1].encode(), token.encode()):
            return None
        return Response("Open the screen's link, with its token.", 401, mimetype="text/plain")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(NodalongError)
    @app.errorhandler(RecursionError)  # From JSON that is nested too deeply.
    def explain(error: Exception) -> tuple[dict[str, Any], int]:
        """Only an unfinished form is explained. Anything else may name a file or a person."""
        if isinstance(error, AnswersAmiss):
            return {"error": str(error), "items": error.items}, 400
        return {"error": "That was not taken. Please ask for help."}, 400

    @app.get(f"{base}/")
    @app.get(f"{base}/<name>")
    def file(name: str = "") -> Response:
        kind = _FILES.get(name) or abort(404)
        return Response(Path(__file__).with_name(name or "screen.html").read_bytes(), mimetype=kind)

    @app.get(f"{base}/news")
    def news() -> dict[str, Any]:
        return page.news(request.args.get("had", ""))

    @app.get(f"{base}/picture/<view_id>")
    def picture(view_id: str) -> Response:
        if (view := page.view).id != view_id or view.picture is None:
            abort(404)
        return Response(view.picture(), mimetype="image/jpeg")

    @app.post(f"{base}/seen/<view_id>")
    def seen(view_id: str) -> dict[str, Any]:
        if (view := page.view).id == view_id:
            view.seen()
        return {}

    @app.post(f"{base}/answer/<view_id>")
    def answer(view_id: str) -> dict[str, Any]:
        page.take_answer(view_id, request.get_json())
        return {}

    return app
