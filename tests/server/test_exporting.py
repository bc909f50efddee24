import shutil

import pytest

import jupyter_automation as ja
from tests.support.manifests import calling, starting, step, write_tool, write_workflow
from tests.support.notebooks import cron, parameters

TRICKY = {"values": ["1e3", "09", "NO", "07:30", "2027-01-05", "a\nb", "naïve", 1e16, None]}


def test_a_declaration_comes_back_the_same(here, cli, key):
    here.notebook(parameters("values = []"), path="tricky.ipynb")
    applied = here.apply(key, cron("0 9 * * MON"), path="tricky.ipynb", inputs=TRICKY)

    text = cli("export", key).stdout

    assert text == ja.automation(key).to_yaml()
    assert "policy" not in text
    assert here.call("validate", definitionYaml=text)["contentHash"] == applied["contentHash"]
    cli("export", "absent", exits=3)
    cli("export", exits=2)


async def test_a_pack_imports_into_a_clone_of_the_workspace(here, cli, make_rig, tmp_path):
    here.call("install_tool", path=write_tool(here.root))
    steps = [step("a"), step("b", tool={"id": "tool", "action": "go"})]
    here.call("publish_workflow", path=write_workflow(here.root, *steps, path="flow.yml"))
    here.call("apply", definition=starting("pack"))
    here.call("apply", definition=calling(tmp_path, "a:b"))
    here.apply("a-b")
    cli("pause", "a-b")

    exported = cli("export", "--pack", "My Pack", "--json")["data"]

    assert exported["remarks"] == [
        "a-b: The pause is not in the pack. To keep it, import with paused."
    ]
    clone = make_rig(root=shutil.copytree(here.root, tmp_path / "clone"))
    assert (await clone.call("import_pack", path="My Pack"))["key"] == "my-pack"
    pages = [await clone.call("list"), here.call("list")]
    theirs, ours = ({a["key"]: a["contentHash"] for a in page["automations"]} for page in pages)
    assert theirs == ours
    with pytest.raises(ja.AutomationError, match="already exists"):
        ja.export_pack("My Pack")
    (here.root / "flow.yml").unlink()
    assert "flow 1.0.0 is left out" in ja.export_pack("again").remarks[-1]


def test_comments_come_back_however_the_text_was_applied(here, cli, key):
    here.notebook("1")
    text = (
        f"schemaVersion: '1.0'\nautomation:\n  key: {key}  # Mine\n"
        "  trigger: {type: manual}\n  action: {type: notebook.run, path: job.ipynb}\n"
    )
    assert ja.apply(text).to_yaml() == text

    (here.root / "mine.yaml").write_text(text := f"# From a file\n{text}")
    cli("apply", "mine.yaml")
    assert cli("export", key).stdout == text
    ja.export_pack("commented")
    assert (here.root / "commented" / f"{key}.yaml").read_text() == text
