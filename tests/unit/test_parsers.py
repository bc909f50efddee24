"""Each reader of what people write gives the right value or a clear refusal.

`EXAMPLES=3000 pytest tests/unit/test_parsers.py` tries many more.
"""

import json
import math
import os
import subprocess
from contextlib import suppress
from datetime import date, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from jupyter_automation.actions.prompt.prose import disarmed
from jupyter_automation.engine.executors.slurm import words as slurm
from jupyter_automation.engine.executors.slurm.commands import SlurmJob
from jupyter_automation.engine.executors.slurm.options import minutes_of
from jupyter_automation.model import expressions, references
from jupyter_automation.model.checks import Check, Values, judge
from jupyter_automation.model.comments import rewritten
from jupyter_automation.model.declaration import CronTrigger
from jupyter_automation.model.drafts import read_draft
from jupyter_automation.model.durations import duration_ms, normalise_duration
from jupyter_automation.model.errors import AutomationError
from jupyter_automation.model.json_values import compact
from jupyter_automation.model.projects import Git, normalise_size, size_in_bytes
from jupyter_automation.offline.paths import check_paths
from jupyter_automation.projects.programs import ProjectFault
from jupyter_automation.projects.recipes import Recipe
from jupyter_automation.projects.variables import read_variables, secrets_in
from jupyter_automation.reports.mail import Mail
from jupyter_automation.reports.markup import parse
from jupyter_automation.reports.outputs import plain_text
from jupyter_automation.reports.page import page_of
from jupyter_automation.reports.prose import to_html
from jupyter_automation.service.cursors import read_cursor, read_pair, write_cursor
from jupyter_automation.timing.faults import doubts, no_slot_left
from jupyter_automation.timing.slots import calendar_of, deadline_of, local_time
from jupyter_automation.timing.words import describe
from tests.support.mistakes import misfilled, mistyped, values
from tests.support.notebooks import code, markdown, parameters, write_notebook
from tests.support.rig import DAY, START

some = settings(max_examples=int(os.environ.get("EXAMPLES", 25)))

DECLARATION = """\
schemaVersion: "1.0"  # First.
automation:
  key: sales
  # When.
  trigger:
    type: cron
    expression: "30 7 * * *"
    timezone: Europe/Berlin
    start: 2027-01-01
    end: 2027-12-31T18:00
    workdays: {holidays: [DE-BY], closed: [2027-12-24], weekend: [sun], otherwise: next, nth: -1}
  action:
    type: notebook.run
    path: job.ipynb
    inputs: {n: 1}
    environment: pyproject.toml
    git: {ref: main, fetch: true}
    envFile: .env
    resources: {memory: 2G, cpus: 2}
    formats: [report]
  policy: {deadline: "08:00", startWithin: 5m, holdOnFailure: 1h, keep: {age: 9d}}
  checks: [outputs.n > 0, {that: "duration < previous.duration * 2", fail: true}]
  notify: [{when: late, channel: me, to: [a@b.org], subject: "${inputs.n}", attach: ["*.csv"]}]
"""
PACK = {
    "sales.yaml": DECLARATION,
    "flow.yaml": """\
schemaVersion: "1.0"
workflow:
  key: flow
  version: 1.0.0
  inputs: {n: {type: array, default: [1]}}
  steps:
    - {id: a, notebook: job.ipynb, forEach: "${inputs.n}", inputs: {n: "${item}"}, maxParallel: 2}
    - {id: b, notebook: job.ipynb, needs: [a], if: "sum(steps.a.outputs.n) > 1", runIf: all_ended}
    - {id: c, notebook: job.ipynb, retry: {attempts: 2}, envFile: .env, environment: r.txt}
    - id: d
      operation: emit
      needs: [b]
      inputs: {event: custom.a, fields: {s: "${steps.b.status}"}}
""",
    "pack.yaml": """\
schemaVersion: "1.0"
pack: {key: pack, automations: [sales.yaml], workflows: [flow.yaml], states: [state.json]}
""",
    "state.json": """{"schemaVersion": "1.0", "handover": {"key": "sales", "exportedAtMs": 9,
"state": {"n": 1}, "lastSuccessMs": 5, "anchorMs": 1, "stoppedAtMs": 7, "doneSlotsMs": [5]}}""",
}
PYPROJECT = """{project: {name: a, requires-python: "3.11"}, tool: {uv: {package: true},
poetry: {package-mode: false, dependencies: {python: "3.11"}}}}"""
LOCK = '{package: [{name: six, version: "1.0"}]}'


