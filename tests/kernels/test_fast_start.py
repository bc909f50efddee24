"""The fast start must be invisible: the same probes, cold and fast, give the same results."""

import gzip
import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import psutil
import pytest

from jupyter_automation.forking.pool import ForkPool
from tests.support.notebooks import WAIT_FOR_GO, declaration, install_kernel, printed

FAST = "fast" if sys.platform == "linux" else "cold"
PROBE = """
loaded = sorted(__import__('sys').modules)
names = sorted(globals())
import gc, json, locale, os, resource, signal, subprocess, sys, threading, time, multiprocessing
varying = ('JUPYTER_AUTOMATION_', 'JPY_PARENT_PID')
with multiprocessing.Pool(2) as workers:
    mapped = workers.map(abs, [-1, -2])
print(json.dumps({
    'names': names,
    'libraries': sorted({m.split('.')[0] for m in loaded} - set(sys.stdlib_module_names)),
    'cwd': os.getcwd(),
    'path': sys.path,
    'argv': [sys.argv[0], sys.argv[1], *sys.argv[3:]],
    'flags': [str(sys.flags), sys._xoptions, sys.executable],
    'env': {k: v for k, v in os.environ.items() if not k.startswith(varying)},
    'parent': os.environ['JPY_PARENT_PID'] == str(os.getppid()),
    'own_session': os.getsid(0) == os.getpgid(0) == os.getpid(),
    'signals': {int(s): str(signal.getsignal(s)) for s in signal.valid_signals()},
    'blocked': sorted(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
    'exit_status': subprocess.run('exit 7', shell=True).returncode,
    'stdin': os.read(0, 1).decode(),
    'zone': time.tzname,
    'encoding': [locale.getpreferredencoding(), sys.getfilesystemencoding()],
    'hash': hash('text'),
    'umask': os.umask(0),
    'limits': [resource.getrlimit(resource.RLIMIT_NOFILE), sys.getrecursionlimit(), gc.isenabled()],
    'count': get_ipython().execution_count,
    'mapped': mapped,
}))
"""


@pytest.fixture
def both(make_rig, pool):
    """Runs the automation `job` cold, then fast."""
    cold, fast = make_rig(pool=None), make_rig(pool=pool)

    async def run():
        runs = [await cold.run(), await fast.run()]
        assert [each["kernelStart"] for each in runs] == ["cold", FAST]
        return runs

    cold.run_both = run
    return cold


@pytest.fixture
def other_environment(tmp_path):
    """A virtual environment with ipykernel and without this package."""
    home = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    (site,) = home.glob("lib/*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if (
            "jupyter_automation" not in entry.name
            and entry.suffix != ".pth"
            and entry.name != "__pycache__"
        ):
            (site / entry.name).symlink_to(entry)
    argv = [
        home / "bin/python",
        "-Xfrozen_modules=off",
        "-m",
        "ipykernel_launcher",
        "-f",
        "{connection_file}",
    ]
    install_kernel(tmp_path / "data", "other", argv)
    return site


