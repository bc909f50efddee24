"""Where in a declaration an input was given."""

from ..model.action import ActionFields


def input_path(action: ActionFields, name: str) -> tuple[str, str]:
    """The code of a fault in that input, and its dotted path. With no name, all the inputs."""
    if name in action.event_inputs:
        return "invalid_event_mapping", f"automation.action.eventInputs.{name}"
    section = "scheduleInputs" if name in action.schedule_inputs else "inputs"
    if name in getattr(action, "secret_inputs", ()):
        section = "secretInputs"
    return "invalid_definition", f"automation.action.{section}.{name}".removesuffix(".")
