"""Commands in a seeded random order, some of them killed, against a plain model of the study."""

import os
import random
import shutil
import sys
from contextlib import suppress

import pytest

import nodalong
from nodalong import InputError
from nodalong.records.study.folder import StudyFolder

_CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "shutil.move"}
_OWN_FILES = ("exports/trials.csv", "exports/elan/notes.txt", "report/report.html", "P01-P90/a.txt")


class Killer:
    """Copies the study just before its nth change on the disk, which is what a kill would leave."""

    def __init__(self):
        self.folder, self.left = None, -1
        sys.addaudithook(self._see)

    def _see(self, event, _):
        if self.left >= 0 and event in _CHANGES:
            self.left -= 1
            if self.left < 0:
                shutil.copytree(self.folder, self.folder.with_name("killed"))

    def run(self, folder, command, after):
        """Whether the command got to its end."""
        self.folder, self.left = folder, after
        try:
            command()
        finally:
            self.left = -1
        if killed := (copy := folder.with_name("killed")).exists():
            shutil.rmtree(folder)
            copy.rename(folder)
        return not killed


@pytest.fixture(scope="module")
def killer():
    return Killer()


class Lab:
    """Each person's one answer is a word that nobody else gives."""

    def __init__(self, folder, rng):
        self.folder, self.rng, self.roster = folder, rng, []
        self.people, self.withdrawn, self.own, self.trials = {}, set(), {}, {}
        self.words = (f"word{n}x" for n in range(1000))
        self.column = rng.choice(["code", "name", "room"])

    def stored(self):
        return {p.id: p for p in StudyFolder(self.folder).participants()}

    def enrol(self, attempt):
        self._admit(attempt, [word := next(self.words)], lambda: self._enrol(word))

    def _enrol(self, word):
        nodalong.enroll(self.folder, {"word": word}, consent=True)

    def load(self, attempt):
        self.roster += [next(self.words) for _ in range(2)]
        rows = (f"who{n},{word}" for n, word in enumerate(self.roster))
        (path := self.folder.with_name("r.csv")).write_text(
            "\n".join([f"{self.column},word", *rows])
        )
        new = [w for w in self.roster if w not in self.withdrawn | set(self.people.values())]
        self._admit(attempt, new, lambda: nodalong.import_roster(self.folder, path, consent=True))

    def _admit(self, attempt, words, command):
        finished = attempt(command)
        added = {k: p.answers["word"] for k, p in self.stored().items() if k not in self.people}
        assert list(added.values()) == words or not (finished or added)
        assert not added.keys() & self.trials.keys()
        self.people |= added
        self.trials |= {person: {} for person in added}

    def run(self, attempt):
        person = self.rng.choice(list(self.people))

        def command():
            with nodalong.open_visit(self.folder, person) as visit:
                nodalong.run_visit(visit, 1)

        attempt(command)
        self.trials[person] = self._takes(person) | self.trials[person]

    def _takes(self, person):
        study = StudyFolder(self.folder)
        takes, names = study.takes_folder(person, True), study.log(person, True).trials
        return {take.file_name: (takes / take.file_name).read_bytes() for take in names}

    def export(self, attempt):
        if attempt(lambda: nodalong.export_study(self.folder, jobs=1)):
            table = next(self.folder.glob("exports/participants.csv")).read_text()
            assert all(word in table for word in self.people.values())

    def report(self, attempt):
        attempt(lambda: nodalong.report_study(self.folder, jobs=1))

    def withdraw(self, attempt):
        person = self.rng.choice(list(self.people))
        if not attempt(lambda: nodalong.withdraw(self.folder, person)):
            with suppress(InputError):  # It may have been as good as finished.
                nodalong.withdraw(self.folder, person)
        self.withdrawn.add(self.people.pop(person))

    def write(self, _):
        path = self.folder / self.rng.choice(_OWN_FILES)
        path.parent.mkdir(parents=True, exist_ok=True)
        self.own[path] = os.urandom(4).hex()
        path.write_text(self.own[path])

    def check(self):
        assert {k: p.answers["word"] for k, p in self.stored().items()} == self.people
        assert {path: path.read_text() for path in self.own} == self.own
        assert all(self._takes(person) == self.trials[person] for person in self.people)
        status = nodalong.study_status(self.folder)
        assert (status.withdrawn, status.damage) == (len(self.withdrawn), [])
        everything = b"".join(p.read_bytes() for p in self.folder.rglob("*") if p.is_file())
        assert not [word for word in self.withdrawn if word.encode() in everything]


@pytest.mark.parametrize("seed", range(int(os.environ.get("NODALONG_INTERLEAVINGS", "4"))))
def test_nothing_is_lost_or_revived(design, killer, seed):
    (design() / "hi.yaml").write_text("steps: [Hi.]")
    changes = {"protocol": "conversation", "collect_only": 0, "dialog": "hi.yaml"}
    folder = design(**changes, participants=90, forms={"enrolment": [{"items": {"word": "?"}}]})
    lab = Lab(folder, rng := random.Random(seed))
    for _ in range(30):
        steps = [lab.enrol, lab.load, lab.export, lab.report, lab.write]
        step = rng.choice(steps + [lab.run, lab.run, lab.withdraw, lab.withdraw] * bool(lab.people))
        step(lambda command: killer.run(folder, command, rng.choice([-1, rng.randrange(30)])))
        lab.check()
