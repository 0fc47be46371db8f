"""An open study: its folder, its design as it stands, and what each participant is to do."""

from functools import cached_property
from pathlib import Path
from typing import Any

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.survey import needs_free_speech
from nodalong.behaviors.dialog.variables import addresses_party
from nodalong.core.errors import DamagedFileError, InputError
from nodalong.core.seeds import stream
from nodalong.files.models import load_model
from nodalong.files.strict import spelled
from nodalong.files.yaml import validated
from nodalong.records.dates import now
from nodalong.records.study.entries import Design, Ledger, Participant, Slot, VisitLog
from nodalong.records.study.folder import StudyFolder
from nodalong.rigs.rig_file import SENSOR_KINDS, RigFile
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.sim.people.script import PersonScript
from nodalong.studies.design import add_schedule, changes, orders_of, read_design, rig_of
from nodalong.studies.forms import Forms, asked
from nodalong.studies.materials import listed_files, noticed_files, rig_files, written_files
from nodalong.studies.schedules.schedule import JOINER
from nodalong.studies.speech_privacy import SpeechUse
from nodalong.studies.study_file import Condition, StudyFile

NEUTRAL = Condition(emotion="neutral")


class Study:
    """An open study. `changes` are the ways in which the file differs from the design last adopted.

    A rehearsal is frozen: it goes by its stored design, and its study file is only a copy. Stored
    dialogs never lead to code, so it is lent its source's `dialogs` to run Python behaviours.
    """

    def __init__(self, path: Path | str, dialogs: dict[str, Dialog] | None = None) -> None:
        self.folder = StudyFolder(path)
        self.ledger = self.folder.ledger()
        self.damage: list[str] = []
        self.designs = self.folder.designs(self.damage)
        if self.ledger.rehearsal and self.designs:
            self.design = self.designs[-1]
            self.spec = validated(self.design.study, StudyFile, str(self.folder.path))
        else:
            self.spec, self.design, dialogs = read_design(self.folder.file)
        self.dialogs = dialogs or {
            name: validated(data, Dialog, name) for name, data in self.design.dialogs.items()
        }
        self.changes = self._changes_since(self.designs, self.ledger)
        if self.designs and not self.changes:
            adopted = self.designs[-1]
            self.design.orders, self.design.notes = adopted.orders, adopted.notes
            self.design.group_orders, self.design.sizes = adopted.group_orders, adopted.sizes
            self.design.number = adopted.number
        else:
            add_schedule(self.design, self.spec, self.designs[-1].sizes if self.designs else [])
        self.conditions, self.groups = self.spec.all_conditions(), self.spec.all_groups()
        self.levels = self.spec.cell_levels()

    @cached_property
    def orders(self) -> dict[str, list[list[str]]]:
        """Each row's conditions, by stratum and place."""
        return orders_of(self.design, self.spec, bool(self.ledger.rehearsal))

    @property
    def cast(self) -> tuple[PersonScript, ...]:
        """The simulated participant and any others, where the user has scripted them."""
        return self.spec.rehearsal.cast or (self.rig.people if self.rig else ())

    @cached_property
    def hears_all_speech(self) -> bool:
        """As against only listed words, and only while the robot waits for an answer."""
        if any(map(needs_free_speech, self.dialogs.values())):
            return True
        if rig := self.rig:
            kinds = {sensor.kind for sensor in rig.sensors.values()}
            others = kinds - SENSOR_KINDS.keys() or "bridge" in kinds  # Another lab's may listen.
            spotting = kinds & {"pepper-words", "simulated-ears"}
            return bool(rig.recogniser or (others and not spotting))
        return bool(self.spec.rehearsal.free_speech)

    def group_of(self, order: list[str]) -> str:
        """The between levels of someone who has these conditions."""
        levels = self.levels.get(order[0], {}) if order else {}
        return JOINER.join(levels[factor] for factor in self.spec.between if factor in levels)

    def forms(self, moment: str, *whose: str) -> Forms:
        """The forms to show at enrolment, after_trial or after_visit, in this occasion's order."""
        rng = stream(self.spec.seed, "items", moment, *whose)
        return tuple(form.in_order(rng) for form in asked(getattr(self.spec.forms, moment)))

    def enrolment_forms(self) -> Forms:
        return self.forms("enrolment", str(self.folder.ledger().issued))

    def require_worded(self) -> None:
        """Real people are never shown a form that lacks its wording."""
        for form in (form for _, forms in self.spec.forms for form in asked(forms)):
            if form.unworded and not self.simulated:
                raise InputError(
                    f"the form {form.title} lacks the wording of {', '.join(form.unworded[:5])}. "
                    "Paste it into a copy, which `nodalong study form` writes.",
                    on_page=f"The questionnaire “{form.title}” still lacks its wording. Paste it "
                    "into a copy of the form, which `nodalong study form` writes in a terminal.",
                )

    @cached_property
    def rig(self) -> RigFile | None:
        return rig_of(self.spec, self.folder.path)

    @property
    def speech(self) -> SpeechUse:
        return SpeechUse.of(self.spec, self.dialogs.values(), self.rig)

    @property
    def consent(self) -> str:
        """The study's own wording, and then what becomes of the person's words."""
        return f"{self.spec.consent} {self.spec.speech_consent or self.speech.consent}".strip()

    @property
    def simulated(self) -> bool:
        """Whether a trial run now would see simulated people."""
        sensors = self.rig.sensors.values() if self.rig else ()
        return self.rig is None or (bool(sensors) and all(s.simulated for s in sensors))

    def visits(self) -> list[tuple[Participant, VisitLog]]:
        """Everyone enrolled, with the takes that count: the real ones, after any real rig."""
        simulated = self.folder.ledger().simulated
        return [(p, self.folder.log(p.id, simulated)) for p in self.folder.participants()]

    def adopt(self, amendment: str | None) -> None:
        """Record the design before it is used. Once there is data, a change needs a reason."""
        designs = self.folder.designs()
        if self.design.number:
            self.accept_noticed_files()
            return
        if not amendment and self.needs_amendment:
            raise self._unrecorded(self.changed)
        if designs and not self._changes_since(designs, self.folder.ledger()):
            # Another process has just done it.
            self.design.number = designs[-1].number
        else:
            self.design.number = designs[-1].number + 1 if designs else 1
            self.design.adopted_at, self.design.changes = now(), self.changes
            self.design.reason = amendment or "changed before any data" * bool(designs)
            self.folder.save_design(self.design)
        self.accept_noticed_files()
        self.designs, self.changes = self.folder.designs(), []

    def accept_noticed_files(self, only_written: bool = False) -> None:
        """After a take, `only_written` accepts what a behaviour wrote itself, such as its log."""
        if self.ledger.rehearsal or not ((noticed := self._noticed()) or self.ledger.noticed):
            return
        with self.folder.lock():
            ledger, written = self.folder.ledger(), written_files()
            if only_written:
                noticed |= {n: h for n, h in ledger.noticed.items() if Path(n).name not in written}
            if ledger.noticed != noticed:
                ledger.noticed = noticed
                self.folder.save_ledger(ledger)

    def require_same_files(self) -> None:
        """Behaviours read their files afresh in each trial, so an edit counts within a visit."""
        if self.ledger.rehearsal:
            return
        if (ledger := self.folder.ledger()).noticed:
            written_files().clear()
        listed = listed_files(self.spec, self.folder.path)
        changed = [name for name, digest in listed.items() if self.design.files.get(name) != digest]
        if changed := changed + self._noticed_changes(ledger):
            raise self._unrecorded(f"files: {', '.join(changed)}")

    def _unrecorded(self, changed: str) -> InputError:
        return InputError(
            f"{self.folder.file} has changed since trials were recorded ({changed}). "
            'Undo the change, or record it with --amend "the reason".',
            on_page=f"The design has changed since trials were recorded ({changed}). Undo the "
            "change, or fill in “Reason for the change” on the Live page, and press Record.",
        )

    def _noticed(self) -> dict[str, str]:
        if self.ledger.rehearsal:
            return {}
        found = noticed_files(self.spec, self.dialogs.values(), self.folder.path)
        found |= rig_files(self.rig, self.folder.path) if self.rig else {}
        return {name: digest for name, digest in found.items() if name not in self.design.files}

    def _noticed_changes(self, ledger: Ledger) -> list[str]:
        noticed = self._noticed() | self.design.files if ledger.noticed else {}
        return [name for name, digest in ledger.noticed.items() if noticed.get(name) != digest]

    def _changes_since(self, designs: list[Design], ledger: Ledger) -> list[str]:
        if not designs:
            return []
        named = [
            f"{name}, which a behaviour or the rig names" for name in self._noticed_changes(ledger)
        ]
        return changes(designs[-1], self.design) + named

    @property
    def has_takes(self) -> bool:
        try:
            return any(log.takes for _, log in self.visits())
        except DamagedFileError:
            return True

    @property
    def needs_amendment(self) -> bool:
        return bool(self.changes) and self.has_takes

    @cached_property
    def has_simulated_model(self) -> bool:
        """Whether the study names a model that was fitted to simulated people."""
        if self.ledger.rehearsal or not self.spec.model:
            return False
        return not load_model(self.folder.path / self.spec.model).card.real_data

    @property
    def model_warning(self) -> str:
        if not self.has_simulated_model or self.simulated:
            return ""
        return f"{self.spec.model} was fitted to simulated people, and will judge real ones."

    @property
    def changed(self) -> str:
        """The first few changes, in a line."""
        more = len(self.changes) - 3
        return "; ".join(self.changes[:3]) + f"; and {more} more" * (more > 0)

    def order_of(self, participant: Participant) -> list[str]:
        """Empty if the design no longer has their row."""
        orders = self.orders.get(participant.stratum, [])
        return orders[participant.place - 1] if participant.place <= len(orders) else []

    def slots(self, order: list[str]) -> list[Slot]:
        """A whole visit. Practice is neutral, and as silent as the first trial."""
        spec, size = self.spec, len(self.conditions) // len(self.groups)
        group = self.group_of(order)
        responds = not isinstance(spec.protocol, WalkUp) or spec.protocol.respond
        practice = [
            Slot("practice", number + 1, group, 0, "neutral", responds and not spec.collect_only)
            for number in range(spec.practice)
        ]
        trials = [
            Slot(
                "trial",
                index + 1,
                name,
                index // size + 1,
                self.conditions[name].emotion or "",
                responds and index >= spec.collect_only,
            )
            for index, name in enumerate(order)
        ]
        return practice + [Slot("baseline", 1, group, 0, "neutral")] * spec.baseline + trials

    def slots_of(self, participant: Participant, log: VisitLog) -> list[Slot]:
        """A visit that has begun keeps its order, whatever becomes of the design."""
        return log.slots or self.slots(self.order_of(participant))

    def condition(self, slot: Slot) -> Condition:
        if slot.kind != "trial":  # They practise with their own group's robot.
            group = self.groups.get(slot.condition, NEUTRAL)
            return group.model_copy(update={"emotion": "neutral", "induction": None})
        if slot.condition not in self.conditions:
            raise InputError(
                f"{slot.name} is in the condition {slot.condition!r}, which {self.folder.file} "
                "no longer has. Put it back until the visits that have begun are over."
            )
        return self.conditions[slot.condition]

    def plan(self, slot: Slot, seed: int, labels: dict[str, str]) -> Plan:
        spec, condition = self.spec, self.condition(slot)
        protocol = spec.protocol
        if isinstance(protocol, WalkUp):
            update: dict[str, Any] = {"respond": slot.responds}
            update |= {} if condition.prompt is None else {"prompt": condition.prompt}
            protocol = protocol.model_copy(update=update)
        dialog = self.dialogs[condition.dialog or spec.dialog]
        given = spec.settings.variables | condition.variables
        variables = {spelled(key, dialog.variables): value for key, value in given.items()}
        manner = spec.settings.manner.amended(condition.manner)
        settings = spec.settings.model_copy(
            update={"transcripts": spec.keeps_transcripts, "variables": variables, "manner": manner}
        )
        if settings.interpreter.largest_party is None and not addresses_party(dialog):
            # An experimenter who stands by must not take the place of a participant who leaves.
            alone = settings.interpreter.model_copy(update={"largest_party": 1})
            settings = settings.model_copy(update={"interpreter": alone})
        return Plan(dialog, protocol, settings, seed, labels)
