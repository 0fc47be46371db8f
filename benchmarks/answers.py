"""How often a question takes the right answer from real heads, and an answer that nobody gave.

    python -m benchmarks.answers DATA [--people set-aside|design] [--trials N] [--only NAME...]

Real tracks go through the interpreter and a dialog of one question with no retries, with a camera's
noise added. DATA holds `buhmap-head-gestures`, `courtroom-speakers`, `headset-gestures`,
`queue-waiting` and `triad-head-mocap`.
"""

import argparse
from collections import Counter
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.run import DialogRun
from nodalong.behaviors.interpreter import Interpreter
from nodalong.core.actions import Listen, Progress, Say
from nodalong.core.decisions import Cancel
from nodalong.core.handles import Encoder
from nodalong.core.percepts import Heard, VoiceActivity
from nodalong.core.seeds import stream
from nodalong.sim.pepper.speech import speech_duration
from training import real_heads as heads

TICKS, LONGEST = 30, 40.0
ASK = {"ask": "May I record you?", "retries": 0, "yes": {"end": "yes"}, "no": {"end": "no"}}
# With a greeting first, the robot has seen more of how the person moves.
DIALOGS = Dialog(steps=[ASK]), Dialog(steps=["Hello, and welcome to our laboratory.", ASK])
STORY = Dialog(steps=["Take the lift to the second floor, and turn left."] * 8)
REFUSALS = (
    "No",
    "No thanks",
    "No, I would rather not",
    "I don't think that's okay",
    "Please don't",
)
STRICT = Dialog(steps=[ASK | {"strict": True}])
WORDS_LAG, VOICE_LAG = 0.4, 0.3


class Result(NamedTuple):
    answer: str
    said: list[str]
    delay: float  # From the end of the first question.

    @property
    def checked(self) -> bool:
        return self.said.count(ASK["ask"]) > 1


class Visit:
    """One person before a robot that only speaks. They `respond` to each question that it puts."""

    def __init__(self, dialog, motion, rng, respond=None, rate=30):
        times = np.arange(0, LONGEST, 1 / rate)
        self.rows = heads.resting(times) if motion is None else heads.sampled(motion, times)
        self.sounds, self.vocabulary, self.rng = [], (), rng
        self._noise = heads.camera_noise(len(times), rate, rng)
        self._dialog, self._respond, self._rate = dialog, respond, rate
        self._said, self.asked, self._reports = [], [], {}

    def run(self) -> Result:
        interpreter, encoder, run = Interpreter(), Encoder(self._obey), None
        for tick in range(int(LONGEST * TICKS)):
            now = tick / TICKS
            due = [report for report in self._reports.values() if report.time <= now]
            encoder.update(now, [self._reports.pop(report.action_id) for report in due])
            percepts = [sound for sound in self.sounds if now - 1 / TICKS < sound.time <= now]
            frame, late = divmod(tick * self._rate, TICKS)
            if not late:
                shown = heads.faces_of(self.rows[frame : frame + 1], self._noise[frame])
                percepts += filter(None, shown)
            situation = interpreter.update(now, percepts)
            if not run and situation.partner and situation.partner.engaged:
                run = DialogRun(self._dialog, encoder, lambda step: None, seed=0)
            if run:
                run.update(situation)
                if run.outcome:
                    break
        return Result(run and run.outcome, self._said, now - min(self.asked, default=0))

    def _obey(self, order):
        if isinstance(order, Cancel):
            self._reports[order.action_id] = Progress(order.time, order.action_id, "cancelled")
            return
        action, end = order.action, order.time
        if isinstance(action, Listen):
            self.vocabulary = action.vocabulary
        if isinstance(action, Say):
            end += speech_duration(action)
            self._said.append(action.text)
            if action.text.endswith("?"):
                self.asked.append(end)
                if self._respond:
                    self._respond(self, end + self.rng.uniform(0, 0.8))
        self._reports[order.action_id] = Progress(end, order.action_id, "done")


def stretch(tracks, rng, seconds=LONGEST / 2):
    """Each person is as likely as any other, however much of them was recorded."""
    person = rng.choice(sorted({track.person for track in tracks}))
    own = [track for track in tracks if track.person == person]
    track = own[rng.integers(len(own))]
    start = rng.uniform(0, max(track.seconds - seconds, track.seconds / 3))
    return heads.cut(track.rows, start, start + seconds)


def playing(gesture, size=1.0, own=0.3):
    shown = gesture * [1, size, size, size, 1, 1, 1]

    def respond(visit, start):
        visit.rows = heads.with_gesture(visit.rows, shown, start, own)

    return respond


