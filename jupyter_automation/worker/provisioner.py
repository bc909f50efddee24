"""A jupyter_client provisioner that forks the kernel where it can, and starts it cold otherwise."""

import os
from contextlib import suppress
from typing import Any

from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from ..exchange.messages import ForkAddress
from ..forking.commands import LAUNCHER, fingerprint, varies_by_run
from ..forking.forked import ForkedProcess


class ForkingProvisioner(LocalProvisioner):
    fork_address: ForkAddress | None = None
    call = ""  # Of the hooks, which a fork has already.
    process: Any

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        address, env = self.fork_address, kwargs["env"]
        cmd = [os.path.expanduser(word) for word in cmd]  # As jupyter_client would.
        split = cmd.index(LAUNCHER) if LAUNCHER in cmd else 0
        if address and address["fingerprint"] == fingerprint(cmd[: split - 1], env):
            with suppress(OSError):
                self.process = ForkedProcess(
                    address["socket"],
                    arguments=cmd[split + 1 :],
                    cwd=kwargs["cwd"],
                    env={name: value for name, value in env.items() if varies_by_run(name)},
                    output=kwargs["stdout"],
                    call=self.call,
                )
                self.pid = self.pgid = self.process.pid
                return self.connection_info
        return await super().launch_kernel(cmd, **kwargs)
