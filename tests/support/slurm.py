"""A real Slurm cluster of one node, on loopback: munged, slurmctld and slurmd."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from .server import eventually, free_port

SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin"
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")
# It has no accounting database, as some sites have none.
_CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=1
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
EnforcePartLimits=ALL
MessageTimeout=3
KillWait=10
ReturnToService=2
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=main Nodes=node Default=YES
PartitionName=short Nodes=node MaxTime=10
PartitionName=urgent Nodes=node PriorityTier=2
"""


class Cluster:
    def __init__(self):
        self.home = Path(tempfile.mkdtemp(prefix="slurm-"))  # A socket's path must be short.
        self.config = self.home / "slurm.conf"
        self.config.write_text(
            _CONFIG.format(
                home=self.home,
                host=socket.gethostname().partition(".")[0],
                user=getpass.getuser(),
                controller_port=free_port(),
                node_port=free_port(),
            )
        )
        self._daemons = {}
        self._env = {"PATH": SEARCH_PATH, "SLURM_CONF": str(self.config)}

    def start(self):
        if not all(shutil.which(name, path=SEARCH_PATH) for name in PROGRAMS):
            pytest.skip("Slurm is not installed.")
        self.home.chmod(0o755)
        for name in ("state", "spool"):
            (self.home / name).mkdir()
        (self.home / "munge.key").touch(0o600)
        (self.home / "munge.key").write_bytes(os.urandom(128))
        files = (f"--{name}-file={self.home}/munge.{name}" for name in ("key", "pid", "seed"))
        self._launch("munged", "-F", "--force", f"--socket={self.home}/munge.socket", *files)
        eventually((self.home / "munge.socket").exists)
        self._launch("slurmctld", "-D")
        self._launch("slurmd", "-D", "-N", "node")
        eventually(self.is_idle)
        return self

    def is_idle(self):
        return set(self.run("sinfo", "-h", "-o%T", check=False).split()) == {"idle"}

    def start_controller(self):
        if "slurmctld" not in self._daemons:
            self._launch("slurmctld", "-D")
            eventually(lambda: "UP" in self.run("scontrol", "ping", check=False))

    def forget_jobs(self):
        """As it does five minutes after they have ended."""
        self.stop_controller()
        self._launch("slurmctld", "-D", "-c")
        eventually(self.is_idle)

    def stop_controller(self):
        self._end("slurmctld")

    @contextmanager
    def node_lost(self):
        """Its jobs go on, but the controller no longer hears of it."""
        self._end("slurmd")
        self.run("scontrol", "update", "NodeName=node", "State=DOWN", "Reason=lost")
        try:
            yield
        finally:
            self._launch("slurmd", "-D", "-N", "node")

    def run(self, *command, check=True):
        done = subprocess.run(command, env=self._env, cwd=self.home, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def jobs(self, states="all"):
        """The state of each, by its id."""
        lines = self.run("squeue", "-h", f"--states={states}", "-o%i %T").splitlines()
        return dict(map(str.split, lines))

    def show(self, job_id):
        words = self.run("scontrol", "show", "job", job_id).split()
        return dict(word.partition("=")[::2] for word in words)

    def set_partition(self, state, name="main"):
        """While it is DOWN, it takes jobs and starts none."""
        self.run("scontrol", "update", f"PartitionName={name}", f"State={state}")

    def clear(self):
        self.start_controller()
        if jobs := self.jobs("PD,R,S"):
            self.run("scancel", *jobs)
        eventually(lambda: not self.jobs("PD,R,S,CG"))
        self.set_partition("UP")
        eventually(self.is_idle)

    def remove(self):
        try:
            if "slurmd" in self._daemons:
                self.clear()
        finally:
            for name in ("slurmd", "slurmctld", "munged"):
                self._end(name)
            shutil.rmtree(self.home)

    def _launch(self, name, *arguments):
        with (self.home / f"{name}.log").open("ab") as log:
            self._daemons[name] = subprocess.Popen(
                [name, *arguments], env=self._env, cwd=self.home, stdout=log, stderr=log
            )

    def _end(self, name):
        if daemon := self._daemons.pop(name, None):
            daemon.terminate()
            daemon.wait()
