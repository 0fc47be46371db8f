"""The screen as a part of a rig: a page for real people, and buttons for simulated ones."""

import base64
import logging
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import simpy

from nodalong.core.actions import Action, Progress, Show, Status
from nodalong.core.clock import Clock
from nodalong.core.errors import InputError
from nodalong.core.rig import Robot
from nodalong.files.pictures import picture_as_jpeg
from nodalong.hardware.screen.page import PageView, ScreenPage
from nodalong.rigs.rig_file import RigFile, ScreenEntry
from nodalong.sim.faults import Fault
from nodalong.sim.people.touching import PlannedTouch, ScreenUser

log = logging.getLogger(__name__)

DISCONNECTED = "the screen is not connected"
THUMBNAIL = (200, 125)
_WATCH_S, _REOPEN_S = 0.5, 10.0


class Screen:
    """Carries out `Show`. The report that one can be seen has a thumbnail of its picture.

    It is out of reach during a `lost_screen` fault, and while no browser asks its `page` for news.
    """

    offers = ("Show",)

    def __init__(
        self,
        page: ScreenPage | None,
        users: Sequence[ScreenUser] = (),
        faults: Sequence[Fault] = (),
        reopen: Callable[[], None] = lambda: None,
    ) -> None:
        self._page, self._users, self._reopen = page, users, reopen
        self.url = page.url if page else ""
        self._faults = [fault for fault in faults if fault.kind == "lost_screen"]
        self._files: Mapping[str, Path] = {}
        self._lock = threading.RLock()
        self._shown: tuple[int, Show] | None = None
        self._view: PageView | None = None
        self._state: Status | None = None  # As last reported of what is shown.
        self._drawn = False

    def take_pictures(self, files: Mapping[str, Path]) -> None:
        self._files = files

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report = clock, report
        if self._page:
            self._page.show(PageView())  # A form that was left there must not stay.
        if self._page or self._faults:
            clock.process(self._watch())

    def perform(self, action_id: int, action: Action) -> None:
        assert isinstance(action, Show)
        with self._lock:
            self._finish("done")
            self._shown, self._state, self._drawn = (action_id, action), None, not self._page
            if self._page:
                self._view = self._view_of(action_id, action)
                self._page.show(self._view)
            if action == Show():
                self._finish("done")
            self._tell()
        for user in self._users:
            if touch := user.plan(action, self._clock.now):
                self._clock.process(self._simulated_touch(action_id, user, touch))

    def cancel(self, action_id: int) -> None:
        with self._lock:
            if self._shown and self._shown[0] == action_id:
                self.stop()

    def stop(self) -> None:
        with self._lock:
            self._finish("cancelled")
            if self._page and self._view:
                self._page.show(PageView(), instead_of=self._view)

    def _view_of(self, action_id: int, shown: Show) -> PageView:
        def touched(button: Any) -> None:
            if type(button) is not int or button not in range(len(shown.buttons)):
                raise InputError("There is no such button.")
            self._touch(action_id, button)

        def seen() -> None:
            with self._lock:
                self._drawn |= self._shown == (action_id, shown)
                self._tell()

        file = self._files.get(shown.picture)
        picture = partial(picture_as_jpeg, file) if file else None
        return PageView({"text": shown.text, "buttons": shown.buttons}, picture, seen, touched)

    def _simulated_touch(
        self, action_id: int, user: ScreenUser, touch: PlannedTouch
    ) -> Generator[simpy.Event, None, None]:
        yield self._clock.timeout(touch.time - self._clock.now)
        while self._shown and self._shown[0] == action_id:
            if user.can_touch(self._clock.now):
                self._touch(action_id, touch.button)
            yield self._clock.timeout(_WATCH_S)

    def _touch(self, action_id: int, button: int) -> None:
        with self._lock:
            if self._shown and self._shown[0] == action_id and not self._is_broken():
                self._finish("done", button)

    def _finish(self, status: Status, button: int | None = None) -> None:
        if self._shown:
            self._report(Progress(self._clock.stamp(), self._shown[0], status, result=button))
            self._shown = None

    def _is_broken(self) -> bool:
        return any(fault.covers(self._clock.now) for fault in self._faults)

    def _tell(self) -> None:
        """Report whether what is shown can be seen, if that has changed."""
        if self._shown is None:
            return
        (action_id, shown), now = self._shown, self._clock.stamp()
        if self._is_broken() or (self._page and not self._page.connected):
            if self._state != "pending":
                self._state = "pending"
                self._report(Progress(now, action_id, "pending", DISCONNECTED))
        elif self._drawn and self._state != "running":
            self._state = "running"
            self._report(Progress(now, action_id, "running", result=self._thumbnail(shown)))

    def _thumbnail(self, shown: Show) -> str | None:
        try:
            file = self._files[shown.picture]
            return base64.b64encode(picture_as_jpeg(file, THUMBNAIL)).decode()
        except (KeyError, InputError):  # The file has gone since the dialog was checked.
            return None

    def _watch(self) -> Generator[simpy.Event, None, None]:
        due, warned = _REOPEN_S, False
        while True:
            yield self._clock.timeout(_WATCH_S)
            with self._lock:
                self._tell()
                missed = self._page is not None and not self._page.connected
            if self._page and missed and self._shown and not warned:
                log.warning("%s. Open %s", DISCONNECTED.capitalize(), self._page.url)
            warned = missed and (warned or self._shown is not None)
            if missed and self._clock.now >= due:
                due = self._clock.now + _REOPEN_S
                self._reopen()


def page_of(entry: ScreenEntry) -> ScreenPage:
    from nodalong.hardware.screen.server import screen_page

    return screen_page(entry.host, entry.port)


def open_screen(rig: RigFile, robot: Robot, users: Sequence[ScreenUser]) -> Screen | None:
    """`robot` is the one that was opened for this rig, before anything has wrapped it."""
    if not rig.has_screen:
        return None
    if rig.screen is None:
        return Screen(None, users, rig.faults)
    page = page_of(rig.screen)
    if rig.screen.kind == "pepper":
        from nodalong.hardware.pepper import tablet
        from nodalong.hardware.pepper.robot import Pepper

        assert isinstance(robot, Pepper)
        if tablet.open_on_tablet(robot.link, page.url):
            robot.attach(partial(tablet.close_on_tablet, robot.link))
            reopen = partial(tablet.reopen_on_tablet, robot.link, page.url)
            return Screen(page, users, rig.faults, reopen)
    return Screen(page, users, rig.faults)


def page_between_trials(rig: RigFile | None) -> ScreenPage:
    """The page for consent and questionnaires. With no screen in the rig, it is on loopback."""
    entry = (rig and rig.screen) or ScreenEntry()
    page = page_of(entry)
    if rig and entry.kind == "pepper":
        from nodalong.hardware.pepper.link import PepperLink
        from nodalong.hardware.pepper.tablet import open_on_tablet

        link = PepperLink(str(rig.robot.url))
        try:
            open_on_tablet(link, page.url)
        finally:
            link.close()
    return page
