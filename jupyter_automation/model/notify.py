"""What a declaration says of its messages, and what in that can never work."""

import re
from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from . import globs
from .diagnostics import Diagnostic, error
from .errors import AutomationError, quoted, suggestion
from .fields import Cause, Format, Name, NotifyEvent, Section, as_list, or_one, sorted_set
from .references import parts_of, references_in

OWN_FILES = ("notebook", *get_args(Format))
_PLAIN_NAMES = ("title", "status", "scheduledDate")
_ADDRESS = r"[\w.%+'=#&/-]+@[\w-]+(\.[\w-]+)*"


def _check_address(text: str) -> str:
    if not re.fullmatch(_ADDRESS, text):
        raise ValueError(
            f"{quoted(text)} is not a mail address. Give one such as team@example.org."
        )
    return text


def _addresses(value: Any) -> Any:
    """As they are copied from a mail program: in one text, and perhaps with names."""
    given = [value] if isinstance(value, str) else value
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        return given
    bare = re.sub(r'(?:"[^"\n]*"|[^,;<@"\n]{0,200})\s*<([^<>\s]*)>', r"\1", ",".join(given))
    return list(dict.fromkeys(filter(None, map(str.strip, re.split("[,;]", bare)))))


def _check_file(text: str) -> str:
    if text not in OWN_FILES and not re.search(r"[.*?\[/]", text):
        raise ValueError(
            f"{quoted(text)} is none of a run's own files. {suggestion(text, OWN_FILES)} "
            "A file in output_dir takes a name or a glob, such as *.csv."
        )
    try:
        if any(map(globs.leaves_root, globs.alternatives(text))):
            raise ValueError(f"{quoted(text)} leaves output_dir. Save the file there.")
    except AutomationError as failure:
        raise ValueError(failure.message) from None
    return text


def _one_or_more(files: list[str]) -> list[str] | str | None:
    """One stays as 0.1.0 spelt it, and so keeps its declaration's hash."""
    files = list(dict.fromkeys(files))
    return files if len(files) > 1 else next(iter(files), None)


Address = Annotated[Name, AfterValidator(_check_address)]
File = Annotated[Name, AfterValidator(_check_file)]


class Notify(Section):
    when: Annotated[
        list[NotifyEvent], Field(min_length=1), or_one(NotifyEvent), AfterValidator(sorted_set)
    ]
    channel: Name
    attach: (
        Annotated[
            list[File],
            Field(max_length=20),
            or_one(Literal["notebook"] | Format | str),
            AfterValidator(_one_or_more),
            PlainSerializer(lambda files: files, list[str] | str),
        ]
        | None
    ) = None
    causes: (
        Annotated[list[Cause], Field(min_length=1), or_one(Cause), AfterValidator(sorted_set)]
        | None
    ) = None
    to: (
        Annotated[
            list[Address],
            Field(min_length=1, max_length=100),
            BeforeValidator(_addresses, json_schema_input_type=list[str] | str),
        ]
        | None
    ) = None
    subject: Name | None = None
    body: Annotated[
        Literal["summary", "report"] | None, AfterValidator(lambda b: None if b == "summary" else b)
    ] = None

    @property
    def files(self) -> list[str]:
        return list(as_list(self.attach or []))


def notify_faults(
    notify: Notify, place: str, formats: Collection[str] | None, inputs: Collection[str]
) -> Iterator[Diagnostic]:
    """`formats` is None if the action itself does not say which it makes."""
    for kind in notify.files:
        if formats is not None and kind in get_args(Format) and kind not in formats:
            message = f"No {kind} is made. Save that too, by adding it to the action's formats."
            yield error("invalid_definition", f"{place}.attach", message)
    if notify.body and not {"succeeded", "recovered"} & {*notify.when}:
        message = "Only a run that succeeded has a report to send. Add succeeded to when."
        yield error("invalid_definition", f"{place}.body", message)
    known = [*_PLAIN_NAMES, *(f"inputs.{name}" for name in inputs)]
    for _, reference in references_in({"": notify.subject}):
        first, *rest = parts_of(reference) or [""]
        if first == "inputs" and rest and rest[0] not in inputs:
            remedy = "Give it in inputs, scheduleInputs or eventInputs; a secret cannot be shown."
            message = f"This automation gives no input {quoted(rest[0])}. {remedy}"
        elif (first in ("inputs", "outputs") and rest) or (first in _PLAIN_NAMES and not rest):
            continue
        else:
            names = ", ".join(f"${{{name}}}" for name in [*known[:8], "outputs.NAME"])
            message = (
                f"{quoted(reference)} stands for nothing. Use {names}, or $${{ for a plain ${{."
            )
        yield error("invalid_definition", f"{place}.subject", message)
