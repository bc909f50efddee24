"""What operations take. The descriptions appear in OpenAPI, the CLI's help and the docs."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from .base import Sent
from .errors import quoted
from .fields import EventName, Key, Name, Text, WorkspacePath, shaped
from .json_values import MAX_DECLARATION_BYTES, JsonObject
from .records import EffectiveStatus, OccurrenceStatus

LATEST_MS = 221_845_392_000_000  # The year 9000.
_ULID_PATTERN = "[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}"


def _check_ulid(text: str) -> str:
    if not re.fullmatch(_ULID_PATTERN, text):
        raise ValueError(
            f"{quoted(text)} is not a ULID. One has 26 characters, like 01JFZ8Q4N6W3X5Y7A9B1C2D3E4."
        )
    return text.upper()


def _check_prose(text: str) -> str:
    if not text.strip():
        raise ValueError("This is empty. Write what the model should do.")
    if len(text.encode()) > MAX_DECLARATION_BYTES:
        raise ValueError("This is over 256 KiB. Keep data in a file, and let the model read that.")
    return text.removeprefix("\ufeff")


Ulid = Annotated[str, AfterValidator(_check_ulid), shaped(_ULID_PATTERN)]
Prose = Annotated[Text, AfterValidator(_check_prose)]
_PROMPT = Field(None, description="For prompt.run: the prompt's text, in place of its file's.")
_PROMPT_HASH = Field(None, description="The promptHash that you last read, to change the prompt.")
WaitSeconds = Annotated[
    float, Field(ge=0, le=300, description="How long to wait for the occurrence to end.")
]

PlanHash = Annotated[
    Name | None, Field(description="A dry run's planHash, to do what it showed or else nothing.")
]


class NoParams(Sent):
    pass


class Keyed(Sent):
    key: Key = Field(description="The automation's key.")


class Request(Sent):
    client_request_id: Ulid = Field(
        description="A new ULID. Send the same one again to retry without repeating the change."
    )


class Activation(Keyed):
    expected_activation_id: Ulid = Field(description="The activationId that you last read.")


class Guarded(Request, Activation):
    pass


class Paged(Sent):
    limit: int = Field(25, ge=1, le=100, description="Records a page, 1 to 100.")
    cursor: str | None = Field(None, max_length=1000, description="The last page's nextCursor.")


class Validate(Sent):
    definition: JsonObject | None = Field(None, description="The declaration, as JSON.")
    definition_yaml: str | None = Field(None, description="The declaration, as YAML text.")
    prompt: Prose | None = _PROMPT

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if (self.definition is None) == (self.definition_yaml is None):
            raise ValueError("Give exactly one of definition and definitionYaml.")
        return self


class Preview(Validate):
    count: int = Field(5, ge=1, le=20, description="How many slots to list, 1 to 20.")
    after_ms: int | None = Field(
        None, ge=0, le=LATEST_MS, description="List the slots after this time, not after now."
    )
    sample_event: dict[str, str] | None = Field(
        None, description="An event's fields, to show the inputs that it gives and if it matches."
    )


class Apply(Request, Validate):
    expected_activation_id: Ulid | None = Field(
        None, description="The activationId that you last read. Needed to change or recreate."
    )
    expected_content_hash: Name | None = Field(
        None, description="The contentHash that you last read. Needed to change."
    )
    expected_prompt_hash: Name | None = _PROMPT_HASH
    recreate: bool = Field(False, description="Start a removed automation afresh.")
    paused: bool = Field(False, description="Leave it paused.")


class Update(Guarded):
    expected_content_hash: Name = Field(description="The contentHash that you last read.")
    patch: JsonObject | None = Field(
        None,
        description="Merged into `automation`: null deletes, but trigger and inputs are set whole.",
    )
    prompt: Prose | None = _PROMPT
    expected_prompt_hash: Name | None = _PROMPT_HASH

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.patch is None and self.prompt is None:
            raise ValueError("Give patch, prompt or both.")
        return self


class List(Paged):
    status: EffectiveStatus | None = Field(None, description="Only automations with this status.")


class Resume(Guarded):
    acknowledge_occurrence_id: Ulid | None = Field(
        None, description="The occurrence that needs attention, once you have checked its effects."
    )


class Remove(Guarded):
    cancel_running: bool = Field(False, description="Also cancel its runs that are under way.")


class Checkpoint(Guarded):
    expected_state_version: int = Field(ge=0, description="The stateVersion that you last read.")
    state: JsonObject = Field(description="The new state, whole.")


class Caused(Request):
    caused_by: Ulid | None = Field(
        None, description="The occurrence that asks for this, so that a cycle can be cut."
    )


class Run(Caused, Keyed):
    inputs: JsonObject | None = Field(None, description="Inputs over the declared ones, this once.")
    event_fields: dict[Name, Text] | None = Field(
        None, description="Run as if its trigger's event had come, with these fields."
    )
    rehearsal: bool = Field(
        False, description="Only try it: no message, chain, state, pause or latest output."
    )
    wait_seconds: WaitSeconds = 0


class Cancel(Request, Keyed):
    occurrence_id: Ulid = Field(description="The occurrence to cancel.")


class Retry(Request, Keyed):
    occurrence_id: Ulid = Field(description="An occurrence that ended without success.")
    wait_seconds: WaitSeconds = 0


class ContinueConversation(Caused, Keyed):
    occurrence_id: Ulid = Field(description="A prompt's occurrence that has ended.")
    message: Prose = Field(description="What to say to the model.")
    wait_seconds: WaitSeconds = 0


class Backfill(Guarded):
    from_ms: int = Field(ge=0, le=LATEST_MS, description="The start of the range, inclusive.")
    to_ms: int = Field(ge=0, le=LATEST_MS, description="The end of the range, inclusive.")
    dry_run: bool = Field(False, description="Only list the slots.")
    parallel: int = Field(
        1, ge=1, le=1000, description="How many may run at once. Above 1, it needs an executor."
    )
    expected_plan_hash: PlanHash = None


class CancelBackfill(Request, Keyed):
    pass


class Emit(Caused):
    event: EventName = Field(description="task.created, or custom.<name>.")
    fields: dict[Name, Text] = Field({}, description="The event's fields, all text.")


class Occurrences(Paged, Keyed):
    occurrence_id: Ulid | None = Field(None, description="Only this occurrence, with its detail.")
    status: OccurrenceStatus | None = Field(None, description="Only occurrences with this status.")
    wait_seconds: WaitSeconds = 0


class ListOccurrences(Paged):
    status: OccurrenceStatus | None = Field(None, description="Only occurrences with this status.")


class InspectNotebook(Sent):
    path: WorkspacePath = Field(description="The notebook, from the workspace's root.")


class TestChannel(Sent):
    channel: Name = Field(description="The channel's name.")


class MoveWorkspace(Request):
    from_root: Text = Field(description="The absolute path that this workspace had before.")
