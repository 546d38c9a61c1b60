"""examples/deploy/job.sbatch and its kin, under a real Slurm, as a user with no root."""

import json
import os
import re
import shutil
from dataclasses import dataclass

import pytest
from e2e.conftest import PATIENCE, ROOT
from slurm_cluster import NODES, Cluster

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="the nodes' namespaces take root")

TRAIN = """
import os, pathlib, signal, time
import farglass

job, rank = os.environ["SLURM_JOB_ID"], os.environ["SLURM_PROCID"]
view = farglass.Stream(f"job{job}", ranks=os.environ.get("RANKS", "first"))
view.show(memoryview(bytes(4)).cast("B", (2, 2)))
view.flush()
pathlib.Path(f"started-{job}-{rank}").touch()
while not os.path.exists(f"finish-{job}"):
    time.sleep(0.2)
"""
ASK = """python -c 'import sys, urllib.request as r
request = r.Request(sys.argv[1], headers={"Authorization": "Bearer " + sys.argv[2]})
print(r.urlopen(request).read().decode())'"""


@dataclass(frozen=True)
class Listed:
    base: str
    token: str
    node: str
    job: str
    tunnel: str


@pytest.fixture(scope="module")
def whole_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        shutil.copy(ROOT / "examples/deploy/job.sbatch", cluster.home)
        (cluster.home / "train.py").write_text(TRAIN)
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def cluster(whole_cluster, eventually):
    yield whole_cluster
    whole_cluster.run("login", "scancel --me")
    eventually(lambda: not whole_cluster.run("login", "squeue --noheader"), PATIENCE)
    eventually(lambda: not any(processes(whole_cluster, node) for node in NODES))


@pytest.fixture
def submit(cluster, eventually):
    """Gives the job's number, once all its ranks have shown a frame."""

    def run(arguments="job.sbatch", ranks=16):
        job = cluster.run("login", f"sbatch --parsable {arguments}")
        eventually(lambda: len(list(cluster.home.glob(f"started-{job}-*"))) == ranks, PATIENCE)
        return job

    return run


def listed(cluster):
    """What `farglass url` prints on the login node."""
    entry = r"(\S+)#token=(\S+)\n  It is on (\w+), in job (\d+)\. .*: (ssh .*)"
    printed = cluster.attempt("login", "farglass url").stdout
    return [Listed(*parts) for parts in re.findall(entry, printed)]


def stream_names(cluster, server):
    answer = cluster.run(server.node, f"{ASK} {server.base}api/streams {server.token}")
    return {stream["name"] for stream in json.loads(answer)}


def processes(cluster, node):
    """A server has two: the supervisor and its child."""
    return cluster.attempt(node, "grep -lx farglass /proc/[0-9]*/comm").stdout.split()


def state(cluster, job):
    return cluster.run("login", f"squeue --noheader --states=all --jobs={job} --format=%T")


def test_two_jobs_get_a_server_each_on_each_node(cluster, submit):
    jobs = [submit("--export=ALL,RANKS=all job.sbatch") for _ in range(2)]
    servers = listed(cluster)
    assert sorted((s.job, s.node) for s in servers) == [(j, node) for j in jobs for node in NODES]
    assert [len(processes(cluster, node)) for node in NODES] == [4, 4]
    assert len({server.token for server in servers}) == 4
    for server in servers:
        ranks = range(8) if server.node == "node1" else range(8, 16)
        assert stream_names(cluster, server) == {f"job{server.job}-{rank}" for rank in ranks}
        port = re.search(r":(\d+)/", server.base)[1]
        assert server.tunnel == f"ssh -L {port}:127.0.0.1:{port} nobody@{server.node}"
        log = (cluster.home / f"slurm-{server.job}.out").read_text()
        assert server.base in log and "farglass url" in log
        assert server.token not in log and "token=" not in log


def test_the_server_ends_with_its_job_and_does_not_hold_it_up(cluster, submit, eventually):
    ending, staying = submit(), submit()
    assert {(s.job, s.node) for s in listed(cluster)} == {(ending, "node1"), (staying, "node1")}
    (cluster.home / f"finish-{ending}").touch()
    eventually(lambda: state(cluster, ending) == "COMPLETED")
    eventually(lambda: len(processes(cluster, "node1")) == 2)
    (server,) = listed(cluster)
    assert stream_names(cluster, server) == {f"job{staying}"}

    cluster.run("login", f"scancel {staying}")
    eventually(lambda: not processes(cluster, "node1"))
    assert listed(cluster) == []
    assert cluster.run("node1", f"find /tmp -name 'node1-{ending}.sock'") == ""


def test_a_job_s_server_is_controlled_from_the_login_node(cluster, submit):
    job = submit()
    control = f"srun --jobid={job} --overlap -N1 -n1 farglass"
    cluster.run("login", f"{control} set job{job} display.gamma=2")
    assert cluster.run("login", f"{control} get job{job} display.gamma") == "2"


def test_a_server_of_the_batch_script_lasts_from_one_program_to_the_next(
    cluster, submit, eventually
):
    first = "farglass.Stream('first').show(memoryview(bytes(4)).cast('B', (2, 2)))"
    (cluster.home / "first.py").write_text(f"import farglass; {first}")
    job = submit("--wrap 'python first.py; python train.py'", ranks=1)
    (server,) = listed(cluster)
    assert stream_names(cluster, server) == {"first", f"job{job}"}
    (cluster.home / f"finish-{job}").touch()
    eventually(lambda: not processes(cluster, server.node))


def test_a_step_goes_on_when_the_one_that_started_its_server_ends(cluster, submit, eventually):
    (cluster.home / "steps.sh").write_text("""#!/bin/sh
        srun -n1 --exact python -c 'import farglass, time, os
farglass.Stream("short").show(memoryview(bytes(4)).cast("B", (2, 2)))
open("short-started", "w")
while not os.path.exists("short-ends"): time.sleep(0.2)' &
        until [ -e short-started ]; do sleep 0.2; done
        srun -n1 --exact python train.py""")
    job = submit("--nodes=1 --ntasks=2 steps.sh", ranks=1)
    (server,) = listed(cluster)
    before = set(processes(cluster, server.node))
    (cluster.home / "short-ends").touch()
    eventually(lambda: not before & set(processes(cluster, server.node)))
    assert eventually(lambda: listed(cluster)) == [server]  # the same address and token
    eventually(lambda: stream_names(cluster, server) == {f"job{job}"})


def test_a_server_outlasts_a_warning_and_is_not_listed_once_killed(cluster, eventually):
    """Jobs ask for SIGUSR1 before their time is up. With cgroups, a step ends by SIGKILL."""
    job = cluster.run("login", "sbatch --parsable --wrap 'srun farglass julia'")
    (server,) = eventually(lambda: listed(cluster), PATIENCE)
    cluster.run("login", f"scancel --signal=USR1 {job}")
    assert stream_names(cluster, server) == {"julia"}
    assert server.token not in (cluster.home / f"slurm-{job}.out").read_text()

    cluster.run("login", f"scancel --signal=KILL {job}.0")
    eventually(lambda: state(cluster, job) == "FAILED")
    assert "User defined signal" not in (cluster.home / f"slurm-{job}.out").read_text()
    assert listed(cluster) == []
