"""A real hub, proxy, idle culler and PostgreSQL. The tests share them, and the clock moves on."""

import psutil
import psycopg
import pytest
from playwright.sync_api import expect
from ulid import ULID

from jupyter_automation.store.roles import role_of
from tests.support.hub import LEAD_SECONDS, UserServer
from tests.support.notebooks import LOG_START, WAIT_FOR_GO, cron, printed, starts
from tests.support.postgres import PASSWORD, query
from tests.support.rig import DAY, MINUTE, ms
from tests.support.server import eventually

pytestmark = pytest.mark.timeout(600)  # One test starts a hub twice, and waits out four culls.

HALF_PAST_SEVEN = ms("2027-01-05T07:30:00Z")
LEAD = LEAD_SECONDS * 1000


@pytest.fixture(scope="module")
def ada(hub):
    return UserServer(hub, "ada")


@pytest.fixture(scope="module")
def bob(hub):
    return UserServer(hub, "bob")


def log_in(hub, page, user):
    """On the way to the service's page. Returns its heading."""
    page.goto(hub.service_url)
    page.get_by_label("Username").fill(user)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(hub.service_url)
    return page.get_by_role("heading", level=1)


def test_widgets_and_the_client_need_no_configuration(hub, make_lab, bob):
    lab = make_lab(bob.start())
    expect(log_in(hub, lab.page, "bob")).to_have_text("Your automations")
    dashboard = lab.widgets(
        "import jupyter_automation as ja\n"
        "ja.schedule('job.ipynb', key='bobs', cron='0 0 1 6 *', timezone='UTC').run().wait()",
        "ja.dashboard()",
    )
    expect(dashboard.last).to_contain_text("bobs")
    lab.command("jupyter-automation:dashboard")
    expect(lab.panel).to_contain_text("bobs")
    assert [each["status"] for each in bob.history("bobs")] == ["succeeded"]
    admin = make_lab(bob).page
    expect(log_in(hub, admin, "root")).to_have_text("Automations")
    expect(admin.get_by_role("row").filter(has_text="bob")).to_contain_text("2027-06-01 00:00")


