"""The operator's desk: one trial at a time in real time, for a study or a folder of recordings.

A participant is held only while something is done, so the command line can be used meanwhile.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from nodalong.api.live import RunConfiguration, plan_for
from nodalong.api.study import open_study, open_visit
from nodalong.console.session import Session
from nodalong.console.visit_state import standing, version_of
from nodalong.core.errors import InputError
from nodalong.files.atomic import require_writable
from nodalong.records.recording.naming import next_recording
from nodalong.records.study.folder import STUDY_FILE, StudyFolder, is_study
from nodalong.rigs.participant import conversing
from nodalong.rigs.rig_file import Fidelity, RigFile, World, rig_from
from nodalong.runtime.loop import run_trial
from nodalong.runtime.transcript import why_it_ended
from nodalong.studies.visit import Visit


class StaleError(InputError):
    """The operator acted on a page that was out of date."""

    def __str__(self) -> str:
        return "Nothing was done, since this page was out of date. Look again, then go on."


def _require_version(seen: str, current: str) -> None:
    if seen and seen != current:
        raise StaleError


@dataclass(frozen=True)
class RunOptions:
    """As for `run`. With no rig, robot or camera, it is the walk-up with everything simulated."""

    dialog: Path | str | None = None
    rig: RigFile | Path | str | None = None
    robot: str | None = None
    camera: int | Path | str | None = None
    protocol: str | None = None
    settings: Path | str | None = None
    model: Path | str | None = None
    seed: int = 0
    keep_media: bool = False

    @property
    def rigless(self) -> bool:
        return self.rig is None and self.robot is None and self.camera is None

    def arrangement(self) -> RunConfiguration:
        protocol = self.protocol or ("walk-up" if self.rigless and not self.dialog else None)
        plan = plan_for(self.dialog, protocol or "conversation", self.settings, self.seed)
        given = conversing(World([]), [plan.dialog]).rig() if self.rigless else self.rig
        rig = rig_from(given, self.robot, self.camera)
        rig = rig.showing(plan.dialog) if self.rig is None else rig
        return RunConfiguration(plan, rig, None, self.model, aloud=not rig.has_simulated_sensors)


class Desk:
    """Starts and stops trials for an operator.

    Any thread may call it. `session` is the trial under way, or else the last one.
    """

    def __init__(self, folder: Path | str, options: RunOptions | None = None) -> None:
        folder = Path(folder)
        self.folder = (folder.parent if folder.name == STUDY_FILE else folder).resolve()
        if not self.folder.is_dir() and folder.name == STUDY_FILE:
            raise InputError(f"there is no {folder}. Make a study with `nodalong study init`.")
        self.options = options or RunOptions()
        if is_study(self.folder) and self.options != RunOptions():
            raise InputError(f"{folder} is a study, so its {STUDY_FILE} says what is run, and how")
        self.arrangement = None if is_study(self.folder) else self.options.arrangement()
        if not self.folder.is_dir():
            require_writable(self.folder)
            self.folder.mkdir(parents=True)
        self._session: Session | None = None
        self._turn, self._closed, self._runs = threading.RLock(), False, 0

    @property
    def session(self) -> Session | None:
        """A withdrawal, which another process may make, takes the person's last trial with it."""
        last = self._session
        if last and last.state == "over" and last.participant and not self.knows(last.participant):
            return None
        return last

    def knows(self, participant: str) -> bool:
        return StudyFolder(self.folder).has(participant.upper())

    @property
    def busy(self) -> bool:
        return self._session is not None and self._session.state != "over"

    def rested_s(self, participant: str) -> float | None:
        """Since this person's trial ended, if it was the last one here."""
        last = self.session
        if last and last.participant == participant and last.ended_at is not None:
            return time.monotonic() - last.ended_at
        return None

    def start(
        self,
        participant: str = "",
        *,
        fidelity: Fidelity = "percepts",
        played: bool = False,
        version: str = "",
    ) -> Session:
        """Begin the next trial and return at once. `fidelity` is for when no rig was named.

        With the `version` of the visit that the operator saw, it refuses if that has changed.
        """
        with self._turn:
            self._require_idle()
            if self._closed:
                raise InputError("the desk is closing")
            if self.arrangement:
                self.arrangement = self.options.arrangement()  # Its files may have been edited.
                return self._start_run(self.arrangement, fidelity, played)
            return self._start_take(participant, fidelity, played, version)

    def stop(self, reason: str = "") -> None:
        """End the trial under way, if there is one. In a study it is then still to do."""
        with self._turn:  # So that a stop just after a start is not lost.
            if self.session and self.busy:
                self.session.stop(reason)

    def pause(self, participant: str, reason: str = "") -> None:
        """Stop any trial, and note a break until the next one starts."""
        self.stop(reason or "the operator paused")
        if self.session:
            self.session.wait()
        with self.visit(participant) as visit:
            visit.pause(reason)

    @contextmanager
    def visit(
        self, participant: str, amend: str | None = None, version: str = ""
    ) -> Iterator[Visit]:
        """For answers, a redo, a skip or an amendment, between this person's trials."""
        with self._turn:
            if self.session and self.session.participant == participant.upper():
                self._require_idle()
            if amend and version:  # Opening the visit would already record it.
                _require_version(version, standing(self.folder, participant).version)
            with open_visit(self.folder, participant, amend=amend) as visit:
                _require_version(version, version_of(visit.study, visit.log))
                yield visit

    def close(self, reason: str = "") -> None:
        """Stop any trial, and wait until it is saved and the robot is released."""
        self._closed = True
        self.stop(reason)
        if self.session:
            self.session.wait()

    def _require_idle(self) -> None:
        if self.session and self.busy:
            raise InputError(f"{self.session.title} is still running. Stop it, or let it end.")

    def _start_take(
        self, participant: str, fidelity: Fidelity, played: bool, version: str
    ) -> Session:
        paced = not open_study(self.folder).simulated  # The session paces a simulation.
        with ExitStack() as stack:
            visit = stack.enter_context(
                open_visit(self.folder, participant, paced=paced, fidelity=fidelity)
            )
            _require_version(version, version_of(visit.study, visit.log))
            person = visit.participant.id
            if (slot := visit.next_slot()) is None:
                raise InputError(f"{person} has done every trial")
            title = " · ".join(filter(None, (person, slot.name, slot.condition)))
            session = self._session = Session(title, visit.study.plan(slot, 0, {}), person, played)
            held = stack.pop_all()

        def work(session: Session) -> tuple[Path, str]:
            with held:
                take = visit.run_next([session.watcher(lambda: visit.setup)])
            return visit.folder / take.file_name, take.result

        session.begin(work)
        return session

    def _start_run(self, given: RunConfiguration, fidelity: Fidelity, played: bool) -> Session:
        """Each run has the next seed, so that a simulated visitor is someone new."""
        plan = replace(given.plan, seed=given.plan.seed + self._runs)
        rig = given.rig.model_copy(update={"fidelity": fidelity} if self.options.rigless else {})
        arrangement = replace(given, plan=plan, rig=rig)
        recording = next_recording(self.folder, "run")

        def work(session: Session) -> tuple[Path, str]:
            setup = arrangement.open(self.options.keep_media, paced=not rig.has_simulated_sensors)
            outcome = run_trial(setup, plan, recording, [session.watcher(lambda: setup)])
            words = outcome.name.replace("_", " "), why_it_ended(outcome)
            return recording, ": ".join(filter(None, words))

        self._runs += 1
        session = self._session = Session(recording.stem, plan, played=played)
        session.begin(work)
        return session
