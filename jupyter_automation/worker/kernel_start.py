"""Starts a kernel's process as the Jupyter server would."""

import os
from pathlib import Path

import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from ..exchange.messages import ForkAddress, KernelJob
from ..forking.commands import environment_of, python_of
from .provisioner import ForkingProvisioner

_LONGEST_SOCKET_PATH = 100


class _OneSpec(KernelSpecManager):
    """The server has already found the spec, perhaps with a manager of its own."""

    spec: KernelSpec

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return self.spec


def new_manager(
    job: KernelJob,
    fork_address: ForkAddress | None,
    scratch: str,
    context: zmq.asyncio.Context,
    client: type[AsyncKernelClient],
) -> AsyncKernelManager:
    specs = _OneSpec()
    specs.spec = KernelSpec(resource_dir=job["resource_dir"], **{**job["spec"], "env": {}})
    manager = AsyncKernelManager(
        kernel_name=job["name"],
        kernel_spec_manager=specs,
        context=context,
        client_factory=client,
        connection_file=os.path.join(scratch, "kernel.json"),
    )
    # Sockets in a private folder cannot clash as ports can. Not every kernel takes them.
    if python_of(job) and os.name == "posix" and len(scratch) < _LONGEST_SOCKET_PATH - 10:
        manager.transport, manager.ip = "ipc", os.path.join(scratch, "k")
    if "kernel_provisioner" not in job["spec"].get("metadata", {}):
        provisioner = ForkingProvisioner(kernel_spec=specs.spec, parent=manager)
        provisioner.fork_address = fork_address
        manager.provisioner = provisioner
    return manager


async def start(
    manager: AsyncKernelManager, job: KernelJob, cwd: Path, variables: dict[str, str], output: int
) -> None:
    # IPython's history database hangs on NFS, and a run has no place in it.
    is_ipykernel = any("ipykernel" in word for word in job["spec"]["argv"][1:])
    await manager.start_kernel(
        cwd=str(cwd),
        env=environment_of(job, os.environ) | variables,
        extra_arguments=["--HistoryManager.hist_file=:memory:"] * is_ipykernel,
        stdout=output,
        stderr=output,
    )
