"""Starts a kernel's process as the Jupyter server would."""

import os
import pickle
import sys
import uuid
from base64 import b64decode
from pathlib import Path
from typing import Any

import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.paths import jupyter_runtime_dir
from traitlets.utils.importstring import import_item

from ..exchange.messages import ForkAddress, KernelJob, SiteStart
from ..forking.commands import environment_of, is_started_by_site, python_of
from .provisioner import ForkingProvisioner

_LONGEST_SOCKET_PATH = 100
# IPython's history database hangs on NFS, and a run has no place in it.
_NO_HISTORY = "--HistoryManager.hist_file=:memory:"
# A notebook's argparse would refuse our argument.
FORGET_OUR_ARGUMENT = (
    f"[words.remove({_NO_HISTORY!r}) for name, words in __import__('sys').__dict__.items() "
    f"if name in ('argv', 'orig_argv') and {_NO_HISTORY!r} in words]"
)


class _OneSpec(KernelSpecManager):
    """The server has already found the spec, perhaps with a manager of its own."""

    spec: KernelSpec

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return self.spec


class _Client(AsyncKernelClient):
    def execute(self, *arguments: Any, **options: Any) -> str:
        """After an error the kernel would drop requests for a moment, the last one of ours too."""
        return str(super().execute(*arguments, **options | {"stop_on_error": False}))


def new_manager(
    job: KernelJob,
    fork_address: ForkAddress | None,
    first_call: str,
    scratch: str,
    context: zmq.asyncio.Context,
) -> AsyncKernelManager:
    specs, kernel_id = _OneSpec(), str(uuid.uuid4())
    specs.spec = KernelSpec(resource_dir=job["resource_dir"], **{**job["spec"], "env": {}})
    # A container or a sandbox is shown Jupyter's runtime folder, and seldom the temporary one.
    folder = scratch if python_of(job) else jupyter_runtime_dir()
    os.makedirs(folder, mode=0o700, exist_ok=True)
    options = {
        "kernel_name": job["name"],
        "kernel_spec_manager": specs,
        "context": context,
        "connection_file": os.path.join(folder, f"kernel-{kernel_id}.json"),
    }
    site = job.get("site")
    manager = _manager_of_site(site, options) if site else AsyncKernelManager(**options)
    manager.kernel_id = kernel_id
    manager.client_factory = _Client
    if "encryption" in job:
        manager.transport_encryption = job["encryption"]
    # Sockets in a private folder cannot clash as ports can. Not every kernel takes them.
    if python_of(job) and os.name == "posix" and len(scratch) < _LONGEST_SOCKET_PATH - 10:
        manager.transport, manager.ip = "ipc", os.path.join(scratch, "k")
    if not is_started_by_site(job):
        provisioner = ForkingProvisioner(kernel_spec=specs.spec, parent=manager)
        provisioner.fork_address, provisioner.call = fork_address, first_call
        manager.provisioner = provisioner
    return manager


async def start(
    manager: AsyncKernelManager, job: KernelJob, cwd: Path, variables: dict[str, str], output: int
) -> None:
    options = {
        "cwd": str(cwd),
        "extra_arguments": [_NO_HISTORY] * _is_ipykernel(job),
        "stdout": output,
        "stderr": output,
    }
    try:
        if is_started_by_site(job):
            await _start_as_site(manager, job, job["env"] | variables, options)
        else:
            await manager.start_kernel(env=environment_of(job, os.environ) | variables, **options)
    except Exception as error:  # A site's classes refuse in their own ways.
        manager.cleanup_connection_file()
        raise OSError(str(error) or type(error).__name__) from error
    _remove_files_at_cleanup(manager)


def _remove_files_at_cleanup(manager: AsyncKernelManager) -> None:
    provisioner: Any = manager.provisioner
    clean_up = provisioner.cleanup

    async def cleanup(restart: bool = False) -> None:
        manager.cleanup_connection_file()
        manager.cleanup_ipc_files()
        await clean_up(restart=restart)

    provisioner.cleanup = cleanup


def _is_ipykernel(job: KernelJob) -> bool:
    return any("ipykernel" in word for word in job["spec"]["argv"][1:])


def _manager_of_site(site: SiteStart, options: dict[str, Any]) -> AsyncKernelManager:
    sys.path += [folder for folder in site["import_path"] if folder not in sys.path]
    config = pickle.loads(b64decode(site["config"]))
    if not site["managers"]:
        return AsyncKernelManager(config=config, **options)
    all_kernels = import_item(site["managers"][0])(
        config=config,
        kernel_manager_class=site["managers"][1],
        kernel_spec_manager=options["kernel_spec_manager"],
        connection_dir=jupyter_runtime_dir(),
        root_dir=site["root"],
        cull_idle_timeout=0,
        use_pending_kernels=False,
    )
    manager: AsyncKernelManager = all_kernels.kernel_manager_factory(parent=all_kernels, **options)
    manager.autorestart = False
    all_kernels.kernel_manager_factory = lambda **_: manager
    return manager


async def _start_as_site(
    manager: AsyncKernelManager, job: KernelJob, own: dict[str, str], options: dict[str, Any]
) -> None:
    # Some provisioners pass on only the kernelspec's variables, which are templates.
    literal = {name: value.replace("$", "$$") for name, value in own.items()}
    spec: Any = manager.kernel_spec
    spec.env = job["spec"].get("env", {}) | literal
    options |= {"env": os.environ | own, "kernel_id": manager.kernel_id}
    all_kernels: Any = manager.parent
    if all_kernels is None:
        await manager.start_kernel(**options)
        return
    path = Path(options.pop("cwd")).relative_to(all_kernels.root_dir).as_posix()
    await all_kernels.start_kernel(kernel_name=job["name"], path=path, **options)
    all_kernels.stop_watching_activity(manager.kernel_id)  # It would read all the output too.
