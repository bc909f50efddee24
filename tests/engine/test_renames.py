"""`preview_rename`: every path in a declaration follows."""

import pytest

from tests.support.manifests import calling, write_tool
from tests.support.notebooks import parameters


def watching(glob, **match):
    return {"type": "event", "event": "file.changed", "glob": glob, "match": match}


async def follow(rig, old, new):
    """Renames, updates, and gives the fields that changed."""
    (rig.root / new).parent.mkdir(exist_ok=True)
    (rig.root / old).rename(rig.root / new)
    changes = {}
    for each in (await rig.call("preview_rename", fromPath=old, toPath=new))["automations"]:
        await rig.guarded("update", each["key"], patch=each["patch"])
        changes |= {change["field"]: change["after"] for change in each["changes"]}
    return changes


@pytest.mark.parametrize(
    ("glob", "new", "followed"),
    [
        ("in/*.csv", "new", "new/*.csv"),
        ("in/{a,b}/**", "new", "new/{a,b}/**"),
        ("in/*.csv", "new [1]", "new [[]1]/*.csv"),
        ("{in,other}/*.csv", "a,b", "{a?b/*.csv,other/*.csv}"),
        ("inbox/*.csv", "new", None),
        ("*/a.csv", "new", None),
    ],
)
async def test_a_glob_follows_though_the_notebook_is_elsewhere(rig, glob, new, followed):
    rig.notebook("1")
    (rig.root / "in").mkdir()
    await rig.apply("job", watching(glob))
    assert (await follow(rig, "in", new)).get("trigger.glob") == followed


async def test_filters_inputs_and_variables_follow(rig):
    rig.notebook(parameters("files = []\nregion = ''"), path="north/job.ipynb")
    inputs = {"files": ["own.csv", "../north/a.csv", f"{rig.root}/north/b.csv"], "region": "north"}
    await rig.apply(
        "job",
        watching("north/*.csv", path="north/a.csv", absolutePath=f"{rig.root}/north/a.csv"),
        path="north/job.ipynb",
        inputs=inputs,
        env={"DATA": f"{rig.root}/north", "OTHER": f"{rig.root}/northern"},
    )

    assert await follow(rig, "north", "south") == {
        "trigger.glob": "south/*.csv",
        "trigger.match.path": "south/a.csv",
        "trigger.match.absolutePath": f"{rig.root}/south/a.csv",
        "action.path": "south/job.ipynb",
        "action.inputs.files.1": "a.csv",
        "action.inputs.files.2": f"{rig.root}/south/b.csv",
        "action.env.DATA": f"{rig.root}/south",
    }
    assert (await rig.get())["effectiveStatus"] == "active"


async def test_a_relative_input_leads_to_the_same_file_from_a_moved_notebook(rig):
    rig.notebook(parameters("source = zone = ''"))
    (rig.root / "sales.csv").touch()
    await rig.apply(inputs={"source": "sales.csv", "zone": "Europe/Berlin"})
    assert await follow(rig, "job.ipynb", "reports/job.ipynb") == {
        "action.path": "reports/job.ipynb",
        "action.inputs.source": "../sales.csv",
    }


async def test_the_folder_of_a_tool_follows(rig):
    (rig.root / "work").mkdir()
    await rig.call("install_tool", path=write_tool(rig.root))
    await rig.call("apply", definition=calling(rig.root / "work"))
    assert await follow(rig, "work", "done") == {"action.cwd": str(rig.root / "done")}