def joined(*pieces, most=10):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def is_clear(refusal):
    return str(refusal).endswith((".", "?"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("parsers")
    write_notebook(made / "job.ipynb", parameters("n = 1"))
    return made


NAMES = {"a": 3, "b": 0.5, "s": "text", "l": [1, 2], "n": None, "d": {"k": 1}}
formulas = st.recursive(
    st.sampled_from([*NAMES, "0", "-1", "2.5", "'t'", "True", "1e308", "l[0]", "d['k']", "l[-1]"]),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "-", "*", "/", "//", "%", "<", "==", "and", "or", "in", "is"]),
            inner,
        ),
        st.builds("{}({})".format, st.sampled_from([*expressions.FUNCTIONS, "-", "not "]), inner),
        st.builds("[{}, {}][:1]".format, inner, inner),
    ),
    max_leaves=5,
)


@some
@given(formulas)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_an_expression_means_what_it_does_in_python(text):
    try:
        found = expressions.evaluate(text, NAMES).is_true
    except expressions.ExpressionError as refusal:
        assert is_clear(refusal)
    else:
        assert found == bool(eval(text, {}, NAMES))


def test_is_compares_only_with_what_python_has_one_of():
    assert expressions.evaluate("n is None and s is not null and False is not a", NAMES).is_true
    with pytest.raises(expressions.ExpressionError, match="Use =="):
        expressions.parse("s is 'text'")


