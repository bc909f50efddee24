"""The plan and the waker, on a moved clock, against the simulation's model of a hub."""

import tomllib
import warnings
from itertools import chain
from pathlib import Path

import pytest
import yaml
from jupyterhub.app import JupyterHub
from packaging.requirements import Requirement
from traitlets.config import Config

from benchmarks.wakeups import Site
from jupyter_automation.hub import configure
from jupyter_automation.hub.names import Names
from jupyter_automation.hub.overview import rows_of
from jupyter_automation.hub.plan import Pace, ServerId, plan
from jupyter_automation.hub.protocol import ACCESS_SCOPE, STOP_SCOPE
from jupyter_automation.hub.register import Register
from tests.support.manual import examples
from tests.support.rig import HOUR, MINUTE

NINE = 9 * HOUR
ADA = ServerId("ada", "")
CROWD = [ServerId(f"user-{number:03}", "") for number in range(100)]
PACE = Pace(lead_seconds=60, spawn_seconds=30, max_starting=10)


def test_a_crowd_is_spread_backwards_and_others_are_left_alone():
    starts = plan({**dict.fromkeys(CROWD, NINE), ADA: 10 * HOUR}, PACE)
    assert list(starts.values()) == [
        *range(NINE - MINUTE - 99 * 4000, NINE - MINUTE + 1, 4000),
        10 * HOUR - MINUTE,
    ]
    rest = list(starts)[40:100]
    assert plan(dict.fromkeys(rest, NINE), PACE) == {server: starts[server] for server in rest}


def test_nobody_is_started_earlier_than_the_longest_lead():
    starts = plan(dict.fromkeys(CROWD, NINE), Pace(60, 30, 1, max_lead_seconds=600))
    assert min(starts.values()) == NINE - 10 * MINUTE


@pytest.fixture
def make_site(tmp_path):
    def make(servers, spawn_limit=100, latest_ms=None, **options):
        site = Site(tmp_path, PACE, lambda: 30, spawn_limit, now_ms=8 * HOUR, **options)
        for server in servers:
            site.waker.report(server, NINE, latest_ms)
        return site

    return make


async def test_a_crowd_is_ready_in_time_within_the_limit(make_site):
    site = make_site(CROWD)
    await site.run_until(NINE)
    assert (len(site.ready_ms), site.most_starting, site.starts) == (100, 8, 100)


async def test_a_full_hub_is_waited_for(make_site):
    site = make_site(CROWD, spawn_limit=4)
    await site.run_until(NINE + 20 * MINUTE)
    assert (len(site.ready_ms), site.most_starting, site.starts) == (100, 4, 100)
    assert site.refusals > 0


async def test_a_running_server_that_is_culled_at_the_last_moment_is_started(make_site):
    site = make_site([ADA])
    site.ready_ms[ADA] = 0
    await site.run_until(NINE - MINUTE + 1000)
    assert site.starts == 0
    del site.ready_ms[ADA]
    await site.run_until(NINE)
    assert (site.starts, ADA in site.ready_ms) == (1, True)


async def test_only_a_woken_server_is_told_to_stay_from_now(make_site):
    site = make_site([ADA])
    assert site.waker.report(ADA, NINE) == NINE - MINUTE
    await site.run_until(NINE - 10_000)
    assert site.waker.report(ADA, NINE) == 0
    assert site.waker.report(ADA, NINE + HOUR) == NINE + HOUR - MINUTE
    assert (site.waker.report(ADA, None), site.waker.starts) == (None, {})


async def test_a_server_that_never_starts_is_tried_ever_less_often_and_holds_up_nobody(make_site):
    site = make_site([ADA, *CROWD])
    site.broken.add(ADA)
    await site.run_until(NINE + HOUR)
    assert max(site.ready_ms.values()) <= NINE
    assert 6 < site.starts - len(CROWD) < 15
    assert [wakeup.server for wakeup in site.waker.register if wakeup.failure] == [ADA]


