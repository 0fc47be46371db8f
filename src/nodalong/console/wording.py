"""Errors as the console's pages word them."""

from nodalong.core.errors import NodalongError


def on_page(error: NodalongError | OSError) -> str:
    """It names the page's controls, where a terminal's message names options and keys."""
    text = error.on_page if isinstance(error, NodalongError) else ""
    return (text or str(error)).encode(errors="replace").decode()
