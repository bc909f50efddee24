"""The plan and the waker, on a moved clock, against the simulation's model of a hub."""

import pytest
import yaml
from jupyterhub.app import JupyterHub
from traitlets.config import Config

from benchmarks.wakeups import Site
from jupyter_automation.hub import configure
from jupyter_automation.hub.plan import Pace, ServerId, plan
from jupyter_automation.hub.protocol import ACCESS_SCOPE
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
    def make(servers, spawn_limit=100):
        site = Site(tmp_path, PACE, lambda: 30, spawn_limit, now_ms=8 * HOUR)
        for server in servers:
            site.waker.report(server, NINE)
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
    assert (site.waker.report(ADA, None), list(site.waker.register)) == (None, [])


async def test_a_server_that_never_starts_is_tried_ever_less_often_and_holds_up_nobody(make_site):
    site = make_site([ADA, *CROWD])
    site.broken.add(ADA)
    await site.run_until(NINE + HOUR)
    assert max(site.ready_ms.values()) <= NINE
    assert 6 < site.starts - len(CROWD) < 15
    assert [wakeup.server for wakeup in site.waker.register if wakeup.failure] == [ADA]


async def test_tidying_forgets_the_deleted_and_old_failures(make_site):
    site = make_site([ADA, CROWD[0]])
    site.broken.add(ADA)
    await site.run_until(NINE)
    site.waker.report(ADA, None)
    site.deleted.add(CROWD[0])
    for left, days in (([ADA], 0), ([], 8)):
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
    assert c.KubeSpawner.server_token_scopes(None) == ["own", ACCESS_SCOPE]


@pytest.mark.parametrize(
    "options",
    [
        {"max_starting": 0},
        {"lead_seconds": "120"},
        {"max_lead_seconds": 1},
        {"url": "hub:10202"},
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


def test_an_old_hub_names_the_install(monkeypatch):
    monkeypatch.setattr("jupyter_automation.hub.setup.version", lambda _: "5.4.0")
    with pytest.raises(ImportError, match=r"pip install 'jupyter-automation\[hub\]'"):
        configure(Config())