async def test_tidying_shows_the_deleted_and_failures_for_a_week(make_site):
    site = make_site([ADA, CROWD[0]])
    site.broken.add(ADA)
    await site.run_until(NINE)
    site.waker.report(ADA, None)
    site.deleted.add(CROWD[0])
    for left, days in (([ADA, CROWD[0]], 0), ([], 8)):
        site.now_ms += days * 24 * HOUR
        for wakeup in site.waker.register:
            await site.waker.tidy(wakeup.server)
        assert [wakeup.server for wakeup in site.waker.register] == left


def test_a_damaged_file_costs_only_its_own_wakeup(make_site, tmp_path):
    make_site([ADA])
    (tmp_path / "damaged.json").write_text("{")
    assert [(wakeup.server, wakeup.due_ms) for wakeup in Register(tmp_path)] == [(ADA, NINE)]


def test_configure_adds_to_what_is_already_set():
    c = Config()
    c.JupyterHub.services.append({"name": "culler"})
    c.JupyterHub.load_roles = [{"name": "user", "scopes": ["self", "shares!user"]}]
    c.KubeSpawner.server_token_scopes = lambda spawner: ["own"]
    configure(c)
    assert [service["name"] for service in c.JupyterHub.services] == ["culler", "automation"]
    assert c.JupyterHub.load_roles[0]["scopes"] == ["self", "shares!user", ACCESS_SCOPE]
    assert c.KubeSpawner.server_token_scopes(None) == ["own", ACCESS_SCOPE, STOP_SCOPE]


