"""The rig of each of a study's trials, and the model that judges on it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from nodalong.core.errors import InputError
from nodalong.learning.sources.study import baseline_in
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.emotion import Recogniser
from nodalong.perception.recognisers import load_recogniser
from nodalong.rigs.building import build
from nodalong.rigs.detectors import require_detected
from nodalong.rigs.devices import require_suited
from nodalong.rigs.participant import conversing
from nodalong.rigs.rig_file import Fidelity, RigFile, World
from nodalong.runtime.setup import Setup
from nodalong.studies.study import Study

MODEL_COPY = "judge.npz"  # A rehearsal's copy of the study's model.
_LISTENS = re.compile("ears|words|microphone|voice")


class StudyRig:
    """Builds the rig of each trial.

    With no rig in the study, everything is simulated, in real time only if `paced`.
    That rig then has the `taught` models as its detectors.
    """

    def __init__(
        self,
        study: Study,
        *,
        seed: int | None = None,
        fidelity: Fidelity = "percepts",
        paced: bool = False,
        taught: tuple[str, ...] = (),
    ) -> None:
        spec, folder = study.spec, study.folder.path
        self.seed = spec.seed if seed is None else seed
        self._spec, self._fidelity, self._paced = spec, fidelity, paced
        self._rig, self.simulated, self._taught = study.rig, study.simulated, taught
        if study.rig:
            for dialog in study.dialogs.values():
                require_suited(dialog, study.rig)
            require_detected(spec.settings, study.rig)
        self._dialogs = list(study.dialogs.values())
        self._named: Recogniser[Any] | None = None
        if spec.model:
            path = folder / (MODEL_COPY if study.ledger.rehearsal else spec.model)
            self._named = load_recogniser(path)

    def build(self, seed: int, world: World, baseline: Path | None) -> Setup:
        """`world` is what simulated sensors see."""
        return build(
            self._rig or self._simulated_rig(world),
            seed=seed,
            appraiser=self._appraiser(baseline),
            keep_media=None
            if self._spec.record.media and self.simulated
            else self._spec.record.media,
            people=world.people,
            aloud=not self.simulated,
            paced=self._paced,
            language=self._dialogs[0].language,
        )

    def check(self, setup: Setup) -> None:
        if setup.real_people == self.simulated:
            raise InputError("the rig's own sensors see simulated people, which a study refuses")

    def rates(self, setup: Setup) -> dict[str, float]:
        """Of the sensors that watch. One that listens may rightly measure nobody."""
        kinds = {name: entry.kind for name, entry in self._rig.sensors.items()} if self._rig else {}
        watching = (s for s in setup.sensors if not _LISTENS.search(kinds.get(s.name, s.name)))
        return {sensor.name: sensor.rate for sensor in watching if sensor.rate}

    def _simulated_rig(self, world: World) -> RigFile:
        if self._taught:
            world = replace(world, sensors=[*dict.fromkeys([*world.sensors, "kinect"])])
        rig = conversing(world, self._dialogs).rig(self._fidelity)
        return rig.model_copy(update={"detectors": self._taught})

    def _appraiser(self, baseline: Path | None) -> EmotionEstimator | None:
        if not self._spec.infers_emotion:
            return None
        return EmotionEstimator(self._named, baseline_in(baseline).motion if baseline else None)
