"""How a run's ending is judged, with real kernels."""

import json
import os
import sys
from pathlib import Path

import nbformat
import psutil
import pytest

from tests.support.notebooks import code, install_kernel, printed

IPYKERNEL_6 = Path(sys.prefix, "ipykernel-6")
NEVER = "open('never', 'w')"
FILES = {
    "load.py": "raise KeyError('revenue')",
    "group.py": "raise ExceptionGroup('both', [KeyError(1), OSError(2)])",
    "leave.py": "import sys; sys.exit(int(sys.argv[1]))",
    "x": "",
}
WIDGET = "import ipywidgets\nwith ipywidgets.Output():\n    "
TABLE = "class Table:\n    def _repr_html_(self): 1 / 0\n"
RESTART = "get_ipython().kernel.do_shutdown(True)"


@pytest.fixture(autouse=True)
def scripts(live):
    for name, source in FILES.items():
        (live.root / name).write_text(source)


@pytest.fixture
def ipykernel_6():
    if not IPYKERNEL_6.exists():
        pytest.skip("`make test` installs ipykernel 6.")
    return {"PYTHONPATH": str(IPYKERNEL_6)}


@pytest.fixture
def bash(live):
    pytest.importorskip("bash_kernel")
    command = [sys.executable, "-m", "bash_kernel", "-f", "{connection_file}"]
    install_kernel(live.home / "data", "bash", command, language="bash")
    return live


def outputs_of(rig, occurrence):
    notebook = json.loads((rig.root / occurrence["outputPath"]).read_text())
    assert nbformat.validator.isvalid(notebook)
    return [cell["outputs"] for cell in notebook["cells"]]


FAILURES = {
    "run": ("%run load.py", "KeyError: 'revenue'"),
    "first cause": ("%run load.py\nrevenue", "KeyError: 'revenue'"),
    "then a crash": (
        "%run load.py\nimport os, time; time.sleep(0.3); os.abort()",
        "KeyError: 'revenue'",
    ),
    "group": ("%run group.py", "ExceptionGroup: both (2 sub-exceptions)"),
    "script's exit": ("%run leave.py 2", "SystemExit: 2"),
    "capture": ("%%capture\n1 / 0", "ZeroDivisionError: division by zero"),
    "captured magic": ("%%capture\n%nope", "UsageError: Line magic function `%nope` not found."),
    "exit": (f"exit(3); {NEVER}", "SystemExit: 3"),
    "text": ("import sys; sys.exit('no data')", "SystemExit: no data"),
    "no words": ("import sys; sys.exit(TimeoutError())", "SystemExit: TimeoutError()"),
    "no traceback": (
        "class Stop(Exception):\n    def _render_traceback_(self): pass\nraise Stop('here')",
        "Stop: here",
    ),
    "result": (f"{TABLE}Table()", "ZeroDivisionError: division by zero"),
    "display": (f"{TABLE}display(Table())", "ZeroDivisionError: division by zero"),
    "bash": ("%%bash\necho no table\nexit 4", "CalledProcessError: exited with status 4: no table"),
    "restart": (f"{RESTART}; {NEVER}", "KernelRestarted: it restarted the kernel"),
    "restart by thread": (
        f"import threading\nt = threading.Thread(target=lambda: {RESTART}); t.start(); t.join()",
        "KernelRestarted: it restarted the kernel",
    ),
}


async def fails_in_its_cell(rig, name, **action):
    source, summary = FAILURES[name]
    failed = await rig.run_cells("1", source, NEVER, **action)
    assert (failed["status"], failed["summary"][: len(summary) + 8]) == (
        "failed",
        f"cell 2: {summary}",
    )
    assert failed["reason"] == ("kernel_died" if "restart" in name else "cell_error")
    assert outputs_of(rig, failed)[0]
    assert not (rig.root / "never").exists()


@pytest.mark.parametrize("name", FAILURES)
async def test_a_failure_is_named_in_its_own_cell(live, name):
    await fails_in_its_cell(live, name)


