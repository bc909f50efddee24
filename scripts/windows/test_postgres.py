"""psycopg refuses the event loop that Windows has by default."""

from tests.support.notebooks import printed


def test_a_store_is_copied_and_the_server_goes_on_from_postgresql(start_server, postgres_url):
    old = start_server()
    old.notebook("print('ran')")
    old.apply()
    first = old.run()
    in_use = old.cli("copy-store", "--to", postgres_url)
    assert (in_use.returncode, "Stop the server" in in_use.stderr) == (6, True), in_use.stderr
    assert old.call("status")["health"] == "ok"
    old.stop()

    copied = old.cli("copy-store", "--to", postgres_url)

    assert (copied.returncode, "occurrences: 1." in copied.stdout) == (0, True), copied.stderr
    assert not old.store_path.exists()
    assert len(list(old.store_path.parent.glob("automation.sqlite.copied-*"))) == 1
    new = start_server(f"--AutomationApp.store_url={postgres_url}")
    second = new.run()
    assert printed(new.root / second["outputPath"]) == "ran\n"
    assert [each["occurrenceId"] for each in new.history()] == [
        first["occurrenceId"],
        second["occurrenceId"],
    ]


def test_a_server_that_asks_postgresql_for_its_workspace_as_it_starts(
    start_server, postgres_url, tmp_path
):
    store = f"--AutomationApp.store_url={postgres_url}"
    server = start_server(store)
    server.notebook("1")
    server.apply()
    server.stop()
    (shown := tmp_path / "shown").mkdir()
    server = start_server(store, f"--FileContentsManager.root_dir={shown}")
    assert [each["key"] for each in server.call("list")["automations"]] == ["job"]
