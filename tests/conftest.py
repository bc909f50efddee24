import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from jupyter_automation.engine.runs import cleanup
from jupyter_automation.exchange.folder import AttemptFolder
from jupyter_automation.forking.pool import ForkPool
from tests.support.mailbox import mail_server
from tests.support.model import ScriptedModel
from tests.support.postgres import Cluster, programs
from tests.support.rig import Clock, Rig
from tests.support.server import Server, isolated_environment
from tests.support.webhook import listening

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

NEEDS_A_PROCESS = {"postgres", "postgresql", "pool", "make_server", "server"}


def tier(test):
    folder = test.path.parent.name
    needs = {*test.fixturenames, *test.name.strip("]").replace("[", "-").split("-")}
    if folder == "browser":
        return "browser"
    if folder not in {"unit", "engine", "stores", "releases"} or needs & NEEDS_A_PROCESS:
        return "processes"
    return "slow" if test.get_closest_marker("slow") else "quick"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for test in items:
        test.add_marker(tier(test))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FORBID_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_jupyter(tmp_path_factory):
    environment = isolated_environment(tmp_path_factory.mktemp("jupyter"))
    os.environ.clear()
    os.environ.update(environment)


@pytest.fixture(scope="session")
def pool():
    shared = ForkPool(idle_seconds=300) if sys.platform == "linux" else None
    yield shared
    if shared:
        shared.close()


def end_attempts(home):
    for processes in home.glob("data/**/attempts/*/*/processes.json"):
        cleanup.end_processes(AttemptFolder(processes.parent))


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg")
    if not programs():
        pytest.skip("PostgreSQL's initdb is not installed.")
    cluster = Cluster()
    yield cluster
    cluster.remove()


@pytest.fixture
def store_url():
    """None is SQLite."""


@pytest.fixture
async def make_rig(tmp_path, store_url):
    clock, rigs = Clock(), []

    def make(**options):
        rigs.append(Rig(tmp_path, clock, **{"store_url": store_url, **options}))
        return rigs[-1]

    yield make
    for rig in rigs:
        await rig.close()
        for worker in getattr(rig.launcher, "workers", []):
            worker.die()
    end_attempts(tmp_path)


@pytest.fixture
def rig(make_rig):
    """The test plays the workers."""
    return make_rig()


@pytest.fixture
def live(make_rig, pool):
    """Real workers and kernels."""
    return make_rig(pool=pool)


@pytest.fixture
def make_server(tmp_path):
    servers = []

    def make(*arguments, **options):
        servers.append(Server(tmp_path, *arguments, **options))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()
    end_attempts(tmp_path)


@pytest.fixture
def webhook():
    with listening() as listener:
        yield listener


@pytest.fixture
def mailbox():
    with mail_server() as listener:
        yield listener


@pytest.fixture(scope="session")
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()


@pytest.fixture(scope="module")
def server_env():
    return {}


@pytest.fixture(scope="module")
def server(tmp_path_factory, server_env):
    """One for the whole module, so each test needs keys of its own."""
    shared = Server(tmp_path_factory.mktemp("server"), env=server_env).start()
    shared.notebook("1")
    yield shared
    shared.stop()
    end_attempts(shared.home)
