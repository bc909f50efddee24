import shutil
from pathlib import Path

from tests.support.manifests import steps_of

EXAMPLE = Path(__file__).parents[2] / "notebooks" / "orders"


async def test_a_file_lands_a_step_fails_and_is_repaired(live):
    pack = shutil.copytree(EXAMPLE, live.root / "orders")
    await live.call("import_pack", path="orders")
    orders = (pack / "sample.csv").read_text() + "5,Cologne,cocoa,900\n"
    (pack / "incoming" / "monday.csv").write_text(orders)
    await live.tick(60_000), await live.tick(60_000)

    (landed,) = await live.history("orders.landed")
    failed = await live.ended(landed)

    assert failed["summary"] == "Step by-region: cell 4: KeyError: 'Cologne'"
    before = steps_of(failed)
    assert {name: each["status"] for name, each in before.items()} == {
        "clean": "succeeded",
        "by-region": "failed",
        "by-product": "succeeded",
        "digest": "skipped",
    }
    assert failed["outputPath"] == before["by-region"]["outputPath"]

    with (pack / "regions.csv").open("a") as regions:
        regions.write("Cologne,west\n")
    await live.call("retry_occurrence", key="orders.landed", occurrenceId=landed["occurrenceId"])
    repaired = await live.ended(landed)

    assert repaired["status"] == "succeeded"
    after = steps_of(repaired)
    assert [after[name] == before[name] for name in ("clean", "by-product")] == [True, True]
    assert len(list(live.root.glob("automations/runs/*/*/2*.ipynb"))) == 4
    line = "- monday.csv: 5 orders, led by cocoa and the west\n"
    assert (pack / "digest.md").read_text() == line

    (pack / "empty.csv").write_text("order,city,product,revenue\n")
    asked = await live.call("run", key="orders.landed", inputs={"path": "empty.csv"})
    empty = await live.ended(asked["occurrence"])
    assert (empty["status"], steps_of(empty)["by-region"]["reason"]) == ("succeeded", "condition")
    assert (pack / "digest.md").read_text() == line
    assert (await live.call("list_workflows"))["workflows"] == []

    (pack / "pack.yaml").write_text("{schemaVersion: '1.0', pack: {key: orders}}")
    await live.call("import_pack", path="orders")
    await live.guarded("remove", "orders.landed")
    await live.guarded("purge", "orders.landed")
    assert [path.name for path in (live.root / "automations/runs").iterdir()] == [".gitignore"]
