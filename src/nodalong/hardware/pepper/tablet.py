"""Having Pepper's tablet open the screen's page. Robots that run NAOqi 2.9 have no such service."""

import logging
from contextlib import suppress

from nodalong.core.errors import DeviceError
from nodalong.hardware.pepper.link import CallRefused, PepperLink

log = logging.getLogger(__name__)


def open_on_tablet(link: PepperLink, url: str) -> bool:
    """If the tablet will not, the page can still be opened in any browser, so that is no error."""
    try:
        if link.call("ALTabletService.showWebview", url):  # It fails by returning false.
            return True
        cause = "the tablet did not open the page. See that its own Wi-Fi reaches this computer"
    except CallRefused as error:
        cause = str(error)
    log.warning("%s. Open %s in a browser instead.", cause, url)
    return False


def reopen_on_tablet(link: PepperLink, url: str) -> None:
    """The tablet drops its page when the robot's state changes. This does not wait."""
    with suppress(DeviceError):
        link.send("ALTabletService.showWebview", url)


def close_on_tablet(link: PepperLink) -> None:
    link.settle(["ALTabletService.hideWebview"])
