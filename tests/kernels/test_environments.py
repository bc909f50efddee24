"""Runs in an environment's folder, and in one that uv builds."""

import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from jupyter_automation.projects.builds import build_once, built
from jupyter_automation.projects.cache import CACHE
from jupyter_automation.projects.programs import ProjectFault
from tests.support.notebooks import declaration, install_kernel, parameters, printed, write_notebook
from tests.support.projects import (
    CONDA,
    UV,
    commit,
    files_with,
    lock,
    needs_conda,
    offline_uv,
    push,
    with_remote,
    write_project,
)
from tests.support.rig import MINUTE

pytestmark = needs_conda
PASSWORD = "c0rrect-h0rse&battery"
RUN = "from jupyter_automation import current\nrun = current()"


@pytest.fixture(autouse=True)
def uv(monkeypatch, tmp_path_factory):
    for name, value in offline_uv(tmp_path_factory.getbasetemp() / "uv").items():
        monkeypatch.setenv(name, value)


def builds(rig):
    return sorted((rig.root / CACHE).glob("build-*/env-*"))


def outputs(run):
    assert run["status"] == "succeeded", (run["summary"], run["detail"]["logs"])
    return run["outputs"]


async def faults(rig, **action):
    found = await rig.call("validate", definition=declaration(**action))
    return [each["message"] for each in found["diagnostics"]]


async def test_a_project_with_all_four_fields(make_rig, pool, mailbox, tmp_path):
    live = make_rig(pool=pool, channels=mailbox.channels)
    project = live.root / "proj"
    backend = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"'
    write_project(project, "six", more=backend)
    (project / "src/sales").mkdir(parents=True)
    (project / "src/sales/__init__.py").write_text("def connect(*login): return len(login)")
    (project / ".gitignore").write_text(".env\n*.egg-info\n")
    (project / ".env").write_text(f"LOGIN='{PASSWORD}'\nREGION=north\n")
    write_notebook(
        project / "nb/train.ipynb",
        parameters("login = ''"),
        f"{RUN}\nimport os, sys, sales, urllib.parse",
        "run.record('python', sys.version_info[:2]); run.record('region', os.environ['REGION'])",
        "run.record('cpus', [len(os.sched_getaffinity(0)), os.environ['OMP_NUM_THREADS']])",
        "run.record('login', login); run.state.update(login=login, size=len(login))",
        "print(login, urllib.parse.quote(login)); sales.connect(login)",
    )
    lock(project)
    commit(project)
    colleague = with_remote(project, tmp_path)
    await live.apply(
        path="proj/nb/train.ipynb",
        environment="proj/pyproject.toml",
        git={"ref": "main", "fetch": True},
        envFile="proj/.env",
        resources={"memory": "500M", "cpus": 1},
        secretInputs={"login": "LOGIN"},
        formats=["html"],
        notify=[{"channel": "mail", "when": ["failed"], "attach": ["notebook", "html"]}],
    )
    first, second = await live.run(), await live.run()
    wanted = {"python": [3, 9], "region": "north", "cpus": [1, "1"], "login": "[secret]"}
    assert outputs(first) == outputs(second) == wanted
    assert sys.version_info[:2] != (3, 9)
    assert (second["kernelStart"], len(builds(live))) == ("fast", 1)
    assert (await live.guarded("get_state"))["state"] == {"login": "[secret]", "size": 21}

    failing = "def connect(login): raise ValueError(f'refused: {login}')"
    (colleague / "src/sales/__init__.py").write_text(failing)
    push(colleague)
    failed = await live.run()
    assert failed["summary"] == "cell 6: ValueError: refused: [secret]"
    assert printed(live.root / failed["outputPath"]) == "[secret] [secret]\n"
    assert "proj/src/sales/__init__.py" in [each["path"] for each in failed["detail"]["changes"]]
    (mail,) = await live.until(lambda: mailbox.mails)
    parts = [part.get_payload(decode=True) or b"" for part in mail.walk()]
    assert sum(b"refused: [secret]" in part for part in parts) >= 2
    replies = json.dumps([first, second, failed, await live.get()])
    assert "h0rse" not in replies + str(parts) + str(mail.items())
    await live.until(lambda: not list(live.context.settings.attempts_folder.glob("*/*")))
    assert files_with("h0rse", tmp_path) == [project / ".env"]


