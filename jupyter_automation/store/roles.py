"""Gives each user a PostgreSQL role and a schema that no other user's role can enter."""

import hmac
import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, LiteralString
from urllib.parse import parse_qsl, quote, urlencode

import psycopg
from psycopg import sql

from ..model.errors import AutomationError
from .postgres import read_url

# What says who the administrator is, and so must not reach a user.
_IDENTITY = ("user", "password", "passfile", "sslcert", "sslkey", "sslpassword", "service")
_CONNECTION_LIMIT = 20
_AMONG_SCHEMAS = "SELECT nspname FROM pg_namespace WHERE nspname = ANY(%s)"
_AMONG_ROLES = "SELECT rolname FROM pg_roles WHERE rolname = ANY(%s)"
_UNREADABLE = """
    SELECT rolname FROM pg_roles r JOIN pg_namespace ON nspname = rolname
    WHERE rolname ~ '^ja_.*_[0-9a-f]{24}$' AND pg_get_userbyid(nspowner) = CURRENT_USER
    AND NOT pg_has_role(r.oid, 'USAGE')
"""
_NOT_THEIRS = "SELECT tablename FROM pg_tables WHERE schemaname = %s AND tableowner = CURRENT_USER"


def role_of(user: str) -> str:
    """Also the schema's name. Different for different users, within PostgreSQL's 63 bytes."""
    readable = re.sub(r"[^a-z0-9]+", "_", user.lower())[:30]
    return f"ja_{readable}_{sha256(user.encode()).hexdigest()[:24]}"


def user_url(admin_url: str, secret: str, user: str) -> str:
    """The password is derived, so that a user's servers all share it and nothing stores it."""
    settings = read_url(admin_url)
    if not (database := settings.get("dbname")):
        raise AutomationError(
            "store_unavailable", "The store's URL names no database. Add one after the host."
        )
    address, _, query = admin_url.partition("://")[2].partition("?")
    hosts = address.partition("/")[0].rpartition("@")[2]
    options = urlencode(
        [(k, v) for k, v in parse_qsl(query) if k not in _IDENTITY], quote_via=quote
    )
    login = f"{role_of(user)}:{_password(secret, user)}"
    return f"postgresql://{login}@{hosts}/{quote(database, safe='')}?{options}".rstrip("?")


def provision(admin_url: str, secret: str, user: str, former_names: Sequence[str] = ()) -> None:
    """Safe to repeat. The administrator owns the schema, so its user cannot open it to others."""
    try:
        _provision(admin_url, secret, user, former_names)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]  # Later lines quote the statement.
        raise AutomationError(
            "store_unavailable", f"{cause}. Check the URL, and that its role may create roles."
        ) from None


def _provision(admin_url: str, secret: str, user: str, former_names: Sequence[str]) -> None:
    name = role_of(user)
    with psycopg.connect(**read_url(admin_url)) as admin:
        admin.execute("SET LOCAL statement_timeout = '20s'")
        _follow_rename(admin, name, [role_of(each) for each in former_names])
        # Sent as a verifier, since the database may log its statements.
        verifier = admin.pgconn.encrypt_password(
            _password(secret, user).encode(), name.encode(), b"scram-sha-256"
        )
        statements = [
            "ALTER ROLE {role} LOGIN PASSWORD {verifier}",
            "ALTER ROLE {role} IN DATABASE {database} SET search_path = {role}",
            "CREATE SCHEMA IF NOT EXISTS {role}",
            "GRANT USAGE, CREATE ON SCHEMA {role} TO {role}",
        ]
        if not admin.execute("SELECT FROM pg_roles WHERE rolname = %s", [name]).rowcount:
            statements.insert(0, "CREATE ROLE {role} CONNECTION LIMIT {limit}")
        for statement in statements:
            admin.execute(
                sql.SQL(statement).format(
                    role=sql.Identifier(name),
                    database=sql.Identifier(admin.info.dbname),
                    verifier=verifier.decode(),
                    limit=_CONNECTION_LIMIT,
                )
            )
        # For `pg_dump`, which must read everyone's tables, also of users who stay away.
        for (role,) in admin.execute(_UNREADABLE).fetchall():
            _run(admin, "GRANT {} TO CURRENT_USER", role)
        # After a restore they are the administrator's.
        for (table,) in admin.execute(_NOT_THEIRS, [name]).fetchall():
            _run(admin, "ALTER TABLE {}.{} OWNER TO {}", name, table, name)


def _follow_rename(admin: psycopg.Connection[Any], name: str, former: list[str]) -> None:
    schemas = {each for (each,) in admin.execute(_AMONG_SCHEMAS, [[name, *former]])}
    if name in schemas or not (old := next((each for each in former if each in schemas), None)):
        return
    _run(admin, "ALTER SCHEMA {} RENAME TO {}", old, name)
    if admin.execute(_AMONG_ROLES, [[name, old]]).fetchall() == [(old,)]:
        _run(admin, "ALTER ROLE {} RENAME TO {}", old, name)


def _run(admin: psycopg.Connection[Any], statement: LiteralString, *names: str) -> None:
    admin.execute(sql.SQL(statement).format(*map(sql.Identifier, names)))


def _password(secret: str, user: str) -> str:
    return hmac.new(secret.encode(), user.encode(), sha256).hexdigest()