async def test_ipykernel_6_ends_the_same(live, ipykernel_6):
    done = await live.run_cells(
        "import ipykernel; print(ipykernel.__version__)", "!false", "exit(0)", env=ipykernel_6
    )
    assert printed(live.root / done["outputPath"]).startswith("6.")
    assert (done["summary"], len(done["detail"]["warnings"])) == ("Exited in cell 3", 1)
    for name in ("result", "run", "exit", "restart", "no traceback", "captured magic"):
        await fails_in_its_cell(live, name, env=ipykernel_6)


@pytest.mark.parametrize(
    "source",
    [
        f"exit(0); {NEVER}",
        f"quit(); {NEVER}",
        "exit",
        f"exit(keep_kernel=True); {NEVER}",
        f"get_ipython().ask_exit(); {NEVER}",
        f"get_ipython().kernel.do_shutdown(False); {NEVER}",
        "%%capture\nexit(0)",
        f"{WIDGET}exit(0)",
    ],
)
async def test_an_exit_with_status_0_ends_the_run_there(live, source):
    keep = "import jupyter_automation as ja\nja.current().state['n'] = 1"
    done = await live.run_cells(keep, source, NEVER)
    assert (done["status"], done["summary"]) == ("succeeded", "Exited in cell 2")
    assert (done["detail"]["warnings"], outputs_of(live, done)[1]) == ([], [])
    assert (await live.guarded("get_state"))["state"] == {"n": 1}
    assert not (live.root / "never").exists()


async def test_a_sudden_exit_with_status_0_is_believed_only_of_the_kernel_itself(live):
    done = await live.run_cells("import os; os._exit(0)", NEVER)
    assert (done["status"], done["summary"]) == ("succeeded", "Exited in cell 1")
    assert "state was not saved" in done["detail"]["warnings"][0]

    hiding = ["sh", "-c", f'"{sys.executable}" -m ipykernel -f "$0"; true', "{connection_file}"]
    install_kernel(live.home / "data", "wrapped", hiding)
    live.notebook("import os; os.abort()")
    await live.apply("wrapped", kernel="wrapped")
    assert (await live.run("wrapped"))["reason"] == "kernel_died"


async def test_a_failure_is_not_renamed_by_a_timeout_as_the_kernel_winds_up(live):
    await live.apply("warm")  # So that starting a fork server takes none of the 4 s.
    await live.run("warm")
    hang = "import atexit, time; atexit.register(time.sleep, 600)"
    failed = await live.run_cells(hang, "1 / 0", timeoutSeconds=4)
    assert failed["summary"] == "cell 2: ZeroDivisionError: division by zero"


IN_THREAD = "import threading\nt = threading.Thread(target=lambda: 1 / 0); t.start(); t.join()"
IN_TASK = """import asyncio, gc
async def look_up(): {}[1]
await asyncio.wait([asyncio.ensure_future(look_up())])
await asyncio.sleep(0); gc.collect()"""
WARNINGS = {
    "!false\n!true": "ShellError: `false` exited with status 1",
    "def f(status):\n    !exit {status}\nf(3)": "ShellError: `exit {status}` exited with status 3",
    "x = !echo a; exit 2\nassert x == ['a']": "ShellError: `echo a; exit 2` exited with status 2",
    "%sx false": "ShellError: `false` exited with status 1",
    "%%capture\n!false": "ShellError: `false` exited with status 1",
    "%%script nosuch\n1": "ShellError: Couldn't find program: 'nosuch'",
    f"{WIDGET}1 / 0": "ZeroDivisionError: division by zero (in a widget)",
    "%run load.py\nfrom IPython.display import clear_output; clear_output()": "KeyError: 'revenue'",
    "display({'text/plain': 5}, raw=True)": "OutputError: an output was left out, since ",
    "%pip nosuch": "ShellError: `",
    IN_THREAD: "ZeroDivisionError: division by zero (in a thread)",
    IN_TASK: "KeyError: 1 (in a task)",
}
HARMLESS = [
    "!false || true",
    "%%script false --no-raise-error\n1",
    "%run leave.py 0",
    code("%run load.py", "raises-exception"),
]


