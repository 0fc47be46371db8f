"""One participant's visit, as the small steps that an operator takes. Nothing here prompts."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from nodalong.core.errors import DeviceError, InputError, NodalongError, choice
from nodalong.core.seeds import stream
from nodalong.records.dates import now
from nodalong.records.recording.reader import Recording
from nodalong.records.study.audit import audited, checksum_of
from nodalong.records.study.entries import Answers, Participant, Pause, Slot, Take
from nodalong.records.study.facts import CRASHED, FactCollector, facts_in
from nodalong.runtime.engine import DEVICE_FAILURES
from nodalong.runtime.loop import Watcher, run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.setup import Setup
from nodalong.studies.forms import Forms, Given, answered, completed, merged
from nodalong.studies.progress import (
    VisitProgress,
    closing_due,
    lacks_report,
    no_row,
    progress_of,
    remaining,
    report_due,
)
from nodalong.studies.simulated import SimulatedParticipant
from nodalong.studies.study import Study
from nodalong.studies.study_rig import StudyRig
from nodalong.studies.wizard import SimulatedWizard

log = logging.getLogger(__name__)

INTERRUPTIONS = (*DEVICE_FAILURES, "stopped", CRASHED)  # None of these is the person's doing.
TRIAL_MB = {False: 8, True: 120}  # A trial of 35 s at most, by whether raw media is kept.


@contextmanager
def visiting(
    study: Study, person: str, rigging: StudyRig, amend: str | None = None, wait: bool = False
) -> Iterator["Visit"]:
    """Hold the participant against other processes, and take up their visit where it stands."""
    folder = study.folder
    study.require_worded()
    with folder.lock_person(folder.id_of(person), wait):
        participant = _included(study, person)
        with folder.lock():
            _settle_kind(study, rigging.simulated)
            study.adopt(amend)
        yield Visit(study, participant, rigging)


def _included(study: Study, person: str) -> Participant:
    if (participant := study.folder.participant(person)).excluded:
        raise InputError(f"{participant.id} is excluded ({participant.excluded})")
    return participant


def _settle_kind(study: Study, simulated: bool) -> None:
    ledger = study.folder.ledger()
    if ledger.simulated == simulated:
        return
    if ledger.rehearsal:
        raise InputError(f"{study.folder.path} is a rehearsal, and never takes real people")
    has_data = study.has_takes
    if has_data and simulated:
        raise InputError(
            f"{study.folder.path} holds trials of real people, and this rig is simulated. "
            "Use `nodalong study rehearse`, which keeps the two apart."
        )
    if has_data:
        log.info("This is a real rig, so the simulated trials so far no longer count")
    ledger.simulated = simulated
    study.folder.save_ledger(ledger)


class Visit:
    """Takes one participant through their trials.

    Call it from one thread, except for `stop`, `pause`, `progress` and `setup`. `setup` is the rig
    of the trial under way, with its inbox, or None between trials.
    """

    def __init__(self, study: Study, participant: Participant, rigging: StudyRig) -> None:
        self.study, self.participant, self.simulated = study, participant, rigging.simulated
        self.setup: Setup | None = None
        self.folder = study.folder.takes_folder(participant.id, self.simulated)
        self.log = study.folder.log(participant.id, self.simulated)
        self.slots = study.slots_of(participant, self.log)
        if not any(slot.kind == "trial" for slot in self.slots):
            raise InputError(no_row(participant))
        self._rigging, self._saving = rigging, threading.Lock()
        self._stand_in = SimulatedParticipant(study, rigging.seed, participant.id)
        for take in self.log.takes:
            if take.facts is None:
                self._recover(take)

    def next_slot(self) -> Slot | None:
        return next(iter(remaining(self.slots, self.log)), None)

    def progress(self) -> VisitProgress:
        """This is also the completeness check."""
        return progress_of(self.study, audited(self.participant, self.log, self.folder, False))

    def run_next(self, watchers: Sequence[Watcher] = ()) -> Take:
        """Run and record the next trial. A take that comes back `dropped` leaves it still to do."""
        if (slot := self.next_slot()) is None:
            raise InputError(f"{self.participant.id} has done every trial")
        _included(self.study, self.participant.id)  # A roster may have changed their consent.
        self.study.require_same_files()
        self._check_disk()
        take = self._new_take(slot)
        plan = self._plan(take)
        setup = self._build(take, plan)
        take.rates = self._rigging.rates(setup)
        if not (plan.dialog.steps or watchers or setup.real_people):
            watchers = [SimulatedWizard(setup, plan.dialog)]
        tally = FactCollector(setup.tick_rate, take.rates)
        self._begin(take, setup)
        try:
            self.setup = setup
            run_trial(setup, plan, self.folder / take.file_name, [tally, *watchers])
        except BaseException as error:
            with suppress(DeviceError):  # With a full disk, the next visit will notice instead.
                self._recover(take, str(error) if isinstance(error, NodalongError) else "")
            raise
        finally:
            self.setup = None
        take.close(tally.facts())
        self._after(take)
        return take

    def stop(self, reason: str = "") -> None:
        """End the trial under way, if there is one. It is then still to do."""
        if setup := self.setup:
            setup.ask_to_stop(reason)

    def pause(self, reason: str = "") -> None:
        """Note a break, which lasts until the next trial starts."""
        self.stop(reason or "the operator paused")
        if not self.paused:
            self.log.pauses.append(Pause(now(), reason))
            self._save()

    @property
    def paused(self) -> bool:
        return self.log.paused

    def redo(self, slot: str | int, reason: str) -> Slot:
        """Have a trial done again. Its recording stays, and is left out of the results."""
        found = self._drop(slot, reason, "redone")
        self.log.waived.pop(found.name, None)
        self._save()
        return found

    def skip(self, slot: str | int, reason: str) -> Slot:
        """Give a trial up, or leave one that was done out of the results."""
        found = self._drop(slot, reason, "excluded")
        self.log.waived[found.name] = reason
        self._save()
        return found

    def awaiting_report(self) -> Take | None:
        """The latest take, if its self-report is still to be given."""
        return report_due(self.study, self.log)

    def report(self, answers: Given, trial: int | None = None, partial: bool = False) -> Answers:
        """Store the self-report of the latest trial, or of the numbered one.

        With `partial`, it is stored although items are unanswered, and those can be given later.
        """
        numbered = (take for take in self.log.trials if take.slot.number == trial)
        take = self.awaiting_report() if trial is None else next(numbered, None)
        if take is None or not lacks_report(self.study, take):
            raise InputError("that trial is not waiting for a self-report")
        forms = self.study.spec.forms.after_trial
        given = merged(forms, take.answers, answers)
        take.answers, take.unanswered = (
            answered(forms, given) if partial else (completed(forms, given), [])
        )
        self._save()
        return take.answers

    def awaiting_closing(self) -> Forms:
        """The closing forms, once every trial is done and until they are answered."""
        return closing_due(self.study, self.slots, self.log)

    def close(self, answers: Given) -> Answers:
        """Store the answers to the closing forms."""
        if not self.awaiting_closing():
            raise InputError("no closing questionnaire is waiting")
        forms = self.study.spec.forms.after_visit
        self.log.answers = completed(forms, merged(forms, self.log.answers, answers))
        self.log.unanswered = []
        self._save()
        return self.log.answers

    def stand_in_answers(self) -> None:
        """On a simulated rig, have the simulated person fill in whatever is waiting."""
        if not self.simulated:
            return
        forms, stand_in = self.study.spec.forms, self._stand_in
        take = self.log.takes[-1] if self.log.takes else None
        unasked = take and take.kept and take.slot.kind == "trial" and take.answers is None
        if take and forms.after_trial and (unasked or self.awaiting_report()):
            given = stand_in.self_report(take.slot, self._seed(take))
            take.answers, take.unanswered = answered(forms.after_trial, given)
            self._save()
        closed = self.log.answers is not None and not self.log.unanswered
        if forms.after_visit and not (closed or self.next_slot()):
            given = stand_in.closing_answers(self.slots[-1])
            self.log.answers, self.log.unanswered = answered(forms.after_visit, given)
            self._save()

    def _new_take(self, slot: Slot) -> Take:
        attempt = 1 + max((t.attempt for t in self._takes_of(slot)), default=0)
        void = [*INTERRUPTIONS, *self.study.spec.repeat_after]
        take = Take(slot, attempt, self.study.design.number, now(), {}, void)
        take.simulated_model = bool(self.study.model_warning)
        while (self.folder / take.file_name).exists():  # As after a log was restored from a backup.
            take.attempt += 1
        return take

    def _takes_of(self, slot: Slot) -> list[Take]:
        return [take for take in self.log.takes if take.slot.name == slot.name]

    def _tries(self, take: Take) -> int:
        """Earlier takes that ran to an end, so that a crash changes no later seed."""
        earlier = (t for t in self._takes_of(take.slot) if t.attempt < take.attempt)
        return sum(t.facts is not None and t.facts.outcome != CRASHED for t in earlier)

    def _seed(self, take: Take) -> int:
        names = self.participant.id, take.slot.name, str(self._tries(take))
        return int(stream(self._rigging.seed, *names).integers(2**31))

    def _plan(self, take: Take) -> Plan:
        slot = take.slot
        labels = {"participant": self.participant.id, "trial": slot.name}
        labels |= {"condition": slot.condition, "instructed": slot.instructed}
        return self.study.plan(slot, self._seed(take), {k: v for k, v in labels.items() if v})

    def _build(self, take: Take, plan: Plan) -> Setup:
        unlucky = bool(self.study.ledger.rehearsal) and not self._tries(take)
        world = self._stand_in.world(plan, take.slot, unlucky)
        neutral = self.log.baseline if take.slot.kind == "trial" else None
        baseline = self.folder / neutral.file_name if neutral else None
        return self._rigging.build(plan.seed, world, baseline)

    def _after(self, take: Take) -> None:
        spec = self.study.spec
        if take.kept:
            take.checksum = checksum_of(self.folder / take.file_name)
        outcomes = [t.facts.outcome for t in self._takes_of(take.slot) if t.facts]
        # An operator mends a device that fails. In a rehearsal nobody does.
        counted = (*spec.repeat_after, *DEVICE_FAILURES * bool(self.study.ledger.rehearsal))
        spoiled = [outcome for outcome in outcomes if outcome in counted]
        if outcomes[-1] in counted and len(spoiled) >= spec.attempts:
            self.log.waived[take.slot.name] = f"{len(spoiled)} takes were spoiled"
        self._save()
        self.study.accept_noticed_files(only_written=True)

    def _recover(self, take: Take, cause: str = "") -> None:
        try:
            take.close(facts_in(Recording(self.folder / take.file_name), take.rates))
        except InputError:
            take.close(FactCollector(1, {}).facts())
        if cause and take.dropped:
            take.dropped = cause.replace(str(self.folder / take.file_name), "the disk")
        self._after(take)

    def _drop(self, named: str | int, reason: str, verb: str) -> Slot:
        if not reason.strip():
            raise InputError("give a reason, which the report will show")
        slots = {slot.name: slot for slot in self.slots}
        typed = str(named).strip()
        typed = f"trial-{int(typed):02}" if typed.isdecimal() else typed
        slot = slots[choice("trial", f"{typed}-01" if f"{typed}-01" in slots else typed, slots)]
        kept = [take for take in self._takes_of(slot) if take.kept]
        if verb == "redone" and not kept and slot.name not in self.log.waived:
            raise InputError(f"{slot.name} has not been done yet")
        for take in kept:
            take.dropped = f"{verb}: {reason.strip()}"
        return slot

    def _begin(self, take: Take, setup: Setup) -> None:
        """The take is on disk before its recording, so that a crash leaves no file unaccounted."""
        with ExitStack() as undo:
            undo.callback(setup.release)
            self._rigging.check(setup)
            if self.paused:
                self.log.pauses[-1].end = now()
            self.log.slots = self.slots
            self.log.takes.append(take)
            undo.callback(self.log.takes.pop)
            self._save()
            undo.pop_all()

    def _check_disk(self) -> None:
        free, needed = self.study.folder.free_bytes() / 1e6, TRIAL_MB[self.study.spec.record.media]
        if free < needed:
            raise DeviceError(
                f"the disk is full: {self.study.folder.path} has {free:.1f} MB free, and a trial "
                f"needs up to {needed} MB. Free some space, then run again to go on from here."
            )

    def _save(self) -> None:
        with self._saving:
            self.study.folder.save_log(self.participant.id, self.simulated, self.log)
