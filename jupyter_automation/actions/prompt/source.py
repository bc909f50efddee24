"""A prompt is a Markdown file in the workspace, and that file is the truth."""

import os
from dataclasses import dataclass
from hashlib import sha256

from ...exchange.files import why_refused, write_atomically
from ...model.errors import AutomationError, quoted
from ...model.json_values import MAX_DECLARATION_BYTES, too_big
from ..workspace import Workspace


@dataclass(frozen=True)
class Prompt:
    path: str
    text: str
    history: str | None = None  # The conversation that `text` continues.

    @property
    def hash(self) -> str:
        return sha256(self.text.encode()).hexdigest()


def read_prompt(workspace: Workspace, path: str) -> Prompt | None:
    """None if there is no such file."""
    file = workspace.locate(path)
    try:
        if not os.path.isfile(file):
            return None
        if file.stat().st_size > MAX_DECLARATION_BYTES:
            raise too_big(quoted(path), MAX_DECLARATION_BYTES)
        return Prompt(path, file.read_bytes().decode("utf-8-sig"))
    except UnicodeDecodeError:
        cause = "is not UTF-8. Save it as UTF-8"
    except OSError as error:
        cause = f"cannot be read: {error.strerror}. Check its permissions"
    raise AutomationError("dependency_unavailable", f"The prompt {quoted(path)} {cause}.")


def set_aside(prompt: Prompt) -> Prompt:
    """The same text, under a name that no key has."""
    return Prompt(f"{prompt.path.removesuffix('.md')}.{prompt.hash[:8]}.md", prompt.text)


def write_prompt(workspace: Workspace, prompt: Prompt) -> None:
    file = workspace.locate(prompt.path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, prompt.text.encode(), durable=True)
    except OSError as error:
        raise AutomationError(
            "dependency_unavailable",
            f"The prompt {quoted(prompt.path)} cannot be written: {why_refused(error)}. "
            "Check the folder's permissions, and the disk.",
        ) from None