async def test_what_jupyterlab_goes_past_is_a_warning_that_names_the_cell(live):
    done = await live.run_cells(*WARNINGS, *HARMLESS)
    assert done["summary"] == f"Ran {len(WARNINGS) + len(HARMLESS)} cells"
    expected = [f"Cell {number}: {words}" for number, words in enumerate(WARNINGS.values(), 1)]
    found = done["detail"]["warnings"]
    assert [each[: len(start)] for each, start in zip(found, expected, strict=True)] == expected
    assert done["warningCount"] == len(WARNINGS)


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        (f"!false\n{NEVER}", "ShellError: `false` exited with status 1"),
        (f"x = !false\n{NEVER}", "ShellError: `false` exited with status 1"),
        (f"{WIDGET}1 / 0", "ZeroDivisionError: division by zero (in a widget)"),
        (IN_THREAD, "ZeroDivisionError: division by zero (in a thread)"),
    ],
)
async def test_strict_makes_it_a_failure(live, source, summary):
    failed = await live.run_cells(code("!exit 9", "raises-exception"), source, NEVER, strict=True)
    assert (failed["reason"], failed["summary"]) == ("cell_error", f"cell 2: {summary}")
    assert not (live.root / "never").exists()


@pytest.mark.parametrize("is_older", [False, True], ids=["ipykernel 7", "ipykernel 6"])
async def test_a_thread_that_fails_during_a_later_cell_is_a_warning(live, ipykernel_6, is_older):
    start = (
        "import threading; go = threading.Event()\n"
        "t = threading.Thread(target=lambda: (go.wait(), 1 / 0)); t.start()"
    )
    done = await live.run_cells(start, "go.set(); t.join()", env=ipykernel_6 if is_older else {})
    assert done["detail"]["warnings"] == [f"Cell 2: {WARNINGS[IN_THREAD]}"]


async def test_warnings_are_bounded_and_hold_no_secret(live, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "correct-horse")
    source = "for n in range(30):\n    %sx exit 1 {n} {password}"
    done = await live.run_cells(
        code("password = ''", "parameters"), source, secretInputs={"password": "DB_PASSWORD"}
    )
    first, *_, last = done["detail"]["warnings"]
    assert (done["warningCount"], last) == (11, "Cell 2 has more warnings than these.")
    assert "`exit 1 0 [secret]`" in first


def python_asks(program):
    return f'!{sys.executable} -c "{program}"'


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells who is reading.")


