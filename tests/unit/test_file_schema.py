import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from jupyter_automation.model.drafts import read_draft
from jupyter_automation.model.file_schema import file_schema
from jupyter_automation.model.yaml_text import read_yaml

ROOT = Path(__file__).parents[2]
SOUND = """
schemaVersion: 1.0
automation:
  key: sales
  trigger: {type: interval, every: 2h}
  action: {type: notebook.run, path: a.ipynb, formats: html, inputs: }
  notify: [{when: failed, channel: chat}]
"""


@pytest.fixture(scope="module")
def editor():
    Draft202012Validator.check_schema(schema := file_schema())
    return Draft202012Validator(schema)


def test_it_accepts_every_example(editor):
    texts = [SOUND, *(path.read_text() for path in ROOT.glob("notebooks/**/*.yaml"))]
    for page in ROOT.glob("docs/*.md"):
        blocks = re.findall(r"(?ms)^```yaml\n(.*?)^```$", page.read_text())
        texts += [re.sub(r"\A%%.*", "", b) for b in blocks if "schemaVersion" in b]
    files = [read_yaml(text).value for text in texts]
    kinds = {name for file in files for name in file}
    assert kinds == {"schemaVersion", "automation", "workflow", "tool", "pack"}
    for file in files:
        editor.validate(file)


CRON = "type: cron, expression: '0 7 * * *', timezone: UTC"


@pytest.mark.parametrize(
    ("trigger", "more"),
    [
        ("type: once, at: 2027-03-01T18:00", "policy: {deadline: 30m}"),
        ("type: interval, every: 2h, start: 2027-01-01, timezone: UTC", "checks: duration < 9"),
        (f"{CRON}, end: 2027-06-30, workdays: {{}}", "policy: {deadline: 08:00}"),
        (
            f"{CRON}, workdays: {{holidays: DE-BY, closed: 2027-12-24, weekend: sun, nth: -1}}",
            "checks: {that: duration < 9, fail: true}",
        ),
        (
            f"{CRON}, workdays: {{holidays: [US, NYSE], closed: [2027-12-24], weekend: []}}",
            "checks: [duration < 9, {that: outputs.rows > 0, fail: true}]",
        ),
    ],
)
def test_it_accepts_the_short_forms_of_calendars_and_checks(editor, trigger, more):
    text = SOUND.replace("type: interval, every: 2h", trigger) + f"  {more}\n"
    assert read_draft(None, text).valid
    editor.validate(read_yaml(text).value)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("key: sales", "key: Sales"),
        ("every: 2h", "every: 2 hours"),
        ("every", "evry"),
        ("interval", "cron"),
        ("html", "docx"),
        ("failed", "broken"),
        ("1.0", "2.0"),
        ("automation:", "pack: {key: two}\nautomation:"),
    ],
)
def test_it_marks_mistakes(editor, right, wrong):
    assert not editor.is_valid(read_yaml(SOUND.replace(right, wrong)).value)
