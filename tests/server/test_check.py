"""`jupyter automation check`, with no server anywhere."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from jupyter_automation.actions.prompt.fields import prompt_path
from jupyter_automation.magics import line_magic
from tests.support.manifests import (
    calling,
    following,
    starting,
    step,
    write_tool,
    write_workflow,
    write_yaml,
)
from tests.support.manual import DOCS, examples, run_command
from tests.support.model import prompting
from tests.support.notebooks import code, cron, declaration, parameters, write_notebook


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    write_notebook(tmp_path / "work" / "job.ipynb", parameters("count: int = 1"))
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def declare(definition, path="job.yaml"):
    write_yaml(Path(path), automation=definition["automation"])
    return path


@pytest.fixture
def check(cli):
    return lambda *words, exits: cli("check", *words, "--json", exits=exits)["data"]


def places(report):
    return [(each["file"], each["path"], each["code"]) for each in report["diagnostics"]]


def unchecked(report):
    return {(each["kind"], each["name"]) for each in report["unchecked"]}


def contents(folder):
    return {each: each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def test_what_only_a_machine_has_is_listed_and_nothing_runs_or_is_written(root, check):
    trap = "open(__file__ + '.ran', 'w')"
    for module in ("helpers", "json", "IPython", "sitecustomize"):
        (root / f"{module}.py").write_text(trap)
    cells = parameters("password: str"), "%time 1\nimport helpers, absent", "open('ran', 'w')"
    write_notebook(root / "job.ipynb", *cells, kernel="elsewhere")
    (root / "requirements.txt").write_text("ipykernel\n")
    project = {"git": {"ref": "release", "fetch": True}, "envFile": ".env", "executor": "cluster"}
    secrets = {"secretInputs": {"password": "NOT_SET_HERE"}}
    notify = [{"when": "failed", "channel": "team"}]
    declare(declaration(notify=notify, **project, **secrets))
    declare(declaration("b", environment=".venv", **secrets), "b.yaml")
    declare(declaration("c", environment="requirements.txt", **secrets), "c.yaml")
    declare(starting("d"), "d.yaml")
    declare(prompting("e"), "e.yaml")
    (root / "automations/prompts").mkdir(parents=True)
    (root / prompt_path("e")).write_text("Hello")
    before = contents(root.parent)

    report = check(".", "--strict", exits=0)

    assert contents(root.parent) == before
    assert unchecked(report) == {
        ("kernel", "elsewhere"),
        ("git ref", "release"),
        ("envFile", ".env"),
        ("executor", "cluster"),
        ("secret", "NOT_SET_HERE"),
        ("channel", "team"),
        ("environment", ".venv"),
        ("environment", "requirements.txt"),
        ("workflow", "flow"),
        ("model", prompting("e")["automation"]["action"]["model"]),
    }


@pytest.mark.parametrize(
    ("definition", "field"),
    [
        (declaration(trigger=cron("61 * * * *")), "trigger.expression"),
        (declaration(trigger=cron("0 0 30 2 *")), "trigger.expression"),
        (declaration(path="gone.ipynb"), "action.path"),
        (declaration(path="gone.ipynb", git={"ref": "main"}), "action.path"),
        (declaration(inputs={"cuont": 1}), "action.inputs.cuont"),
        (declaration(inputs={"count": "x"}, kernel="absent"), "action.inputs.count"),
        (declaration(environment="pyproject.toml"), "action.environment"),
        (following("gone.yaml"), "action.workflow"),
        (prompting("job"), "action"),
    ],
)
def test_an_error_has_its_file_field_and_line(check, definition, field):
    (found,) = check(declare(definition), exits=1)["diagnostics"]
    assert (found["file"], found["path"]) == ("job.yaml", f"automation.{field}")
    assert found["line"]


async def test_a_syntax_error_fails_it_and_only_warns_in_validate(root, check, make_rig):
    write_notebook(root / "job.ipynb", "x = (", code("also (", "skip-execution"))
    write_workflow(root, step("a", notebook="job.ipynb"), path="flow.yaml")
    for path in ("job.ipynb", declare(declaration()), "flow.yaml", "."):
        assert places(check(path, exits=1)) == [("job.ipynb", "", "syntax_error")]
    validated = await make_rig(root=root).call("validate", definition=declaration())
    assert (validated["valid"], validated["diagnostics"][0]["code"]) == (True, "syntax_error")

    write_notebook(root / "job.ipynb", "x <- function(y) { y }", kernel="ir")
    check("job.yaml", exits=0)


def test_a_warning_fails_only_with_strict(root, cli):
    write_notebook(root / "job.ipynb", "input()")
    assert "0 errors, 1 warning." in cli("check", declare(declaration())).stdout
    assert (
        "warning: job.ipynb: cell 1 calls input()" in cli("check", ".", "--strict", exits=1).stdout
    )


def test_a_workflow_is_checked_from_the_files_and_against_its_action(root, check):
    own = {"git": {"ref": "v1"}, "envFile": "../.env", "environment": "requirements.txt"}
    steps = [
        step("a", notebook="../job.ipynb", inputs={"count": "${inputs.count}"}, **own),
        step("b", tool={"id": "installed", "action": "go"}),
    ]
    inputs = {"count": {"type": "integer"}}
    write_workflow(root / "flows", *steps, inputs=inputs)
    path = declare(following("flows/workflow.yaml", git={"ref": "main"}, inputs={"count": "x"}))

    report = check(path, exits=1)

    assert places(report) == [
        ("flows/workflow.yaml", "workflow.steps.0.environment", "dependency_unavailable"),
        ("job.yaml", "automation.action.inputs.count", "invalid_definition"),
    ]
    assert unchecked(report) == {
        ("git ref", "v1"),
        ("git ref", "main"),
        ("envFile", ".env"),
        ("tool", "installed"),
    }


def test_a_pack_has_all_its_faults_told_once_and_is_held_to_its_own_tools(root, check):
    write_tool(root / "kit", command=["not-installed-here"])
    write_workflow(root / "kit", step("a", tool={"id": "tool", "action": "stop"}))
    declare(calling("/not/here", toolAction="og"), "kit/a.yaml")
    (root / "kit/b.yaml").write_text("automation: [")
    listed = {"tools": "tool", "workflows": "workflow.yaml"}
    members = ["a.yaml", "b.yaml", "gone.yaml"]
    write_yaml(root / "kit/pack.yaml", pack={"key": "kit", "automations": members, **listed})

    report = check("kit", exits=1)

    assert sorted(each[:2] for each in places(report)) == [
        ("kit/a.yaml", "automation.action.toolAction"),
        ("kit/b.yaml", ""),
        ("kit/gone.yaml", ""),
        ("kit/workflow.yaml", "workflow.steps.0.tool"),
    ]
    assert unchecked(report) == {("program", "not-installed-here"), ("folder", "/not/here")}


OTHERS = {
    "README.md": "automation: none",
    "gitlab-ci.yml": "workflow:\n  rules: !reference [a, b]\n",
    "home.yaml": "automation:\n  - trigger: sun\n",
    "dashboard.json": '{"schemaVersion": 39, "panels": []}',
    "chart.yaml": "{{ if .Values.on }}\nkind: Pod\n---\n",
}
BROKEN = {
    "pack.yaml": b"",
    "misspelt.yaml": b'schemaVersion: "1.0"\nautomaton:\n  key: job\n',
    "unversioned.yaml": b"automation:\n  key: job\n",
    "torn.json": b'{"schemaVersion": "1.0", "automation": {',
    "wide.yaml": 'schemaVersion: "1.0"\nautomation: {}\n'.encode("utf-16"),
}


def test_other_programs_files_pass_and_our_broken_ones_do_not(root, check):
    for name, text in OTHERS.items():
        (root / name).write_text(text)
    report = check(*OTHERS, exits=0)
    assert places(report) == [(None, "", "nothing_checked")]
    assert {name for _, name in unchecked(report)} == OTHERS.keys()
    for name, content in BROKEN.items():
        (root / name).write_bytes(content)
    (root / "empty.yaml").touch()
    assert {each["file"] for each in check(".", exits=1)["diagnostics"]} == BROKEN.keys()
    assert "It is empty" in check("empty.yaml", exits=1)["diagnostics"][0]["message"]


def test_paths_start_at_the_root(root, cli, monkeypatch, capsys):
    path = declare(declaration(path="work/job.ipynb"))
    assert "give --root" in cli("check", path, exits=1).stdout
    cli("check", path, "--root", "..")
    cli("check", "absent.yaml", exits=2)
    (root / "elsewhere").mkdir()
    assert "outside the workspace" in cli("check", path, "--root", "elsewhere", exits=2).stderr
    monkeypatch.chdir(root.parent)
    line_magic("check work")
    assert "Checked 1 file" in capsys.readouterr().out


def test_the_manual_and_the_hook_on_the_examples(root, cli):
    shutil.copytree(DOCS.parent / "notebooks", root, dirs_exist_ok=True)
    hooks, workflow = map(yaml.safe_load, examples("checking", "yaml"))
    (hook,) = yaml.safe_load((DOCS.parent / ".pre-commit-hooks.yaml").read_text())
    assert hooks["repos"][0]["hooks"][0]["id"] == hook["id"]
    last_step = workflow["jobs"]["check"]["steps"][-1]["run"]
    for line in (*examples("checking", "sh")[0].splitlines(), last_step):
        assert "0 errors, 0 warnings" in run_command(line, cli)

    (root / "orders" / "clean.ipynb").unlink()
    done = subprocess.run(
        [*shlex.split(hook["entry"]), *hook["args"]],
        env=os.environ | {"PATH": os.path.dirname(sys.executable)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "orders/clean.ipynb" in done.stdout) == (1, True)
