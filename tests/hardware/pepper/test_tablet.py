"""The screen on the stand-in's tablet."""

import pytest

from nodalong.core.actions import Say, Show
from nodalong.core.errors import InputError
from nodalong.files.yaml import validated
from nodalong.rigs.devices import offered_by
from nodalong.rigs.doctor.screen import check_screen
from nodalong.rigs.rig_file import RigFile
from nodalong.rigs.screen import open_screen
from nodalong.sim.people.script import PersonScript


def rig_of(url, **keys):
    return validated({"robot": url, **keys}, RigFile, "rig")


def test_a_person_touches_the_tablet(serve, drive, until):
    standin = serve([PersonScript(route="stand", screen=[{"press": "Tea", "delay": 0.2}])])
    driver, reports = drive(standin.url), []
    screen = open_screen(rig := rig_of(standin.url, screen="pepper"), driver.robot, ())
    assert standin.tablet.url == screen.url
    assert check_screen(rig, rig.screen, driver.robot).status == "ok"
    screen.start(driver.clock, reports.append)
    screen.perform(1, Show("Which?", buttons=("Coffee", "Tea")))
    until(lambda: reports and reports[-1].status == "done")
    assert [(each.status, each.result) for each in reports[-2:]] == [("running", None), ("done", 1)]
    marked = Say("Tea it is.", pauses=((3, 0.1),), emphasis=((0, 3),))
    assert driver.do(2, marked).status == "done"
    driver.robot.stop()
    assert standin.tablet.url == ""


def test_without_the_service_the_page_is_left_to_a_browser(serve, drive, caplog):
    standin = serve(without=["ALTabletService"])
    screen = open_screen(rig_of(standin.url, screen="pepper"), drive(standin.url).robot, ())
    assert f"Open {screen.url} in a browser" in caplog.text


def test_a_screen_is_offered_only_where_the_rig_says_so():
    robot = "tcp://127.0.0.1:9559"
    assert "Show" not in offered_by(rig_of(robot))
    assert rig_of(robot, screen="browser").screen.host == "127.0.0.1"
    for wrong in {"host": "0.0.0.0"}, {"host": "anywhere"}:
        with pytest.raises(InputError, match="one IP address"):
            rig_of(robot, screen=wrong)
