"""A rig's held kernel, and a person at it."""

from contextlib import asynccontextmanager

import psutil
from jupyter_client.asynchronous.client import AsyncKernelClient

from jupyter_automation.exchange.holds import HoldFolder


def ids(occurrence):
    return {"key": occurrence["key"], "occurrenceId": occurrence["occurrenceId"]}


async def go_on(rig, occurrence, **params):
    await rig.call("continue_occurrence", **ids(occurrence), **params)
    return await rig.ended(occurrence)


def folder(rig):
    ((path,),) = rig.sql("SELECT folder FROM holds")
    return HoldFolder(path)


def family(files):
    return [psutil.Process(files.processes()[each]["pid"]) for each in ("worker", "kernel")]


def is_gone(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


@asynccontextmanager
async def person_at(files):
    client = AsyncKernelClient()
    client.load_connection_file(files.kernel()["connection_file"])
    client.start_channels()
    await client.wait_for_ready(60)
    yield client
    client.stop_channels()