def refusing(words, talking, bob_deg, ears):
    """They say no with a real talker's head and lips, and with one bob more."""
    seconds = 0.25 + 0.06 * len(words)
    spoken = heads.sampled(talking, np.arange(0, seconds, 1 / TICKS))
    spoken[:, 2] += bob_deg * np.sin(np.pi * np.minimum(spoken[:, 0] / 0.35, 1)) ** 2

    def respond(visit, start):
        playing(spoken)(visit, start)
        end = start + seconds
        if ears == "transcribed":
            visit.sounds += [VoiceActivity(start, None, True), VoiceActivity(end, None, False)]
            visit.sounds.append(Heard(end + WORDS_LAG, None, words, 1.0, start, end))
        if ears == "spotted, with voice activity":  # As Pepper's, which is taken to be late.
            edges = (start + VOICE_LAG, True), (end + VOICE_LAG, False)
            visit.sounds += [VoiceActivity(time, None, speaking) for time, speaking in edges]
        if ears.startswith("spotted"):
            padded = f" {words.lower().replace(',', '')} "
            if found := [word for word in visit.vocabulary if f" {word} " in padded]:
                visit.sounds.append(Heard(end + WORDS_LAG, None, max(found, key=len)))

    return respond


def share(results, test):
    return f"{100 * sum(map(test, results)) / len(results):.1f}%"


def not_answering(sets, trials):
    for name in "talking", "talking, no lips", "conversation", "at_desk":
        rng = stream(0, name)
        results = [
            Visit(DIALOGS[i % 2], stretch(sets[name], rng), rng).run() for i in range(trials)
        ]
        print(
            f"{name}, {len({track.person for track in sets[name]})} people, {trials} questions: "
            f"taken {share(results, lambda r: r.answer in ('yes', 'no'))}, "
            f"checked {share(results, lambda r: r.checked)}"
        )