@some
@given(
    mistyped(["outputs.a[0] ** 2 > previous.outputs.a", "max(outputs['a'], 1) in inputs.a[1:]"]),
    values,
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_a_check_that_is_accepted_gives_a_verdict(text, value):
    with suppress(ValidationError):
        run = Values({"a": value}, {"a": value}, 1.5)
        (verdict,) = judge([Check(that=text)], run, run)
        assert compact(verdict.to_wire()).encode()


@some
@given(
    mistyped(["90m", "2.5 GiB"])
    | st.builds("{}{}".format, st.integers(0), st.sampled_from("smhdMG"))
)
def test_durations_and_sizes_keep_their_amount(text):
    units = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
    try:
        found = normalise_duration(text, units="smhd", least="0s", most="365d")
        assert duration_ms(found) == 1000 * int(text.strip()[:-1]) * units[text.strip()[-1]]
    except ValueError as refusal:
        assert is_clear(refusal)
    try:
        size, number = normalise_size(text), float(text.rstrip(" MGTmgtiIbB"))
        assert abs(size_in_bytes(size) - number * 1024 ** (2 + "MGT".index(size[-1]))) < 2**18
    except ValueError as refusal:
        assert is_clear(refusal)


@some
@given(
    st.sets(st.integers(0, 6), max_size=6),
    st.sets(st.dates(date(2027, 2, 1), date(2027, 3, 31)), max_size=20),
    st.sampled_from([None, 1, 2, -1, -2]),
    st.sampled_from(["Europe/Berlin", "Pacific/Apia", "America/Havana"]),
)
def test_working_days_are_those_that_counting_gives(weekend, closed, nth, zone):
    names = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
    workdays = {"weekend": [names[n] for n in weekend], "closed": [*map(str, closed)], "nth": nth}
    march = {"start": "2027-03-01", "end": "2027-03-31", "timezone": zone, "workdays": workdays}
    trigger = CronTrigger.model_validate({"type": "cron", "expression": "30 0 * * *", **march})
    days = (date(2027, 3, 1) + timedelta(n) for n in range(31))
    wanted = [day for day in days if day.weekday() not in weekend and day not in closed]
    wanted = wanted[:: 1 if nth > 0 else -1][abs(nth) - 1 :][:1] if nth else wanted
    slots = calendar_of(trigger, START).slots_after(START)
    assert [local_time(slot, zone).date() for slot in slots] == wanted


@some
@given(st.integers(0, 365 * 96), st.times(), st.sampled_from(["Europe/Berlin", "America/Havana"]))
def test_a_deadline_is_that_time_of_day_within_a_day(quarters, time, zone):
    slot_ms = START - 30_000 + quarters * 900_000
    due_ms = deadline_of(f"{time:%H:%M}", slot_ms, zone)
    assert slot_ms <= due_ms <= slot_ms + DAY * 25 // 24
    due, before = local_time(due_ms, zone), local_time(due_ms - 1000, zone)
    assert f"{due:%H:%M}" == f"{time:%H:%M}" or due.utcoffset() != before.utcoffset()


@some
@given(mistyped([DECLARATION]) | misfilled([DECLARATION]).map(json.dumps))
def test_a_declaration_that_is_accepted_can_be_planned_and_rewritten(text):
    draft = read_draft(None, text)
    assert draft.declaration or draft.diagnostics
    if declaration := draft.declaration:
        rule = declaration.automation
        assert describe(rule.trigger)
        found = [no_slot_left(rule.trigger, START), *doubts(rule, START)]
        assert all(is_clear(each.message) for each in found if each)
        if again := rewritten(text, declaration):
            assert read_draft(None, again).declaration.content_hash() == declaration.content_hash()


@some
@given(st.sampled_from(sorted(PACK)), st.data())
@pytest.mark.slow
def test_a_spoilt_pack_gets_diagnostics(folder, name, data):
    spoilt = data.draw(mistyped([PACK[name]]) | misfilled([PACK[name]]).map(json.dumps))
    for path, text in (PACK | {name: spoilt, "pyproject.toml": "", "r.txt": ""}).items():
        (folder / path).write_text(text, encoding="utf-8")
    report = check_paths([folder / "pack.yaml"], folder)
    assert report.diagnostics or {*PACK} <= {*report.files} or name == "pack.yaml"


@some
@given(st.dictionaries(st.text("AB_", min_size=1), st.text(), max_size=3))
def test_quoted_variables_read_back_the_same(folder, given):
    given = {k: v.translate(dict.fromkeys(b"\0\r$")) for k, v in given.items()}
    quoted = {k: v.replace("\\", "\\\\").replace('"', '\\"') for k, v in given.items()}
    (folder / ".env").write_bytes("".join(f'{k}="{v}"\n' for k, v in quoted.items()).encode())
    assert read_variables(folder / ".env", ".env", {}) == given


@some
@given(mistyped(["export A='x y' # note\nURL=db://u:p%40@h/${A}\nB=\"1\\n${C:-d}\"\n"]))
def test_mistyped_variables_are_refused_or_fit_for_a_process(folder, text):
    (folder / ".env").write_bytes(text.encode())
    try:
        found = read_variables(folder / ".env", ".env", {})
    except ProjectFault as refusal:
        assert is_clear(refusal)
    else:
        assert all(name and "=" not in name and "\0" not in name + found[name] for name in found)
        assert all(secret for _, secret in secrets_in(found))


def test_variables_that_double_with_each_line_are_refused(folder):
    (folder / ".env").write_text("A=x\n" + "A=${A}${A}\n" * 24)
    with pytest.raises(ProjectFault, match=r"By line 21.*over 1 MiB"):
        read_variables(folder / ".env", ".env", {})


@pytest.mark.parametrize("members", ["1", "[1]", '["", ".", "/", "a**"]', '[".", "part"]'])
@pytest.mark.parametrize("own", ["tool = 1", "project = 1\n[tool]\nuv = []\npoetry = ''"])
def test_a_recipe_with_tables_of_another_shape_is_left_to_uv(tmp_path, own, members):
    (tmp_path / "pyproject.toml").write_text(f"[tool.uv.workspace]\nmembers = {members}")
    (tmp_path / "uv.lock").touch()
    (tmp_path / "part").mkdir()
    (file := tmp_path / "part" / "pyproject.toml").write_text(own)
    recipe = Recipe(file, "part")
    assert (recipe.is_package, recipe.chooses_python) == (False, False)
    assert bool(recipe.lock) == ("part" in members)


def toml_pairs(table):
    def written(value):
        if isinstance(value, dict):
            return f"{{{', '.join(toml_pairs(value))}}}"
        return f"[{', '.join(map(written, value))}]" if isinstance(value, list) else compact(value)

    return [f"{compact(name)} = {written(value)}" for name, value in table.items()]


@some
@given(misfilled([PYPROJECT]), misfilled([LOCK]), mistyped(["-r r.txt\n-c ./r.txt\nsix==1"]))
def test_spoilt_recipes_are_refused_or_read(folder, project, lock, listed):
    (home := folder / "recipes").mkdir(exist_ok=True)
    (home / "r.txt").write_bytes(listed.encode())
    for name, value in (("pyproject.toml", project), ("poetry.lock", lock)):
        (home / name).write_text("\n".join(toml_pairs(value)), encoding="utf-8")
    for name in ("pyproject.toml", "r.txt"):
        recipe = Recipe(home / name, name)
        try:
            assert recipe.digests() and recipe.chooses_python in (True, False)
            assert all("==" in pin for pin in recipe.pins)
        except ProjectFault as refusal:
            assert is_clear(refusal)


@some
@given(joined("${", "}", "$", "a", ".", "0", " ", "-1", "é", "{"), values)
def test_a_reference_is_filled_once_or_is_absent(text, value):
    escaped = text.replace("${", "$${")
    assert references.fill({"it": f"{escaped} ${{a}}"}, {"a": text}) == {"it": f"{text} {text}"}
    with suppress(references.Absent):
        assert compact(references.fill({"it": text}, {"a": value, "inputs": {}, "steps": {}}))


@some
@given(mistyped(["origin/main", "v1.0", "a.lock/b", "@{u}", "HEAD~1"]))
def test_a_ref_that_is_accepted_is_a_name_to_git(text):
    with suppress(ValidationError):
        ref = Git(ref=text).ref
        assert not ref.startswith("-")
        assert not subprocess.run(["git", "check-ref-format", f"refs/heads/{ref}"]).returncode


LOG = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2027-01-04T08:00:00 DUE TO TIME LIMIT ***"


@some
@given(mistyped([LOG]), mistyped(["TIMEOUT", "PENDING", "1-02:03:04", "Priority,x"]))
def test_whatever_slurm_says_is_no_success(log, word):
    job = SlurmJob("7", *[word] * 6)
    assert "job 7" in slurm.why_waiting(job, "big")
    assert slurm.ending("7", job, slurm.cause_of_end("7", word, log))["status"] != "succeeded"
    assert minutes_of(word) > 0


@some
@given(st.integers(0, 99), st.integers(0, 23), st.integers(1, 59), st.integers(0, 59))
def test_slurms_time_limits_are_read(days, hours, minutes, seconds):
    wanted = math.ceil(timedelta(days, seconds, 0, 0, minutes, hours) / timedelta(minutes=1))
    assert minutes_of(f"{days}-" * bool(days) + f"{hours}:{minutes:02}:{seconds:02}") == wanted


@some
@given(mistyped([cursor := write_cursor(("list",), "5 A")]))
def test_only_a_cursor_that_was_given_is_taken(text):
    if text == cursor:
        assert read_pair(("list",), text) == (5, "A")
    else:
        with pytest.raises(AutomationError, match="not from this listing"):
            read_cursor(("list",), text)


marked = joined(
    *("$", "$$", "\\(", "\\)", "\\begin{align}", "\\end{align}", "\\frac", "^", "_", "{", "}", "&"),
    *("`", "```", "```mermaid\n", "~~~", "\n", "\n\n", "    ", "> ", "- ", "# ", "|a|\n|-|\n", "x"),
    *("![a](", "[a](", "[^1]", "[^1]: ", "http://h/", "data:image/png;base64,AA", "//[", ")", "%"),
    *("<img src=", "<a href=", "<script>", "<style>", "<table><tr><td colspan=", "<h1>", "<svg>"),
    *("<iframe srcdoc", "<![", "<!--", "<?", "</", ">", '"', " style=", "&#x", "&#99999999;", "\0"),
    most=12,
)


@some
@given(marked, st.sampled_from(["text/html", "text/markdown", "text/latex"]), st.booleans())
@example("<![$", "text/html", False)
def test_any_markup_is_drawn_and_hides_nothing_after_it(text, mime, is_for_readers):
    shown = {"output_type": "display_data", "data": {mime: text}, "metadata": {}}
    cells = [markdown(text), code("") | {"outputs": [shown]}, markdown("The end.")]
    heading = {"title": "Sales", "date": "2027-01-04"}
    page = page_of({"cells": cells, "metadata": {}}, heading, "/w", is_for_readers=is_for_readers)
    assert "The end." in parse(page.body).get_text()
    assert b"The end." in b"".join(Mail(page).files(None).values())


@some
@given(marked)
def test_a_models_words_load_nothing(text):
    for cell in disarmed(text):
        assert not parse(str(to_html(cell))).find(["img", "script", "style", "iframe", "svg"])


@some
@given(st.lists(st.text(st.characters(exclude_characters="\x1b\0")), max_size=4), st.data())
def test_colours_are_taken_out_and_the_text_stays(texts, data):
    codes = st.sampled_from(["[0m", "[38;5;196m", "[2K", "[?25l", "[4:3m", "]8;;http://h\x1b\\"])
    assert plain_text("".join("\x1b" + data.draw(codes) + text for text in texts)) == "".join(texts)
