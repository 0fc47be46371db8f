"""Speaking aloud through the computer's own voice, in place of a robot's silent one."""

import html
import logging
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator

import simpy

from nodalong.core.actions import Action, Progress, Say, Status
from nodalong.core.clock import Clock
from nodalong.core.rig import Robot

log = logging.getLogger(__name__)

_WORDS_A_MINUTE = 165
_POLL_S = 0.02
_WINDOWS_SCRIPT = (
    "[Console]::InputEncoding = [Text.Encoding]::UTF8; Add-Type -AssemblyName System.Speech; "
    "(New-Object System.Speech.Synthesis.SpeechSynthesizer).Speak([Console]::In.ReadToEnd())"
)
_SSML = '<break time="{}ms"/>', "<emphasis>{}</emphasis>"
_MARKS = {"say": ("[[slnc {}]]", "[[emph +]]{}"), "powershell": (",", "{}")}


def _bracketless(text: str) -> str:
    return text.replace("[", "(").replace("]", ")")


def _escaped(text: str) -> str:
    return html.escape(_bracketless(text), quote=False)


def system_voice() -> str | None:
    """The program that speaks on this machine, if there is one."""
    names = {"darwin": ["say"], "win32": ["powershell"]}.get(sys.platform, ["espeak-ng", "espeak"])
    return next(filter(shutil.which, names), None)


class VoicedRobot:
    """Speech goes to `program`, and all else to the robot. If it fails, the robot takes over."""

    def __init__(self, robot: Robot, program: str) -> None:
        self.profile, self.body = robot.profile, robot.body
        self._robot = robot
        self._program = program
        self._lines: dict[int, Say] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._mute = False

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report = clock, report
        self._robot.start(clock, report)

    def perform(self, action_id: int, action: Action) -> None:
        if not isinstance(action, Say) or self._mute:
            self._robot.perform(action_id, action)
            return
        self._lines[action_id] = action
        if len(self._lines) == 1:
            self._speak_next()

    def cancel(self, action_id: int) -> None:
        if action_id in self._lines:
            self._finish(action_id, "cancelled")
        else:
            self._robot.cancel(action_id)

    def stop(self) -> None:
        for action_id in list(reversed(self._lines)):
            self.cancel(action_id)
        self._robot.stop()

    def _speak_next(self) -> None:
        action_id, line = next(iter(self._lines.items()))
        with tempfile.TemporaryFile() as text:
            text.write(self._script(line).encode())  # It is never an argument.
            text.seek(0)
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(self._command(line), stdin=text, stdout=quiet, stderr=quiet)
        self._process = process
        self._report(Progress(self._clock.now, action_id, "running"))
        self._clock.process(self._await(action_id, process))

    def _script(self, line: Say) -> str:
        """The text loses the brackets that would make it a command."""
        if not (line.pauses or line.emphasis):
            return _bracketless(line.text)
        marks = _MARKS.get(self._program, _SSML)
        return line.with_marks(_escaped if marks is _SSML else _bracketless, *marks)

    def _command(self, line: Say) -> list[str]:
        rate = str(round(_WORDS_A_MINUTE * line.speed))
        if self._program == "say":
            return ["say", "-r", rate]
        if self._program == "powershell":
            return ["powershell", "-NoProfile", "-Command", _WINDOWS_SCRIPT]
        pitch = str(min(round(50 * line.pitch**2), 99))
        voice = ["-v", line.language.lower(), "-s", rate, "-p", pitch]
        return [self._program, "--stdin", *voice, *["-m"] * bool(line.pauses or line.emphasis)]

    def _await(
        self, action_id: int, process: "subprocess.Popen[bytes]"
    ) -> Generator[simpy.Event, None, None]:
        began = self._clock.now
        while process.poll() is None:
            yield self._clock.timeout(_POLL_S)
        if action_id not in self._lines:
            return
        # Without a sound card, espeak ends at once and reports success.
        hasty = self._clock.now - began < len(self._lines[action_id].text) / 100
        if process.returncode or hasty:
            self._fall_silent()
        else:
            self._finish(action_id, "done")

    def _fall_silent(self) -> None:
        log.warning("%s cannot speak here, so the robot's lines are only printed", self._program)
        self._mute = True
        for action_id, line in self._lines.items():
            self._robot.perform(action_id, line)
        self._lines.clear()

    def _finish(self, action_id: int, status: Status) -> None:
        speaking = action_id == next(iter(self._lines))
        del self._lines[action_id]
        if speaking and self._process:
            self._process.kill()
            self._process.wait()
        self._report(Progress(self._clock.now, action_id, status))
        if speaking and self._lines:
            self._speak_next()
