"""The database itself keeps users apart."""

from types import SimpleNamespace

import psycopg
import pytest
from traitlets.config import Config

from jupyter_automation.store import roles
from tests.support.manual import examples
from tests.support.postgres import PASSWORD, query

SECRET = "0123456789abcdef" * 2


@pytest.fixture(scope="module")
def admin_url(postgres):
    """No superuser, as on a managed database."""
    (statements,) = examples("postgresql", "sql")
    for statement in statements.splitlines():
        query(postgres.url, statement.replace("…", PASSWORD))
    return postgres.url_of("keeper", PASSWORD, "automation")


def url_for(admin_url, user):
    roles.provision(admin_url, SECRET, user)
    return roles.user_url(admin_url, SECRET, user)


async def test_a_users_credentials_reach_nothing_of_anothers(make_rig, admin_url):
    ada = make_rig(owner="ada", store_url=url_for(admin_url, "ada"))
    await ada.apply()
    posing = make_rig(owner="ada", store_url=url_for(admin_url, "bob"))
    assert (await posing.call("list"))["automations"] == []
    hers, his = roles.role_of("ada"), roles.role_of("bob")
    for statement in (
        f"SELECT * FROM {hers}.automations",
        f"UPDATE {hers}.automations SET definition = ''",
        f"INSERT INTO {hers}.occurrences SELECT * FROM occurrences",
        f"CREATE TABLE {hers}.planted (x TEXT)",
        f"DROP SCHEMA {hers} CASCADE",
        f"SET ROLE {hers}",
        f"ALTER ROLE {hers} PASSWORD 'mine'",
        f"ALTER ROLE {hers} SET search_path = {his}",
        "SELECT rolpassword FROM pg_authid",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            posing.sql(statement)
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        query(posing.store_url.replace(his, hers), "SELECT 1")
    assert (await ada.get())["effectiveStatus"] == "active"


async def test_any_name_gets_a_store_of_its_own_and_keeps_it(make_rig, admin_url):
    users = ["a.b", "a-b", 'x"; DROP ROLE keeper; --', "zoë@example.org", "n" * 200, "n" * 201]
    for number, user in enumerate(users):
        await make_rig(store_url=url_for(admin_url, user)).apply(f"job-{number}")
    for number, user in enumerate(users):
        listed = await make_rig(store_url=url_for(admin_url, user)).call("list")
        assert [each["key"] for each in listed["automations"]] == [f"job-{number}"]


async def test_the_manuals_hook_gives_a_spawner_a_working_store(make_rig, admin_url):
    (source,) = examples("postgresql", "python")
    exec(source, {"c": (c := Config()), "database_url": admin_url, "database_secret": SECRET})
    spawner = SimpleNamespace(user=SimpleNamespace(name="hooked"), environment={})
    await c.Spawner.pre_spawn_hook(spawner)
    rig = make_rig(store_url=spawner.environment["JUPYTER_AUTOMATION_STORE_URL"])
    await rig.apply()
    assert rig.sql("SELECT current_user, key FROM automations") == [
        (roles.role_of("hooked"), "job")
    ]


def test_a_users_url_holds_nothing_of_the_administrator():
    admin = "postgresql://root:a@one:1,two:2/db?sslmode=require&password=b&sslkey=/key"
    login, _, rest = roles.user_url(admin, SECRET, "ada").partition("@")
    assert login.startswith(f"postgresql://{roles.role_of('ada')}:")
    assert rest == "one:1,two:2/db?sslmode=require"
