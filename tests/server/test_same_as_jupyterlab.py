"""A notebook sees the same in a run, fast or cold, as in the kernel that JupyterLab gets."""

import json
import sys
from pathlib import Path

from jupyter_client import BlockingKernelClient

import jupyter_automation
from tests.support.notebooks import declaration, install_kernel, printed

SECRET = "a-token-for-the-timer"
# Beside the notebook: names of our modules, then of the standard library's and of ipykernel's.
NEIGHBOURS = [
    *["commands", "pool", "forked", "fork_server", "kernel", "source", "inputs", "worker"],
    *["json", "select", "runpy", "sqlite3", "colorsys", "test", "zmq", "yaml"],
]
PROBE = f"""
loaded, names = sorted(__import__('sys').modules), sorted(globals())
import __main__, argparse, gc, importlib, json, locale, os, re, resource, signal, site, stat
import subprocess, sys, tempfile, time, warnings
from ipykernel import get_connection_file

parser = argparse.ArgumentParser()
parser.add_argument('-f')
connection_file = get_connection_file()
def masked(words):
    return [word.replace(connection_file, 'FILE') for word in words]
def kind(descriptor):
    return stat.S_IFMT(os.fstat(descriptor).st_mode), os.isatty(descriptor)
print(json.dumps({{
    'path': sys.path,
    'argv': masked(sys.argv),
    'orig_argv': masked(sys.orig_argv),
    'unknown_arguments': parser.parse_known_args()[1],
    'connection_name': re.sub('-[0-9a-f-]{{36}}', '-ID', os.path.basename(connection_file)),
    'connection_folder': os.path.dirname(connection_file),
    'folder': os.getcwd(),
    'environment': dict(os.environ, JPY_PARENT_PID=int(os.getenv('JPY_PARENT_PID')) - os.getppid()),
    'flags': [str(sys.flags), sys._xoptions, sys.warnoptions, sys.dont_write_bytecode],
    'interpreter': [sys.executable, sys.prefix, site.ENABLE_USER_SITE],
    'stdin': [kind(0), os.read(0, 1).decode(), sys.stdin.read(), sys.stdin.encoding],
    'stdout': [type(sys.stdout).__name__, sys.stdout.encoding, kind(1), kind(2)],
    'takes_input': get_ipython().kernel._allow_stdin,
    'signals': [str(signal.getsignal(each)) for each in signal.valid_signals()],
    'blocked': sorted(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
    'own_session': os.getsid(0) == os.getpgid(0) == os.getpid(),
    'child': subprocess.getstatusoutput('umask; pwd; exit 7'),
    'umask': os.umask(0o22),
    'limits': [resource.getrlimit(resource.RLIMIT_NOFILE), sys.getrecursionlimit(), os.nice(0)],
    'locale': [locale.setlocale(locale.LC_ALL), sys.getfilesystemencoding(), time.tzname],
    'temporary': tempfile.gettempdir(),
    'warnings': str(warnings.filters),
    'main': [__name__, vars(__main__) is globals(), __main__.__spec__, __package__, __session__],
    'names': names,
    'libraries': sorted({{name.split('.')[0] for name in loaded}} - sys.stdlib_module_names),
    'neighbours': {{name: importlib.import_module(name).__file__ for name in {NEIGHBOURS}}},
    'count': get_ipython().execution_count,
    'history': str(get_ipython().history_manager.hist_file),
    'collector': gc.isenabled(),
    'frozen_objects': gc.get_freeze_count() > 1000,
}}))
"""
# docs/notebooks.md gives the reason for each, and for the variables.
DELIBERATE = {"connection_folder", "takes_input", "history", "frozen_objects"}


def probe_by_hand(server):
    session = {"path": "reports/job.ipynb", "name": "job.ipynb", "type": "notebook"}
    started = server.http.post(f"{server.url}api/sessions", json=session).json()
    client = BlockingKernelClient()
    client.load_connection_file(server.home / f"runtime/kernel-{started['kernel']['id']}.json")
    client.start_channels()
    contents = []
    try:
        client.wait_for_ready(90)
        client.execute_interactive(PROBE, output_hook=lambda m: contents.append(m["content"]))
    finally:
        client.stop_channels()
    assert [each for each in contents if "ename" in each] == []
    return json.loads("".join(each.get("text", "") for each in contents))


def probe_in_a_run(server, start):
    done = server.run()
    assert (done["status"], done["kernelStart"]) == ("succeeded", start), done["summary"]
    return json.loads(printed(server.root / done["outputPath"]))


def test_the_probes_agree(make_server, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # With it, ipykernel captures no descriptors.
    # The install is reached through a link, as /opt/conda or a home folder often is.
    (tmp_path / "linked").symlink_to(Path(jupyter_automation.__file__).parents[1])
    options = {
        "env": {
            "PYTHONPATH": str(tmp_path / "linked"),
            "JUPYTER_PATH": str(tmp_path / "data"),
            "TZ": "Asia/Tokyo",
            "TIMER_TOKEN": SECRET,
        },
        "config": f"import os\nos.umask(0o27)\nc.AutomationApp.trigger_token = {SECRET!r}",
    }
    command = ["python", "-Xutf8", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    install_kernel(tmp_path / "data", "python3", command, env={"FROM_SPEC": "in ${TZ}"})
    server = make_server(**options).start()
    server.notebook(PROBE, path="reports/job.ipynb")
    for name in NEIGHBOURS:
        (server.root / "reports" / f"{name}.py").touch()
    server.apply(path="reports/job.ipynb")
    server.notebook("import literals", path="reports/lacking.ipynb")
    found = server.call("validate", definition=declaration(path="reports/lacking.ipynb"))
    assert [each["code"] for each in found["diagnostics"]] == ["missing_import"]

    by_hand = probe_by_hand(server)
    runs = [probe_in_a_run(server, "fast" if sys.platform == "linux" else "cold")]
    server.stop()
    server = make_server("--AutomationApp.kernel_start=cold", **options).start()
    runs.append(probe_in_a_run(server, "cold"))

    assert by_hand["neighbours"]["commands"] == str(server.root / "reports/commands.py")
    assert (by_hand["umask"], by_hand["environment"]["FROM_SPEC"]) == (0o27, "in Asia/Tokyo")
    assert by_hand["environment"].pop("TIMER_TOKEN") == SECRET
    for each in (by_hand, *runs):  # A kernel on ports loads it to list this host's addresses.
        each["libraries"] = set(each["libraries"]) - {"psutil"}
    for run in runs:
        variables = run["environment"].items()
        run["environment"] = {k: v for k, v in variables if not k.startswith("JUPYTER_AUTOMATION_")}
        differing = {name: (run[name], by_hand[name]) for name in run if run[name] != by_hand[name]}
        assert differing.keys() == DELIBERATE, str(differing)
