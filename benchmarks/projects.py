"""What `environment` and `git` add to a run, and how soon a memory limit ends one."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from tests.support.projects import commit, git

from .contestants import Ours
from .table import US, Row, interleaved, timed
from .workloads import NOTEBOOKS

REST_SECONDS = 0.3
LIMIT_MIB = 500
# It notes when it passes the limit, and then how much it has, until it is killed.
_GROW = f"""
import os, time, psutil
me, blocks, log = psutil.Process(), [], os.open("grown", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
while len(blocks) < 400:
    blocks.append(b"x" * (10 << 20))
    if (size := (me.memory_info().rss - me.memory_info().shared) >> 20) > {LIMIT_MIB}:
        os.write(log, f"{{time.time()}} {{size}}\\n".encode())
"""


def projects(home: Path, rounds: int) -> Iterator[Row]:
    with closing(Ours(home)) as ours:
        project, numbers = ours.server.root / "project", count()
        ours.server.notebook(*NOTEBOOKS["one-cell"], path="project/job.ipynb")

        def change() -> None:
            (project / "requirements.txt").write_text(f"six  # {next(numbers)}")
            commit(project)

        def second_run() -> float:
            change()
            git(project, "push", "--quiet", "origin", "main")
            firsts.append(timed(partial(ours.run, "project")))
            time.sleep(REST_SECONDS)
            return timed(partial(ours.run, "project"))

        change()
        git(home, "clone", "--bare", project, "remote.git")
        git(project, "remote", "add", "origin", home / "remote.git")
        fields = {"environment": "project/requirements.txt", "git": {"ref": "main", "fetch": True}}
        ours.server.apply("project", path="project/job.ipynb", **fields)
        ours.server.apply("tracked", path="project/job.ipynb")
        ours.run("one-cell")
        firsts: list[float] = []
        measures = {
            US: second_run,
            "a plain run": partial(timed, partial(ours.run, "one-cell")),
            "a plain run in a repository": partial(timed, partial(ours.run, "tracked")),
        }
        medians = interleaved(measures, rounds, REST_SECONDS)
        note = f"after {median(firsts):.2g} s for the first, with its build"
        yield Row("One cell, the second run with `environment` and `git`", medians, note=note)


def limits(home: Path, rounds: int) -> Iterator[Row]:
    with closing(Ours(home)) as ours:
        ours.server.notebook(_GROW, path="grow.ipynb")
        ours.server.apply("grow", path="grow.ipynb", resources={"memory": f"{LIMIT_MIB}M"})
        delays, sizes = [], []
        for _ in range(rounds):
            run, ended = ours.server.run("grow"), time.time()
            assert run["reason"] == "out_of_memory", run
            lines = [line.split() for line in (ours.server.root / "grown").read_text().splitlines()]
            delays.append(ended - float(lines[0][0]) if lines else 0)
            sizes.append(int(lines[-1][1]) - LIMIT_MIB if lines else 0)
        note = f"at worst {max(delays):.2f} s and {max(sizes)} MiB too many"
        yield Row("From passing `resources.memory` to `failed`", {US: median(delays)}, note=note)
