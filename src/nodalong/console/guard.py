"""Who is answered. Every request passes here first, whatever its path or method.

The token travels in each address and never in a cookie, which browsers would also send to every
other port of this machine.
"""

from hmac import compare_digest

from flask import Request, Response

_LOOPBACK = ("127.0.0.1", "localhost")
_OLD_LINK = (
    "This link is old or incomplete. Open the new link, "
    "which the console prints in its terminal each time it starts."
)
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; media-src 'self' blob:; connect-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refusal(request: Request, token: str) -> Response | None:
    host = request.headers.get("Host", "")
    name, _, port = host.partition(":")
    # Any port will do, since an SSH tunnel may change it.
    if name not in _LOOPBACK or (port and not port.isdecimal()):
        return _refused(403, "The console answers only as 127.0.0.1 or localhost.")
    if not _is_from(f"http://{host}", request):
        return _refused(403, "The console answers no other site. Paste its link into a new tab.")
    if not compare_digest(request.args.get("token", "").encode(), token.encode()):
        return _refused(401, _OLD_LINK)
    return None


def _is_from(origin: str, request: Request) -> bool:
    headers = request.headers
    return (
        headers.get("Origin", origin) == origin
        and f"{headers.get('Referer', origin)}/".startswith(f"{origin}/")
        and headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    )


def _refused(status: int, why: str) -> Response:
    return Response(why, status, mimetype="text/plain")
