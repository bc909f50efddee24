"""A long queue's kernels are forked with its libraries, and nothing in them may show it."""

import json
import sys
from pathlib import Path

import pytest

from jupyter_automation.forking.pool import ForkPool
from tests.support.manifests import following, step, write_workflow
from tests.support.notebooks import cron, declaration, printed
from tests.support.rig import DAY, START

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The fast start needs Linux.")

IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd"
# Asked of the parent, which a notebook has no reason to look at.
WAS_FORKED_WITH = """
with open(f"/proc/{__import__('os').getppid()}/maps") as maps:
    open("forked.log", "a").write(f"{'/pandas/' in maps.read()}\\n")
"""
PROBE = """
import builtins, json, logging, multiprocessing, os, re, signal, sys, threading, warnings
import matplotlib
np.random.seed(1)
with multiprocessing.Pool(1) as workers:  # A seed of the notebook's own reaches its forks.
    drawn = workers.apply(np.random.randint, [10**9]) == np.random.randint(10**9)
square = np.ones((600, 600))
tasks = [open(f"/proc/self/task/{each}/comm").read() for each in os.listdir("/proc/self/task")]
def handlers_of(logger):  # A descriptor's number depends on which of ipykernel's threads was first.
    return re.sub(r" \\d+ ", " copy ", repr(getattr(logger, "handlers", None)))
print(json.dumps({
    "libraries": sorted({m.split(".")[0] for m in sys.modules} - sys.stdlib_module_names),
    "pandas": pd._config.config._global_config,
    "matplotlib": {name: repr(value) for name, value in matplotlib.rcParams.items()},
    "styles": plt.style.available,
    "numpy": [np.get_printoptions(), np.geterr(), drawn, (square @ square).sum()],
    "native_threads": sum("jemalloc" not in each for each in tasks) - threading.active_count(),
    "filters": sorted(map(repr, warnings.filters)),
    "loggers": {n: handlers_of(l) for n, l in logging.root.manager.loggerDict.items()},
    "env": {k: v for k, v in os.environ.items() if not k.startswith(("JUPYTER_A", "JPY_PARENT"))},
    "builtins": [sorted(vars(builtins)), type(get_ipython()).__name__],
    "imports": [sys.path, [getattr(f, "__name__", type(f).__name__) for f in sys.meta_path]],
    "signals": [str(signal.getsignal(s)) for s in sorted(signal.valid_signals())],
    "cwd": os.getcwd(),
}, default=repr, sort_keys=True))
"""
PYARROW = Path(sys.prefix, "pyarrow")
SHOWN = [
    "pd.DataFrame(np.ones((2, 40)))",
    "pd.Series(['a', 'b']).str.upper()",
    "pd.Series([1, 2]).plot();",
]