@pytest.mark.parametrize("is_forked", [True, False])
async def test_a_conda_environment_has_current_with_nothing_installed(make_rig, pool, is_forked):
    live = make_rig(pool=pool if is_forked else None)
    (live.root / "jupyter_automation").mkdir()
    live.notebook(
        f"{RUN}\nimport datetime, decimal, os, shutil, sys",
        "run.record('python', shutil.which('python') == sys.executable)",
        "run.record('prefix', os.environ['CONDA_PREFIX'])",
        "run.state['runs'] = [*run.state.get('runs', []), decimal.Decimal(2), datetime.date.min]",
        "(run.output_dir / 'a.csv').write_text('1')",
        "if run.attempt == 1 and len(run.state['runs']) > 2: run.pause(); run.skip('Enough')",
        kernel="not-installed",
    )
    assert await faults(live, environment=str(CONDA)) == []
    await live.apply(environment=str(CONDA))
    run = await live.run()
    assert outputs(run) == {"python": True, "prefix": str(CONDA)}
    assert (run["kernelStart"] == "fast", run["target"]["kernel"]) == (is_forked, str(CONDA))
    assert [each["name"] for each in run["detail"]["files"]] == ["a.csv"]
    assert (await live.guarded("get_state"))["state"] == {"runs": [2, "0001-01-01"]}
    assert (await live.run())["summary"] == "Enough"
    assert (await live.get())["effectiveStatus"] == "paused"


async def test_only_current_is_supplied(live):
    live.notebook("from jupyter_automation import schedule")
    assert "imports jupyter_automation" in (await faults(live, environment=str(CONDA)))[0]
    await live.apply(environment=str(CONDA))
    assert "which has only current(). Install it." in (await live.run())["summary"]


def make_venv(folder):
    subprocess.run([CONDA / "bin/python", "-m", "venv", "--without-pip", folder], check=True)
    return folder / "lib/python3.9/site-packages"


async def test_a_virtual_environment_and_its_own_version_of_this_package(live):
    packages = make_venv(live.root / "proj/.venv")
    live.notebook(
        "import jupyter_automation, os\nprint(jupyter_automation.OWN)", path="proj/a.ipynb"
    )
    action = {"path": "proj/a.ipynb", "environment": "proj/.venv"}
    (lack,) = await faults(live, **action)
    assert lack.startswith("'proj/.venv' lacks ipykernel. Run: uv pip install --python ")
    shared = str(CONDA / "lib/python3.9/site-packages")
    (packages / "more.pth").write_text(f"import site; site.addsitedir({shared!r})")
    (packages / "jupyter_automation.py").write_text("OWN = 'installed'")
    await live.apply(**action)
    assert printed(live.root / (await live.run())["outputPath"]) == "installed\n"
    shutil.rmtree(live.root / "proj/.venv")
    await live.tick(MINUTE)
    assert "There is no environment 'proj/.venv'" in (await live.get())["statusMessage"]


async def test_condas_activation_scripts_and_variables_apply(live):
    packages = make_venv(prefix := live.root / "geo")
    (packages / "more.pth").write_text(str(CONDA / "lib/python3.9/site-packages"))
    (prefix / "conda-meta").mkdir()
    (prefix / "conda-meta/state").write_text('{"env_vars": {"REGION": "north"}}')
    (scripts := prefix / "etc/conda/activate.d").mkdir(parents=True)
    (scripts / "maps.sh").write_text('echo hello; export MAPS="$CONDA_PREFIX/maps"')
    cell = "import os; print(os.environ['MAPS'], os.environ['REGION'])"
    run = await live.run_cells(cell, environment="geo")
    assert printed(live.root / run["outputPath"]) == f"{prefix}/maps north\n"
    assert run["kernelStart"] == "fast"


@pytest.mark.parametrize(
    ("action", "told"),
    [
        ({"environment": "proj"}, "'proj' is not an environment. Give the folder of"),
        ({"environment": "proj/requirements.txt"}, "base.txt, which proj/requirements.txt needs,"),
        ({"environment": "proj/pyproject.toml"}, "proj/pyproject.toml is not valid TOML"),
        ({"environment": "../.venv"}, "leaves the workspace"),
        ({"environment": "proj", "kernel": "python3"}, "Remove either kernel or environment"),
    ],
)
async def test_what_is_no_environment_is_refused(live, action, told):
    write_project(live.root / "proj", more="[")
    (live.root / "proj/requirements.txt").write_text("-r base.txt\n")
    assert told in (await faults(live, **action))[0]


async def test_a_lock_that_is_stale_and_requirements_that_do_not_resolve(live):
    write_project(live.root, "six")
    lock(live.root)
    write_project(live.root, "six", "setuptools")
    before = (live.root / "uv.lock").read_bytes()
    stale = await live.run_cells("1", environment="pyproject.toml")
    assert (stale["status"], stale["reason"]) == ("failed", "environment_failed")
    assert "needs to be updated" in stale["summary"]
    assert "Run uv lock" in stale["error"]["message"]
    assert (live.root / "uv.lock").read_bytes() == before
    (live.root / "requirements.txt").write_text("six==0.0.1")
    await live.apply("other", environment="requirements.txt")
    unmet = await live.run("other")
    assert "no version of six==0.0.1" in unmet["summary"]


SLOW_BACKEND = """
import os, time
from setuptools.build_meta import *
open("building", "w").close()
while not os.path.exists("go"):
    time.sleep(0.01)
"""


