"""Finds a running cluster through Dask Gateway. It starts and scales none."""

import asyncio
from typing import Any

from ...model.errors import quoted

ANSWER_SECONDS = 10


def find_scheduler(gateway_url: str, cluster: str | None) -> tuple[str, Any]:
    """Its address and its `Security`. Dask's configuration says how to log in."""
    return asyncio.run(_find(gateway_url, cluster))


async def _find(gateway_url: str, cluster: str | None) -> tuple[str, Any]:
    from dask_gateway import Gateway

    async with asyncio.timeout(ANSWER_SECONDS), Gateway(gateway_url, asynchronous=True) as gateway:
        running = sorted(each.name for each in await gateway.list_clusters(status="running"))
        if cluster and cluster not in running:
            raise LookupError(f"the gateway runs no cluster of yours called {quoted(cluster)}")
        if not running:
            raise LookupError("the gateway runs no cluster of yours")
        if not cluster and len(running) > 1:
            raise LookupError(f"`cluster` must say which of these to use: {', '.join(running)}")
        report = await gateway.get_cluster(cluster or running[0])
        return report.scheduler_address, report.security
