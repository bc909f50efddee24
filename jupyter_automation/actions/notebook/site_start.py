"""Finds how a site starts its kernels, so that a worker can start one in the same way."""

import pickle
import sys
from base64 import b64encode
from typing import Any

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.factory import KernelProvisionerFactory
from traitlets.config import Application, Config, Configurable
from traitlets.utils.importstring import import_item

from ...exchange.messages import KernelJob
from ...model.errors import AutomationError
from ..workspace import Workspace


def managers_of_site(kernel_manager: Any) -> list[type]:
    """The server's classes for all kernels and for one, unless both are Jupyter's own."""
    if kernel_manager is None:
        return []
    classes = [type(kernel_manager), import_item(kernel_manager.kernel_manager_class)]
    return [] if all(map(_is_jupyters, classes)) else classes


def starts_every_kernel(kernel_manager: Any) -> bool:
    """Whether the site's own classes do, whatever a kernelspec says."""
    factory = KernelProvisionerFactory.instance(parent=kernel_manager.parent)
    is_local = factory.default_provisioner_name == "local-provisioner"
    return not is_local or bool(managers_of_site(kernel_manager))


def follow_site(kernel: KernelJob, spec: KernelSpec, workspace: Workspace) -> None:
    """Adds to the job whatever the server would add to the kernelspec."""
    encryption = getattr(workspace.kernel_manager, "transport_encryption", "disabled")
    if encryption != "disabled":
        kernel["encryption"] = encryption
    factory = KernelProvisionerFactory.instance(parent=workspace.kernel_specs.parent)
    metadata = dict(spec.metadata)
    stanza = metadata.pop("kernel_provisioner", {})
    if "provisioner_name" not in stanza:
        stanza = {"provisioner_name": factory.default_provisioner_name}
    provisioner = factory.provisioners[stanza["provisioner_name"]].load()
    managers = managers_of_site(workspace.kernel_manager)
    kernel["spec"]["metadata"] = metadata
    if managers or stanza.get("config") or not _is_jupyters(provisioner):
        metadata["kernel_provisioner"] = stanza
        config = (workspace.kernel_manager or workspace.kernel_specs).config
        kernel["site"] = {
            "managers": [f"{each.__module__}.{each.__qualname__}" for each in managers],
            "config": _packed(config, [provisioner, AsyncKernelManager, *managers]),
            "import_path": sys.path.copy(),
            "root": str(workspace.root),
        }


def _is_jupyters(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("jupyter_client", "jupyter_server")


def _packed(config: Config, classes: list[type]) -> str:
    """Only what these classes and their helpers read: the rest holds the server's secrets."""
    lineage = {base for each in classes for base in each.__mro__ if issubclass(base, Configurable)}
    helpers = {
        each
        for base in lineage
        if not _is_jupyters(base)
        for each in getattr(sys.modules.get(base.__module__), "__dict__", {}).values()
        if isinstance(each, type) and issubclass(each, Configurable)
        if not (issubclass(each, Application) or _is_jupyters(each))
    }
    names = {each.__name__ for each in lineage | helpers}
    sections = {name: config[name] for name in names if name in config}
    try:  # JSON would lose sets, paths, and the laziness of a command line's values.
        return b64encode(pickle.dumps(Config(sections))).decode()
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise AutomationError(
            "dependency_unavailable",
            f"The configuration of this server's kernels cannot be handed to a run: {error}. "
            "Move that function or class out of the configuration file, into a module.",
        ) from None
