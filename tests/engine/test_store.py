import asyncio
import sqlite3
import stat
from contextlib import closing

import psycopg
import pytest

from jupyter_automation import AutomationError
from jupyter_automation.store import driver, schema
from tests.support.notebooks import every
from tests.support.rig import HOUR, MINUTE


def contents(rig):
    if rig.store_url:
        return [rig.sql(f"SELECT * FROM {t}") for t in ("workspaces", "automations", "occurrences")]
    return rig.store_path.read_bytes()


async def test_servers_that_start_together_create_one_store(make_rig):
    rigs = [make_rig() for _ in range(4)]
    await asyncio.gather(*(rig.apply(f"job-{n}") for n, rig in enumerate(rigs)))
    assert rigs[0].sql("SELECT version FROM schema_version") == [(len(schema.MIGRATIONS),)]
    assert len((await rigs[0].call("list"))["automations"]) == 4


async def test_a_newer_schema_is_refused_untouched(make_rig):
    running = make_rig()
    await running.apply()
    running.sql("UPDATE schema_version SET version = 999")
    before = contents(running)
    for rig in (running, make_rig(owner="newcomer")):
        with pytest.raises(AutomationError, match=r"schema 999.*Upgrade.*store_unavailable"):
            await rig.apply("another")
        await rig.tick(HOUR)
    assert contents(running) == before


@pytest.mark.parametrize("is_sound", [True, False])
async def test_a_migration_is_all_or_nothing_and_a_file_is_backed_up(
    make_rig, monkeypatch, tmp_path, is_sound
):
    old, version = make_rig(), len(schema.MIGRATIONS)
    await old.apply()
    await old.close()
    migration = tmp_path / "9999_next.sql"
    migration.write_text(
        "ALTER TABLE automations ADD added TEXT;" + ("" if is_sound else "SELECT * FROM absent;")
    )
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, migration])
    (before,) = old.sql("SELECT * FROM automations")
    replies = await asyncio.gather(make_rig().get(), make_rig().get(), return_exceptions=True)
    assert [isinstance(reply, dict) for reply in replies] == [is_sound] * 2
    assert old.sql("SELECT version FROM schema_version") == [(version + is_sound,)]
    assert old.sql("SELECT * FROM automations") == [before + (None,) * is_sound]
    if old.store.kind == "sqlite":
        (backup,) = old.store_path.parent.glob("*.backup")
        with closing(sqlite3.connect(backup)) as kept:
            found = kept.execute("SELECT version, key FROM schema_version, automations").fetchall()
        assert found == [(version, "job")]
        assert stat.S_IMODE(backup.stat().st_mode) == 0o600


async def test_a_lock_that_lasts_is_reported_and_loses_no_slot(rig, monkeypatch):
    monkeypatch.setattr(driver, "PATIENCE_SECONDS", 0)
    await rig.apply(trigger=every("1m"))
    other = psycopg.connect(rig.store_url) if rig.store_url else sqlite3.connect(rig.store_path)
    with closing(other):
        other.execute("UPDATE schema_version SET version = version")
        await rig.tick(MINUTE)
        assert "locked" in (await rig.call("status"))["problems"][0]
    await rig.tick(10_000)
    assert (await rig.statuses(), (await rig.call("status"))["health"]) == (["running"], "ok")


@pytest.mark.parametrize("column", ["scheduled_at_ms", "status"])
async def test_the_schema_itself_forbids_a_repeat(rig, column):
    await rig.apply(trigger=every("1m"))
    await rig.begin(MINUTE)
    await rig.tick(MINUTE)
    with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError), match=r"(?i)unique"):
        rig.sql(
            f"UPDATE occurrences SET ({column}) = "
            f"(SELECT {column} FROM occurrences WHERE position = 1)"
        )


async def test_keys_are_listed_in_the_order_of_their_bytes(rig):
    keys = ["a-b", "a.b", "a0", "a:b", "a_b", "ab"]
    for key in reversed(keys):
        await rig.apply(key)
    first = await rig.call("list", limit=3)
    rest = await rig.call("list", cursor=first["nextCursor"])
    assert [each["key"] for each in first["automations"] + rest["automations"]] == keys


async def test_any_text_from_a_run_is_kept(rig):
    await rig.apply()
    odd = "50% of :key, $1 and \U0001f600 \0"
    await rig.finish(await rig.start(), "failed", summary=odd, outputs={"odd": odd})
    (occurrence,) = await rig.history()
    assert (occurrence["summary"][:-1], occurrence["outputs"]) == (odd[:-1], {"odd": odd})
