"""One run of a scenario."""

import dataclasses
from contextlib import ExitStack
from pathlib import Path

import msgspec

from nodalong.core.truth import TrueAct
from nodalong.files.models import is_taught
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.pipeline import Perception
from nodalong.perception.recognisers import default_gait, load_recogniser
from nodalong.records.recording.reader import Recording
from nodalong.records.recording.writer import Recorder
from nodalong.rigs.building import build
from nodalong.rigs.detectors import with_model
from nodalong.rigs.rig_file import Fidelity
from nodalong.runtime.loop import Watcher, run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.replay import compare
from nodalong.runtime.settings import amended
from nodalong.runtime.trial_recorder import plan_of
from nodalong.scenarios.history import History
from nodalong.scenarios.scenario import Scenario
from nodalong.sim.pepper.robot import SimulatedPepper

_LONGEST_RUN_S = 600.0  # Unless the scenario says otherwise. A dialog that loops must still end.
_BEFORE_S, _AFTER_S = 12.0, 6.0


class Failure(msgspec.Struct, frozen=True):
    expectation: str
    problem: str
    timeline: list[str]
    time_s: float


class Run(msgspec.Struct, frozen=True):
    seed: int
    outcome: str
    simulated_s: float
    failures: list[Failure]
    latencies: list[float]
    paths: set[str]


def run_scenario(
    scenario: Scenario, seed: int, fidelity: Fidelity, recording: Path | None = None
) -> Run:
    history = History()
    if scenario.recording:
        _replay(scenario, Recording(scenario.recording), history, recording)
    else:
        _simulate(scenario, seed, fidelity, recording, history)
    failures = []
    for expectation in scenario.file.expect:
        if breach := expectation.breach(history):
            near = (
                line
                for line in history.timeline()
                if -_BEFORE_S <= line.time - breach.time <= _AFTER_S
            )
            failures.append(
                Failure(str(expectation), breach.problem, list(map(str, near)), breach.time)
            )
    ending = history.outcome
    return Run(seed, ending.name, ending.time, failures, history.reply_latencies(), history.paths)


def _simulate(
    scenario: Scenario, seed: int, fidelity: Fidelity, recording: Path | None, history: History
) -> None:
    assert scenario.dialog is not None
    file, world = scenario.file, scenario.file.world(scenario.dialog)
    settings = file.settings
    if "longest_trial_s" not in settings.model_fields_set:
        settings = settings.model_copy(update={"longest_trial_s": _LONGEST_RUN_S})
    appraiser, judged = None, {"kinect", "microphone"} & set(world.sensors)
    if scenario.model and is_taught(scenario.model) and not file.sensors:
        world = dataclasses.replace(world, sensors=[*dict.fromkeys([*world.sensors, "kinect"])])
    rig, model = with_model(world.rig(fidelity), scenario.model)
    if model or judged:
        appraiser = EmotionEstimator(load_recogniser(Path(model)) if model else default_gait())
    plan = Plan(scenario.dialog, file.protocol, settings, seed)
    run_trial(build(rig, seed=seed, appraiser=appraiser, paced=False), plan, recording, [history])


def _replay(scenario: Scenario, recording: Recording, history: History, out: Path | None) -> None:
    plan = plan_of(recording, scenario.dialog)
    plan = dataclasses.replace(plan, settings=amended(plan.settings, scenario.file.settings))
    perception = (
        Perception(EmotionEstimator(load_recogniser(scenario.model))) if scenario.model else None
    )
    robot = SimulatedPepper(profile=recording.header.profile)
    with ExitStack() as stack:
        watchers: list[Watcher] = [history]
        if out:
            header = msgspec.structs.replace(
                recording.header,
                dialog=plan.dialog.model_dump(mode="json"),
                settings=plan.settings.model_dump(mode="json"),
                media=False,
                cue_ends=True,
                attributions=True,
            )
            watchers.append(stack.enter_context(Recorder(out, header)).write)
        compare(recording, plan, robot, perception, watchers=watchers)
    history.acts += recording.items(TrueAct)
