"""What `doctor` asks of a Pepper, and the facts about it that go into its report."""

import statistics
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.gestures.animations import AnimationScript
from nodalong.behaviors.gestures.library import gesture
from nodalong.core.actions import Progress
from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError, unknown_name
from nodalong.core.profile import RobotProfile
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.motors import temperatures
from nodalong.hardware.pepper.naoqi import language_name
from nodalong.hardware.pepper.robot import Pepper
from nodalong.rigs.doctor.check import Check, failed, judged

_LOW_BATTERY, _FLAT_BATTERY = 30, 10
_QUIET_PERCENT = 20
_SLOW_TRIP_S = 0.04
_WARM, _SLOW_MOTION, _JERKY_MOTION = 65.0, 25.0, 10.0  # °C, and two rates a second. Guesses.
_CABLE = "Use a cable and not Wi-Fi."


class PepperCheckup:
    """Asks a robot about itself, and watches it nod once while the sensors load the link.

    `facts` has the figures behind the checks.
    """

    def __init__(self, robot: Pepper) -> None:
        self.facts: dict[str, Any] = {}
        self._robot, self._link = robot, robot.link
        self._reports: list[Progress] = []

    def before(self, dialog: Dialog, listens: bool) -> Iterator[Check]:
        link, health = self._link, self._link.health()
        self.facts["health"] = health
        yield Check("robot", "ok", f"NAOqi {health.version or 'of unknown version'} at {link.url}")
        yield clock_check("robot clock", health.round_trip_s, link.clock_offset is not None)
        if (charge := health.battery_percent) is not None:
            low, flat = charge < _LOW_BATTERY, charge < _FLAT_BATTERY
            yield judged("battery", f"{charge}%", "Charge the robot.", warn=low, fail=flat)
        if (volume := health.volume_percent) is not None:
            quiet, remedy = volume < _QUIET_PERCENT, "Turn it up on the robot's web page."
            yield judged("volume", f"{volume}%", remedy, warn=quiet, fail=volume == 0)
        yield _language("speech", dialog.language, health.speaks)
        if listens:
            yield _language("word recognition", dialog.language, health.understands)
        for script in dialog.gestures.values():
            if isinstance(script, AnimationScript) and script.installed:
                yield self._installed(script.installed)

    def start(self, clock: Clock) -> None:
        self._robot.start(clock, self._reports.append)
        self._robot.perform(1, gesture("nod", profile=self._robot.profile))

    def after(self) -> Iterator[Check]:
        rate, delays = self._robot.joints.pace()
        delay, worst = statistics.median(delays), max(delays)
        self.facts["motion"] = {"rate": rate, "median_delay_s": delay, "longest_delay_s": worst}
        found = f"{rate:.0f} calls a second, answered in {1000 * delay:.0f} ms"
        yield judged("motion", found, _CABLE, warn=rate < _SLOW_MOTION, fail=rate < _JERKY_MOTION)
        if reasons := [report.reason for report in self._reports if report.status == "failed"]:
            yield failed("motors", reasons[0], "Check the robot and its network.")
        with suppress(DeviceError):
            yield self._temperatures()

    def _temperatures(self) -> Check:
        celsius = self.facts["temperatures"] = temperatures(self._link, self._robot.profile)
        if not celsius:
            return Check(
                "temperatures", "warn", "the robot tells none", "Let it rest now and then."
            )
        hottest = sorted(celsius, key=celsius.__getitem__, reverse=True)
        found = ", ".join(f"{name} {celsius[name]:.0f} °C" for name in hottest[:3])
        remedy = "Let it rest before the next trial."
        return judged(
            "temperatures", f"the hottest: {found}", remedy, warn=celsius[hottest[0]] > _WARM
        )

    def _installed(self, name: str) -> Check:
        if (there := self._link.ask("ALBehaviorManager.isBehaviorInstalled", name)) is None:
            found = f"this robot cannot play installed animations, such as {name}"
            return Check("animation", "fail", found, "Use the animation's .qianim file instead.")
        if there:
            return Check("animation", "ok", f"{name} is installed")
        others = self._link.ask("ALBehaviorManager.getInstalledBehaviors") or ()
        hint = str(unknown_name("animation", name, others)).partition(" Choose from")[0]
        return failed("animation", hint, "Install it with Choregraphe, or name another.")


def survey(url: str, profile: RobotProfile) -> dict[str, Any]:
    """What the robot offers. It changes nothing, so it works even on one that is too hot."""
    with closing(PepperLink(url)) as link:
        return {
            "health": link.health(),
            "temperatures": temperatures(link, profile),
            "services": link.signatures(),
        }


def clock_check(name: str, round_trip: float, tells_time: bool = True) -> Check:
    """The offset is taken out of every reading, so only its uncertainty matters."""
    matched = f"offset corrected to within {500 * round_trip:.1f} ms"
    found = f"{matched if tells_time else 'offset unknown'}, round trip {1000 * round_trip:.1f} ms"
    return judged(name, found, _CABLE, warn=round_trip > _SLOW_TRIP_S)


def _language(name: str, code: str, installed: list[str] | None) -> Check:
    wanted = language_name(code)
    if installed is None:
        return Check(name, "warn", "the robot lists no languages", "Try the dialog beforehand.")
    if wanted in installed:
        return Check(name, "ok", f"the robot has {wanted}, the dialog's language")
    found = f"the dialog is in {wanted}, and the robot has {', '.join(installed) or 'none'}"
    return Check(name, "fail", found, f"Install {wanted}, or change the dialog's `language`.")
