"""A simulated person: a body that sensors can see, and a listener who answers the robot."""

import math
from dataclasses import dataclass

from nodalong.core.geometry import Point, bearing, rotation_from
from nodalong.core.seeds import stream
from nodalong.core.skeleton import Joint
from nodalong.core.truth import TrueAct, TrueState
from nodalong.sim.figure import Posture
from nodalong.sim.people.appearance import Expression, Skin, draw_build, shown
from nodalong.sim.people.arms import LIFTS, ArmGesture
from nodalong.sim.people.carriage import Carriage
from nodalong.sim.people.footsteps import wrap
from nodalong.sim.people.gait import RATE, Walker
from nodalong.sim.people.head_and_face import HeadAndFace, PlannedMotion
from nodalong.sim.people.locomotion import Locomotion, Walk
from nodalong.sim.people.movements import GestureStyle, Mover
from nodalong.sim.people.phrasing import phrases_of
from nodalong.sim.people.populations import draw_traits
from nodalong.sim.people.reactions import Intention, Reactor, mentions
from nodalong.sim.people.routes import itinerary, way_out
from nodalong.sim.people.script import OnHearing, PersonScript, Response
from nodalong.sim.people.style import draw_style
from nodalong.sim.people.voice import draw_voice

# Guesses.
_MOOD_SPREAD = 0.25  # Of the logarithm of expressiveness, from trial to trial.
_SETTING_OFF = 0.5  # Seconds from the end of a prompt, at the least.


@dataclass(frozen=True, eq=False)
class _Act:
    act: TrueAct
    motion: PlannedMotion | ArmGesture


