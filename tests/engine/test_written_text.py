"""The YAML of a declaration is kept as it was written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jupyter_automation.model.comments import rewritten
from jupyter_automation.model.drafts import read_draft
from tests.support.manifests import write_yaml
from tests.support.notebooks import declaration, parameters

TEXT = """\
# For the board
schemaVersion: "1.0"
automation:
  key: job
  # Agreed with finance
  title: "Sales #1"
  trigger: {type: cron, expression: 30 7 * * MON-FRI, timezone: UTC}  # Before the stand-up
  action:
    type: notebook.run
    path: job.ipynb
    inputs:
      top: 3 # Fits a slide
      note: |
        # Not a comment
  policy:
    overlap: skip  # Never twice
# The end
"""


@pytest.fixture
async def applied(rig):
    rig.notebook(parameters("top = 1\nnote = ''"))
    return await rig.call("apply", definitionYaml=TEXT)


async def text_of(rig):
    """It always says what the declaration does."""
    found = await rig.get()
    if text := found["definitionYaml"]:
        assert read_draft(yaml_text=text).declaration.content_hash() == found["contentHash"]
    return text


async def test_a_comment_is_kept_and_is_no_change(rig, applied):
    assert await text_of(rig) == TEXT

    again = await rig.call("apply", definitionYaml=f"# New\n{TEXT}")
    await rig.call("apply", definition=(await rig.get())["definition"])

    assert again == applied | {"changed": False}
    assert await text_of(rig) == f"# New\n{TEXT}"


async def test_comments_outlast_an_update(rig, applied):
    note = "# Not a comment\n"
    await rig.guarded(
        "update", patch={"title": None, "action": {"inputs": {"top": 4, "note": note}}}
    )

    assert (await text_of(rig)).splitlines() == [
        "# For the board",
        'schemaVersion: "1.0"',
        "automation:",
        "  key: job",
        "  # Agreed with finance",
        "  trigger:  # Before the stand-up",
        "    type: cron",
        "    expression: 30 7 * * MON-FRI",
        "    timezone: UTC",
        "  action:",
        "    type: notebook.run",
        "    path: job.ipynb",
        "    inputs:",
        "      top: 4  # Fits a slide",
        '      note: "# Not a comment\\n"',
        "  policy:",
        "    overlap: skip  # Never twice",
        "# The end",
    ]


async def test_a_default_that_was_spelt_out_follows_a_new_trigger(rig, applied):
    await rig.guarded("update", patch={"trigger": {"type": "manual"}})
    assert (await text_of(rig)).endswith("# Never twice\n# The end\n")


async def test_a_new_life_inherits_no_text(rig, applied):
    await rig.guarded("remove")
    guards = {"expectedActivationId": applied["activationId"], "recreate": True}
    await rig.call("apply", definition=declaration(), **guards)
    assert await text_of(rig) is None


async def test_a_pack_keeps_its_files_text(rig):
    rig.notebook(parameters("top = 1\nnote = ''"))
    write_yaml(rig.root / "pack.yaml", pack={"key": "pack", "automations": ["job.yaml"]})
    (rig.root / "job.yaml").write_text(TEXT)
    await rig.call("import_pack", path="pack.yaml")
    assert await text_of(rig) == TEXT


WORDS = st.text("a #:'\"\n-é\u2028😀", max_size=40)


@given(WORDS, st.integers(1, 9), st.sampled_from(["\n", "\r\n"]))
def test_no_value_is_mistaken_for_a_comment_or_spoilt_by_one(word, times, line_end):
    text = TEXT.replace("\n", line_end)
    for inputs in ({"top": word * times}, {"top": [word]}):
        wanted = read_draft(declaration(inputs=inputs)).declaration
        text = rewritten(text, wanted)
        assert read_draft(yaml_text=text).declaration == wanted
    plain = rewritten(text, read_draft(declaration()).declaration)
    assert plain.count("#") == 6
