"""What an executor's configuration means, and what Slurm's words do."""

import math
from pathlib import Path

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.engine.executors.configured import executor_for
from jupyter_automation.engine.executors.slurm.options import SlurmOptions, minutes_of
from jupyter_automation.engine.executors.slurm.words import cause_of_end, ending
from jupyter_automation.engine.runs.cluster_endings import explained

SLURM = {"type": "slurm"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"type": "pbs"}, "dask or slurm, not 'pbs'"),
        ("scheduler", "such as tcp://scheduler:8786"),
        ({"address": "tcp://a:1", "gateway": "http://b"}, "leave those out"),
        ({"address": "tcp://a:1", "cluster": "b"}, "there is no gateway"),
        (SLURM | {"partiton": "short"}, "partiton"),
        (SLURM | {"options": "--gres=gpu:1"}, "options: Input should be a valid list"),
        (SLURM | {"options": ["--gres", "gpu:1"]}, "Write 'gpu:1' in its long form"),
        (SLURM | {"options": ["-J", "x"]}, "Write '-J' in its long form"),
        (SLURM | {"options": ["--wrap=true"]}, "--wrap cannot be set"),
        (SLURM | {"options": ["--arr=1-9"]}, "--arr cannot be set"),
        (SLURM | {"options": ["--export=ALL"]}, "--export cannot be set"),
        (SLURM | {"options": ["--time=4h"]}, "as in --time=4:00:00"),
    ],
)
async def test_a_mistake_is_named(given, words):
    with pytest.raises(AutomationError, match="odd is misconfigured") as failure:
        await executor_for("odd", given, Path("/")).connect()
    assert words in failure.value.message


async def test_a_host_without_slurm_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AutomationError, match="no squeue on the server's PATH"):
        await executor_for("hpc", SLURM, tmp_path).connect()


def test_each_way_to_write_a_time():
    written = "90", "1:30", "2:00:00", "1-2", "1-2:03", "1-00:00:01", "infinite", "0"
    assert [*map(minutes_of, written)] == [90, 2, 120, 1560, 1563, 1441, math.inf, math.inf]


def test_the_actions_limits_replace_the_executors_and_time_is_the_least_of_three():
    options = SlurmOptions(options=["--mem-per-cpu=1G", "--cpus-per-task=8", "--time=30"])
    assert options.arguments(61, {}, math.inf) == [
        "--mem-per-cpu=1G",
        "--cpus-per-task=8",
        "--time=3",
    ]
    own = {"memory_bytes": 2**31, "cpus": 2}
    assert options.arguments(9999, own, math.inf) == [
        "--mem=2048M",
        "--cpus-per-task=2",
        "--time=30",
    ]
    assert options.arguments(9999, {}, 10)[-1] == "--time=10"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("*** JOB 7 ON n1 CANCELLED AT 2027-01-04T08:00:00 ***", "CANCELLED"),
        ("*** JOB 7 ON n1 CANCELLED AT 2027-01-04T08:00:00 DUE TO TIME LIMIT ***", "TIMEOUT"),
        ("*** JOB 7 ON n1 CANCELLED AT 2027-01-04T08:00:00 DUE TO PREEMPTION ***", "PREEMPTED"),
        ("Detected 1 oom-kill event(s) in StepId=7.batch.", "OUT_OF_MEMORY"),
        ("Detected 1 oom_kill event in StepId=7.batch.", "OUT_OF_MEMORY"),
        ("*** JOB 77 ON n1 CANCELLED AT 2027-01-04T08:00:00 ***", None),
    ],
)
def test_a_job_that_the_controller_has_forgotten_is_judged_by_its_log(line, cause):
    assert cause_of_end("7", None, f"slurmstepd: error: {line}\n") == cause


def test_a_clusters_word_neither_hides_a_cells_error_nor_clears_a_tool_that_writes():
    limit = ending("7", None, "TIMEOUT")
    own = {"status": "failed", "reason": "cell_error", "summary": "cell 1: KeyError"}
    assert explained(own, limit, writes=False) == own
    lost = {"status": "outcome_unknown", "reason": "worker_lost", "summary": "Lost"}
    statuses = [explained(lost, limit, writes=each)["status"] for each in (False, True)]
    assert statuses == ["timed_out", "outcome_unknown"]
