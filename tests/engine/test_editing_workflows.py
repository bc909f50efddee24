"""What an editor asks of the server: a manifest's text, new steps, and a guarded save."""

import pytest
from ulid import ULID

from jupyter_automation.model.agent_tool import DEFAULT_ACTIONS
from jupyter_automation.model.errors import AutomationError
from tests.support.manifests import following

TEXT = 'schemaVersion: "1.0"\nworkflow:\n  steps:\n    - {id: job, notebook: job.ipynb} # Ours\n'


async def refusal(rig, **params):
    with pytest.raises(AutomationError) as caught:
        await rig.call("save_workflow", **{"path": "workflow.yaml", "text": TEXT, **params})
    return caught.value.code


async def test_notebooks_become_steps_of_a_manifest_with_a_free_name(rig):
    notebooks = ["ml/01 Load data.ipynb", "ml/old/load-data.ipynb", "ml/日本.ipynb"]
    rig.notebook("1", path=notebooks[0])
    (rig.root / "ml/workflow.yaml").write_text("taken: true")
    found = await rig.call("suggest_steps", notebooks=notebooks)
    assert found["path"] == "ml/workflow_2.yaml"
    assert found["steps"] == [
        {"id": "load_data", "notebook": "01 Load data.ipynb"},
        {"id": "load_data_2", "notebook": "old/load-data.ipynb", "needs": ["load_data"]},
        {"id": "step", "notebook": "日本.ipynb", "needs": ["load_data_2"]},
    ]
    half_written = "workflow: {steps: [{id: JOB}]}"
    more = await rig.call(
        "suggest_steps", path="ml/a.yaml", text=half_written, notebooks=["job.ipynb"]
    )
    assert more["steps"] == [{"id": "job_2", "notebook": "../job.ipynb", "needs": ["JOB"]}]


async def test_a_saved_manifest_is_offered_described_and_found(rig):
    rig.notebook("ja.current().record('rows', 1)")
    (rig.root / "secrets.yaml").write_text("automation:\n  workflow: hunter2")
    saved = await rig.call("save_workflow", path="workflow.yaml", text=TEXT)
    found = await rig.call("inspect_workflow", path="workflow.yaml")
    assert (found["savedText"], found["textHash"]) == (TEXT, saved["textHash"])
    assert found["sources"] == {"job": {"path": "job.ipynb", "outputs": ["rows"]}}
    assert (await rig.call("inspect_workflow", path="secrets.yaml"))["savedText"] is None
    assert (await rig.call("list_targets"))["manifests"] == ["workflow.yaml"]
    await rig.call("apply", definition=following())
    for asked in ({"under": "workflow.yaml"}, {"search": "workflow.y"}):
        assert (await rig.call("overview", **asked))["total"] == 1


async def test_a_save_overwrites_only_what_was_read(rig):
    file = rig.root / "workflow.yaml"
    file.write_bytes(TEXT.replace("\n", "\r\n").encode())
    file.chmod(0o640)
    read = await rig.call("inspect_workflow", path="workflow.yaml")
    assert read["savedText"] == TEXT
    assert await refusal(rig) == "source_conflict"

    mine = {"path": "workflow.yaml", "text": f"{TEXT}# Mine\n", "clientRequestId": str(ULID())}
    saved = await rig.call("save_workflow", **mine, expectedTextHash=read["textHash"])
    assert file.read_bytes().endswith(b"# Ours\r\n# Mine\r\n")
    assert file.stat().st_mode & 0o777 == 0o640
    assert await rig.call("save_workflow", **mine, expectedTextHash=read["textHash"]) == saved
    assert await refusal(rig, expectedTextHash=read["textHash"]) == "stale_content_hash"
    file.chmod(0o440)
    assert await refusal(rig, expectedTextHash=saved["textHash"]) == "forbidden"
    assert file.read_text().endswith("# Mine\n")
    file.unlink()
    assert await refusal(rig, expectedTextHash=saved["textHash"]) == "stale_content_hash"
    assert not file.exists()


async def test_a_save_writes_only_manifests_and_only_in_the_workspace(rig, tmp_path):
    async def no_writing(action, resource):
        return (action, resource) != ("write", "contents")

    (outside := tmp_path / "outside").mkdir()
    (rig.root / "link").symlink_to(outside)
    before = sorted(rig.root.iterdir())
    assert await refusal(rig, path="link/workflow.yaml") == "invalid_definition"
    assert await refusal(rig, text="other: 1") == "invalid_definition"
    assert await refusal(rig, path="nowhere/workflow.yaml") == "dependency_unavailable"
    assert await refusal(rig, actor=no_writing) == "forbidden"
    for path in ("../workflow.yaml", "workflow.py", ".hidden.yaml"):
        assert await refusal(rig, path=path) == "invalid_request"
    assert (sorted(rig.root.iterdir()), list(outside.iterdir())) == (before, [])
    assert "save_workflow" not in DEFAULT_ACTIONS


async def test_a_step_follows_its_file_and_its_manifest(rig):
    async def move(old, new):
        (rig.root / old).rename(rig.root / new)
        found = await rig.call("preview_rename", fromPath=old, toPath=new)
        return [
            (m["path"], c["field"], c["after"]) for m in found["manifests"] for c in m["changes"]
        ]

    (rig.root / "ml").mkdir()
    await rig.call("save_workflow", path="workflow.yaml", text=TEXT)
    await rig.call("apply", definition=following())
    for with_steps in (False, True):
        found = await rig.call("overview", under="job.ipynb", withSteps=with_steps)
        assert found["total"] == with_steps
    field = "steps.0.notebook"
    assert await move("job.ipynb", "ml/job.ipynb") == [("workflow.yaml", field, "ml/job.ipynb")]
    assert await move("workflow.yaml", "ml/flow.yaml") == []  # They are together again.
    (rig.root / "ml/job.ipynb").rename(rig.root / "job.ipynb")
    (rig.root / "ml/flow.yaml").rename(rig.root / "workflow.yaml")
    assert await move("workflow.yaml", "ml/flow.yaml") == [("ml/flow.yaml", field, "../job.ipynb")]
