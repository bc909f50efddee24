import psutil
import pytest

from jupyter_automation.model.errors import AutomationError
from tests.support.manifests import ECHO, calling, write_tool

HOSTILE = "$(touch pwned); {tool} {input.text} 'ü\""
SLEEP = "import time; open('waiting', 'w'); time.sleep(600)"


async def install(live, source=ECHO, action=None, **fields):
    await live.call("install_tool", path=write_tool(live.root, source, **fields))
    await live.call("apply", definition=calling(live.root, **action or {}))


async def run_tool(live, *arguments, **fields):
    await install(live, *arguments, **fields)
    return await live.run()


async def test_the_frozen_revision_gets_its_request_and_no_shell(live):
    command = ["python", "{tool}/main.py", "--text={input.text}", "{input.n}", "{action}"]
    await install(live, ECHO, {"inputs": {"text": HOSTILE, "n": [1]}}, command=command)
    (live.root / "tool" / "main.py").write_text("raise SystemExit(1)")

    ended = await live.run()

    assert ended["outputs"].pop("attemptId")
    assert ended["outputs"] == {
        "protocolVersion": 1,
        "toolId": "tool",
        "toolRevision": "1",
        "action": "go",
        "input": {"text": HOSTILE, "n": [1]},
        "operationId": ended["occurrenceId"],
        "cwd": str(live.root),
        "arguments": [f"--text={HOSTILE}", "[1]", "go"],
    }
    assert not (live.root / "pwned").exists()


async def test_a_reported_error_is_a_failure_and_a_retry_keeps_the_operation_id(live):
    source = (
        "import json, sys\n"
        "request = json.load(sys.stdin)\n"
        "print(request['operationId'], request['attemptId'], file=open('ids', 'a'))\n"
        "print('a log line', file=sys.stderr)\n"
        "print(json.dumps({'ok': False, 'error': {'code': 'quota', 'message': 'None left'}}))\n"
        "sys.exit(1)"
    )
    ended = await run_tool(live, source, {"policy": {"retry": {"attempts": 2, "delay": "0s"}}})

    assert (ended["status"], ended["reason"]) == ("failed", "tool_error")
    assert (ended["summary"], ended["detail"]["logs"]) == ("quota: None left", "a log line\n")
    first, second = (line.split() for line in (live.root / "ids").read_text().splitlines())
    assert (first[0] == second[0], first[1] == second[1]) == (True, False)


@pytest.mark.parametrize("effects", ["read", "write"])
@pytest.mark.parametrize(
    ("source", "when_read", "words"),
    [
        ("raise KeyError('x')", "failed", "exited with status 1"),
        ("import os; os.kill(os.getpid(), 9)", "failed", "signal 9"),
        ("import os; os.write(1, b'\\xff rubbish')", "failed", "rubbish"),
        ("print('[' * 100_000)", "failed", "not one object"),
        ("print('{\"ok\": true}'); raise SystemExit(3)", "failed", "status 3"),
        ("while True: print('x' * 10_000)", "failed", "over 1 MiB"),
        (SLEEP, "timed_out", "imed out after 1 s"),
    ],
)
async def test_a_tool_that_gives_no_answer(live, source, when_read, words, effects):
    # It never reads its input, which is larger than any pipe.
    action = {"inputs": {"big": "x" * 200_000}, "timeoutSeconds": 1 if source == SLEEP else None}

    ended = await run_tool(live, source, action, effects=effects)

    assert ended["status"] == (when_read if effects == "read" else "outcome_unknown")
    assert words in ended["summary"]
    assert bool((await live.get())["attention"]) == (effects == "write")


async def test_an_unknown_outcome_pauses_until_it_is_acknowledged(live):
    ended = await run_tool(live, "open('acted', 'a').write('x')")
    ids = {"key": "job", "occurrenceId": ended["occurrenceId"]}
    for work in (
        live.call("run", key="job"),
        live.call("retry_occurrence", **ids),
        live.guarded("resume"),
    ):
        with pytest.raises(AutomationError) as refusal:
            await work
        assert refusal.value.code == "attention_required"

    resumed = await live.guarded("resume", acknowledgeOccurrenceId=ended["occurrenceId"])
    await live.tick()

    assert resumed["effectiveStatus"] == "active"
    assert (await live.detail(ended))["status"] == "outcome_unknown"
    assert (live.root / "acted").read_text() == "x"


