"""What is true of SQLite alone. tests/engine holds what is true of both databases."""

import asyncio
import re
import resource
import shutil
import signal
import stat

import pytest

from jupyter_automation import AutomationError
from tests.support.notebooks import every
from tests.support.rig import MINUTE


async def test_it_is_created_private_and_without_wal(rig):
    assert not rig.store_path.parent.exists()
    await rig.apply()
    await rig.start()
    private = [*rig.store_path.parent.glob("automation.sqlite*"), rig.store_path.parent]
    private += rig.context.settings.attempts_folder.glob("*")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in private} == {0}
    assert rig.store_path.read_bytes()[18:20] == b"\x01\x01"  # 2 would mean WAL.


async def test_a_full_store_saves_nothing_by_halves(rig):
    await rig.apply()
    async with rig.store.write() as tx:
        await tx.execute("PRAGMA max_page_count = 1")
    with pytest.raises(AutomationError, match=r"Free some disk space.*store_unavailable"):
        await rig.apply("big", env={"BIG": "x" * 100_000})
    assert [each["key"] for each in (await rig.call("list"))["automations"]] == ["job"]


async def test_no_tick_or_page_reads_a_whole_table(rig):
    await rig.apply(trigger=every("1m"))
    statements = set()
    await rig.store._connection.sqlite.set_trace_callback(statements.add)
    await rig.finish(await rig.begin(MINUTE))
    for status in (None, "paused"):
        await rig.call("list", status=status)
    for status in (None, "failed"):
        await rig.call("occurrences", key="job", status=status)
    await rig.detail((await rig.history())[0])
    await rig.call("status")
    queries = [
        each
        for each in statements
        if each.lstrip().startswith("SELECT") and re.search("occurrences|attempts", each)
    ]
    assert len(queries) > 10
    for query in queries:
        for *_, step in rig.sql(f"EXPLAIN QUERY PLAN {query}"):
            reads_all = step.startswith("SCAN") or step.endswith("(workspace_id=?)")
            small = ("queue", "own", "under_way", "by_deadline", "CONSTANT ROW")  # Only open rows.
            is_small = any(each in step for each in small)
            assert is_small or not reads_all, (step, query)


def test_a_server_exits_when_interrupted_as_a_hub_does_it(make_server):
    config = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    server = make_server(config=config).start()
    server.call("list")
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 0


@pytest.mark.parametrize("what", ["file", "folder"])
async def test_a_deleted_store_is_rescued_and_never_silently_empty(rig, what):
    await rig.apply()
    rig.store_path.unlink() if what == "file" else shutil.rmtree(rig.store_path.parent)

    for work in (rig.apply("other"), rig.call("list"), rig.call("list")):
        with pytest.raises(AutomationError, match=r"moved or deleted.*automation.sqlite.rescued"):
            await work
    assert (await rig.call("status"))["health"] == "degraded"
    assert not rig.store_path.exists()

    rig.store_path.with_name("automation.sqlite.rescued").rename(rig.store_path)
    await rig.finish(await rig.start())
    assert await rig.statuses() == ["succeeded"]


async def test_status_is_degraded_for_as_long_as_writes_are_refused(rig):
    await rig.apply()
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, hard))  # As a quota does, with room on the disk.
    try:
        refusal = await asyncio.gather(rig.apply("other"), return_exceptions=True)
        meanwhile = await rig.call("status")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
    assert (refusal[0].code, meanwhile["health"]) == ("store_unavailable", "degraded")
    assert (await rig.call("status"))["health"] == "ok"
