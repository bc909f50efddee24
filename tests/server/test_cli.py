"""`jupyter automation`: its tables, its JSON and its exit codes."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
import yaml

from jupyter_automation.model.operations import OPERATIONS
from tests.support.manifests import write_yaml
from tests.support.notebooks import WAIT_FOR_GO, cron, declaration, parameters, printed
from tests.support.server import eventually, heed_interrupts

COMMAND = [sys.executable, "-m", "jupyter_automation.cli"]


def fields(done):
    return dict(line.split(None, 1) for line in done.stdout.splitlines() if line[:1].strip())


def test_jupyter_finds_the_command_and_it_has_every_operation(here, cli):
    listed = [line.split()[0] for line in here.cli("--help").stdout.splitlines() if line.strip()]
    for name in (*OPERATIONS, "schedule", "serve"):
        assert name.replace("_", "-") in listed
        assert "Usage:" in cli(name, "--help").stdout


def test_schedule_list_and_get(here, cli, monkeypatch):
    monkeypatch.chdir(here.notebook(parameters("n = 1\nday = ''"), path="team/sales.ipynb").parent)
    words = ["schedule", "sales.ipynb", "--cron", "30 7 * * 1-5", "--timezone", "Europe/Berlin"]
    shown = fields(cli(*words, "-i", "n=3", "--schedule-input", "day=scheduledDate"))
    assert (shown["key"], shown["inputs"]) == ("team.sales", '{"n": 3}')
    assert shown == fields(cli("get", "team.sales"))
    header, *rows = cli("list").stdout.splitlines()
    assert header.split() == ["key", "status", "schedule", "next", "last"]
    (row,) = (row for row in rows if row.startswith("team.sales "))
    assert row[header.index("schedule") :].startswith(shown["schedule"])
    assert "--replace" in cli(*words, exits=4).stderr
    assert "inputs" not in fields(cli(*words, "--replace"))
    assert "day" in cli("inspect-notebook", "sales.ipynb").stdout


def test_apply_from_a_file_or_a_pipe(here, cli, key):
    text = yaml.safe_dump(declaration(key, cron("0 0 1 1 *")))
    (here.root / "a.yaml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert fields(cli("apply", "a.yaml"))["changed"] == "yes"
    assert fields(cli("apply", "-", input=text))["changed"] == "no"
    edited = text.replace("0 0 1 1", "5 0 1 1")
    assert "+    expression: 5 0 1 1 *" in cli("apply", "-", input=edited, exits=4).stderr
    assert fields(cli("apply", "-", "--replace", input=edited))["changed"] == "yes"
    assert fields(cli("remove", key))["status"] == "removed"
    assert fields(cli("apply", "a.yaml", "--recreate"))["status"] == "active"


def test_every_command_that_takes_a_declaration_reads_it_as_yaml(here, cli, key):
    here.notebook("n = 1", path="team/costs.ipynb")
    declared = declaration(key, path="team/costs.ipynb")
    (here.root / "a.yaml").write_text(yaml.safe_dump(declared), encoding="utf-8")
    assert "team.costs" in cli("suggest-key", "a.yaml").stdout
    cli("warm-up", "a.yaml")


SAVED_AS = {
    "bom": lambda text: f"\ufeff{text}",
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no-last-newline": str.rstrip,
    "blank-lines-after": lambda text: f"{text}\n\n  \n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them_read_like_clean_ones(here, cli, form):
    cell, declared = "n = 2  # Größe", declaration(title="Täglich")
    notebook = here.notebook(parameters(cell), path="saved.ipynb")
    for command, suffix, text in [
        ("validate", "yaml", yaml.safe_dump(declared, allow_unicode=True)),
        ("validate", "json", json.dumps(declared, indent=1, ensure_ascii=False)),
        ("inspect-notebook", "ipynb", json.dumps(json.loads(notebook.read_text()), indent=1)),
        ("inspect-notebook", "py", f'# %% tags=["parameters"]\n{cell}\n'),
        ("inspect-notebook", "md", f'```python tags=["parameters"]\n{cell}\n```\n'),
    ]:
        saved = here.root / f"As saved.{suffix.upper()}"
        saved.write_bytes(SAVED_AS[form](text).encode())
        read = cli(command, saved, "--json")["data"]
        if command == "validate":
            assert read["definition"]["automation"]["title"] == "Täglich"
        else:
            assert [(p["default"], p["help"]) for p in read["parameters"]] == [(2, "Größe")]


@pytest.mark.parametrize(
    ("words", "stdin", "exit_code", "code"),
    [
        (["get", "nobody"], None, 3, "not_found"),
        (["get", "No Key"], None, 2, "invalid_request"),
        (["apply", "-"], "automation: [", 2, "invalid_definition"),
        (["apply", "-"], "schemaVersion: é".encode("latin-1"), 2, "invalid_request"),
        (["apply", "-"], "#" * 3_000_000, 2, "too_large"),
        (["schedule", "absent.ipynb"], None, 2, "dependency_unavailable"),
        (["schedule", "job.ipynb", "--every", "5s"], None, 2, "invalid_schedule"),
        (["schedule", "job.ipynb", "-i", "n"], None, 2, "invalid_request"),
        (["run", "nobody", "--inputs", "[1]"], None, 2, "invalid_request"),
        (["list", "--cursor", "forged"], None, 2, "invalid_request"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_refusal_has_its_exit_code_and_its_place(here, cli, words, stdin, exit_code, code):
    done = cli(*words, input=stdin, exits=exit_code)
    assert (done.stdout, done.stderr.endswith(f"[{code}]\n")) == ("", True)
    assert cli(*words, "--json", input=stdin, exits=exit_code)["error"]["code"] == code


def test_a_wrong_token_and_a_failed_check(here, cli):
    assert cli("list", "--url", here.url, "--token", "wrong", "--json", exits=6)["ok"] is False
    text = yaml.safe_dump(declaration(trigger=cron("61 * * * *")))
    line = text.splitlines().index("    expression: 61 * * * *") + 1
    assert f"line {line}" in cli("validate", "-", input=text, exits=1).stdout


def test_inputs_take_the_type_of_their_parameter(here, cli, key):
    cell = parameters("version = '1.0'\nn = 0\nflag = False\nitems = []\nother = None")
    here.notebook(cell, "print([version, n, flag, items, other])", path=f"{key}.ipynb")
    here.apply(key, path=f"{key}.ipynb")
    pairs = ["version=1.10", "n=3", "flag=true", "items=[a, 07:30]", "other=a=b"]
    ran = cli("run", key, "--wait", *(f"-i{pair}" for pair in pairs))
    expected = ["1.10", 3, True, ["a", "07:30"], "a=b"]
    assert printed(here.root / fields(ran)["output_path"]) == f"{expected}\n"


def test_a_failed_run_exits_with_1_and_shows_why(here, cli, key):
    here.notebook("1", "{}['revenue']", path=f"{key}.ipynb")
    here.apply(key, path=f"{key}.ipynb")
    failed = fields(cli("run", key, "--wait", exits=1))
    assert failed["summary"] == "cell 2: KeyError: 'revenue'"
    assert failed == fields(cli("occurrences", key, failed["occurrence_id"]))
    assert cli("run", key, "--wait", "--json", exits=1)["data"]["occurrence"]["status"] == "failed"
    first = cli("occurrences", key, "--limit", 1)
    second = cli("occurrences", key, "--cursor", first.stderr.split()[-1])
    assert failed["occurrence_id"] not in first.stdout
    assert second.stdout.splitlines()[1].startswith(failed["occurrence_id"])


@pytest.fixture
def slow(here, key):
    here.notebook("1", WAIT_FOR_GO, "3", path=f"{key}/job.ipynb")
    here.apply(key, path=f"{key}/job.ipynb")
    yield here.root / key / "go"
    (here.root / key / "go").touch()


def test_run_wait_draws_a_bar_in_a_terminal_and_keeps_json_clean(here, key, slow):
    screen, terminal = pty.openpty()
    command, seen = [*COMMAND, "run", key, "--wait", "--json"], b""
    env = here.env | {"TERM": "xterm", "COLUMNS": "120", "PYTHONUTF8": "1"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=terminal) as waiting:
        os.close(terminal)
        while b"cell 2 of 3" not in seen:
            seen += os.read(screen, 4096)
        slow.touch()
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while os.read(screen, 4096):
                pass
        reply = json.loads(waiting.stdout.read())
    os.close(screen)
    assert "━".encode() in seen
    assert (waiting.returncode, reply["data"]["occurrence"]["status"]) == (0, "succeeded")


def test_interrupting_the_wait_leaves_the_run_and_says_how_to_stop_it(here, cli, key, slow):
    with subprocess.Popen(
        [*COMMAND, "run", key, "--wait"],
        env=here.env,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=heed_interrupts,
    ) as waiting:
        assert any("cell 2 of 3" in line for line in waiting.stderr)
        waiting.send_signal(signal.SIGINT)
        advice = waiting.stderr.read()
    assert (waiting.returncode, here.history(key)[0]["status"]) == (130, "running")
    cli(*advice.partition("jupyter automation ")[2].split())
    eventually(lambda: here.history(key)[0]["status"] == "cancelled")


def test_mcp_without_its_extra_names_the_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "pip install 'jupyter-automation[mcp]'" in cli("mcp", exits=1).stderr


def test_a_refusal_counts_the_faults_that_it_leaves_out(here, cli, key):
    faults = {f"unknown{number}": 1 for number in range(18)}
    text = json.dumps({"schemaVersion": "1.0", "automation": declaration()["automation"] | faults})
    (here.root / key).mkdir()
    (here.root / key / "a.yaml").write_text(text)
    write_yaml(here.root / key / "pack.yaml", pack={"key": "faulty", "automations": ["a.yaml"]})
    for words in (["import-pack", key], ["apply", f"{key}/a.yaml"]):
        refusal = cli(*words, exits=2).stderr
        assert (refusal.count("Unknown field"), "and 13 more" in refusal) == (5, True)
    assert cli("validate", f"{key}/a.yaml", exits=1).stdout.count("Unknown field") == 18