def answering(sets, trials):
    acted = [track for track in sets["acted"] if track.label in ("nod", "shake")]
    deep = [track for track in sets["headset"] if track.label == "nod"]
    for name, clips, before, size, rate in (
        ("BUHMAP", acted, None, 1, 30),
        ("BUHMAP", acted, None, 0.4, 15),
        ("BUHMAP", acted, "at_desk", 1, 30),
        ("BUHMAP", acted, "at_desk", 0.4, 15),
        ("BUHMAP", acted, "conversation", 0.4, 15),
        ("deep slow nods", deep, None, 1, 30),
        ("deep slow nods", deep, None, 0.4, 15),
    ):
        rng, results = stream(0, name), []
        for i in range(max(trials // 2, len(clips))):
            clip, motion = clips[i % len(clips)], stretch(sets[before], rng) if before else None
            result = Visit(
                DIALOGS[i % 2], motion, stream(i, name), playing(clip.rows, size), rate
            ).run()
            meant, opposite = ("yes", "no") if clip.label == "nod" else ("no", "yes")
            verdict = {meant: "right", opposite: "reversed"}.get(result.answer, "missed")
            results.append(result._replace(answer=verdict))
        counts = Counter(result.answer for result in results)
        print(
            f"{name} at {size} of the size and {rate} frames/s, {before or 'still'}: "
            f"{dict(counts)}, "
            f"right {share(results, lambda r: r.answer == 'right')}, "
            f"checked {share(results, lambda r: r.checked)}, "
            f"median reply {np.median([r.delay for r in results if r.answer == 'right']):.2f} s"
        )


def saying_no(sets, trials):
    kinds = "transcribed", "spotted, with voice activity", "spotted", "not heard"
    for strict, ears in product((False, True), kinds):
        rng, results = stream(0, "no"), []
        for i in range(trials):
            bob = rng.uniform(3, 8) * (i % 4 > 0)
            respond = refusing(rng.choice(REFUSALS), stretch(sets["talking"], rng), bob, ears)
            dialog = STRICT if strict else DIALOGS[i % 3 == 0]
            results.append(Visit(dialog, None, stream(i, "no"), respond).run())
        print(
            f"A spoken no, {ears}{', strict' * strict}: "
            f"yes {share(results, lambda r: r.answer == 'yes')}, "
            f"no {share(results, lambda r: r.answer == 'no')}, "
            f"checked {share(results, lambda r: r.checked)}"
        )


def answering_early(sets, trials):
    """Ears are deaf while the robot speaks, so a no over the question's end leaves only its bob."""

    def run(respond, number):
        def early(visit, _):
            respond(visit, visit.asked[-1] - visit.rng.uniform(0.2, 0.7))

        return Visit(DIALOGS[number % 3 == 0], None, stream(number, "early"), early).run()

    def say_no(visit, start):
        talking = stretch(sets["talking"], visit.rng)
        refusing("No", talking, visit.rng.uniform(3, 8), "not heard")(visit, start)

    results = [run(say_no, i) for i in range(trials)]
    print(f"A no over the question's end: yes {share(results, lambda r: r.answer == 'yes')}")
    nods = [track for track in sets["acted"] if track.label == "nod"]
    for size in 1, 0.4:
        results = [run(playing(clip.rows, size), i) for i, clip in enumerate(nods)]
        print(
            f"{len(nods)} real nods at {size} of the size, begun as early: "
            f"yes {share(results, lambda r: r.answer == 'yes')}, "
            f"checked {share(results, lambda r: r.checked)}"
        )


def consenting(sets, trials):
    for name in "talking", "talking, no lips", "conversation", "at_desk":
        rng = stream(0, name)
        results = [Visit(STRICT, stretch(sets[name], rng), rng).run() for _ in range(trials)]
        print(f"{name}, strict: yes {share(results, lambda r: r.answer == 'yes')}")
    nods = [track for track in sets["acted"] if track.label == "nod"]
    for size, rate in (1, 30), (0.4, 15):
        results = [
            Visit(STRICT, None, stream(i, "strict"), playing(clip.rows, size), rate).run()
            for i, clip in enumerate(nods)
        ]
        print(
            f"{len(nods)} real nods at {size} of the size and {rate} frames/s, strict:",
            f"yes {share(results, lambda r: r.answer == 'yes')}",
        )


def speaking_alone(sets, trials):
    """One short word, which real lips often hardly show."""
    rng, results = stream(0, "alone"), []
    for i in range(trials):
        word = ("yes", "no")[i % 2]
        respond = refusing(word, stretch(sets["talking"], rng), 0, "transcribed")
        result = Visit(DIALOGS[1], None, stream(i, "alone"), respond).run()
        results.append(result._replace(answer=result.answer == word))
    print(
        f"One word from someone alone: right {share(results, lambda r: r.answer)}, "
        f"checked {share(results, lambda r: r.checked)}"
    )


def interrupting(sets, trials):
    def apologies(result):
        return sum(line.startswith("Sorry") for line in result.said)

    for name in "at_desk", "conversation":
        rng = stream(0, name)
        visits = (Visit(STORY, stretch(sets[name], rng, LONGEST), rng) for _ in range(trials // 4))
        results = [visit.run() for visit in visits]
        minutes = sum(result.delay for result in results) / 60
        print(f"{name}: {sum(map(apologies, results)) / minutes:.2f} apologies a minute")
    shakes = [track for track in sets["acted"] if track.label == "shake"]
    for size in 1, 0.4:
        results = []
        for i, clip in enumerate(shakes):
            visit = Visit(Dialog(steps=STORY.steps[:3]), None, stream(i, "shake"))
            playing(clip.rows, size)(visit, 4.0)
            results.append(visit.run())
        print(
            f"A real shake at {size} of the size stops the robot:",
            share(results, lambda r: apologies(r) > 0),
        )


def load(data, set_aside):
    talking = [t for t in heads.labelled(data / "courtroom-speakers", "court") if t.seconds > 4]
    no_lips = heads.labelled(data / "courtroom-speakers", "court", "tracks-nodalong")
    waiting = heads.labelled(data / "queue-waiting", "queue")
    sets = {
        "talking": talking,
        "talking, no lips": [track for track in no_lips if track.seconds > 4],
        "conversation": heads.conversation(data),
        "at_desk": [track for track in waiting if track.label == "at_desk"],
        "acted": heads.packed(data / "buhmap-head-gestures", "buhmap"),
        "headset": heads.labelled(data / "headset-gestures", "headset"),
    }
    return {
        name: [track for track in tracks if heads.is_set_aside(track.person) == set_aside]
        for name, tracks in sets.items()
    }


MEASURES = {
    each.__name__: each
    for each in (
        not_answering,
        answering,
        saying_no,
        answering_early,
        consenting,
        speaking_alone,
        interrupting,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--people", choices=("set-aside", "design"), default="set-aside")
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    arguments = parser.parse_args()
    chosen = load(arguments.data, arguments.people == "set-aside")
    for measure in arguments.only:
        MEASURES[measure](chosen, arguments.trials)
