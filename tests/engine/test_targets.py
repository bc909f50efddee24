"""What `validate`, `preview` and `inspect_notebook` find out about a notebook."""

import re
from datetime import date
from decimal import Decimal
from pathlib import Path, PurePosixPath

import pytest

from jupyter_automation import AutomationError
from tests.support.notebooks import code, cron, declaration, every, install_kernel, parameters
from tests.support.rig import HOUR, MINUTE, START, ms


async def findings(rig, **action):
    reply = await rig.call("validate", definition=declaration(**action))
    assert reply["valid"] == all(each["severity"] == "warning" for each in reply["diagnostics"])
    return [(each["code"], each["message"]) for each in reply["diagnostics"]]


@pytest.mark.parametrize(
    ("cell", "schema"),
    [
        ("x = 10", {"type": ["integer"]}),
        ("x = None", {}),
        ("x: MyType = 1", {}),
        ("x: Annotated[List[int], 'ids'] = []", {"type": ["array"]}),
        ("x: Literal['a', True, None] = 'a'", {"enum": ["a", True, None]}),
        ("x: Literal[b'a', 1e999] = b'a'", {}),
        ("x: 'None | date'", {"anyOf": [{"type": ["null"]}, {"type": "string", "format": "date"}]}),
    ],
)
async def test_a_form_is_told_what_a_parameter_takes(rig, cell, schema):
    rig.notebook(parameters(cell))
    (found,) = (await rig.call("inspect_notebook", path="job.ipynb"))["parameters"]
    assert found["valueSchema"] == schema


async def test_a_misspelt_input_is_refused_when_applied(rig):
    rig.notebook(parameters("top_n = 3"))
    with pytest.raises(AutomationError, match=r"inputs.topn: .* 'top_n'\? \[invalid_definition"):
        await rig.apply(inputs={"topn": 1})
    assert (await rig.call("list"))["automations"] == []


@pytest.mark.parametrize(
    ("cell", "value", "expected"),
    [
        ("x: int = 1", "3", "invalid_definition"),
        ("x: int = 1", True, "invalid_definition"),
        ("x: float = 1.0", 3, None),
        ("x: int | None = None", None, None),
        ("x: 'Optional[list[int]]' = None", [1, "2"], "invalid_definition"),
        ("x: Literal['a', 'b'] = 'a'", "c", "invalid_definition"),
        ("x: datetime.date = None", "2026-02-30", "invalid_definition"),
        ("x: MyType = None", 5, None),
        ("x = 1", "3", "input_type"),
        ("x = 1.5", 3, None),
        ("y, x = 1, 2", 3, None),
        ("%matplotlib inline\nx = 1", 3, None),
        ("if True:\n    x = 1", 3, None),
        ("x = 1\nneeded: int", 3, "invalid_definition"),
        ("x: Path = None", 3, "invalid_definition"),
        ("x: tuple[int, str] = None", [1], "invalid_definition"),
        ("x: tuple[int, ...] = None", [1, "2"], "invalid_definition"),
        ("x: set = None", [[1]], "invalid_definition"),
        ("x: dict[int, str] = None", {"one": "a"}, "invalid_definition"),
        ("x: Decimal = None", "1,5", "invalid_definition"),
        ("", 3, "unchecked_input"),
        ("# Filled in by the scheduler", 3, "unchecked_input"),
        ("%run defaults.py", 3, "unchecked_input"),
        ("y = 1\n%run -i defaults.py", 3, "unchecked_input"),
        ("y = 1\n%store -r", 3, "unchecked_input"),
        ("y = 1\nfrom math import *", 3, "unchecked_input"),
        ("y = 1\nfrom math import pi as x", 3, "unchecked_input"),
        ("y = 1\nglobals().update(defaults)", 3, "unchecked_input"),
        ("y = 1\nexec(open('defaults.py').read())", 3, "unchecked_input"),
        ("y, *x = 1, 2", [3], "unchecked_input"),
        ("x = 1\nneeded: int\n%run defaults.py", 3, "unchecked_input"),
        ("%matplotlib inline\nfrom datetime import date\neval = True", 3, "invalid_definition"),
    ],
)
async def test_inputs_against_parameters(rig, cell, value, expected):
    rig.notebook(parameters(cell), "1")
    assert [code for code, _ in await findings(rig, inputs={"x": value})] == [expected] * bool(
        expected
    )


