from hashlib import sha256
from pathlib import Path

import pytest
from ulid import ULID

from jupyter_automation import AutomationError
from jupyter_automation.exchange.outputs import publish_latest, write_output
from tests.support.notebooks import every
from tests.support.rig import DAY, HOUR, MINUTE, START


async def finish_with_file(rig, worker, status="succeeded"):
    stem = worker.job["output_stem"]
    path, content = f"{stem}.ipynb", stem.encode()
    write_output(rig.root, path, content)
    publish_latest(worker.job, {"notebook": content})
    await rig.finish(worker, status, output_path=path, files={path: sha256(content).hexdigest()})
    return rig.root / path


def count_rows(rig, table):
    return rig.sql(f"SELECT COUNT(*) FROM {table}")[0][0]


@pytest.mark.slow
async def test_files_and_rows_stay_bounded(make_rig):
    rig = make_rig(history_limit=120)
    await rig.apply(trigger=every("24m"))
    for _ in range(180):
        last = await finish_with_file(rig, await rig.begin(24 * MINUTE))
    assert len(list(last.parent.iterdir())) == 100 + len(["latest"])
    assert [o["outputPath"] is None for o in await rig.history()] == [True] * 20 + [False] * 100
    assert count_rows(rig, "attempts") == 120
    assert list(rig.context.settings.attempts_folder.glob("*/*"))[1:] == []


async def test_the_last_success_and_what_needs_attention_are_spared(make_rig):
    rig = make_rig(history_limit=1)
    await rig.apply(policy={"keep": {"age": "1d"}, "onUnknownOutcome": "pause"})
    files = [
        await finish_with_file(rig, await rig.start(), s)
        for s in ("succeeded", "succeeded", "failed")
    ]
    files.append(await finish_with_file(rig, await rig.start(), "outcome_unknown"))
    await rig.tick(DAY)
    assert all(file.exists() for file in files)
    await rig.tick(HOUR)
    assert [file.exists() for file in files] == [False, True, False, True]
    assert await rig.statuses() == ["succeeded", "outcome_unknown"]


async def test_a_file_that_cannot_be_deleted_holds_up_no_other_and_goes_later(
    make_rig, monkeypatch
):
    rig, unlink = make_rig(history_limit=1), Path.unlink
    await rig.apply(policy={"keep": {"count": 1}})
    files = [await finish_with_file(rig, await rig.start())]

    def refuse_the_first(path, **options):  # No permission would stop root.
        if path == files[0]:
            raise PermissionError(13, "Permission denied", str(path))
        unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse_the_first)
        files += [await finish_with_file(rig, await rig.start()) for _ in range(2)]
        assert [file.exists() for file in files] == [True, False, True]
        assert len(await rig.history()) == 2
        assert "Permission denied" in str((await rig.call("status"))["problems"])
    await rig.tick(HOUR)
    assert [file.exists() for file in files] == [False, False, True]
    assert len(await rig.history()) == 1


async def test_only_files_that_we_wrote_are_deleted(rig):
    await rig.apply(policy={"keep": {"count": 1}})
    edited = await finish_with_file(rig, await rig.start())
    edited.write_text("my notes")
    (mine := edited.with_name("mine.ipynb")).write_text("mine")
    for _ in range(2):
        await finish_with_file(rig, await rig.start())
    with pytest.raises(AutomationError, match="Remove it first"):
        await rig.guarded("purge")
    worker = await rig.start()
    await rig.guarded("remove")
    with pytest.raises(AutomationError, match="invocation_in_flight"):
        await rig.guarded("purge")
    await finish_with_file(rig, worker)
    assert await rig.guarded("purge") == {"key": "job", "occurrences": 4, "files": 3}
    assert {*edited.parent.iterdir()} == {edited, mine}
    tables = (
        "automations",
        "occurrences",
        "attempts",
        "revisions",
        "automation_documents",
    )
    assert [count_rows(rig, table) for table in tables] == [0] * 5
    assert (await rig.apply())["changed"]


async def test_receipts_and_unused_revisions_expire(rig):
    await rig.apply()
    await rig.finish(await rig.start())
    for title in "abc":
        await rig.guarded("update", patch={"title": title})
    await rig.tick(30 * DAY)
    assert (count_rows(rig, "receipts"), count_rows(rig, "revisions")) == (5, 2)
    await rig.tick(HOUR)
    assert count_rows(rig, "receipts") == 0


async def test_a_backfills_files_are_spared_and_so_are_a_removed_automations(rig):
    await rig.apply(trigger=every("1d"), policy={"keep": {"count": 1}})
    await rig.guarded("backfill", fromMs=START - DAY, toMs=START - DAY)
    files = [await finish_with_file(rig, await rig.begin())]
    files += [await finish_with_file(rig, await rig.start()) for _ in range(2)]
    await rig.guarded("remove")
    await rig.tick(365 * DAY)
    assert [file.exists() for file in files] == [True, False, True]


async def test_a_purge_under_a_used_request_id_deletes_nothing(rig):
    await rig.apply()
    file, request = await finish_with_file(rig, await rig.start()), {"clientRequestId": str(ULID())}
    await rig.guarded("remove", **request)
    with pytest.raises(AutomationError, match="request_conflict"):
        await rig.guarded("purge", **request)
    assert file.exists()


async def test_a_backfill_replaces_latest_only_with_a_later_slot(rig):
    async def backfilled(hours_ago):
        slot = START - hours_ago * HOUR
        await rig.guarded("backfill", fromMs=slot, toMs=slot)
        return await finish_with_file(rig, await rig.begin())

    await rig.apply(trigger=every("1h"))
    first = await backfilled(3)
    latest = first.with_name("latest.ipynb")
    assert latest.read_bytes() == first.read_bytes()
    await backfilled(4)
    assert latest.read_bytes() == first.read_bytes()
    assert (await backfilled(2)).read_bytes() == latest.read_bytes()
    today = await finish_with_file(rig, await rig.start())
    await backfilled(1)
    assert latest.read_bytes() == today.read_bytes()