@pytest.mark.parametrize(("status", "expected"), [(0, "succeeded"), (2, "failed")])
async def test_a_script_that_knows_nothing_of_us(live, status, expected):
    script = f"#!/bin/sh\r\necho out; echo err >&2; exit {status}\n"
    ended = await run_tool(live, script, protocol="exit-code", command=["{tool}/main.py"])
    assert (ended["status"], ended["detail"]["logs"]) == (expected, "out\nerr\n")


async def test_a_long_log_is_capped_and_kept_as_a_file(live):
    ended = await run_tool(live, "print('x' * 5_000_000); print('end')", protocol="exit-code")
    log = (live.root / ended["formatPaths"]["log"]).read_bytes()
    assert (len(log), log[-4:]) == (2**20, b"end\n")
    assert ended["detail"]["logs"].endswith("x\nend\n")
    assert "over 1 MiB" in ended["detail"]["warnings"][0]


async def test_children_left_behind_are_ended(live):
    source = (
        "import json, subprocess\n"
        "children = [subprocess.Popen(['sleep', '600'], start_new_session=s) for s in (0, 1)]\n"
        "print(json.dumps({'ok': True, 'data': [child.pid for child in children]}))"
    )
    ended = await run_tool(live, source)

    assert ended["detail"]["warnings"] == ["The tool left 2 processes behind, which were ended."]

    def alive():
        found = psutil.process_iter(["pid", "status"])
        return [
            p for p in found if p.pid in ended["outputs"]["value"] and p.info["status"] != "zombie"
        ]

    await live.until(lambda: not alive())


async def test_the_action_can_only_shorten_the_limit(live):
    ended = await run_tool(live, SLEEP, {"timeoutSeconds": 300}, timeoutSeconds=1, effects="read")
    assert ended["summary"] == "Timed out after 1 s"


async def test_cancel(live):
    await install(live, SLEEP)
    occurrence = (await live.call("run", key="job"))["occurrence"]
    await live.until((live.root / "waiting").exists)
    await live.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    assert (await live.ended(occurrence))["status"] == "cancelled"


async def test_a_lost_folder_blocks_until_it_is_back(live):
    (folder := live.home / "elsewhere").mkdir()
    await live.call("install_tool", path=write_tool(live.root))
    await live.call("apply", definition=calling(folder))
    folder.rmdir()
    assert (await live.get())["effectiveStatus"] == "dependency_blocked"
    folder.mkdir()
    assert (await live.run())["outputs"]["cwd"] == str(folder)


async def test_a_cancel_asks_the_children_of_a_tool_to_end_too(live):
    child = "trap 'sleep 0.3; touch tidied; exit' TERM; touch waiting; while :; do sleep 0.1; done"
    await install(live, f"import subprocess; subprocess.run(['sh', '-c', {child!r}])")
    occurrence = (await live.call("run", key="job"))["occurrence"]
    await live.until((live.root / "waiting").exists)
    await live.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    assert (await live.ended(occurrence))["status"] == "cancelled"
    assert (live.root / "tidied").exists()


async def test_a_tool_can_save_files_and_skip(live):
    source = (
        "import os, pathlib, jupyter_automation as ja\n"
        "folder = pathlib.Path(os.environ['JUPYTER_AUTOMATION_OUTPUT_DIR'])\n"
        "folder.mkdir(parents=True)\n"
        "(folder / 'a.csv').write_text('1,2')\n"
        "ja.current().skip('Nothing new')"
    )
    ended = await run_tool(live, source)
    assert (ended["status"], ended["summary"]) == ("skipped", "Nothing new")
    assert [(each["name"], each["bytes"]) for each in ended["detail"]["files"]] == [("a.csv", 3)]
    assert (live.root / "automations/runs/.gitignore").read_text() == "*\n"