def write_slow_project(folder):
    backend = 'requires = ["setuptools"]\nbuild-backend = "slow"\nbackend-path = ["."]'
    write_project(folder, more=f"[tool.setuptools]\npy-modules = []\n[build-system]\n{backend}")
    (folder / "slow.py").write_text(SLOW_BACKEND)
    return folder


async def test_a_build_is_shown_shared_stopped_and_not_the_runs_time(live):
    project = write_slow_project(live.root / "proj")
    live.notebook(f"{RUN}\nimport sys; run.record('prefix', sys.prefix)")

    async def start(key, told):
        await live.apply(key, environment="proj/pyproject.toml")
        run = (await live.call("run", key=key))["occurrence"]

        async def is_told():
            return told in (await live.detail(run))["summary"]

        await live.until(is_told)
        return run

    killed = await start("killed", "Building the environment of proj/pyproject.toml: ")
    await live.until((project / "building").exists)
    (half_built,) = builds(live)
    (note,) = live.context.settings.attempts_folder.glob("*/*/processes.json")
    worker = psutil.Process(json.loads(note.read_text())["worker"]["pid"])
    for process in (worker, *worker.children(recursive=True)):
        process.kill()
    await live.ended(killed)
    first = await start("first", "Building sales")
    second = await start("second", "another run is building it")
    unwanted = await start("unwanted", "another run is building it")
    await live.call("cancel", key="unwanted", occurrenceId=unwanted["occurrenceId"])
    cancelled = await live.ended(unwanted)
    assert cancelled["summary"] == "Cancelled, while proj/pyproject.toml was being built"
    claimed_ms = (await live.detail(first))["startedAtMs"]
    (project / "go").touch()
    ended = [await live.ended(each) for each in (first, second)]
    (whole,) = builds(live)
    assert [outputs(each) for each in ended] == [{"prefix": str(whole)}] * 2
    assert whole != half_built
    assert ended[0]["startedAtMs"] > claimed_ms
    assert not (project / "uv.lock").exists()


@pytest.mark.parametrize("command", ["venv", "pip list", "pip install"])
async def test_a_killed_uv_fails_the_build_and_the_project_is_not_blamed(
    live, tmp_path, monkeypatch, command
):
    (doomed := tmp_path / "doomed").touch()
    (tmp_path / "bin").mkdir()
    (uv := tmp_path / "bin/uv").write_text(
        f'#!/bin/sh\ncase "$*" in "{command}"*) rm {doomed} && kill -9 $$;; esac\nexec {UV} "$@"'
    )
    uv.chmod(0o755)
    monkeypatch.setattr("jupyter_automation.projects.builds.find_uv", lambda around: str(uv))
    write_project(live.root / "proj", "six")
    recipe = {"file": str(live.root / "proj/pyproject.toml"), "name": "proj/pyproject.toml"}
    build = recipe | {"home": str(live.root / CACHE / "build-1")}
    with pytest.raises(ProjectFault) as fault:
        build_once(build, os.environ, print)
    assert str(fault.value) == (
        "uv was killed by signal 9 while it built proj/pyproject.toml. "
        "The next run builds it afresh."
    )
    assert built(build) is None
    build_once(build, os.environ, print)
    assert [built(build)] == builds(live)
    (pin,) = built(build).with_name("pins.txt").read_text().splitlines()
    assert pin.startswith("six==")  # Adding ipykernel may not change it.


async def test_requirements_are_built_once_for_each_content_and_pruned(live):
    live.notebook("import six")
    for folder, text in (("a", b"six\n"), ("b", b"\xef\xbb\xbfsix\r\n")):
        (live.root / folder).mkdir()
        (live.root / folder / ".python-version").write_text("3.9")
        (live.root / folder / "requirements.txt").write_bytes(text)
        await live.apply(folder, environment=f"{folder}/requirements.txt")
        outputs(await live.run(folder))
    (build,) = builds(live)
    for folder, left in (("a", [build]), ("b", [])):
        (live.root / folder / "requirements.txt").write_text("six\nsetuptools")
        os.utime(build.parent, (0, 0))
        await live.tick(11 * MINUTE)
        assert builds(live) == left


async def test_a_notebook_in_another_language_takes_the_environments_kernel(live):
    argv = [sys.executable, "-m", "bash_kernel", "-f", "{connection_file}"]
    (live.root / "env/conda-meta").mkdir(parents=True)
    notebook = json.loads(live.notebook("echo $CONDA_DEFAULT_ENV").read_text())
    notebook["metadata"]["kernelspec"]["language"] = "bash"
    (live.root / "job.ipynb").write_text(json.dumps(notebook))
    assert "is no environment with a kernel for that" in (await faults(live, environment="env"))[0]
    install_kernel(live.root / "env/share/jupyter", "shell", argv, "bash")
    await live.apply(environment="env")
    assert printed(live.root / (await live.run())["outputPath"]).split() == ["env"]
