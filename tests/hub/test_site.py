"""One hub's life as its administrator sees it, from SQLite to PostgreSQL. The tests go in order."""

import subprocess

import psutil
import pytest
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from jupyter_automation import AutomationError, Client
from jupyter_automation.hub.reports import BURST
from jupyter_automation.store.roles import role_of
from tests.support.hub import Hub, UserServer
from tests.support.manual import examples
from tests.support.notebooks import LOG_START, WAIT_FOR_GO, cron, declaration, every, starts
from tests.support.postgres import programs, query
from tests.support.rig import DAY, HOUR, MINUTE, START, ms
from tests.support.server import eventually
from tests.support.webhook import listening

pytestmark = pytest.mark.timeout(600)

NINE = ms("2027-01-04T09:00:00Z")
REASON = "It fills the <b>disk</b>"
LIMITS = {
    "default": {"min_interval": "1h", "max_automations": 2, "max_run": "1h", "max_memory": "1G"},
    "group:ml": {"max_automations": 3},
    "user:quick": {"max_run": "5s", "max_memory": "300M"},
}
# The roles of a collaboration account, as in the hub's tutorial.
TEAM = """
c.JupyterHub.load_groups = {"ml": {"users": ["ada"]}, "collaborative": {"users": ["team"]}}
c.JupyterHub.load_roles.append(
    {
        "name": "collab-access",
        "scopes": [
            "admin-ui",
            "access:servers!user=team",
            "admin:servers!user=team",
            "list:users!user=team",
        ],
        "groups": ["ml"],
    }
)
c.JupyterHub.load_roles.append(
    {"name": "lead", "scopes": ["list:users!group=ml"], "users": ["lead"]}
)
"""
COUNTS = {"automations": 1, "failing": 0, "blocked": 0, "lastSuccessMs": None, "secondsRun": 0}


@pytest.fixture(scope="module")
def inbox():
    with listening() as listener:
        yield listener


@pytest.fixture(scope="module")
def site(tmp_path_factory, inbox):
    channels = {"me": f"json://127.0.0.1:{inbox.server_port}/?:reader={{user}}"}
    hub = Hub(
        tmp_path_factory.mktemp("site"),
        START,
        limits=LIMITS,
        channels=channels,
        default_notify="me",
    )
    hub.before = TEAM
    with (hub.home / "server_config.py").open("a") as config:
        config.write('c.AutomationApp.public_url = "https://hub.test/"')
    try:
        yield hub.start()
    finally:
        hub.stop()


@pytest.fixture(scope="module")
def ada(site):
    return UserServer(site, "ada")


@pytest.fixture(scope="module")
def quick(site):
    return UserServer(site, "quick")


@pytest.fixture(scope="module")
def keeper(postgres):
    """The database of the manual, whose owner is no superuser."""
    (statements,) = examples("postgresql", "sql")
    for statement in statements.replace("automation", "site").replace("…", "keep").splitlines():
        query(postgres.url, statement.replace("keeper", "site_keeper"))
    return postgres.url_of("site_keeper", "keep", "site")


def refusal_of(server, *arguments, **fields):
    error = server.request("apply", definition=declaration(*arguments, **fields)).json()["error"]
    assert error["code"] == "forbidden"
    return error["message"]


def begin_a_long_run(server, key):
    """Returns its kernel."""
    (waiting := server.root / "waiting").unlink(missing_ok=True)
    server.notebook("import os\nopen('pid', 'w').write(str(os.getpid()))", WAIT_FOR_GO)
    server.run(key, waitSeconds=0)
    eventually(waiting.exists)
    return psutil.Process(int((server.root / "pid").read_text()))


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_each_limit_refuses_by_name_and_a_group_has_its_own(site, ada):
    ada.start()
    assert "min_interval, 1h" in refusal_of(ada, trigger=every("30m"))
    assert "max_run, 1h" in refusal_of(ada, timeoutSeconds=7200)
    assert "max_memory, 1G" in refusal_of(ada, resources={"memory": "2G"})
    ada.apply("daily", cron("0 9 * * *"), policy={"misfire": "skip", "startWithin": "90m"})
    ada.apply("long")
    ada.apply("broken", path=ada.notebook("1 / 0", path="broken.ipynb").name)
    assert "max_automations, 3" in refusal_of(ada, "fourth")
    (row,) = (each for each in ada.call("doctor")["findings"] if each["subject"] == "hub")
    assert (row["level"], "2027-01-04 09:00 UTC" in row["message"]) == ("ok", True)


