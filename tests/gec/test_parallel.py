import itertools
import os
import signal
import subprocess
import sys
import time
import uuid
from functools import partial

import numpy as np
import pytest

from gec import parallel
from gec.errors import InputError
from gec.parallel import Workers


def make_function(fail_at=None):
    """A callable that carries arrays. It is defined here so that it is pickled by value."""

    class Lookup:
        def __init__(self):
            self.table = np.random.default_rng(0).integers(1000, size=400_000)

        def __call__(self, item):
            if item == fail_at:
                raise InputError(f"essay {item} is bad")
            return item, int(self.table[item:].sum())

    return Lookup()


def make_probe():
    class Probe:
        def __setstate__(self, state):
            self.copy = uuid.uuid4()

        def __getstate__(self):
            return {"pickled": True}

        def __call__(self, item):
            import numpy  # noqa: F401
            from threadpoolctl import threadpool_info

            threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
            return os.getpid(), self.copy, threads

    return Probe()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes on loopback."""
    distributed = pytest.importorskip("distributed", reason="needs the extra `dask`")
    folder = tmp_path_factory.mktemp("dask")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += [f"--local-directory={folder}"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            local.wait_for_workers(2, timeout=120)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.fixture(params=["one process", "local cores", "dask"])
def workers(request):
    if request.param == "dask":
        return Workers(scheduler=request.getfixturevalue("cluster")[0])
    return Workers(jobs=1 if request.param == "one process" else 2)


def test_results_come_in_order(workers):
    function = make_function()
    assert list(workers.map(function, range(30))) == [function(item) for item in range(30)]


def test_items_arrive_as_they_are(workers):
    items = [(len, "abc"), [1, (2,)], {"a": None}, "function"]
    assert list(workers.map(repr, items)) == [repr(item) for item in items]


def test_only_a_few_items_are_read_ahead(workers):
    counter = itertools.count()
    results = workers.map(abs, counter)
    assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    results.close()
    assert next(counter) < 20


def test_one_map_feeds_another(workers):
    assert list(workers.map(str, workers.map(abs, range(0, -20, -1)))) == [*map(str, range(20))]


def test_an_input_error_arrives_as_itself_after_earlier_results(workers):
    results = []
    with pytest.raises(InputError) as raised:
        results.extend(item for item, _ in workers.map(make_function(fail_at=4), range(20)))
    assert str(raised.value) == "essay 4 is bad"
    assert results == [0, 1, 2, 3]


def test_an_error_in_the_items_comes_after_earlier_results(workers):
    def items():
        yield from range(3)
        raise InputError("line 4 is bad")

    results = []
    with pytest.raises(InputError, match="line 4"):
        results.extend(workers.map(abs, items()))
    assert results == [0, 1, 2]


@pytest.mark.parametrize("workers", ["local cores", "dask"], indirect=True)
def test_each_worker_unpickles_once_and_has_one_blas_thread(workers):
    pids, copies, threads = map(set, zip(*workers.map(make_probe(), range(12)), strict=True))
    assert os.getpid() not in pids
    assert len(copies) == len(pids)
    assert threads == {1}


def test_small_work_imports_nothing_heavy():
    code = (
        "import sys; from gec.parallel import Workers;"
        "print([*Workers(1).map(abs, [-1, -2]), *Workers().map(abs, [-3])],"
        "{'joblib', 'numpy', 'distributed'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.strip() == "[1, 2, 3] set()"


def test_a_dead_local_worker_is_reported():
    with pytest.raises(InputError, match="worker process died"):
        list(Workers(2).map(os._exit, [1, 1]))


def test_only_the_default_number_of_jobs_is_capped():
    def here(workers):
        return os.getpid() in workers.map(lambda _: os.getpid(), range(3))

    assert here(Workers(most=1))
    assert not here(Workers(2, most=1))


def test_jobs_must_be_positive():
    with pytest.raises(InputError, match="at least 1"):
        Workers(0)


def test_without_dask_the_install_command_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'install ".\[dask\]"'):
        list(Workers(scheduler="unused").map(abs, [1, 2]))


def test_a_cluster_without_workers_and_a_closed_one_are_reported(monkeypatch):
    distributed = pytest.importorskip("distributed", reason="needs the extra `dask`")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as empty:
        run = partial(Workers(scheduler=empty.scheduler_address).map, abs, [1, 2])
        monkeypatch.setattr(parallel, "WORKER_SECONDS", 0.2)
        with pytest.raises(InputError, match="has no workers"):
            list(run())
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.3)
    with pytest.raises(InputError, match="cannot reach"):
        list(run())


def test_killing_a_dask_worker_midway_changes_nothing(cluster):
    address, processes = cluster
    function = make_function()
    results = []
    for result in Workers(scheduler=address).map(function, range(60)):
        results.append(result)
        if len(results) == 10:
            processes[0].kill()
            processes[0].wait()
    assert results == list(Workers(1).map(function, range(60)))


def test_workers_can_be_stopped_in_the_middle_of_their_tasks():
    results = Workers(2).map(time.sleep, [0, 600, 600])
    next(results)
    results.close()
    parallel.stop_workers()
    assert list(Workers(2).map(abs, [-1, -2])) == [1, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signal masks")
def test_workers_are_deaf_to_ctrl_c_from_their_start():
    blocked = partial(signal.pthread_sigmask, signal.SIG_BLOCK)
    assert all(signal.SIGINT in mask for mask in Workers(2).map(blocked, [(), ()]))
    assert signal.SIGINT not in blocked(())