@pytest.mark.parametrize(
    ("annotation", "value", "expected"),
    [
        ("Path", "data/a b.csv", Path("data/a b.csv")),
        ("'Optional[pathlib.PurePosixPath]'", "a", PurePosixPath("a")),
        ("Path | None", None, None),
        ("Path | None | str", "s3://bucket", "s3://bucket"),
        ("tuple", [1, [2]], (1, [2])),
        ("tuple[int]", [1], (1,)),
        ("Tuple[date, Path]", ["2027-01-04", "a"], (date(2027, 1, 4), Path("a"))),
        ("list[tuple[Path, ...]]", [["a", "b"], []], [(Path("a"), Path("b")), ()]),
        ("set[tuple[int, int]]", [[1, 2], [1, 2]], {(1, 2)}),
        ("set", [], set()),
        ("Final[frozenset[str]]", ["a"], frozenset("a")),
        ("dict[int, Iterable[Path]]", {"1": ["a"]}, {1: [Path("a")]}),
        ("Decimal", 0.1, Decimal("0.1")),
    ],
)
async def test_an_input_has_the_type_of_its_annotation(rig, annotation, value, expected):
    rig.notebook(parameters(f"x: {annotation} = None\nkey_file: Path"))
    await rig.apply(inputs={"x": value}, secretInputs={"key_file": "HOME"})
    injected = (await rig.start()).job["action"]["notebook"]["cells"][1]["source"]
    exec(injected, names := {"set": None, "frozenset": None})
    assert (repr(names["x"]), names["key_file"]) == (repr(expected), Path.home())


@pytest.mark.parametrize(
    ("language", "action", "words"),
    [
        ("python", {"inputs": {"class": 1}}, "is reserved"),
        ("julia", {"inputs": {"end": 1}}, "is reserved"),
        ("bash", {"inputs": {"PROMPT_COMMAND": "date"}}, "is reserved"),
        ("R", {"inputs": {"2nd": 1}}, "Start with a letter"),
        ("bash", {"inputs": {"größe": 1}}, "A to Z"),
        ("bash", {"inputs": {"x": "a\0b"}}, "NUL"),
        ("bash", {"secretInputs": {"HOME": "HOME"}}, "would overwrite"),
    ],
)
async def test_what_a_language_cannot_take_is_explained(rig, language, action, words):
    install_kernel(rig.home / "data", "other", ["true"], language=language)
    found = dict(await findings(rig, kernel="other", **action))
    assert words in found["invalid_definition"]


async def test_an_unreadable_parameters_cell_only_warns(rig):
    rig.notebook(parameters("y = (1"))
    assert [code for code, _ in await findings(rig, inputs={"x": 1})] == [
        "unchecked_input",
        "syntax_error",
    ]


async def test_without_a_parameters_cell_a_name_must_still_be_a_name(rig):
    assert [code for code, _ in await findings(rig, inputs={"x": 1})] == ["parameters_cell"]
    assert (await findings(rig, inputs={"import os; x": 1}))[0][0] == "invalid_definition"