@pytest.fixture
def rigs(make_rig, monkeypatch, tmp_path):
    """One that starts cold, and one with fork servers of its own."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    (tmp_path / "ipython/profile_default/startup").mkdir(parents=True)
    (tmp_path / "ipython/profile_default/startup/README").touch()
    pool = ForkPool(idle_seconds=300)
    yield make_rig(pool=None), make_rig(pool=pool)
    pool.close()


async def backfill(rig, first_day=0, slots=3):
    """The outputs of each of its runs, and whether each was forked with the libraries."""
    log, known = rig.root / "forked.log", len(await rig.history())
    log.write_text("")
    to_ms = START - (10 + first_day) * DAY
    await rig.guarded("backfill", fromMs=to_ms - slots * DAY + 1, toMs=to_ms)
    ended = [await rig.ended(each) for each in (await rig.history())[known:]]
    assert [each["status"] for each in ended] == ["succeeded"] * slots
    return [outputs(rig, each) for each in ended], log.read_text().split()


def outputs(rig, occurrence):
    cells = json.loads((rig.root / occurrence["outputPath"]).read_text())["cells"]
    return [output for cell in cells for output in cell["outputs"]]


async def schedule(rig, *cells, **action):
    rig.notebook(*cells, WAS_FORKED_WITH)
    await rig.apply("job", cron("0 0 * * *"), **action)


@pytest.mark.parametrize("has_pyarrow", [False, True])
async def test_the_kernel_cannot_tell(rigs, has_pyarrow):
    if has_pyarrow and not PYARROW.exists():
        pytest.skip("`make test` installs PyArrow.")
    cold, fast = rigs
    await schedule(
        cold, IMPORTS, PROBE, *SHOWN, env={"PYTHONPATH": str(PYARROW)} if has_pyarrow else {}
    )
    expected = outputs(cold, await cold.run())
    found, forked = await backfill(fast)
    assert forked == ["True"] * 3
    assert json.loads(found[0][0]["text"]) == json.loads(expected[0]["text"])
    assert [each[1:] for each in found] == [expected[1:]] * 3
    assert "image/png" in expected[-1]["data"]
    assert ("pyarrow" in json.loads(expected[0]["text"])["libraries"]) == has_pyarrow


async def test_each_item_has_random_numbers_of_its_own(rigs):
    _, rig = rigs
    draw = "print(np.random.rand(), pd.Series(range(10**6)).sample().item(), file=open('n', 'a'))"
    rig.notebook(IMPORTS, draw, WAS_FORKED_WITH)
    each = step("each", notebook="job.ipynb", forEach=[1, 2, 3], maxParallel=1)
    await rig.call("apply", definition=following(write_workflow(rig.root, each), "job"))
    assert (await rig.run())["status"] == "succeeded"
    assert (rig.root / "forked.log").read_text().split() == ["True"] * 3
    assert len(set((rig.root / "n").read_text().split())) == 6


async def test_a_single_run_starts_no_such_fork_server(rigs):
    _, rig = rigs
    await schedule(rig, IMPORTS)
    assert (await rig.run())["kernelStart"] == "fast"
    assert (rig.root / "forked.log").read_text() == "False\n"


NOISY = "import sys, warnings\nwarnings.warn('from an import')\nraise ImportError"
THREADED = (
    "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()\n"
    "raise ImportError"
)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("workspace/matplotlibrc", "figure.dpi: 33"),
        ("workspace/pyarrow.py", "print('beside the notebook')\nraise ImportError"),
        ("ipython/profile_default/startup/1.py", "import os\nos.environ['MPLBACKEND'] = 'svg'"),
        ("installed/pyarrow.py", NOISY),
        ("installed/pyarrow.py", THREADED),
    ],
    ids=["settings", "rival", "start-up", "warning", "thread"],
)
async def test_what_changes_between_runs_is_seen_as_in_a_cold_kernel(rigs, tmp_path, file, text):
    cold, fast = rigs
    (tmp_path / "installed").mkdir()
    probe = (
        "has_thread = any('(wait)' in each.name for each in threading.enumerate())\n"
        "print(plt.rcParams['figure.dpi'], plt.rcParams['backend'], has_thread)"
    )
    env = {"PYTHONPATH": str(tmp_path / "installed"), "PYTHONDONTWRITEBYTECODE": "1"}
    await schedule(cold, f"{IMPORTS}\nimport threading", probe, env=env)
    before, forked = await backfill(fast)
    assert forked == ["True"] * 3
    (tmp_path / file).write_text(text)
    expected = outputs(cold, await cold.run())
    assert expected != before[0]
    assert await backfill(fast, first_day=5, slots=4) == ([expected] * 4, ["False"] * 4)


async def test_warming_up_starts_the_fork_servers_for_those_who_may_execute(make_rig):
    async def may_only_read(action, resource):
        return action == "read"

    pool = ForkPool(idle_seconds=300)
    rig = make_rig(pool=pool)
    rig.notebook("print('warm')")
    for actor, draft in [({"actor": may_only_read}, declaration()), ({}, declaration(path="no"))]:
        assert await rig.call("warm_up", definition=draft, **actor) == {"couldRun": False}
    assert not pool._servers
    assert await rig.call("warm_up", definition=declaration()) == {"couldRun": True}
    warmed = {server.process.pid for server in pool._servers.values()}
    await rig.apply()
    assert printed(rig.root / (await rig.run())["outputPath"]) == "warm\n"
    assert (len(warmed), {server.process.pid for server in pool._servers.values()}) == (2, warmed)
    pool.close()
