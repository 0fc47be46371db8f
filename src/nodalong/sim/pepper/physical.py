"""qibullet's Pepper under pybullet's physics, stepped by the rig's clock.

Only the URDF is used. SoftBank's meshes are never installed, so their licence prompt never shows.
"""

import tempfile
from collections.abc import Generator
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import simpy

from nodalong.core.animation import Animation
from nodalong.core.clock import Clock
from nodalong.core.geometry import Pose
from nodalong.core.profile import PEPPER
from nodalong.files.quiet import quiet_stderr

with quiet_stderr():
    import pybullet
    from qibullet import SimulationManager
    from qibullet.robot_virtual import RobotVirtual

_STEP_S = 1 / 120
# pybullet's motors close a tenth of the gap in each step, so they are aimed that far ahead.
_LEAD_S = 9 * _STEP_S
_STEPS_TO_REST = 60  # After its goals stop changing. Nothing moves the body from then on.
_LINKS = ("Tibia", "Pelvis", "Hip", "torso", "Head")
_LINKS_OF_ARMS = ("LBicep", "LForeArm", "l_wrist", "RBicep", "RForeArm", "r_wrist")


class QibulletBody:
    name = "qibullet"

    def __init__(self) -> None:
        self._manager = SimulationManager()
        self._client = self._manager.launchSimulation(gui=False, auto_step=False)
        pybullet.setTimeStep(_STEP_S, physicsClientId=self._client)
        with tempfile.TemporaryDirectory() as folder:
            urdf = Path(folder, "pepper.urdf")
            _urdf_without_meshes().write(urdf)
            self._robot = RobotVirtual(str(urdf))
            self._robot.loadRobot([0, 0, 0], [0, 0, 0, 1], physicsClientId=self._client)
        for name, joint in PEPPER.joints.items():
            index = self._robot.getJoint(name).getIndex()
            pybullet.resetJointState(
                self._robot.getRobotModel(), index, joint.rest, physicsClientId=self._client
            )

    def start(self, clock: Clock, animation: Animation) -> None:
        clock.process(self._follow(clock, animation))

    def stop(self) -> None:
        if self._client is not None:
            self._manager.stopSimulation(self._client)
            self._client = None

    def angle(self, joint: str) -> float:
        return float(self._robot.getAnglesPosition([joint])[0])

    def head(self) -> Pose:
        return self._pose("Head")

    def links(self) -> dict[str, Pose]:
        return {name: self._pose(name) for name in _LINKS + _LINKS_OF_ARMS}

    def _pose(self, link: str) -> Pose:
        position, quaternion = self._robot.getLinkPosition(link)
        roll, pitch, yaw = pybullet.getEulerFromQuaternion(quaternion)
        return Pose(position, yaw, pitch, roll)

    def _follow(self, clock: Clock, animation: Animation) -> Generator[simpy.Event, None, None]:
        sent: dict[str, float] = {}
        unchanged = 0
        while self._client is not None:
            goals = animation.angles(clock.now + _LEAD_S)
            moved = [name for name, angle in goals.items() if sent.get(name) != angle]
            sent, unchanged = goals, 0 if moved else unchanged + 1
            if unchanged < _STEPS_TO_REST:
                self._robot.setAngles(moved, [goals[name] for name in moved], [1.0] * len(moved))
                self._manager.stepSimulation(self._client)
            yield clock.timeout(_STEP_S)


def _urdf_without_meshes() -> "ElementTree.ElementTree[ElementTree.Element[str]]":
    """Keep the links that carry the profile's joints. Fingers and sensor frames only cost time."""
    robot = ElementTree.fromstring((files("qibullet") / "robot_data/pepper.urdf").read_bytes())
    kept = {"base_link"}
    for joint in robot.findall("joint"):
        name = joint.attrib["name"]
        if name in PEPPER.joints or name.startswith("base_"):
            kept.update(child.attrib["link"] for child in joint.findall("child"))
        else:
            robot.remove(joint)
    for link in robot.findall("link"):
        if link.attrib["name"] not in kept:
            robot.remove(link)
        for shape in link.findall("visual") + link.findall("collision"):
            link.remove(shape)
    return ElementTree.ElementTree(robot)