async def test_a_mapped_input_must_take_text(rig):
    rig.notebook(parameters("n: int = 1\nday: date = None"))
    assert (await findings(rig, scheduleInputs={"n": "scheduledAt"}))[0][0] == "invalid_definition"
    assert (await findings(rig, secretInputs={"n": "PATH"}))[0][0] == "invalid_definition"
    assert "scheduledDate" in (await findings(rig, scheduleInputs={"day": "scheduledAt"}))[0][1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a readable notebook"),
        (b'{"nbformat": 4, "cells": [3]}', "cell 1"),
        (b"[1]", "no notebook format"),
        (b'{\n<<<<<<< HEAD\n"a"', "git conflict"),
        ('{"cells": "é"}'.encode("utf-16"), "UTF-8"),
        (b"[" * 100_000, "not a readable notebook"),
    ],
    ids=range(6),
)
async def test_a_corrupt_notebook(rig, content, words):
    (rig.root / "job.ipynb").write_bytes(content)
    ((code, message),) = await findings(rig)
    assert (code, words in message) == ("dependency_unavailable", True)


async def test_what_is_missing_is_named(rig):
    assert "Did you mean 'job.ipynb'?" in (await findings(rig, path="Job.ipynb"))[0][1]
    assert "those present: python3" in (await findings(rig, kernel="ir"))[0][1]
    assert "NOT_SET" in (await findings(rig, secretInputs={"x": "NOT_SET"}))[0][1]
    assert "No channel" in (await findings(rig, notify=[{"when": "failed", "channel": "x"}]))[0][1]
    assert (await findings(rig, path="x" * 1000))[0][0] == "dependency_unavailable"
    install_kernel(rig.home / "data", "gone", ["/gone/bin/python", "-m", "ipykernel_launcher"])
    assert "/gone/bin/python" in (await findings(rig, kernel="gone"))[0][1]


async def test_a_link_cannot_leave_the_workspace(rig):
    (rig.root / "link.ipynb").symlink_to(rig.notebook("1", path="../outside.ipynb"))
    assert "leaves the workspace" in (await findings(rig, path="link.ipynb"))[0][1]
    for path in ("link.ipynb", "../outside.ipynb"):
        with pytest.raises(AutomationError, match=r"leaves the workspace.*invalid_request"):
            await rig.call("inspect_notebook", path=path)


async def test_inspect_notebook(rig):
    rig.notebook(
        parameters("# Rows\nn: int = 3\ncolour = '#fff'  # Fill\nday = today()"), kernel=None
    )
    reply = await rig.call("inspect_notebook", path="job.ipynb")
    assert reply["kernel"] == "python3"
    assert [(p["name"], p["type"], p["default"], p["help"]) for p in reply["parameters"]] == [
        ("n", "int", 3, "Rows"),
        ("colour", "str", "#fff", "Fill"),
        ("day", None, None, None),
    ]


async def test_preview_shows_slots_and_inputs_in_the_triggers_zone(rig):
    mapped = {"a": "scheduledAt", "b": "scheduledDate", "c": "previousScheduledAt"}
    draft = declaration(trigger=cron("30 0 * * 1,2", "Asia/Tokyo"), scheduleInputs=mapped)
    reply = await rig.call("preview", definition=draft, count=2)
    assert [slot["scheduledAt"] for slot in reply["upcoming"]] == [
        "2027-01-05T00:30:00+09:00",
        "2027-01-11T00:30:00+09:00",
    ]
    assert reply["resolvedInputs"] == {
        "a": "2027-01-05T00:30:00+09:00",
        "b": "2027-01-05",
        "c": "2027-01-04T00:30:00+09:00",
    }


async def test_preview_of_a_live_interval_keeps_its_cadence(rig):
    await rig.apply(trigger=every("1h"))
    await rig.tick(10 * MINUTE)
    reply = await rig.call("preview", definition=declaration(trigger=every("60m")))
    assert reply["upcoming"][0]["scheduledAtMs"] == START + HOUR


