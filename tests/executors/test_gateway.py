"""A real Dask Gateway, with its local back end, on loopback."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from jupyter_automation.exchange import processes
from tests.support.rig import MINUTE
from tests.support.server import eventually, free_port

CONFIG = """
c.DaskGateway.address = "127.0.0.1:{api}"
c.Proxy.address = "127.0.0.1:{port}"
c.DaskGateway.backend_class = "dask_gateway_server.backends.local.UnsafeLocalBackend"
c.UnsafeLocalBackend.clusters_directory = "{home}"
c.ClusterConfig.scheduler_cmd = ["dask", "scheduler", "--no-dashboard"]
c.ClusterConfig.worker_cmd = ["dask", "worker", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
"""


@pytest.fixture
def gateway_url(tmp_path):
    pytest.importorskip("dask_gateway_server")
    port, programs = free_port(), Path(sys.executable).parent
    (config := tmp_path / "gateway.py").write_text(
        CONFIG.format(api=free_port(), port=port, home=tmp_path)
    )
    with (tmp_path / "gateway.log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "dask_gateway_server", "--config", config],
            env=os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"},
            cwd=tmp_path,
            stdout=log,
            stderr=log,
        )

    def answers():
        assert process.poll() is None, (tmp_path / "gateway.log").read_text()
        try:
            return httpx.get(f"http://127.0.0.1:{port}/api/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    try:
        eventually(answers)
        yield f"http://127.0.0.1:{port}"
    finally:
        processes.kill(psutil.Process(process.pid).children(recursive=True))
        process.kill()
        process.wait()


async def test_a_run_waits_for_the_users_cluster_and_runs_there(make_rig, gateway_url):
    from dask_gateway import Gateway

    executors = {"big": {"gateway": gateway_url}, "named": {"gateway": gateway_url, "cluster": "x"}}
    rig = make_rig(pool=None, executors=executors)
    rig.notebook(
        "import os, jupyter_automation as ja\n"
        "ja.current().record('cluster', os.environ['DASK_GATEWAY_CLUSTER_NAME'])\n"
        "assert 'DASK_GATEWAY_API_TOKEN' not in os.environ"
    )
    await rig.apply(executor="big")
    occurrence = (await rig.call("run", key="job"))["occurrence"]
    await rig.tick()
    assert "the gateway runs no cluster of yours" in (await rig.call("status"))["problems"][0]

    async with Gateway(gateway_url, asynchronous=True) as gateway:
        name = await gateway.submit()
        while not await gateway.list_clusters(status="running"):
            await asyncio.sleep(0.2)
        await gateway.scale_cluster(name, 1)
    await rig.tick(MINUTE)
    ended = await rig.ended(occurrence)
    assert (ended["status"], ended["outputs"]) == ("succeeded", {"cluster": name})
    big, named = (f for f in (await rig.call("doctor"))["findings"] if f["subject"] == "executors")
    assert (big["level"], "no cluster of yours called 'x'" in named["message"]) == ("ok", True)
