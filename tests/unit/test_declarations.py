import json
import re
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jupyter_automation.model.cron import parse_cron
from jupyter_automation.model.drafts import patched, read_draft
from jupyter_automation.model.errors import AutomationError
from jupyter_automation.timing.words import describe
from tests.support.manifests import calling, on, starting
from tests.support.model import prompting
from tests.support.notebooks import cron, declaration, every

CLEAN = """\
schemaVersion: "1.0"
automation:
  key: sales.daily
  trigger:
    type: cron
    expression: "30 7 * * 1-5"
    timezone: Europe/Berlin
  action:
    type: notebook.run
    path: reports/sales.ipynb
    inputs:
      top_n: 3
"""


def content_hash(definition=None, text=None):
    draft = read_draft(definition, text)
    assert draft.diagnostics == []
    return draft.declaration.content_hash()


def inputs(yaml_value):
    draft = read_draft(yaml_text=CLEAN.replace("top_n: 3", f"x: {yaml_value}"))
    return draft.declaration.automation.action.inputs["x"]


def test_the_content_hash_never_changes():
    # The SHA-256 of CLEAN as compact JSON with sorted keys, from sha256sum.
    assert (
        content_hash(text=CLEAN)
        == "a7e17d6aaf87e208d0fd2b69fd1d3dd850d3309aeec1e33d5faefce56850f5a0"
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"1.0"', "1.0"),
        f"---\n{CLEAN}---\n",
        CLEAN.replace("1-5", "MON-FRI"),
        CLEAN.replace("30 7 * * 1-5", " 30  07 * * 5,4,Monday-wed "),
        CLEAN.replace("Europe/Berlin", "europe/berlin"),
        CLEAN.replace("reports/", "./data/../reports\\"),
        CLEAN
        + "    timeoutSeconds: 21600\n    env:\n  policy: {overlap: skip, keep: {count: 100}}\n",
        json.dumps(read_draft(yaml_text=CLEAN).declaration.normal_form(), indent="\t"),
    ],
)
def test_equal_things_have_one_hash(text):
    assert content_hash(text=text) == content_hash(text=CLEAN)


def test_no_time_is_spelt_in_seconds():
    given = declaration(policy={"retry": {"attempts": 2, "delay": "0h"}})
    assert read_draft(given, None).declaration.automation.policy.retry.delay == "0s"


def test_durations_are_respelt():
    assert content_hash(declaration(trigger=every("60m"))) == content_hash(
        declaration(trigger=every("1h"))
    )