def test_another_user_can_neither_see_nor_change_nor_run_nor_wake(hub, ada, bob):
    if not bob.is_ready():
        bob.start()
    ada.start().notebook(LOG_START)
    hers = ada.apply("private", cron("0 0 1 7 *"))
    due = eventually(lambda: hub.wakeups().get(ada.id))
    assert (ada.call("status")["owner"], ada.call("doctor")["healthy"]) == ("ada", True)
    assert not ada.call("status")["stopsWithServer"]
    his_own = bob.environment()
    tokens = bob.token, his_own["JUPYTERHUB_API_TOKEN"]

    guard = {"expectedActivationId": hers["activationId"]}
    for action, params in (("get", {}), ("occurrences", {}), ("run", {}), ("remove", guard)):
        assert bob.request(action, key="private", **params).json()["error"]["code"] == "not_found"
    for token in (*tokens, None):
        at_hers = hub.client(token, ada.http.base_url)
        run = at_hers.post("automations/private/run", json={"clientRequestId": str(ULID())})
        assert (at_hers.get("automations").status_code, run.status_code) == (403, 403)

    before = hub.wakeups()
    for token in tokens:
        service = hub.client(token, hub.service_url)
        for report, status in (
            ({"user": "ada", "server": "", "dueAtMs": None}, 400),
            ({"server": "../../ada/servers/", "dueAtMs": 1}, 400),
            ({"server": "..", "dueAtMs": 1}, 400),
            ({"server": "ada", "dueAtMs": 1}, 404),
        ):
            assert service.put("api/wakeup?user=ada", json=report).status_code == status
        assert ">ada<" not in hub.page(token)
    for token in (None, "made-up", hub.api.headers["Authorization"].split()[1]):
        report = {"server": "", "dueAtMs": 1}
        assert hub.client(token, hub.service_url).put("api/wakeup", json=report).status_code == 403
    assert hub.wakeups() == before
    assert ">ada<" in hub.page(hub.token_of("root"))

    for statement in ("SELECT * FROM {}.automations", "DELETE FROM {}.automations"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            query(his_own["JUPYTER_AUTOMATION_STORE_URL"], statement.format(role_of("ada")))
    assert PASSWORD not in str(his_own)
    assert (ada.call("get", key="private")["nextDueAtMs"], starts(ada.root)) == (due, [])


def test_a_culled_server_is_woken_runs_for_long_and_is_culled_again(hub, ada):
    if not ada.is_ready():
        ada.start()
    ada.notebook(LOG_START, WAIT_FOR_GO, "print(dict(os.environ))")
    ada.apply("report", cron("30 7 * * *"))
    with hub.culling():
        eventually(ada.is_stopped)
    hub.stop()
    hub.start()
    assert ada.is_stopped()

    hub.set_clock(HALF_PAST_SEVEN - LEAD)
    eventually(ada.is_ready, 180)
    eventually(lambda: ada.call("status")["lastTickAtMs"])
    secrets = ada.environment()
    ada.outlast_the_cull_timeout()  # Waiting for its slot.
    hub.set_clock(HALF_PAST_SEVEN)
    eventually((ada.root / "waiting").exists)
    eventually(lambda: hub.wakeups()[ada.id] > HALF_PAST_SEVEN)
    ada.outlast_the_cull_timeout()  # Running.
    (ada.root / "go").touch()
    with hub.culling():
        eventually(ada.is_stopped)

    url = secrets["JUPYTER_AUTOMATION_STORE_URL"]
    history = query(url, "SELECT occurrence_id, status, started_at_ms FROM attempts")
    assert history == [(*starts(ada.root), "succeeded", HALF_PAST_SEVEN)]
    assert hub.wakeups()[ada.id] == HALF_PAST_SEVEN + DAY
    seen = printed(next(ada.root.glob("automations/runs/report-*/latest.ipynb")))
    assert "JUPYTERHUB_USER" in seen
    for secret in (PASSWORD, url.split(":")[2].split("@")[0], secrets["JUPYTERHUB_API_TOKEN"]):
        assert secret not in seen + hub.log_path.read_text()


def test_a_deadline_wakes_a_server_whose_run_has_failed(hub, ada):
    if not ada.is_ready():
        ada.start()
    hub.set_clock(now_ms := HALF_PAST_SEVEN + LEAD)
    ada.notebook("1 / 0", path="broken.ipynb")
    trigger = {"type": "event", "event": "custom.go"}
    ada.apply("promised", trigger, path="broken.ipynb", policy={"deadline": "1h"})
    ada.call("emit", event="custom.go")
    eventually(lambda: hub.wakeups()[ada.id] == now_ms + 3_600_001)
    with hub.culling():
        eventually(ada.is_stopped)
    hub.set_clock(now_ms + 3_600_001)
    eventually(ada.is_ready, 180)
    eventually(lambda: ada.call("get", key="promised")["late"])


def test_a_held_kernel_keeps_its_server_and_only_its_owner_reaches_it(hub, ada, bob):
    if not ada.is_ready():
        ada.start()
    ada.notebook("1 / 0", path="broken.ipynb")
    ada.apply("held", path="broken.ipynb", policy={"holdOnFailure": "1h"})
    ids = {"key": "held", "occurrenceId": ada.run("held")["occurrenceId"]}
    ada.outlast_the_cull_timeout()
    kernel = f"{ada.url}api/kernels/{ada.call('attach_kernel', **ids)['kernelId']}"
    assert (ada.http.get(kernel).status_code, bob.http.get(kernel).status_code) == (200, 403)
    ada.call("release_kernel", **ids)
    with hub.culling():
        eventually(ada.is_stopped)


def test_a_named_server_is_woken_as_it_was_after_a_failed_start(hub):
    hub.set_clock(HALF_PAST_SEVEN + MINUTE)
    named = UserServer(hub, "zoe@example.org", "gpu").start(profile="large")
    named.apply(trigger=cron("0 8 * * *"))
    named.stop()  # At once: the reply came only after the service knew.
    due, admin = hub.wakeups()[named.id], hub.token_of("root")
    (broken := hub.home / f"{named.user}.broken").touch()
    hub.set_clock(due - LEAD)
    eventually(lambda: "No &lt;b&gt;room&lt;/b&gt; on any node" in hub.page(admin))
    broken.unlink()
    hub.set_clock(due + 10_000)
    eventually(named.is_ready, 180)
    assert named.ended(*eventually(named.history))["status"] == "succeeded"
    assert named.model()["user_options"] == {"profile": "large"}
    assert hub.api.get(f"users/{named.user}/server").json()["stopped"]
    named.stop()


def test_deleted_users_and_servers_are_shown_as_gone_and_not_made_again(hub):
    report = {"server": "", "dueAtMs": 2**45}
    hub.client(hub.token_of("gone"), hub.service_url).put("api/wakeup", json=report)
    token = hub.token_of("eve")
    hub.api.put("users/eve/servers/old").raise_for_status()
    hub.client(token, hub.service_url).put("api/wakeup", json=report | {"server": "old"})
    assert {("gone", ""), ("eve", "old")} <= hub.wakeups().keys()
    hub.api.delete("users/gone").raise_for_status()
    hub.api.request("DELETE", "users/eve/servers/old", json={"remove": True}).raise_for_status()
    others = hub.wakeups().keys() - {("gone", ""), ("eve", "old")}
    for user, name in others:
        nothing = {"server": name, "dueAtMs": None}
        hub.client(hub.token_of(user), hub.service_url).put("api/wakeup", json=nothing)
    hub.set_clock(2**45)
    eventually(lambda: not any(hub.wakeups().values()))
    assert hub.api.get("users/eve/servers/old").status_code == 404
    rows = hub.rows()
    assert [rows[each]["state"] for each in ("gone", "eve/old")] == ["gone", "gone"]


def test_the_service_can_start_servers_and_no_more(hub):
    (role,) = hub.api.get("services/automation").json()["roles"]
    service = next(
        child
        for child in psutil.Process(hub.process.pid).children()
        if child.environ().get("JUPYTERHUB_SERVICE_NAME") == "automation"
    )
    own = hub.client(service.environ()["JUPYTERHUB_API_TOKEN"], hub.api_url)
    held = set(own.get("user").json()["scopes"])
    assert (role, held) == (
        "automation-service",
        {"start:servers", "read:servers", "read:users:name"},
    )
    assert PASSWORD not in str([service.environ(), service.cmdline()])


def test_a_missing_scope_is_named_and_drops_nobody(hub, bob):
    hub.stop()
    hub.set_clock(HALF_PAST_SEVEN)
    hub.start(
        "c.JupyterHub.load_roles[-1]['scopes'] = ['start:servers']\n"
        "c.Spawner.server_token_scopes = ['users:activity!user', 'access:servers!server']\n"
    )
    hub.client(bob.token, hub.service_url).put("api/wakeup", json={"server": "", "dueAtMs": 1})
    eventually(lambda: hub.page(bob.token).count("lacks the scope read:servers") == 2)
    assert hub.wakeups()[bob.id] == 1
    bob.start().apply("another", cron("0 9 * * *"))
    scope = "access:services!service=automation"
    eventually(lambda: scope in str(bob.call("status")["problems"]))
    checkup = bob.call("doctor")
    assert (checkup["healthy"], scope in str(checkup)) == (False, True)
    assert bob.run("another")["status"] == "succeeded"