async def test_the_kernel_cannot_tell(both):
    both.notebook(PROBE)
    await both.apply(env={"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "PYTHONPATH": str(both.home)})
    cold, fast = (
        json.loads(printed(both.root / each["outputPath"])) for each in await both.run_both()
    )
    assert fast == cold
    assert (cold["zone"][0], cold["exit_status"]) == ("JST", 7)


async def test_random_state_and_plots(both):
    both.notebook(
        "import random, numpy, uuid\n"
        "print(random.random(), numpy.random.rand(), uuid.uuid4(), 'x' in dir())\n"
        "x = 1",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    await both.apply()
    outputs = [both.root / each["outputPath"] for _ in range(2) for each in await both.run_both()]
    columns = zip(*(printed(path).split() for path in outputs), strict=True)
    assert [len(set(column)) for column in columns] == [4, 4, 4, 1]
    assert all("image/png" in path.read_text() for path in outputs)


async def test_another_environment_and_an_upgrade_between_runs(
    both, other_environment, make_rig, pool
):
    def install(version):  # The fork server has this one loaded, as it has ipykernel's libraries.
        (other_environment / "early.py").write_text(f"VERSION = {version!r}")

    install("1")
    (other_environment / "early.pth").write_text("import early")
    both.notebook(
        "import early, importlib.util, sys\n"
        "loader = importlib.util.find_spec('jupyter_automation').loader\n"
        "print(early.VERSION, type(loader).__name__, sys.prefix)"
    )
    await both.apply(kernel="other", env={"PYTHONDONTWRITEBYTECODE": "1"})
    # Nothing of ours is installed there, so it has only the archive with `current()`.
    expected = f"{{}} zipimporter {both.home / 'venv'}\n".format
    assert [printed(both.root / each["outputPath"]) for each in await both.run_both()] == [
        expected(1)
    ] * 2
    install("2")
    doubtful = await make_rig(pool=pool).run()
    assert (doubtful["kernelStart"], printed(both.root / doubtful["outputPath"])) == (
        "cold",
        expected(2),
    )
    assert [printed(both.root / each["outputPath"]) for each in await both.run_both()] == [
        expected(2)
    ] * 2


async def test_a_program_relative_to_the_notebook_or_to_home(
    make_rig, pool, other_environment, monkeypatch, tmp_path
):
    monkeypatch.setenv("HOME", str(tmp_path))
    rig = make_rig(pool=pool)
    rig.notebook("import sys\nprint(sys.prefix)", "import not_installed", path="project/job.ipynb")
    (rig.root / "project/.venv").symlink_to(tmp_path / "venv")
    for name, program, prefix, start in [
        ("project", ".venv/bin/python", rig.root / "project/.venv", "cold"),
        ("home", "~/venv/bin/python", tmp_path / "venv", FAST),
    ]:
        command = [program, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        install_kernel(tmp_path / "data", name, command)
        draft = declaration(name, path="project/job.ipynb", kernel=name)
        found = (await rig.call("validate", definition=draft))["diagnostics"]
        assert [each["code"] for each in found] == ["missing_import"]
        await rig.call("apply", definition=draft)
        done = await rig.run(name)
        assert printed(rig.root / done["outputPath"]) == f"{prefix}\n"
        assert done["kernelStart"] == start
    findings = (await rig.call("doctor"))["findings"]
    assert {each["level"] for each in findings if each["subject"] == "kernels"} == {"ok"}
    (found,) = (await rig.call("validate", definition=declaration(kernel="project")))["diagnostics"]
    assert f"{rig.root}/.venv/bin/python" in found["message"]


UNCLOSED = (
    "import atexit, gzip, os, threading, time, zipfile\n"
    "name = os.environ['JUPYTER_AUTOMATION_OCCURRENCE_ID']\n"
    "plain = open(name + '.txt', 'w'); plain.write('flushed')\n"
    "zipped = gzip.open(name + '.gz', 'wt'); zipped.write('closed')\n"
    "archive = zipfile.ZipFile(name + '.zip', 'w'); archive.writestr('a', 'finalised')\n"
    "import helper\n"
    "helper.zipped = gzip.open(name + '.helper', 'wt'); helper.zipped.write('closed')\n"
    "atexit.register(lambda: open(name + '.atexit', 'a').write('once'))\n"
    "threading.Timer(0.2, lambda: open(name + '.thread', 'w').close()).start()"
)


@pytest.mark.parametrize(
    "hang", ["", "threading.Thread(target=threading.Event().wait).start()"], ids=["", "hang"]
)
async def test_files_are_flushed_and_atexit_has_run_before_success(both, hang):
    (both.root / "helper.py").touch()
    both.notebook(UNCLOSED, hang)
    await both.apply()
    for each in await both.run_both():
        base = both.root / each["occurrenceId"]
        assert (each["status"], bool(each["detail"]["warnings"])) == ("succeeded", bool(hang))
        assert base.with_suffix(".txt").read_text() == "flushed"
        assert gzip.decompress(base.with_suffix(".gz").read_bytes()) == b"closed"
        assert gzip.decompress(base.with_suffix(".helper").read_bytes()) == b"closed"
        assert zipfile.Path(base.with_suffix(".zip"), "a").read_text() == "finalised"
        assert base.with_suffix(".atexit").read_text() == "once"
        assert base.with_suffix(".thread").exists()


async def test_an_exit_handler_that_hangs_is_never_a_success(both):
    both.notebook("import atexit, time\natexit.register(time.sleep, 600)")
    await both.apply(timeoutSeconds=5)
    assert [each["status"] for each in await both.run_both()] == ["timed_out"] * 2


async def test_a_death_reads_the_same(both):
    both.notebook("import ctypes\nctypes.string_at(0)")
    await both.apply()
    cold, fast = await both.run_both()
    assert (fast["summary"], "signal 11" in cold["summary"]) == (cold["summary"], True)


async def test_any_doubt_means_a_cold_start(live, tmp_path):
    wrapper = tmp_path / "python-shim"
    wrapper.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    install_kernel(
        tmp_path / "data", "shim", [wrapper, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    )
    (tmp_path / "sitecustomize.py").write_text(
        "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()"
    )
    await live.apply("shim", kernel="shim")
    await live.apply("relative", env={"PYTHONPATH": "lib"})
    await live.apply("thread", env={"PYTHONPATH": str(tmp_path)})
    for key in ("shim", "relative", "thread"):
        done = await live.run(key)
        assert (done["status"], done["kernelStart"]) == ("succeeded", "cold")


@pytest.mark.skipif(sys.platform != "linux", reason="The fast start needs Linux.")
@pytest.mark.parametrize("ending", ["killed", "idle"])
async def test_a_run_outlives_its_fork_servers(make_rig, ending):
    own_pool = ForkPool(idle_seconds=1 if ending == "idle" else 300)
    rig = make_rig(pool=own_pool)
    rig.notebook(WAIT_FOR_GO)
    await rig.apply()
    occurrence = (await rig.call("run", key="job"))["occurrence"]
    await rig.until((rig.root / "waiting").exists)
    servers = list(own_pool._servers.values())
    for server in servers if ending == "killed" else []:
        server.process.kill()
    await rig.until(
        lambda: (
            not any(psutil.pid_exists(s.process.pid) or os.path.exists(s.address) for s in servers)
        )
    )
    (rig.root / "go").touch()
    assert [(await each)["status"] for each in (rig.ended(occurrence), rig.run())] == [
        "succeeded"
    ] * 2
    assert len(servers) == 2
    own_pool.close()
