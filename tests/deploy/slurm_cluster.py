"""Debian's Slurm on a login node and two compute nodes, all on this machine.

Each host has its own name, network, processes, /tmp and /run. They share /mnt, as a cluster shares
its home folders, and their network has no way out. A host ends when its standard input does.
"""

import os
import shutil
import subprocess

from conftest import TOOLS
from e2e.conftest import BINARY, LIBRARY_FOLDER, PACKAGE_FOLDER, PATIENCE

NODES = ["node1", "node2"]
ADDRESSES = {"login": "10.0.0.1", "node1": "10.0.0.2", "node2": "10.0.0.3"}
USER = 65534  # nobody
LIBRARIES = "/mnt/slurm/usr/lib/x86_64-linux-gnu"
ENVIRONMENT = {
    "PATH": "/mnt/bin:/mnt/slurm/usr/bin:/mnt/slurm/usr/sbin:/usr/sbin:/usr/bin",
    "LD_LIBRARY_PATH": f"/mnt/bin:{LIBRARIES}:{LIBRARIES}/slurm-wlm",
    "PYTHONPATH": "/mnt/python",
    "SLURM_CONF": "/mnt/slurm.conf",
    "HOME": "/mnt/home",
    "USER": "nobody",
    "XDG_RUNTIME_DIR": f"/run/user/{USER}",  # as on a real cluster, only the login node has it
}
BOOT = """
mount --bind "$1" /mnt && mount --bind "$2" /mnt/slurm && mount --bind /mnt/hosts /etc/hosts
mount -t tmpfs tmp /tmp && mount -t tmpfs -o mode=755 run /run && mkdir /run/munge
hostname "$0" && ip link set lo up
echo up && read -r
"""
# linuxproc finds a job's processes by their parents, so it misses a server that has left its own.
CONFIGURATION = f"""
ClusterName=test
SlurmctldHost=login
PluginDir={LIBRARIES}/slurm-wlm
StateSaveLocation=/run/slurmctld
SlurmdSpoolDir=/run/slurmd
SlurmctldLogFile=/mnt/slurmctld.log
SlurmdLogFile=/mnt/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node[1-2] CPUs=16 Gres=gpu:16
PartitionName=all Nodes=ALL Default=YES
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.home, self.hosts = folder, folder / "home", {}

    def start(self):
        self.lay_out_files()
        for name in ADDRESSES:
            self.boot(name)
        self.connect_hosts()
        self.root("login", f"install -d -o {USER} -m 700 /run/user/{USER}")
        self.root("login", "mungekey --create --keyfile /mnt/munge.key")
        files = "--log-file /run/munge.log --seed-file /run/munge.seed --key-file /mnt/munge.key"
        for name in ADDRESSES:
            self.root(name, f"munged --force {files}")
        self.root("login", "slurmctld")
        for name in NODES:
            self.root(name, "slurmd -d /mnt/bin/slurmstepd")
        self.run("login", 'until [ "$(sinfo --noheader --format=%T)" = idle ]; do sleep 0.2; done')

    def stop(self):
        for host in self.hosts.values():
            host.communicate(timeout=PATIENCE)

    def lay_out_files(self):
        self.folder.chmod(0o755)
        for name in ["bin", "gpus", "home", "slurm"]:
            (self.folder / name).mkdir()
        os.chown(self.home, USER, USER)
        shutil.copy(BINARY, self.folder / "bin")
        shutil.copy(LIBRARY_FOLDER / "libfarglass.so.0", self.folder / "bin")
        shutil.copytree(PACKAGE_FOLDER, self.folder / "python")
        (self.folder / "bin" / "python").symlink_to("/usr/bin/python3")
        for name in ["slurmctld", "slurmd", "slurmstepd"]:  # each goes by the name it is run as
            (self.folder / "bin" / name).symlink_to(f"/mnt/slurm/usr/sbin/{name}-wlm")
        for i in range(16):
            (self.folder / "gpus" / str(i)).touch()
        (self.folder / "gres.conf").write_text("Name=gpu File=/mnt/gpus/[0-15]\n")
        (self.folder / "slurm.conf").write_text(CONFIGURATION)
        names = {"localhost": "127.0.0.1"} | ADDRESSES
        (self.folder / "hosts").write_text("".join(f"{at} {name}\n" for name, at in names.items()))

    def boot(self, name):
        spaces = ["--net", "--uts", "--ipc", "--mount-proc", "--pid", "--kill-child"]
        command = ["unshare", *spaces, "bash", "-ec", BOOT, name, self.folder, TOOLS / "slurm"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.hosts[name] = subprocess.Popen(command, env=ENVIRONMENT, **pipes)
        assert self.hosts[name].stdout.readline() == b"up\n"

    def connect_hosts(self):
        self.root("login", "ip link add eth0 type bridge")
        for name in NODES:
            ends = f"{name} netns {self.hosts['login'].pid} type veth peer name eth0 netns"
            command = f"ip link add {ends} {self.hosts[name].pid}"
            subprocess.run(command.split(), env=ENVIRONMENT, check=True)
            self.root("login", f"ip link set {name} master eth0 up")
        for name, address in ADDRESSES.items():
            self.root(name, f"ip address add {address}/24 dev eth0 && ip link set eth0 up")

    def attempt(self, host, script, user=USER):
        pid = self.hosts[host].pid
        spaces = ["--net", "--uts", "--ipc", "--mount", f"--pid=/proc/{pid}/ns/pid_for_children"]
        command = ["nsenter", f"--target={pid}", *spaces, f"--setuid={user}", f"--setgid={user}"]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        command += ["bash", "-ec", f"cd; {script}"]
        return subprocess.run(command, env=ENVIRONMENT, timeout=PATIENCE, **options)

    def run(self, host, script, user=USER):
        result = self.attempt(host, script, user)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def root(self, host, script):
        return self.run(host, script, user=0)
