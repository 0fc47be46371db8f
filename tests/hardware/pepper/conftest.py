import io
import json
import queue
import subprocess
import sys
import threading
from time import monotonic

import pytest

from nodalong.core.clock import RealTimeClock
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.robot import Pepper
from nodalong.sim.faults import Fault
from nodalong.sim.standin.room import Room
from nodalong.sim.standin.server import StandIn

PATIENCE_S = 20


@pytest.fixture(autouse=True)
def needs_qi():
    pytest.importorskip("qi")


@pytest.fixture
def until():
    """Wait for a state of the stand-in, which has no event to wait on."""

    def wait(condition):
        deadline = monotonic() + PATIENCE_S
        while not condition():
            assert monotonic() < deadline
            threading.Event().wait(0.005)

    return wait


@pytest.fixture
def serve():
    """Start a stand-in in this process, with nobody in front of it unless `people` are given."""
    served = []

    def start(people=(), faults=(), **options):
        log = io.StringIO()
        standin = StandIn(
            Room(people, faults=[Fault(**each) for each in faults]), log=log, **options
        )
        standin.calls = lambda: [json.loads(line) for line in log.getvalue().split("\n")[:-1]]
        served.append(standin)
        return standin

    yield start
    for standin in served:
        standin.close()


@pytest.fixture
def standin(serve):
    return serve()


@pytest.fixture
def command():
    """Start `nodalong standin` as a process of its own."""
    started = []

    def start(*arguments):
        words = [sys.executable, "-m", "nodalong", "standin", "--port", "0", *map(str, arguments)]
        started.append(process := subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        process.url = process.stdout.readline().strip()
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


class Driver:
    """A started robot, and all that it and its sensors have reported."""

    def __init__(self, url, *profile):
        self.robot = Pepper(PepperLink(url), *profile)
        self.clock, self.reports = RealTimeClock(), []
        self._changed = threading.Condition()
        self.robot.start(self.clock, self._note)

    def _note(self, progress):
        with self._changed:
            self.reports.append(progress)
            self._changed.notify_all()

    def statuses(self, action_id):
        return [report.status for report in self.reports if report.action_id == action_id]

    def end_of(self, action_id):
        def end():
            ours = (report for report in self.reports if report.action_id == action_id)
            return next((report for report in ours if report.status != "running"), None)

        with self._changed:
            return self._changed.wait_for(end, PATIENCE_S)

    def do(self, action_id, action):
        self.robot.perform(action_id, action)
        return self.end_of(action_id)

    def sense(self, sensor, kind=object):
        """Start a sensor, and return the function that gives its next reading of that kind."""
        readings = queue.SimpleQueue()
        sensor.start(self.clock, lambda each: isinstance(each, kind) and readings.put(each))
        return lambda: readings.get(timeout=PATIENCE_S)


@pytest.fixture
def drive(serve, command):
    """It asks for the stand-ins' fixtures so that robots are stopped before those are."""
    drivers = []

    def start(url, *profile):
        drivers.append(Driver(url, *profile))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.robot.stop()


@pytest.fixture
def driver(standin, drive):
    return drive(standin.url)