async def test_preflight_warns_and_executes_nothing(rig):
    (rig.root / "helper.py").write_text("open('ran', 'w')")
    (rig.root / "json.py").write_text("open('ran', 'w')")
    rig.notebook(
        "open('ran', 'w')\nimport helper, os.path\nfrom not_installed.sub import x",
        "%time 1\n!ls\nawait thing()\nname = input('Name?')",
        "try:\n    import optional\nexcept ImportError:\n    pass",
        "def broken(:",
        code("also broken(", "skip-execution"),
    )
    found = dict(await findings(rig))
    assert {code: message[:6] for code, message in found.items()} == {
        "missing_import": "cell 1",
        "asks_for_input": "cell 2",
        "syntax_error": "cell 4",
    }
    assert "not_installed" in found["missing_import"]
    assert not (rig.root / "ran").exists()


async def test_preflight_enters_no_environment_for_a_reader(rig):
    async def reader(action, resource):
        return action == "read"

    (rig.root / "sitecustomize.py").write_text(f"open({str(rig.root / 'ran')!r}, 'w')")
    draft = declaration(env={"PYTHONPATH": str(rig.root)})
    assert (await rig.call("validate", reader, definition=draft))["valid"]
    assert not (rig.root / "ran").exists()
    await rig.call("validate", definition=draft)
    assert (rig.root / "ran").exists()


async def test_preview_from_another_time(rig):
    draft = declaration(trigger=cron("0 9 * * *"))
    reply = await rig.call("preview", definition=draft, afterMs=ms("2030-05-01T09:00Z"))
    assert reply["upcoming"][0]["scheduledAt"] == "2030-05-02T09:00:00+00:00"


async def test_without_a_parameters_cell_inputs_go_at_the_top(rig):
    await rig.apply(inputs={"n": 2})
    cells = (await rig.start()).job["action"]["notebook"]["cells"]
    assert [cell["source"] for cell in cells] == ["# Parameters\nn = 2", "1"]


async def test_a_secret_input_cannot_be_given_as_a_value(rig):
    await rig.apply(secretInputs={"token": "PATH"})
    with pytest.raises(AutomationError, match="secret input"):
        await rig.call("run", key="job", inputs={"token": "plain"})


async def test_a_key_never_names_an_output_folder_as_it_is(rig):
    folders = set()
    for key in ("a:b", "a.b", "a-b", "k" * 200):
        await rig.apply(key)
        folder = (await rig.start(key)).job["output_stem"].split("/")[2]
        assert re.fullmatch(r"[a-z0-9-]{1,80}", folder) and folder != key
        folders.add(folder)
    assert len(folders) == 4


async def test_what_would_go_wrong_silently_is_warned_of(rig):
    async def codes(trigger=None, **action):
        return [code for code, _ in await findings(rig, trigger=trigger, **action)]

    await rig.apply("reports.sales")
    after = {"type": "event", "event": "occurrence.finished"}
    assert await codes(after | {"match": {"key": "reports.sales"}}) == []
    assert await codes(after | {"match": {"key": "Sales report"}}) == ["unknown_key"]
    rig.notebook("1", path="automations/runs/a/latest.ipynb")
    assert await codes(path="automations/runs/a/latest.ipynb") == ["executed_copy"]


@pytest.mark.parametrize(
    ("path", "remedy"),
    [
        ("sales.ipynb", "If it is now 'reports/sales.ipynb', give that as the path."),
        ("reports/slaes.ipynb", "Did you mean 'reports/sales.ipynb'?"),
        ("reports/summary.ipynb", "Restore it, or correct the path."),
    ],
)
async def test_a_missing_notebook_is_looked_for(rig, path, remedy):
    rig.notebook("1", path="reports/sales.ipynb")
    assert (await findings(rig, path=path))[0][1].endswith(remedy)


async def test_the_history_keeps_why_it_was_blocked(rig):
    await rig.apply(trigger={"type": "interval", "every": "1m"})
    (rig.root / "job.ipynb").unlink()
    for _ in range(3):
        await rig.tick(60_000)
    assert [each["summary"] for each in await rig.history()] == [
        "Skipped 3 slots: the automation was blocked. "
        "There is no notebook 'job.ipynb' in the workspace."
    ]
