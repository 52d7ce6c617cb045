import pytest
from distributed import LocalCluster

from scene_reasoning.errors import SettingsError
from scene_reasoning.evaluation.parallel import spread

JOBS, RESULTS = ["print('chatter') or 10", "__import__('signal').raise_signal(9)", "30"], {0: 10, 1: None, 2: 30}


def test_a_job_that_kills_its_process_does_not_stop_the_rest(capfd):
    assert dict(spread(eval, JOBS, workers=2)) == RESULTS
    assert capfd.readouterr().out == ""


def test_nor_on_a_dask_cluster():
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        assert dict(spread(eval, JOBS, 1, cluster.scheduler_address)) == RESULTS
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 3
        cluster.sync(cluster.workers[0].close)
        with pytest.raises(SettingsError, match="at least two workers"):
            next(spread(eval, JOBS, 1, cluster.scheduler_address))