@pytest.mark.parametrize(
    ("expression", "normal"),
    [
        ("@daily", "0 0 * * *"),
        ("0-59 0-23 1-31 jan-dec 0-7", "0-59 0-23 1-31 1-12 0-6"),
        ("*/1 */24 */2 * sat-sun", "* */24 */2 * 0,6"),
        ("*/15,7 0-12/4 l,1 * 7", "*/15,7 0,4,8,12 1,L * 0"),
    ],
)
def test_cron_keeps_its_stars(expression, normal):
    assert str(parse_cron(expression)) == normal


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2026-01-05", "2026-01-05"),
        ("07:30", "07:30"),
        ("NO", "NO"),
        ("on", "on"),
        ("1_000", "1_000"),
        ("010", 10),
        ("0x1F", 31),
        ("1e3", 1000.0),
        ("True", True),
        ("~", None),
        ("'3'", "3"),
        ("!!str 3", "3"),
        ("{1: a}", {"1": "a"}),
        ("[&a {k: 1}, *a, {<<: *a, j: 2}]", [{"k": 1}, {"k": 1}, {"k": 1, "j": 2}]),
    ],
)
def test_scalars_follow_the_core_schema(text, value):
    assert repr(inputs(text)) == repr(value)


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "words"),
    [
        ("  trigger:", "  triger:", "invalid_definition", 4, "Did you mean 'trigger'?"),
        ("    inputs:", "    parameters:", "invalid_definition", 11, "Did you mean 'inputs'?"),
        ("    timezone:", "  timezone:", "invalid_definition", 7, "automation.trigger.timezone?"),
        ("    inputs:", "  parameters:", "invalid_definition", 11, "automation.action.inputs?"),
        ("schemaVersion: ", "schemaVersion:\xa0", "invalid_definition", 1, "no-break"),
        (CLEAN, f"```yaml\n{CLEAN}```", "invalid_definition", 1, "Remove the ```"),
        (CLEAN, "# Nothing yet.", "invalid_definition", None, "is empty"),
        ("timezone", "Timezone", "invalid_definition", 7, "Did you mean 'timezone'?"),
        ("type: cron", "type: corn", "invalid_definition", 5, "Did you mean 'cron'?"),
        ("top_n: 3", "top_n: 3\n      top_n: 4", "invalid_definition", 13, "twice"),
        ("top_n: 3", "top_n: .nan", "invalid_definition", 12, "not a number"),
        ("top_n: 3", "top_n: 1e999", "invalid_definition", 12, "not a number"),
        ("top_n: 3", "top_n: !!python/name:os.system", "invalid_definition", 12, "tag"),
        ("top_n: 3", "top_n: &a [*a]", "invalid_definition", 12, "anchor"),
        ("top_n: 3", "top_n: [1", "invalid_definition", 12, "brackets"),
        ("  key:", "\tkey:", "invalid_definition", 3, "not tabs"),
        ('"30 7 * * 1-5"', "*/5 * * * *", "invalid_definition", 6, "quotes"),
        ("sales.daily", "Sales Daily", "invalid_definition", 3, "lower-case"),
        ("sales.daily", "2026", "invalid_definition", 3, "in quotes"),
        ("reports/", "../", "invalid_definition", 10, "leaves the workspace"),
        ("reports/", "/etc/", "invalid_definition", 10, "leaves the workspace"),
        ('"1.0"', '"2.0"', "invalid_definition", 1, "'1.0'"),
        ("30 7 * * 1-5", "0 30 7 * * 1-5", "invalid_schedule", 6, "6 fields"),
        ("30 7 * * 1-5", "0 0 31 2 *", "invalid_schedule", 6, "never fires"),
        ("30 7 * * 1-5", "R 7 * * *", "invalid_schedule", 6, "not a minute"),
        ("30 7 * * 1-5", "0 24 * * *", "invalid_schedule", 6, "0 to 23"),
        ("30 7 * * 1-5", "0 22-2 * * *", "invalid_schedule", 6, "22-23,0-2"),
        ("30 7 * * 1-5", "*/0 * * * *", "invalid_schedule", 6, "zero"),
        ("Europe/Berlin", "Berlin", "invalid_schedule", 7, "'Europe/Berlin'"),
        ("Europe/Berlin", "../../etc/passwd", "invalid_schedule", 7, "IANA"),
        ("    timezone: Europe/Berlin\n", "", "invalid_schedule", 4, "required"),
        (
            "top_n: 3",
            "d: 3\n    scheduleInputs: {d: scheduledAt}",
            "invalid_definition",
            13,
            "once",
        ),
        ("top_n: 3", "d: 3\n    eventInputs: {e: path}", "invalid_event_mapping", 13, "no event"),
        (
            "top_n: 3",
            "d: 3\n  policy: {retry: {atempts: 2}}",
            "invalid_definition",
            13,
            "'attempts'",
        ),
    ],
)
def test_a_mistake_has_a_code_a_line_and_a_remedy(old, new, code, line, words):
    first = read_draft(yaml_text=CLEAN.replace(old, new)).diagnostics[0]
    assert (first.severity, first.code, first.line) == ("error", code, line)
    assert words in first.message


@pytest.mark.parametrize("duration", ["30s", "0m", "366d", "1.5h", "1 week", "-1m"])
def test_bad_intervals(duration):
    (found,) = read_draft(declaration(trigger=every(duration))).diagnostics
    assert (found.code, found.path) == ("invalid_schedule", "automation.trigger.every")


def test_a_manual_trigger_cannot_misfire():
    (found,) = read_draft(declaration(policy={"misfire": "once"})).diagnostics
    assert found.path == "automation.policy.misfire"


LAUGHS = "\n".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))


