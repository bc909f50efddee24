"""What the operations behind the editor take and answer."""

from pydantic import Field

from .base import Record, Sent
from .json_values import JsonObject


class SuggestKey(Sent):
    definition: JsonObject = Field(description="A draft. Only its action is read.")


class SuggestedKey(Record):
    key: str