def test_a_run_that_declares_nothing_is_ended_at_the_limits(quick):
    quick.start().apply(trigger=cron("0 10 5 1 *"))
    for cell, ending, limit in (
        ("import time\ntime.sleep(600)", "timed_out", "max_run, 5s"),
        ("import time\nheap = b'x' * 2**29\ntime.sleep(600)", "out_of_memory", "max_memory, 300M"),
    ):
        quick.notebook(cell)
        ended = quick.ended(quick.run())
        assert ending in (ended["status"], ended["reason"])
        assert limit in str(ended["detail"]["warnings"])


def test_trouble_reaches_its_user_with_a_link_and_the_administrator_as_a_count(site, ada, inbox):
    failed = ada.run("broken")
    (message,) = eventually(lambda: [each for each in inbox.received if each["reader"] == "ada"])
    link = f"https://hub.test/site/user/ada/lab/tree/{failed['outputPath']}"
    assert link in message["message"]
    assert ada.http.get(link.replace("https://hub.test/site/", site.url)).status_code == 200
    eventually(lambda: site.rows()["ada"]["failing"] == 1)
    kept = [path.read_text() for path in site.home.glob("jupyter-automation-wakeups/**/*.json")]
    assert ("broken" in str(kept), "ada" in str(kept)) == (False, True)


def test_a_caller_sees_those_whom_the_hub_lets_them_list(site, ada, quick):
    report = {"server": "", "dueAtMs": None, "counts": COUNTS | {"store": "0"}}
    site.service(site.token_of("team")).put("api/wakeup", json=report).raise_for_status()
    for token, users in (
        (site.token_of("root"), {"ada", "quick", "team"}),
        (ada.token, {"ada", "team"}),
        (site.token_of("lead"), {"ada"}),
        (quick.token, {"quick"}),
        (ada.environment()["JUPYTERHUB_API_TOKEN"], {"ada"}),
    ):
        families = text_string_to_metric_families(site.service(token).get("metrics").text)
        measured = {sample.labels.get("user") for each in families for sample in each.samples}
        page = site.page(token)
        shown = {user for user in ("ada", "quick", "team") if f">{user}<" in page}
        assert (set(site.rows(token)), measured - {None}, shown) == (users, users, users)
    assert "<td>" not in site.service(quick.token).get("?user=ada").text
    for path in ("api/overview", "metrics"):
        assert site.service(None).get(path).status_code == 403


def test_reports_are_bounded_in_size_content_and_rate(site):
    service = site.service(site.token_of("noisy"))
    report = {"server": "", "dueAtMs": None}
    for counts in ({"failing": -1}, {"failing": 10**10}, {"store": "<b>"}, {"key": "secret"}):
        given = report | {"counts": COUNTS | {"store": "0"} | counts}
        assert service.put("api/wakeup", json=given).status_code == 400
    assert service.put("api/wakeup", content=str(report) + " " * 9000).is_error
    answers = (service.put("api/wakeup", json=report).status_code for _ in range(20 * BURST))
    assert 429 in answers
    assert site.service(site.token_of("team")).get("api/wakeup").is_success


def test_a_woken_server_runs_within_its_window_and_stops_by_itself(site, ada):
    ada.notebook(LOG_START)
    ada.stop()
    with pytest.raises(AutomationError, match="The hub has no running server"):
        Client(ada.url, ada.token).status()
    site.set_clock(NINE + 20 * MINUTE)
    eventually(ada.is_ready, 180)
    eventually(ada.is_stopped)
    site.set_clock(NINE + 21 * MINUTE)
    eventually(lambda: site.rows()["ada"]["state"] == "waiting")
    row = site.rows()["ada"]
    assert (len(starts(ada.root)), row["dueAtMs"], row["secondsAwake"]) == (1, NINE + DAY, 60)
    assert row["lastSuccessMs"] >= NINE + 20 * MINUTE
    # However soon it asks to be woken again.
    site.service(ada.token).put("api/wakeup", json={"server": "", "dueAtMs": 1})
    row = site.rows()["ada"]
    assert (row["state"], row["heldUntilMs"]) == ("held", NINE + 80 * MINUTE)