@pytest.mark.parametrize(
    "options",
    [
        {"max_starting": 0},
        {"lead_seconds": "120"},
        {"max_lead_seconds": 1},
        {"url": "hub:10202"},
        {"limits": {"default": {"max_run": "long"}}},
        {"channels": {"me": "ada@example.org"}},
        {"channels": {"me": "mailto://example.org?to={username}"}},
        {"default_notify": "me"},
        {"public_url": "hub.example.org"},
        {"database_secret": "short", "database_url": "postgresql://127.0.0.1/x"},
    ],
)
def test_a_wrong_option_is_named_before_anything_is_set(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        configure(c := Config(), **options)
    assert c == {}


def test_a_hub_that_would_exit_over_one_broken_server_is_warned():
    with pytest.warns(UserWarning, match="consecutive_failure_limit"):
        configure(Config({"KubeSpawner": {"consecutive_failure_limit": 5}}))


def test_the_guides_configurations_load(monkeypatch):
    monkeypatch.setenv("AUTOMATION_DATABASE_URL", "postgresql://keeper:x@127.0.0.1/automation")
    monkeypatch.setenv("AUTOMATION_DATABASE_SECRET", "s" * 32)
    (chart_values,) = examples("administration", "yaml")
    for source in (
        *examples("hub", "python"),
        *examples("administration", "python"),
        *yaml.safe_load(chart_values)["hub"]["extraConfig"].values(),
    ):
        exec(source, {"c": (c := Config())})
        assert JupyterHub(config=c).services[-1]["name"] == "automation"


def test_a_hub_that_is_too_old_is_told_so(monkeypatch):
    monkeypatch.setattr("jupyter_automation.hub.setup.version", lambda _: "4.0.2")
    with pytest.raises(ImportError, match=r"JupyterHub 4\.1 or later, not 4\.0"):
        configure(Config())


def test_no_extra_would_upgrade_a_hub():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    wanted = chain(project["dependencies"], *project["optional-dependencies"].values())
    hubs = [each for each in map(Requirement, wanted) if each.name == "jupyterhub"]
    assert hubs
    assert all(each.specifier.contains(old) for each in hubs for old in ("3.1", "4.1.6", "5.5"))


@pytest.mark.parametrize("flag", ["--cull-users", "--cull_users=True", "--remove-named-servers"])
def test_a_culler_that_would_end_schedules_is_warned_of(flag):
    def with_culler(*words):
        return Config({"JupyterHub": {"services": [{"name": "cull", "command": ["cull", *words]}]}})

    with pytest.warns(UserWarning, match="their schedules then stop"):
        configure(with_culler(flag))
    with warnings.catch_warnings(action="error"):
        configure(with_culler("--cull-users=False", "--timeout=3600"))


async def test_a_crowd_with_a_window_is_spread_over_it_and_never_started_early(make_site):
    site = make_site(CROWD, latest_ms=NINE + 11 * MINUTE)
    site.waker.report(ADA, NINE + 3 * MINUTE)
    await site.run_until(NINE - 1000)
    assert site.starts == 0
    await site.run_until(NINE + 2 * MINUTE)
    assert 20 < site.starts < 30
    await site.run_until(NINE + 11 * MINUTE)
    assert (len(site.ready_ms), site.starts) == (101, 101)
    assert site.ready_ms[ADA] <= NINE + 3 * MINUTE


async def test_a_window_too_short_for_its_crowd_is_made_up_by_early_starts(make_site):
    site = make_site(CROWD, latest_ms=NINE + 2 * MINUTE)
    await site.run_until(NINE + 2 * MINUTE)
    assert len(site.ready_ms) == 100


async def test_whatever_a_user_reports_they_are_woken_no_more_often_than_their_limit(make_site):
    site = make_site([], limits={"default": {"min_interval": "1h"}})
    servers = [ServerId("ada", name) for name in ("", "a", "b")]
    for minute in range(150):
        server = servers[(minute + 5) // 20 % 3]
        site.ready_ms.clear()
        site.waker.report(server, site.now_ms - minute)
        await site.run_until(site.now_ms + MINUTE)
        site.waker.report(server, None)
    assert site.starts == 3


async def test_a_limit_delays_neither_an_hourly_schedule_nor_servers_due_together(make_site):
    both = [ADA, ServerId("ada", "gpu")]
    site = make_site([], limits={"default": {"min_interval": "1h"}})
    for hour in range(9, 13):
        site.ready_ms.clear()
        assert [site.waker.report(each, hour * HOUR) for each in both] == [hour * HOUR - MINUTE] * 2
        await site.run_until(hour * HOUR)
        assert len(site.ready_ms) == 2
    assert site.waker.report(ADA, site.now_ms + 20 * MINUTE) == 0  # It had better stay up.


async def test_a_server_that_never_reports_is_shown_and_started_ever_less_often(make_site):
    site = make_site([ADA])
    site.silent.add(ADA)
    for _ in range(36):
        await site.run_until(site.now_ms + 10 * MINUTE)
        site.ready_ms.clear()  # The culler.
    assert 3 <= site.starts <= 6
    (row,) = rows_of(site.waker, lambda user: True)
    assert (row.state, "never reported" in row.failure) == ("failed", True)


async def test_hours_awake_end_when_the_server_stops_or_its_user_comes(make_site):
    site = make_site([ADA, CROWD[0]])
    await site.run_until(NINE + 9 * MINUTE)
    site.waker.awake.end(CROWD[0])
    await site.run_until(NINE + 29 * MINUTE)
    site.waker.awake.look_soon(ADA)
    site.waker.report(ADA, None)
    del site.ready_ms[ADA]
    await site.run_until(NINE + HOUR)
    assert [row.seconds_awake // 60 for row in rows_of(site.waker, lambda user: True)] == [30, 10]


def test_a_server_that_comes_back_with_another_empty_store_is_shown(make_site):
    waker = make_site([]).waker
    for store, count, state in (
        ("a", 3, "idle"),
        ("b", 0, "emptied"),
        ("b", 0, "emptied"),
        ("a", 3, "idle"),
    ):
        waker.report(ADA, None, None, {"automations": count, "store": store})
        assert [row.state for row in rows_of(waker, lambda user: True)] == [state]
    waker.report(ADA, None, None, {"automations": 0, "store": "a"})
    assert rows_of(waker, lambda user: True) == []


def test_a_former_name_is_followed_until_somebody_else_takes_it(tmp_path):
    names = Names(tmp_path)
    for name in ("ada", "ada.l", "lovelace"):
        names.note("first", name)
    assert (names.former("lovelace"), names.former("ada")) == (["ada.l", "ada"], [])
    names.note("second", "ada")
    assert (names.former("lovelace"), names.former("ada")) == (["ada.l"], [])