@pytest.mark.parametrize(
    "text",
    ["[" * 100_000, f"a0: &a0 ha\n{LAUGHS}", f"a: {'x' * 300_000}", "# comment\n" * 200_000],
    ids=["deep", "anchors", "long", "long text"],
)
def test_limits(text):
    assert [each.code for each in read_draft(yaml_text=text).diagnostics] == ["too_large"]


@pytest.mark.parametrize(("depth", "is_valid"), [(60, True), (61, False)])
def test_nesting_is_limited_to_64(depth, is_valid):
    nested = "[" * depth + "]" * depth
    assert read_draft(yaml_text=CLEAN.replace("3\n", nested)).valid is is_valid
    assert read_draft(declaration(inputs={"x": json.loads(nested)})).valid is is_valid


@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 12),
    st.text(" \n\t:-[]{}&*!|>'\"#%@,?\0aL1/", max_size=6),
)
def test_any_edit_is_accepted_or_explained(position, length, text):
    draft = read_draft(yaml_text=CLEAN[:position] + text + CLEAN[position + length :])
    if draft.declaration:
        assert content_hash(draft.declaration.normal_form()) == draft.declaration.content_hash()
    else:
        assert not draft.valid


def test_a_patch_merges_all_but_trigger_and_inputs():
    old = {
        "title": "T",
        "trigger": cron("* * * * *"),
        "action": {"inputs": {"a": 1}, "env": {"A": "1"}},
    }
    patch = {
        "title": None,
        "trigger": every("1h"),
        "action": {"inputs": {"b": None}, "env": {"B": "2"}},
    }
    assert patched(old, patch) == {
        "trigger": every("1h"),
        "action": {"inputs": {"b": None}, "env": {"A": "1", "B": "2"}},
    }


@pytest.mark.parametrize(
    ("trigger", "words"),
    [
        (cron("40 10 * * 1-5"), "At 10:40, Monday through Friday (UTC)"),
        (
            cron("0 9 1 * 1"),
            "At 09:00, on day 1 of the month; and also at 09:00, only on Monday (UTC)",
        ),
        (cron("*/45 * * * *"), "At 0 and 45 minutes past the hour (UTC)"),
        (cron("*/15 * * * *"), "Every 15 minutes (UTC)"),
        (cron("*/90 * * * *"), "Every hour (UTC)"),
        (cron("0 */7 * * *"), "At 00:00, 07:00, 14:00 and 21:00 (UTC)"),
        (cron("0 */6 * * *"), "Every 6 hours (UTC)"),
        (cron("0 0 */10 * *"), "At 00:00, on day 1, 11, 21, and 31 of the month (UTC)"),
        (
            cron("0 0 */20,L * *"),
            "At 00:00, on day 1 and 21 of the month, and on the last day of the month (UTC)",
        ),
        (
            cron("0 0 1 */5 *"),
            "At 00:00, on day 1 of the month, only in January, June, and November (UTC)",
        ),
        (cron("0 0 * * */3"), "At 00:00, only on Sunday, Wednesday, and Saturday (UTC)"),
        (every("90m"), "Every 90 minutes"),
        (every("24h"), "Every day"),
    ],
)
def test_words(trigger, words):
    assert (
        describe(read_draft(declaration(trigger=trigger)).declaration.automation.trigger) == words
    )


@pytest.mark.parametrize(
    ("shorthand", "expression"),
    [
        ("@hourly", "0 * * * *"),
        ("@midnight", "0 0 * * *"),
        ("@weekly", "0 0 * * 0"),
        ("@monthly", "0 0 1 * *"),
        ("@yearly", "0 0 1 1 *"),
        ("@ANNUALLY", "0 0 1 1 *"),
    ],
)
def test_cron_shorthands(shorthand, expression):
    assert str(parse_cron(shorthand)) == expression


