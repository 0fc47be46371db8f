import logging
import os
import time

import pytest

import nodalong
from nodalong.core.errors import DeviceError
from nodalong.runtime import parallel

distributed = pytest.importorskip("distributed")


def small_cluster(workers, **options):
    return distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, **options
    )


def test_a_cluster_that_loses_a_worker_gives_the_results_of_one_core():
    options = {"scenarios": ["nod", "story-puzzled"], "seeds": 40}
    cluster = small_cluster(2)
    killed = []

    def kill_a_worker(done, total):
        if not killed:
            killed.append(cluster.workers[0].process.process)
            killed[0].kill()

    with cluster:
        address = cluster.scheduler_address
        result = nodalong.run_scenarios(**options, scheduler=address, progress=kill_a_worker)
    assert killed[0].exitcode != 0
    assert result == nodalong.run_scenarios(**options, jobs=1)


def test_a_cluster_without_nodalong_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "find_spec", {}.get)
    expected = "not installed on the scheduler, tcp://127.0.0.1"
    with small_cluster(1) as cluster, pytest.raises(DeviceError, match=expected):
        list(parallel.run_all(abs, [-1], scheduler=cluster.scheduler_address))


def test_a_cluster_without_workers_says_that_it_waits(monkeypatch, caplog):
    with small_cluster(0) as cluster:
        handler = logging.Handler()
        handler.emit = lambda _: cluster.scale(1)
        monkeypatch.setattr(parallel.log, "handlers", [handler])
        assert list(parallel.run_all(abs, [-1], scheduler=cluster.scheduler_address)) == [1]
    assert "Waiting for a worker" in caplog.text


def test_a_lost_scheduler_is_one_line():
    with small_cluster(1) as cluster:
        results = parallel.run_all(time.sleep, [0.1] * 200, scheduler=cluster.scheduler_address)
        next(results)
    with pytest.raises(DeviceError, match="was lost"):
        list(results)


def test_a_task_that_kills_its_workers_is_one_line():
    cluster = small_cluster(1, scheduler_kwargs={"allowed_failures": 0})
    with cluster, pytest.raises(DeviceError, match="keep dying"):
        list(parallel.run_all(os._exit, [1], scheduler=cluster.scheduler_address))
