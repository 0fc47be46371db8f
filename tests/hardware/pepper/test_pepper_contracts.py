import pytest

from nodalong.api.contracts import check_robot, check_sensor
from nodalong.core.profile import PEPPER
from nodalong.rigs.devices import open_robot, open_sensor
from nodalong.rigs.rig_file import RobotEntry, SensorEntry

CAMERA = {"kind": "pepper-camera", "width": 160, "depth": True}


def test_the_robot_keeps_the_contract(standin):
    check_robot(lambda: open_robot(RobotEntry(url=standin.url), PEPPER))


@pytest.mark.parametrize("entry", [CAMERA, "pepper-words", "pepper-microphone"])
def test_its_sensors_keep_the_contract(driver, entry):
    check_sensor(lambda: open_sensor("sensor", SensorEntry.model_validate(entry), driver.robot))
