"""All of perception in order: decode a sample, tell whose it is, and appraise their emotion."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nodalong.core.geometry import Camera
from nodalong.core.percepts import Body, EmotionScores, Face, Observation, Percept
from nodalong.core.samples import AudioBlock, ColorFrame, Sample, SkeletonFrame, ThermalFrame
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.recognisers import default_pose
from nodalong.perception.tracking import PersonTracker, head_of

if TYPE_CHECKING:
    from nodalong.perception.camera import CameraDecoder
    from nodalong.perception.speech.live import SpeechDecoder
    from nodalong.perception.thermal.decoder import ThermalDecoder
    from nodalong.perception.voice.decoder import VoiceDecoder

_IN_VIEW_S = 2.0  # How long ago someone may have been seen to be taken for a speaker.
_RECENT_S = 0.15  # How old a face from a colour image may be to guide the thermal decoder.


class Perception:
    """Turns readings into observations.

    For one thread at a time. Models for the `cameras` and `microphones` are loaded ahead of use.
    Without an `appraiser`, no emotion is inferred, and none that a sensor reports is passed on.
    Keep `robot_speaking` and `robot_line` up to date, so that the robot's own voice is ignored.
    With `real_people`, a model that was fitted to simulated ones is used only if it was named.
    """

    def __init__(
        self,
        appraiser: EmotionEstimator | None = None,
        cameras: Collection[str] = (),
        microphones: Collection[str] = (),
        speech: SpeechDecoder | None = None,
        *,
        real_people: bool = True,
    ) -> None:
        self._real_people = real_people
        self.robot_speaking, self.robot_line = False, ""
        self._speech = speech
        self._appraiser = appraiser
        self._tracker = PersonTracker()
        self._face_decoders: dict[str, CameraDecoder] = {}
        self._thermal_decoders: dict[str, ThermalDecoder] = {}
        self._voice_decoders: dict[str, VoiceDecoder] = {}
        self._sightings: dict[str, list[Percept]] = {}  # Each sensor's last of anybody.
        self._faces: list[tuple[Face, Camera]] = []
        self.model_hashes = appraiser.model_hashes(faces=bool(cameras)) if appraiser else {}
        self.model_hashes |= speech.model_hashes if speech else {}
        for name in cameras:
            self.model_hashes |= self._face_decoder(name).model_hashes
        if appraiser:
            for name in microphones:
                self.model_hashes |= self._voice_decoder(name, appraiser).model_hashes

    def observe(self, reading: Sample | Observation) -> Observation:
        percepts = reading.percepts if isinstance(reading, Observation) else self._decode(reading)
        joined = self._tracker.join(reading.sensor, reading.time, percepts)
        if type(reading) is ColorFrame:
            steadied = self._face_decoder(reading.sensor).steadied
            joined = [steadied(each) if type(each) is Face else each for each in joined]
        if appraiser := self._appraiser:
            if joined:
                self._sightings[reading.sensor] = joined
            if type(reading) is ColorFrame:
                joined += appraiser.expressions(reading, joined)
                if appraiser.uses_depth:
                    heads = self._face_decoder(reading.sensor).heads(reading)
                    appraiser.see_heads(reading, heads, joined)
            elif type(reading) is AudioBlock:
                decoder = self._voice_decoder(reading.sensor, appraiser)
                joined += self._spoken(decoder.decode(reading, self.robot_speaking), reading.time)
            elif percepts and not joined:  # A sensor that judges voices, and sees nobody.
                joined += self._spoken(percepts, reading.time)
            joined += appraiser.observe(reading.time, joined)
        elif EmotionScores in map(type, joined):
            joined = [percept for percept in joined if type(percept) is not EmotionScores]
        if self._speech and type(reading) is AudioBlock:
            joined += self._speech.decode(reading, self.robot_line if self.robot_speaking else None)
        return Observation(reading.sensor, reading.time, tuple(joined))

    def _decode(self, sample: Sample) -> Sequence[Percept]:
        if isinstance(sample, SkeletonFrame):
            return [Body(sample.time, body.track, body.joints) for body in sample.skeletons]
        if isinstance(sample, ColorFrame):
            faces = self._face_decoder(sample.sensor).decode(sample)
            self._faces = [(face, sample.camera) for face in faces]
            return faces
        if not isinstance(sample, ThermalFrame):
            return ()
        recent = [seen for seen in self._faces if abs(sample.time - seen[0].time) < _RECENT_S]
        return self._thermal_decoder(sample.sensor).decode(sample, recent)

    def _spoken(self, percepts: Sequence[Percept], time: float) -> list[EmotionScores]:
        """A microphone cannot tell who spoke, so it is taken to be the nearest person."""
        heard = [p for p in percepts if type(p) is EmotionScores and p.modality == "voice"]
        speaker = self._nearest(time) if heard else None
        return [] if speaker is None else [replace(each, person=speaker) for each in heard]

    def _nearest(self, time: float) -> int | None:
        distances = {
            percept.person: math.hypot(*head[:2])
            for percepts in self._sightings.values()
            for percept in percepts
            if time - percept.time < _IN_VIEW_S and (head := head_of(percept))
        }
        return min(distances, key=distances.__getitem__, default=None)

    def _face_decoder(self, sensor: str) -> CameraDecoder:
        if sensor not in self._face_decoders:
            from nodalong.perception.camera import CameraDecoder

            named = self._appraiser.panel.pose if self._appraiser else None
            pose = named or (None if self._real_people else default_pose())
            self._face_decoders[sensor] = CameraDecoder(pose, named=named is not None)
        return self._face_decoders[sensor]

    def _voice_decoder(self, sensor: str, appraiser: EmotionEstimator) -> VoiceDecoder:
        if sensor not in self._voice_decoders:
            from nodalong.perception.voice.decoder import VoiceDecoder

            self._voice_decoders[sensor] = VoiceDecoder(appraiser.panel.voice)
        return self._voice_decoders[sensor]

    def _thermal_decoder(self, sensor: str) -> ThermalDecoder:
        if sensor not in self._thermal_decoders:
            from nodalong.perception.thermal.decoder import ThermalDecoder

            self._thermal_decoders[sensor] = ThermalDecoder()
        return self._thermal_decoders[sensor]