@pytest.mark.parametrize(
    ("expression", "means"),
    [
        ("*/90 * * * *", ["minute 0"]),
        ("0 */36 */45 */13 */8", ["hour 0", "day of month 1", "month 1", "day of week 0"]),
        ("5,10-20/30 * * * MON-FRI/6", ["minute 10", "day of week 1"]),
        ("*/60 */24 */31 */12 */7", []),
        ("@daily", []),
    ],
)
def test_a_step_larger_than_its_field_is_a_warning(expression, means):
    draft = read_draft(declaration(trigger=cron(expression)))
    assert draft.valid
    assert [re.search(r"only (.*?)\.", each.message)[1] for each in draft.diagnostics] == means


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("workflow.yaml", "a workflow's manifest, .* publish-workflow"),
        ("digest/tool.yaml", "a tool's manifest, .* install-tool"),
        ("pack.yaml", "a pack's manifest, .* import-pack"),
        ("clean.ipynb", "a notebook, .* schedule"),
    ],
)
def test_another_kind_of_file_is_named_with_its_command(file, words):
    text = (Path(__file__).parents[2] / "notebooks/orders" / file).read_text()
    (found,) = read_draft(yaml_text=text).diagnostics
    assert re.search(words, found.message)


async def test_a_declaration_is_named_where_a_manifest_is_wanted(rig):
    (rig.root / "sales.yaml").write_text(CLEAN)
    with pytest.raises(
        AutomationError, match=r"declaration, not a workflow's .* validate or apply"
    ):
        await rig.call("publish_workflow", path="sales.yaml")


@pytest.mark.parametrize("counts", [[5], [18], [50], [63], [63, 1, 70]], ids=str)
async def test_faults_that_are_not_shown_are_counted(rig, counts):
    files = [f"{number}.json" for number in range(len(counts))]
    for file, count in zip(files, counts, strict=True):
        (rig.root / file).write_text(json.dumps(declaration(**{f"x{n}": 1 for n in range(count)})))
    pack = {"schemaVersion": "1.0", "pack": {"key": "pack", "automations": files}}
    (rig.root / "pack.json").write_text(json.dumps(pack))
    with pytest.raises(AutomationError) as refused:
        await rig.call("import_pack", path="pack.json")

    listed = [each["message"] for each in refused.value.details["diagnostics"]]
    for shown, most in ((refused.value.message.splitlines(), 5), (listed, 50)):
        assert shown[most:] == [f"and {sum(counts) - most} more"] * (sum(counts) > most)


def test_what_a_key_may_be():
    for key in ("0", "a.b_c:d-e", "k" * 200):
        assert read_draft(declaration(key)).valid
    for key in ("", ".a", "-a", "a/b", "é", "a\n", "k" * 201):
        assert [each.path for each in read_draft(declaration(key)).diagnostics] == [
            "automation.key"
        ]


def test_the_bounds_of_durations():
    def is_delay(text):
        return read_draft(declaration(policy={"retry": {"attempts": 2, "delay": text}})).valid

    assert all(read_draft(declaration(trigger=every(each))).valid for each in ("1m", "365d"))
    assert all(map(is_delay, ["30s", "5m", "2h", "1d"]))
    assert not any(map(is_delay, ["30", 30, "1.5h", "1w", "1h30m"]))


def test_the_size_limit_counts_bytes_of_compact_json():
    room = 256 * 1024 - len(json.dumps(declaration(inputs={"x": ""}), separators=(",", ":")))
    fits = "é" * (room // 2) + "x" * (room % 2)
    assert read_draft(declaration(inputs={"x": fits})).valid
    assert read_draft(declaration(inputs={"x": f"{fits}x"})).diagnostics[0].code == "too_large"


def test_anchors_cannot_nest_beyond_the_limit():
    deep = "[" * 40 + "{}" + "]" * 40
    text = CLEAN.replace("top_n: 3", f"a: &a {deep}\n      b: {deep.replace('{}', '*a')}")
    assert [each.code for each in read_draft(yaml_text=text).diagnostics] == ["too_large"]


@pytest.mark.parametrize(
    "trigger", [cron("0 9 * * *"), on("custom.ping"), on("file.changed", glob="*.csv")]
)
def test_the_hash_covers_no_default(trigger):
    for written in (
        declaration(trigger=trigger),
        calling("/", trigger=trigger),
        starting(trigger=trigger, version="1.0.0"),
        prompting(trigger=trigger),
    ):
        text = json.dumps(written, separators=(",", ":"), sort_keys=True)
        assert content_hash(written) == sha256(text.encode()).hexdigest()
