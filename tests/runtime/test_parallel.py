"""Workers on this machine."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

SCRIPT = """
import os, sys, threading, time
from nodalong.runtime.parallel import run_all

def work(task):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

if sys.argv[1] == "joblib":  # A process with a second thread cannot be copied.
    threading.Thread(target=time.sleep, args=[600], daemon=True).start()
list(run_all(work, [1, 2], jobs=2))
"""


@pytest.mark.skipif(os.name != "posix", reason="Only there does a process learn of a new parent")
@pytest.mark.parametrize("workers", ["joblib", "forks"])
def test_workers_end_when_their_parent_is_killed(workers):
    command = [sys.executable, "-c", SCRIPT, workers]
    parent = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
    try:
        assert len({int(parent.stdout.readline()) for _ in range(2)}) == 2
        parent.kill()
        parent.communicate(timeout=60)  # The pipe stays open for as long as any worker lives.
    except BaseException:
        with suppress(ProcessLookupError):
            os.killpg(parent.pid, signal.SIGKILL)
        raise


@pytest.mark.skipif(sys.platform != "linux", reason="Only there are workers copied")
def test_nothing_that_a_sweep_or_a_report_imports_stops_the_command_from_copying_itself():
    imports = "import nodalong.api.scenarios, nodalong.api.study, nodalong.reports.study.validation"
    script = f"{imports}; from nodalong.runtime.forking import can_fork; print(can_fork())"
    environment = os.environ | {"OPENCV_FOR_THREADS_NUM": "1"}  # As the command sets it.
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"True\n"
