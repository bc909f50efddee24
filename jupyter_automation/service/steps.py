"""The service's side of a workflow's operation steps."""

from ..engine.context import Context
from ..engine.loop import Engine
from ..engine.workflows.operations import Operations
from ..model.json_values import JsonObject


class ServedEngine(Engine, Operations):
    def __init__(self, context: Context) -> None:
        super().__init__(context, operations=self)

    async def perform(self, name: str, params: JsonObject) -> JsonObject:
        from .dispatch import dispatch  # A server that is never asked does without.
        from .request import Asker

        async def may(action: str, resource: str) -> bool:
            return True  # Whoever published and started the workflow could execute code.

        asker = Asker(self.context.settings.owner, "workflow")
        return (await dispatch(self, may, name, params, asker)).to_wire()
