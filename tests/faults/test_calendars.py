"""Real servers on a moved clock."""

from tests.support.notebooks import LOG_START, cron, starts
from tests.support.rig import DAY, HOUR, MINUTE, START, ms
from tests.support.server import eventually


def wake(server):
    """A moved clock rings no alarm, but any change does. The engine then finds what is due."""
    server.apply("nudge")


def test_a_server_fires_across_both_clock_changes(make_server):
    server = make_server()
    server.notebook(LOG_START)
    server.set_clock(START)
    server.start()
    for key, day, hours, fixed, following in (
        ("spring", "03-28", "+01:00", ["01:00"], ["00:30", "01:30"]),
        ("autumn", "10-31", "+02:00", ["00:30"], ["23:30", "00:30", "01:30", "02:30"]),
    ):
        now_ms = ms(f"2027-{day}T01:00{hours}")
        server.set_clock(now_ms)
        bounds = {"end": f"2027-{day}T03:45", "workdays": {"holidays": "JP", "weekend": []}}
        once = {"type": "once", "at": f"2027-{day}T02:30", "timezone": "Europe/Berlin"}
        wanted = {
            f"{key}.once": (once, fixed),
            f"{key}.fixed": (cron("30 2 * * *", "Europe/Berlin") | bounds, fixed),
            f"{key}.hourly": (cron("30 * * * *", "Europe/Berlin") | bounds, following),
        }
        for name, (trigger, _) in wanted.items():
            server.apply(name, trigger)
        for step in range(1, 10):
            server.set_clock(time_ms := now_ms + step * 30 * MINUTE)
            wake(server)
            eventually(lambda t=time_ms: server.call("status")["lastTickAtMs"] == t)
            eventually(lambda: not any(map(server.call("status").get, ("queued", "running"))))
        for name, (_, times) in wanted.items():
            slots = [ms(f"2027-{day}T{each}Z") - DAY * (each > "12") for each in times]
            ran = [
                (e["scheduledAtMs"], e["startedAtMs"], e["status"]) for e in server.history(name)
            ]
            assert ran == [(slot, slot, "succeeded") for slot in slots]
            assert server.call("get", key=name)["effectiveStatus"] == "completed"
    assert len(starts(server.root)) == 10


def test_three_servers_that_slept_through_a_once_run_it_and_call_it_late_once(make_server, webhook):
    config = f"c.AutomationApp.channels = {webhook.channels!r}"
    servers = [make_server(config=config) for _ in range(3)]
    first = servers[0]
    first.notebook(LOG_START)
    first.set_clock(START)
    first.start().apply(
        trigger={"type": "once", "at": "2027-01-04T09:00"},
        policy={"deadline": "10:00"},
        notify=[{"when": "late", "channel": "hook"}],
    )
    first.kill()
    first.set_clock(START + 5 * HOUR)
    for server in servers:
        server.launch()
    for server in servers:
        eventually(server.answers)
        eventually(lambda s=server: s.call("status")["lastTickAtMs"])
    (occurrence,) = first.history()
    ended = first.ended(occurrence)
    eventually(lambda: first.ended(ended)["detail"]["notifications"][0]["status"] == "sent")
    assert (ended["status"], ended["late"], len(starts(first.root))) == ("succeeded", True, 1)
    assert len(first.ended(ended)["detail"]["notifications"]) == 1
    assert webhook.titles() == ["job is late"]
