"""What a site might install to start its kernels. Each class leaves its mark on the kernel."""

import json

from jupyter_client.provisioning import LocalProvisioner
from jupyter_server.services.kernels.kernelmanager import (
    AsyncMappingKernelManager,
    ServerKernelManager,
)
from traitlets import Any, Bool, Integer, Set, Unicode


class Sandbox(LocalProvisioner):
    memory = Integer().tag(config=True)
    mounts = Set().tag(config=True)
    hook = Any().tag(config=True)
    queue = Unicode("default").tag(config=True)
    is_full = Bool().tag(config=True)

    async def launch_kernel(self, cmd, **options):
        if self.is_full:
            raise RuntimeError("No sandbox is free")
        mark = [self.memory, sorted(self.mounts), self.queue, self.kernel_spec.env.get("REGION")]
        options["env"]["SANDBOX"] = json.dumps(mark)
        return await super().launch_kernel(cmd, **options)


class OneKernel(ServerKernelManager):
    jail = Unicode().tag(config=True)

    def format_kernel_cmd(self, extra_arguments=None):
        return ["env", f"JAIL={self.jail}", *super().format_kernel_cmd(extra_arguments)]


class AllKernels(AsyncMappingKernelManager):
    async def start_kernel(self, *, env, **options):
        return await super().start_kernel(env=env | {"ADMITTED": options["path"]}, **options)
