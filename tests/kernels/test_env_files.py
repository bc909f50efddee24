"""`envFile`, and its secrets."""

import json

import psutil
import pytest

from jupyter_automation.projects.variables import read_variables, secrets_in
from tests.support.notebooks import WAIT_FOR_GO, declaration, parameters, printed

CLEAN = {"HOST": "db.example.org", "PASSWORD": "a b#c$d"}


@pytest.mark.parametrize(
    "content",
    [
        b"HOST=db.example.org\nPASSWORD=a b#c$d",
        b"\xef\xbb\xbfHOST=db.example.org\r\nPASSWORD='a b#c$d'\r\n\r\n",
        b'# Sales\nexport HOST = db.example.org # The new one\n\n  export PASSWORD="a b#c$d"  \n',
        b"HOST=old\nHOST=db.${DOMAIN}\rPASSWORD=a b#c$d\r",
    ],
)
def test_a_file_as_people_write_it(tmp_path, content):
    (tmp_path / ".env").write_bytes(content)
    assert read_variables(tmp_path / ".env", ".env", {"DOMAIN": "example.org"}) == CLEAN


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"A=1\n\nPASSWORD: hunter-two\n", "Line 3 of .env cannot be read. Write it as NAME=value"),
        (b"A=1\r\nPASSWORD='hunter-two\r\n", "Line 2 of .env cannot be read"),
        (b"hunter-two\n", "Line 1 of .env cannot be read"),
        (b"JUPYTER_AUTOMATION_KEY=hunter-two", "which is reserved"),
        ("PASSWORD=hunter-two".encode("utf-16"), ".env is not UTF-8. Save it as UTF-8."),
        (b"#" * 200_000, ".env is over 128 KiB"),
        (None, "There is no file .env"),
    ],
    ids=range(7),
)
async def test_a_file_that_cannot_be_read_is_refused_unquoted(rig, content, told):
    if content:
        (rig.root / ".env").write_bytes(content)
    (found,) = (await rig.call("validate", definition=declaration(envFile=".env")))["diagnostics"]
    assert (found["severity"], found["path"]) == ("error", "automation.action.envFile")
    assert (told in found["message"], "hunter" in found["message"]) == (True, False)


def test_which_values_are_plainly_secrets():
    secrets = dict.fromkeys(["PGPASSWORD", "db_pass", "GITHUB_TOKEN", "MAPS_APIKEY"], "s3cret")
    secrets |= {"STRIPE_KEY": "s3cret" * 3, "DSN": "Server=db;UID=me;PWD=s3cret;"}
    secrets |= {"DATABASE_URL": "postgresql://me:s3cr%40t@db/sales"}
    others = {"SORT_KEY": "region", "TOKEN_URL": "https://example.org:8443/a@b", "EMPTY_SECRET": ""}
    others |= {"PASSWORD_FILE": "/run/secret", "TOKENIZERS_PARALLELISM": "false", "BYPASS": "cache"}
    found = set(secrets_in(secrets | others))
    assert {name for name, _ in found} == secrets.keys()
    assert {("DSN", "s3cret"), ("DATABASE_URL", "s3cr@t")} < found


async def test_a_changed_password_needs_no_restart(live):
    live.notebook(parameters("login = ''"), "import os; print(len(login), login, os.environ['A'])")
    (live.root / ".env").write_text("LOGIN=first-one\nA=file")
    await live.apply(envFile=".env", secretInputs={"login": "LOGIN"}, env={"A": "action"})
    runs = [await live.run()]
    (live.root / ".env").write_text("LOGIN=the-second-one")
    runs.append(await live.run())
    shown = [(printed(live.root / each["outputPath"]), each["kernelStart"]) for each in runs]
    assert shown == [("9 [secret] action\n", "fast"), ("14 [secret] action\n", "fast")]
    (live.root / ".env").write_text("")
    assert "Neither the envFile nor the server" in (await live.get())["statusMessage"]


async def test_a_secret_that_is_too_short_to_mask_is_told(rig):
    (rig.root / ".env").write_text("DB_PASSWORD=abc")
    (found,) = (await rig.call("validate", definition=declaration(envFile=".env")))["diagnostics"]
    assert (found["code"], "DB_PASSWORD" in found["message"]) == ("short_secret", True)


async def test_what_a_lost_worker_leaves_is_masked_too(live):
    (live.root / ".env").write_text("TOKEN=hunter-two")
    record = "import jupyter_automation as ja, os; ja.current().record('a', os.getenv('TOKEN'))"
    live.notebook(record, WAIT_FOR_GO)
    await live.apply(envFile=".env")
    run = (await live.call("run", key="job"))["occurrence"]
    await live.until((live.root / "waiting").exists)
    (note,) = live.context.settings.attempts_folder.glob("*/*/processes.json")
    psutil.Process(json.loads(note.read_text())["worker"]["pid"]).kill()
    lost = await live.ended(run)
    assert (lost["status"], lost["outputs"]) == ("outcome_unknown", {"a": "[secret]"})


async def test_a_step_takes_from_its_workflow_what_it_leaves_out(live):
    cell = "import os; print(os.environ['A'], os.environ['OMP_NUM_THREADS'])"
    live.notebook(cell, path="proj/a.ipynb")
    (live.root / "proj/own.env").write_text("A=step")
    (live.root / ".env").write_text("A=workflow")
    own = {"envFile": "own.env", "resources": {"memory": "1G"}}
    steps = [{"id": "a", "notebook": "a.ipynb"}, {"id": "b", "notebook": "a.ipynb", **own}]
    manifest = {"schemaVersion": "1.0", "workflow": {"steps": steps}}
    (live.root / "proj/flow.json").write_text(json.dumps(manifest))
    definition = declaration()
    definition["automation"]["action"] = {
        "type": "workflow.start",
        "workflow": {"path": "proj/flow.json"},
        "envFile": ".env",
        "resources": {"cpus": 1},
    }
    await live.call("apply", definition=definition)
    ran = (await live.run())["detail"]["steps"]
    assert [printed(live.root / each["outputPath"]) for each in ran] == ["workflow 1\n", "step 1\n"]
    assert [each["memoryLimitedBy"] for each in ran] == [None, "watching"]