@on_linux
async def test_a_command_that_asks_ends_the_run_and_a_slow_one_does_not(live):
    asking = {
        "!rm -i x": "`rm -i x` asked \"rm: remove regular empty file 'x'?\"",
        "%%capture\n!rm -i x": "asked \"rm: remove regular empty file 'x'?\"",
        "!echo 'Go on?'; head -1 </dev/tty >/dev/null 2>&1": 'asked "Go on?"',
        "!cat": "`cat` waited for input",
        python_asks("import getpass; getpass.getpass()"): 'asked "Password:"',
        python_asks("import readline; input('Name: ')"): 'asked "Name:"',
    }
    forwarding = "import threading, time; threading.Thread(target=input, daemon=True).start()"
    slow = [
        "!printf 'Ready? '; sleep 4",
        python_asks(f"{forwarding}; time.sleep(4)"),
        "import pexpect\nchild = pexpect.spawn('cat')\n!sleep 4\nchild.close()",
    ]
    runs = []
    for number, source in enumerate([*asking, *slow]):
        cells = [f"{source}\n{NEVER}", NEVER] if source in asking else [source]
        live.notebook(*cells, path=f"{number}.ipynb")
        await live.apply(f"job{number}", path=f"{number}.ipynb", timeoutSeconds=60)
        runs.append((await live.call("run", key=f"job{number}"))["occurrence"])
    ended = [await live.ended(each) for each in runs]

    for each, words in zip(ended, asking.values(), strict=False):
        assert (each["reason"], each["error"]["cell"]) == ("cell_error", 1)
        assert f"{words}, and nobody is there to answer" in each["summary"]
    assert [each["summary"] for each in ended[len(asking) :]] == ["Ran 1 cell"] * len(slow)
    assert ((live.root / "x").exists(), (live.root / "never").exists()) == (True, False)


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ("echo no table; (exit 3)", "cell 2: ShellError: exited with status 3: no table"),
        ("echo no table; exit 4", "cell 2: ShellError: exited with status 4: no table"),
        ("set -e; false; touch never", "cell 2: ShellError: exited with status 1"),
        ("trap true EXIT; exit 1", "cell 2: ShellError: exited with an unknown status"),
        ("exit 0", "Exited in cell 2"),
        ("echo 'unclosed", "cell 2: NoReply: "),
        pytest.param("rm -i x", 'cell 2: ShellPrompt: a command asked "rm: rem', marks=on_linux),
    ],
)
async def test_bash(bash, source, summary):
    done = await bash.run_cells("true", source, "touch never", kernel="bash", timeoutSeconds=60)
    assert (done["summary"][: len(summary)], done["detail"]["warnings"]) == (summary, [])
    assert not (bash.root / "never").exists()


async def test_processes_that_outlast_the_last_cell_are_named(live):
    source = (
        "import multiprocessing, subprocess, time\n"
        "multiprocessing.Process(target=time.sleep, args=[600], name='poller').start()\n"
        "multiprocessing.Process(target=lambda: [time.sleep(1), open('late', 'w')]).start()\n"
        "a = subprocess.Popen(['sleep', '601'])\n"
        "b = subprocess.Popen(['sleep', '602'], start_new_session=True, env={})\n"
        "print(a.pid, b.pid)"
    )
    done = await live.run_cells(source, timeoutSeconds=60)
    ended, left = map(int, printed(live.root / done["outputPath"]).split())
    assert psutil.Process(left).cmdline() == ["sleep", "602"]
    os.kill(left, 9)
    assert (done["status"], (live.root / "late").exists()) == ("succeeded", True)
    assert set(done["detail"]["warnings"]) == {
        "Processes had not finished, and were ended: ['poller']. Join them.",
        f"Process {ended} had not finished, and was ended: sleep 601",
        f"Process {left} was left running: sleep 602",
    }


async def test_pools_that_python_closes_at_exit_are_no_warning(live):
    source = (
        "import concurrent.futures, multiprocessing\n"
        "pool, manager = multiprocessing.get_context('spawn').Pool(1), multiprocessing.Manager()\n"
        "executor = concurrent.futures.ProcessPoolExecutor(1)\n"
        "print(pool.map(abs, [-1]), executor.submit(abs, -2).result())"
    )
    done = await live.run_cells(source)
    assert (done["status"], done["detail"]["warnings"]) == ("succeeded", [])


async def test_a_line_that_rewrites_itself_is_one_line(live):
    done = await live.run_cells(
        "for n in range(150): print(f'\\r{n} of 149', end='', flush=True)",
        "import sys\n"
        "for text in ('long line', '\\r', 'LO', 'NG\\r\\n', '|', '\\b/', '\\b\\b-'):\n"
        "    print(text, end='', file=sys.stderr, flush=True)\n"
        "print('done')",
        "print('x' * 70_000, end='\\nold', flush=True); print('\\rnew')",
        "for n in range(1200): print(f'\\r{n:>2000}', end='', flush=True)",
    )
    texts = [[each["text"] for each in cell] for cell in outputs_of(live, done)]
    assert texts[:2] == [["149 of 149"], ["LONG line\n-", "done\n"]]
    assert "".join(texts[2]) == "x" * 70_000 + "\nnew\n"
    assert (texts[3], done["detail"]["warnings"]) == ([f"{1199:>2000}"], [])
