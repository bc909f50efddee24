"""Comparing and listing the runs that the first release stored."""

import pytest

from tests.releases import test_stored_data as stored

recorded = stored.recorded
pytestmark = stored.each_of([each for each in stored.RECORDINGS if each.parent.name == "0.1.0"])


@pytest.fixture
def store_url():
    """Each recording brings its own store."""


async def compare(rig, occurrence, other):
    ids = {"occurrenceId": occurrence["occurrenceId"], "otherOccurrenceId": other["occurrenceId"]}
    return await rig.call("compare", key=occurrence["key"], **ids)


async def test_lists_have_their_inputs(recording, recorded):
    listed = (await recorded.call("list_occurrences", status="failed"))["occurrences"]
    assert [each["inputs"] for each in listed] == [{"day": "2027-01-04", "n": 0}]
    assert listed[0] in await recorded.history("hourly")
    assert (await recorded.get("hourly"))["lastOccurrence"]["inputs"] == {"day": "2027-01-04"}


async def test_what_was_not_recorded_is_unknown(recording, recorded):
    rig = recorded
    _, older, failed, last = await rig.history("hourly")
    found = await compare(rig, failed, older)
    assert [each["summary"] for each in found["inputs"]] == ["input n (none) → 0"]
    assert (found["cells"], found["modules"], found["packages"]) == ([], None, None)
    assert "modules and packages differ: neither run recorded them" in found["notes"][1]
    assert [each["cell"] for each in found["cellTimes"]] == [1, 2, 3]
    assert "unknown" in (await rig.detail(failed))["detail"]["changeNotes"][0]

    rig.notebook("n = 1\nday = ''", "1 / 0")
    new = await rig.run("hourly")
    edits = ["cell 2 was edited", "cell 3 was removed"]
    assert new["detail"]["comparedWith"] == last["occurrenceId"]
    assert [each["summary"] for each in new["detail"]["changes"][:2]] == edits
    assert new["detail"]["changeNotes"][-1].endswith(
        "whether workspace modules differ: the last success did not record them."
    )

    # An older run's cells are read from its executed notebook, while that is as it was written.
    assert [each["summary"] for each in (await compare(rig, new, older))["cells"]] == edits
    executed = rig.root / older["outputPath"]
    executed.write_text(executed.read_text().replace("assert n", "pass"))
    assert (await compare(rig, new, older))["cells"] is None
    executed.unlink()
    found = await compare(rig, new, older)
    assert "code cells, workspace modules and packages differ" in found["notes"][1]
    assert all(None in (each["cell"], each["otherCell"]) for each in found["cellTimes"])
