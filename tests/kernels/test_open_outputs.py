"""An output that cannot be replaced changes no outcome.

On Windows that is any open file, which `make windows` tries. Here a folder is put in its place.
"""

import pytest

from tests.support.notebooks import printed

BLOCK_OWN_OUTPUT = (
    "import pathlib, time\n"
    "while not (found := [*pathlib.Path().glob('automations/runs/*/2*.ipynb')]):\n"
    "    time.sleep(0.01)\n"
    "while not found[0].is_dir():\n"
    "    found[0].unlink()\n"
    "    try:\n"
    "        found[0].mkdir()\n"
    "    except FileExistsError:\n"
    "        pass"
)


async def warnings_of(rig, occurrence):
    ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
    return (await rig.call("occurrences", **ids))["occurrences"][0]["detail"]["warnings"]


@pytest.mark.parametrize(
    ("name", "verb"), [("latest.ipynb", "replaced"), ("latest.pdf", "deleted")]
)
async def test_a_latest_file_that_stays_is_a_warning(live, name, verb):
    live.notebook("print('first')")
    await live.apply(formats=["report"])
    blocked = (live.root / (await live.run())["outputPath"]).with_name(name)
    blocked.unlink(missing_ok=True)
    blocked.mkdir()
    live.notebook("print('second')")

    done = await live.run()

    assert (done["status"], printed(live.root / done["outputPath"])) == ("succeeded", "second\n")
    (warning,) = await warnings_of(live, done)
    assert f"{name} could not be {verb}" in warning
    assert "second" in blocked.with_name("latest.report.html").read_text()


async def test_the_notebook_gets_another_name_if_its_own_cannot_be_replaced(live):
    live.notebook(BLOCK_OWN_OUTPUT, "print('finished')")
    await live.apply()

    done = await live.run()

    output = live.root / done["outputPath"]
    assert (done["status"], printed(output)) == ("succeeded", "finished\n")
    assert output.with_name("latest.ipynb").read_bytes() == output.read_bytes()
    (warning,) = await warnings_of(live, done)
    assert f"was saved as {done['outputPath']}" in warning