def test_a_suspension_ends_runs_outlasts_restarts_and_only_an_administrator_lifts_it(
    site, ada, make_lab, keeper
):
    kernel = begin_a_long_run(ada.start(), "long")
    page = make_lab(ada).page
    page.goto(site.service_url)
    page.get_by_label("Username").fill("root")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="ada", exact=True).click()
    page.get_by_label("Reason").fill(REASON)
    page.get_by_role("button", name="Suspend").click()
    expect(page.get_by_role("blockquote")).to_have_text(REASON)
    eventually(lambda: has_ended(kernel))
    assert ada.ended(*ada.history("long"))["status"] == "cancelled"
    for token in (ada.token, ada.environment()["JUPYTERHUB_API_TOKEN"]):
        for user in ("ada", "team"):
            path, service = f"api/suspensions/{user}", site.service(token)
            answers = service.delete(path), service.put(path, json={"reason": "None"})
            assert [each.status_code for each in answers] == [403, 403]
    for user, reason, status in (("ada", " ", 400), ("ada", "x" * 501, 400), ("nobody", "x", 404)):
        answer = site.service().put(f"api/suspensions/{user}", json={"reason": reason})
        assert answer.status_code == status

    # The same restart gives the hub a database, and blocks a user.
    site.options |= {"database_url": keeper, "database_secret": "s" * 32}
    site.before += 'c.Authenticator.blocked_users = {"quick"}'
    site.stop()
    site.set_clock(NINE + DAY + 2 * HOUR)
    site.start()
    row = site.rows()["ada"]
    assert (row["state"], row["startByMs"], ada.is_stopped()) == ("suspended", None, True)
    assert ada.start().call("status")["suspension"]["reason"] == REASON
    assert ada.request("run", key="long").json()["error"]["code"] == "forbidden"
    ada.stop()
    site.set_clock(NINE + 2 * DAY + MINUTE)
    ada.notebook(LOG_START)
    site.service().delete("api/suspensions/ada").raise_for_status()
    eventually(ada.is_ready, 180)
    eventually(lambda: ada.call("status")["lastTickAtMs"])
    history = [(each["reason"], each["skipped"]) for each in ada.history("daily")]
    slots = {"count": 2, "fromMs": NINE + DAY, "toMs": NINE + 2 * DAY}
    assert (history, len(starts(ada.root))) == ([(None, None), ("suspended", slots)], 1)


def test_the_schedules_in_sqlite_have_moved_to_postgresql(site, ada):
    status = ada.call("status")
    assert (status["store"], status["problems"]) == ("postgresql", [])
    assert len(ada.call("list")["automations"]) == 3
    eventually(lambda: site.wakeups()[ada.id] == NINE + 3 * DAY)
    (aside,) = (site.home / "ada").glob("**/automation.sqlite.copied-*")
    assert not aside.with_name("automation.sqlite").exists()


def test_a_blocked_user_is_shown_and_never_woken(site, quick):
    row = site.rows()["quick"]
    assert (row["state"], row["startByMs"]) == ("blocked", None)
    assert (row["dueAtMs"], quick.is_stopped()) == (NINE + DAY + HOUR, True)
    assert "Started the server quick" not in site.log_path.read_text()


def test_a_backup_is_restored_and_a_renamed_user_keeps_everything(site, ada, keeper, tmp_path):
    before = ada.history("daily")
    ada.stop()
    dump = tmp_path / "automation.dump"
    subprocess.run(
        [programs() / "pg_dump", "--format=custom", f"--file={dump}", keeper], check=True
    )
    query(keeper, f"DROP SCHEMA {role_of('ada')} CASCADE; DROP OWNED BY {role_of('ada')}")
    query(keeper, f"DROP ROLE {role_of('ada')}")
    options = "--no-owner", "--no-privileges", "--single-transaction", f"--dbname={keeper}"
    subprocess.run([programs() / "pg_restore", *options, dump], check=True)

    site.api.patch("users/ada", json={"name": "lovelace"}).raise_for_status()
    (site.home / "ada").rename(site.home / "lovelace")
    site.restart()  # Or the hub would go on serving them under the old name.
    renamed = UserServer(site, "lovelace").start()
    assert (renamed.history("daily"), renamed.call("status")["problems"]) == (before, [])
    eventually(lambda: site.wakeups().get(renamed.id) == NINE + 3 * DAY)
    assert "ada" not in site.rows()


def test_a_leavers_run_ends_though_it_outlives_their_server(site):
    leaver = UserServer(site, "lovelace")
    kernel = begin_a_long_run(leaver, "long")
    server = psutil.Process(leaver.pid())
    eventually(lambda: any("minder" in str(each.cmdline()) for each in server.children()))
    leaver.stop()
    assert not has_ended(kernel)
    site.api.delete("users/lovelace").raise_for_status()
    eventually(lambda: has_ended(kernel))
