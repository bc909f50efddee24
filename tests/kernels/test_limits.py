"""`resources`, and who is killed when memory runs out."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

from tests.support.notebooks import declaration, printed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These look in /proc.")
LIMIT = {"memory": "300M"}
TOO_MUCH = "import time; data = b'x' * (400 << 20); time.sleep(60)"
PASSED = (
    "OutOfMemory: the run passed its memory limit of 300M. Raise resources.memory, or use less."
)


async def test_a_run_over_its_limit_fails_and_a_kernel_beside_it_goes_on(live):
    manager, client = start_new_kernel()
    try:
        client.execute_interactive("mine = b'x' * (400 << 20)", timeout=60)
        run = await live.run_cells("print('before')", TOO_MUCH, resources=LIMIT)
        reply = client.execute_interactive("assert len(mine) == 400 << 20", timeout=60)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok"
    assert (run["status"], run["reason"]) == ("failed", "out_of_memory")
    assert (run["summary"], run["detail"]["memoryLimitedBy"]) == (f"cell 2: {PASSED}", "watching")
    assert printed(live.root / run["outputPath"]) == "before\n"
    assert run["peakMemoryBytes"] > 300 << 20


async def test_all_of_its_processes_count_and_are_ended(live):
    child = (
        "import os, time; open(f'{os.getpid()}.pid', 'w'); x = b'x' * (120 << 20); time.sleep(60)"
    )
    start = f"subprocess.run(['setsid', '--fork', sys.executable, '-c', {child!r}])"
    cell = f"import subprocess, sys, time\nfor _ in range(3): {start}\ntime.sleep(60)"
    run = await live.run_cells(cell, resources=LIMIT)
    assert run["summary"] == f"cell 1: {PASSED}"
    pids = [int(each.stem) for each in live.root.glob("*.pid")]
    assert len(pids) >= 2

    def is_alive(pid):
        with suppress(psutil.Error):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    await live.until(lambda: not any(map(is_alive, pids)), 20)


async def test_shared_pages_and_mapped_files_do_not_count_against_it(live):
    cell = """
import mmap, multiprocessing, time
data = b'x' * (120 << 20)
with open('large', 'w+b') as file:
    file.truncate(400 << 20)
    (mapped := mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))[::4096]
with multiprocessing.get_context('fork').Pool(3) as pool:
    pool.map(time.sleep, [1.2] * 3)
"""
    assert (await live.run_cells(cell, resources=LIMIT))["status"] == "succeeded"


async def test_the_system_would_kill_a_run_first_and_its_worker_next(live):
    cell = """
import json, os, subprocess
worker = json.load(open(os.environ['JUPYTER_AUTOMATION_FOLDER'] + '/processes.json'))['worker']
for command in 'cat /proc/self/oom_score_adj', f"cat /proc/{worker['pid']}/oom_score_adj":
    print(subprocess.getoutput(command))
"""
    run = await live.run_cells(cell)
    kernel, worker = map(int, printed(live.root / run["outputPath"]).split())
    assert kernel == 1000 > worker > int(Path("/proc/self/oom_score_adj").read_text())


async def test_a_held_kernel_keeps_its_limit(live):
    grow = f"while not os.path.exists('go'): time.sleep(0.01)\n{TOO_MUCH}"
    thread = f"threading.Thread(target=exec, args=[{grow!r}, globals()])"
    cell = f"import os, threading, time; {thread}.start()"
    failed = await live.run_cells(cell, "1 / 0", resources=LIMIT, policy={"holdOnFailure": "1h"})
    assert failed["held"]
    (live.root / "go").touch()

    async def why_released():
        return (await live.detail(failed))["detail"]["released"]

    assert await live.until(why_released) == "The kernel passed its memory limit of 300M."


@pytest.mark.parametrize(
    ("resources", "told"),
    [
        ({"memory": 2}, "'2' is not a size. Give one such as 512M or 2G."),
        ({"memory": "2m"}, "No kernel starts in 2M"),
        ({"cpus": 0}, "1"),
        ({}, "This sets no limit"),
    ],
)
async def test_a_limit_that_means_nothing_is_refused(rig, resources, told):
    found = await rig.call("validate", definition=declaration(resources=resources))
    assert (found["valid"], told in found["diagnostics"][0]["message"]) == (False, True)


async def test_sizes_as_people_write_them(rig):
    for size in ("1.5G", "1.50 GB", "1.5Gi", " 1.5gib"):
        found = await rig.call("validate", definition=declaration(resources={"memory": size}))
        assert found["definition"]["automation"]["action"]["resources"] == {"memory": "1.5G"}


@pytest.fixture
def cgroup():
    """A new one inside our own, for the test to hand out. So it lifts no limit that we have."""
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    own = {controller: path for _, controller, path in lines}.get("memory")
    if not own or not os.access(f"/sys/fs/cgroup/memory{own}", os.W_OK):
        pytest.skip("We may make no memory cgroup inside our own.")
    (folder := Path(f"/sys/fs/cgroup/memory{own}/test-{os.getpid()}")).mkdir()
    yield folder
    for each in [*filter(Path.is_dir, folder.iterdir()), folder]:
        for pid in (each / "cgroup.procs").read_text().split():
            with suppress(OSError):
                (folder.parent / "cgroup.procs").write_text(pid)
        each.rmdir()


def test_a_delegated_cgroup_holds_it(cgroup, make_server):
    os.setxattr(cgroup, "trusted.delegate", b"1")
    (cgroup / "server").mkdir()
    server = make_server().start()
    (cgroup / "server/cgroup.procs").write_text(str(server.process.pid))
    server.notebook(
        f"import subprocess, sys\n!cat {cgroup}/automation-*/memory.limit_in_bytes",
        f"subprocess.run([sys.executable, '-c', {TOO_MUCH!r}])",
    )
    server.apply("job", resources=LIMIT)
    run = server.ended(server.run("job"))
    assert (run["summary"], run["detail"]["memoryLimitedBy"]) == (f"cell 2: {PASSED}", "cgroup")
    assert int(printed(server.root / run["outputPath"])) == 300 << 20


async def test_a_kernel_that_the_system_killed_says_so(cgroup, live):
    for name in ("memory.limit_in_bytes", "memory.memsw.limit_in_bytes"):
        with suppress(OSError):
            (cgroup / name).write_text("200M")
    enter = f"import os; os.write(os.open('{cgroup}/cgroup.procs', os.O_WRONLY), b'0')"
    run = await live.run_cells(enter, TOO_MUCH)
    assert run["reason"] == "out_of_memory"
    assert run["summary"].startswith("cell 2: OutOfMemory: the run was killed by the system")
