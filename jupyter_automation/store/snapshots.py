"""What attempts depended on. Each part is stored once for an automation, under its digest.

A snapshot's own row lists the digests of its parts, so a run like the last one stores nothing.
"""

import json
from hashlib import sha256

from ..model.json_values import JsonObject, compact
from .transaction import HERE, Transaction, one_of

_OF_KEY = f"{HERE} AND key = :key"
_SOURCE = "sources/"  # Each module's text is a part, since they change one at a time.


def _digest(body: str) -> str:
    return sha256(body.encode()).hexdigest()[:32]


async def save(tx: Transaction, key: str, snapshot: JsonObject) -> str:
    parts = {name: value for name, value in snapshot.items() if name != "sources"}
    parts |= {_SOURCE + path: text for path, text in snapshot.get("sources", {}).items()}
    bodies = {name: compact(value, sort_keys=True) for name, value in parts.items()}
    listing = compact({name: _digest(body) for name, body in bodies.items()}, sort_keys=True)
    digest = _digest(listing)
    sql = f"SELECT 1 FROM snapshots {_OF_KEY} AND digest = :digest"
    if not await tx.value(sql, key=key, digest=digest):
        await tx.execute_many(
            "INSERT INTO snapshots VALUES (:workspace, :key, :digest, :body) "
            "ON CONFLICT DO NOTHING",
            ({"key": key, "digest": _digest(b), "body": b} for b in (listing, *bodies.values())),
        )
    return digest


async def get(tx: Transaction, key: str, digest: str) -> JsonObject:
    listing = (await _bodies(tx, key, {digest})).get(digest, {})
    bodies = await _bodies(tx, key, {*listing.values()})
    snapshot: JsonObject = {"sources": {}}
    for name, part in listing.items():
        holder = snapshot["sources"] if name.startswith(_SOURCE) else snapshot
        holder[name.removeprefix(_SOURCE)] = bodies[part]
    return snapshot


async def _bodies(tx: Transaction, key: str, digests: set[str]) -> JsonObject:
    among, parameters = one_of(digests)
    sql = f"SELECT digest, body FROM snapshots {_OF_KEY} AND digest {among}"
    return {digest: json.loads(body) for digest, body in await tx.fetch(sql, key=key, **parameters)}


async def drop_unused(tx: Transaction, key: str) -> None:
    used = set()
    for digest, listing in await tx.fetch(
        f"SELECT digest, body FROM snapshots {_OF_KEY} AND digest IN (SELECT snapshot FROM "
        f"attempts WHERE occurrence_id IN (SELECT occurrence_id FROM occurrences {_OF_KEY}))",
        key=key,
    ):
        used |= {digest, *json.loads(listing).values()}
    stored = await tx.column(f"SELECT digest FROM snapshots {_OF_KEY}", key=key)
    await tx.execute_many(
        f"DELETE FROM snapshots {_OF_KEY} AND digest = :digest",
        ({"key": key, "digest": digest} for digest in stored if digest not in used),
    )