class SimulatedPerson:
    """A `Figure` and a `Listener`. `viewpoint` is the robot's face, which head angles refer to."""

    def __init__(self, script: PersonScript, seed: int, viewpoint: Point) -> None:
        self.name = script.name
        self.emotion = script.emotion
        self.viewpoint = viewpoint
        self._played = False
        self._script = script
        # `own` draws what a person keeps from one trial to the next.
        known = script.identity is not None
        own = stream(script.identity or 0, "identity") if known else stream(seed, "own", self.name)
        trial = self._trial = stream(seed, "person", self.name)

        self.build = draw_build(own)
        drawn = draw_traits(script.population, own)
        if script.motion:  # The recording has its own.
            drawn = drawn._replace(fidgeting=0.0, backchannel=0.0, smiling=0.0)
        self.traits = drawn._replace(**script.traits.model_dump(exclude_none=True))
        strength = self.traits.expressiveness * trial.lognormal(
            -(_MOOD_SPREAD**2) / 2, _MOOD_SPREAD
        )
        self.style = draw_style(self.emotion, strength, own, trial)
        self.skin = Skin(self.emotion, strength, own, trial)
        self._expression = Expression(self.emotion, strength, trial)

        self._itinerary = itinerary(script, viewpoint)
        walker = Walker(self.build.height, self.style, arm_imbalance=own.normal(0.0, 0.15))
        speaking = stream(seed, "voice", self.name)
        still = script.population == "still"
        self._pausing = None if still else stream(seed, "pauses", self.name)
        self.misheard = 0.0 if still and script.misheard is None else script.misheard
        self.voice = draw_voice(self.emotion, strength, self.build.masculinity, own, speaking)
        self._locomotion = Locomotion(
            walker,
            self._itinerary.start,
            self.traits.walking_speed,
            stream(seed, "steps", self.name),
        )
        # The eyes make up for most of a drooping neck. A guess.
        droop = 0.35 * (self.style.head_droop - math.radians(10))
        self.carriage = Carriage(
            self._locomotion, viewpoint, droop, trial, wanders=not script.motion
        )

        self._reactor = Reactor(script.reactions, self.emotion, self.traits, trial)
        recording = script.track(script.motion) if script.motion else None
        self.head = HeadAndFace(
            self.name, seed, self.traits, Mover(self.traits, trial), script.enters, recording
        )
        self._latest: tuple[TrueState, float] | None = None  # A state, and the lips' opening.
        self._deeds: list[_Act] = []
        self._replies: list[_Act] = []  # To the latest line, in case it is cut off.
        self.speech: list[TrueAct] = []  # What the person has said or is about to say.

        self._enters = math.inf if script.route == "absent" else script.enters
        self._gone = math.inf
        self._exit: Walk | None = None
        self._prompt: tuple[str, ...] = ()
        self._begin()

    @property
    def played(self) -> bool:
        """Then they still walk at the prompt, but keep still and answer only through `act`."""
        return self._played

    @played.setter
    def played(self, played: bool) -> None:
        if played and not self._played:
            self.head.keep_still(self._latest[0].time if self._latest else 0.0)
        self._played = played

    def present(self, time: float) -> bool:
        return self._enters <= time < self._gone

    def state(self, time: float) -> TrueState | None:
        """The head and the smile, or None while the person is out of the room."""
        if not self._enters <= time < self._gone:
            return None
        if self._latest and self._latest[0].time == time:
            return self._latest[0]
        frame = int(time * RATE + 1e-6)
        share = time * RATE - frame
        block = self.carriage.block(frame)
        head = block.heads[frame - block.first]
        if share > 1e-6:
            after = block.heads[frame - block.first + 1]
            head = [a + share * wrap(b - a) for a, b in zip(head, after, strict=True)]
        x, y, z, yaw, pitch, roll = head
        channels = [yaw, pitch, roll, self._expression.resting_smile, 0.0]
        self.head.add_to(channels, time)
        yaw, pitch, roll, smile, lips = channels
        state = TrueState(time, self.name, (x, y, z), yaw, pitch, roll, smile if smile < 1 else 1.0)
        self._latest = state, lips
        return state

    def lips(self, time: float) -> float:
        """How far speech has opened them, from 0 to 1."""
        return self._latest[1] if self.state(time) and self._latest else 0.0

    def posture(self, time: float) -> Posture | None:
        if (state := self.state(time)) is None:
            return None
        frame, share = divmod(time * RATE, 1)
        block = self.carriage.block(int(frame))
        before, after = block.joints[int(frame) - block.first :][:2]
        joints = before + share * (after - before)
        joints[Joint.Head] = state.position
        toward = rotation_from(*bearing(state.position, self.viewpoint), 0.0)
        head = toward @ rotation_from(state.yaw, state.pitch, state.roll)
        units = self._expression.face_units(time, state.smile, self.lips(time))
        recorded = shown(self.head.recorded_units(time))
        units |= {name: max(weight, units.get(name, 0.0)) for name, weight in recorded.items()}
        return Posture(joints, head, units, self.skin.temperatures(time))

    def acts(self, until: float) -> list[TrueAct]:
        """Everything begun by `until`, in order. Fidgeting is not an act."""
        acts = [deed.act for deed in self._deeds]
        for walk in self._locomotion.walks:
            acts.append(TrueAct(walk.start, self.name, "walk", walk.end))
            if walk is self._exit:
                acts.append(TrueAct(walk.start, self.name, "leave", walk.end))
            elif not self._itinerary.passes and self._itinerary.stays != 0:
                acts.append(TrueAct(walk.end, self.name, "arrive", walk.end))
        if self._itinerary.stop is None:
            acts.append(TrueAct(self._enters, self.name, "arrive", self._enters))
        done = (act for act in acts if act.time <= until and self.present(act.time))
        return sorted(done, key=lambda act: act.time)

    def hear(self, text: str, start: float, end: float) -> None:
        self._replies = []
        if not self._attending(start):
            return
        self.head.attend(start, end)
        if mentions(text, self._prompt):
            self._prompt = ()
            self._reactor.forget()
            self._set_off(end + max(self.traits.reaction_time, _SETTING_OFF))
        elif not self.played and (intention := self._reactor.hear(text, start, end)):
            self._replies = self._carry_out(intention)

    def hear_cut(self, time: float) -> None:
        """A line that breaks off gets no answer, unless the answer has begun."""
        if any(deed.act.time <= time for deed in self._replies):
            return
        for deed in self._replies:
            self._deeds.remove(deed)
            if isinstance(deed.motion, ArmGesture):
                self.carriage.arm_gestures.remove(deed.motion)
                self.carriage.replan()
            else:
                self.head.drop(deed.motion)
        self._replies = []
        self.speech = [deed.act for deed in self._deeds if deed.act.words]

    def see(self, gesture: str, start: float, end: float) -> None:
        attending = self._attending(start) and not self.played
        if attending and (intention := self._reactor.see(gesture, start, end)):
            self._carry_out(intention)

    def act(self, time: float, responses: tuple[Response, ...], words: str | None = None) -> None:
        """Do as the user says, plainly enough to show while walking, and then nothing else."""
        self.hear_cut(time)
        self._replies, self.played = [], True
        self._carry_out(Intention(time, responses, words, GestureStyle(emphasis=1.5)))

    def _begin(self) -> None:
        walks = self._script.walks
        if self._itinerary.stop is None:
            self._stay(self._script.enters)
        elif isinstance(walks, OnHearing):
            self._prompt = walks.hears
        else:
            self._set_off(self._script.enters + walks)
        for intention in self._reactor.unprompted():
            self._carry_out(intention)

    def _attending(self, time: float) -> bool:
        return self.present(time) and (self._exit is None or time < self._exit.start)

    def _set_off(self, time: float) -> None:
        leaving = self._exit.start if self._exit else None
        if self._itinerary.stop is None or (leaving is not None and leaving <= time):
            return
        self._locomotion.forget_after(time)
        self._exit = None
        walk = self._locomotion.walk_to(self._itinerary.stop, time)
        self._replan(walk)
        if self._itinerary.passes:
            self._gone = walk.end
        self._stay(walk.end)
        if leaving is not None:
            self._leave(leaving)

    def _stay(self, since: float) -> None:
        if self._itinerary.stays is not None:
            self._leave(since + self._itinerary.stays)

    def _leave(self, time: float) -> None:
        """Turn and walk out, once any walk under way is over."""
        if self._itinerary.passes or (self._exit and self._exit.start <= time):
            return
        self._locomotion.forget_after(time)
        if self._exit in self._locomotion.walks:
            return
        door = way_out(self._locomotion.last_stance, self.viewpoint)
        self._exit = self._locomotion.walk_to(door, time)
        self._gone = self._exit.end
        self._replan(self._exit)

    def _replan(self, walk: Walk) -> None:
        self.carriage.replan()
        self.head.attend(walk.start, walk.end)  # Someone who walks looks where they are going.
        self._latest = None

    def _carry_out(self, intention: Intention) -> list[_Act]:
        start, deeds = intention.start, []
        for kind in intention.responses:
            if kind in LIFTS:
                deeds.append(self._did(kind, start, self._lift_arm(kind, start, intention.manner)))
            elif kind not in ("leave", "nothing"):
                deeds.append(
                    self._did(kind, start, self.head.gesture(kind, start, intention.manner))
                )
        if intention.play:
            track = self._script.track(intention.play)
            deeds.append(self._did("play", start, self.head.play(track, start)))
        for words, pause in phrases_of(intention.words or "", self._pausing):
            end = start + (self.voice.duration(words) if words else 0.0)
            if words:
                deeds.append(self._did("say", start, self.head.speak(start, end), words))
            start = end + pause
        if "leave" in intention.responses:
            self._leave(max((deed.act.end for deed in deeds), default=start))
        self._latest = None
        return deeds

    def _lift_arm(self, kind: str, start: float, manner: GestureStyle) -> ArmGesture:
        gesture = ArmGesture.drawn(kind, start, manner, self.traits.gesture_speed, self._trial)
        self.carriage.arm_gestures.append(gesture)
        self.carriage.replan()
        return gesture

    def _did(
        self, kind: str, start: float, motion: PlannedMotion | ArmGesture, words: str = ""
    ) -> _Act:
        deed = _Act(TrueAct(start, self.name, kind, motion.end, words), motion)
        self._deeds.append(deed)
        if words:
            self.speech.append(deed.act)
        return deed
