"""What a notebook's run takes from its project: an environment, a git ref, and limits."""

import posixpath
import re
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .errors import quoted
from .fields import NUMBER_AS_TEXT, Section, Text, normalise_path, shaped

_UNITS = {"M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
_SIZE = r" *([0-9]{1,9}(?:\.[0-9]{1,3})?) *([MGTmgt])[iI]?[bB]? *"
LEAST_MEMORY = "64M"
# What git allows in a name, less what it would read as an option, a range or a refspec.
_BAD_IN_REF = re.compile(r"^[-+/.]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|[/.]$|\.lock(/|$)|^@$")


def size_in_bytes(size: str) -> int:
    return int(Decimal(size[:-1]) * _UNITS[size[-1]])


def normalise_size(text: str) -> str:
    if not (parts := re.fullmatch(_SIZE, text)):
        raise ValueError(f"{quoted(text)} is not a size. Give one such as 512M or 2G.")
    size = f"{Decimal(parts[1]).normalize():f}{parts[2].upper()}"
    if size_in_bytes(size) < size_in_bytes(LEAST_MEMORY):
        raise ValueError(f"No kernel starts in {size}. Give at least {LEAST_MEMORY}.")
    return size


def _check_ref(ref: str) -> str:
    if _BAD_IN_REF.search(ref):
        cause = "starts with -, as an option does" if ref[0] == "-" else "is not a git ref"
        raise ValueError(f"{quoted(ref)} {cause}. Give a branch, a tag or a commit, such as main.")
    return ref


def _refuse_number(ref: Any) -> Any:
    if type(ref) in (int, float):  # As text, the tag 1.10 would have become 1.1.
        raise ValueError("This was read as a number. Put the ref in quotes.")
    return ref


def is_outside(environment: str) -> bool:
    """Environments are often kept outside the workspace, so their paths may be absolute."""
    return bool(re.match(r"/|[A-Za-z]:/|~/", environment))


def _with_slashes(text: str) -> str:
    return posixpath.normpath(text.replace("\\", "/"))


def _from_root(path: str) -> str:
    return path if is_outside(path) else normalise_path(path)


Size = Annotated[str, NUMBER_AS_TEXT, AfterValidator(normalise_size), shaped(_SIZE)]
Ref = Annotated[
    str,
    Field(min_length=1, max_length=200),
    BeforeValidator(_refuse_number),
    AfterValidator(_check_ref),
]
StepEnvironment = Annotated[
    Text, Field(min_length=1, max_length=1024), AfterValidator(_with_slashes)
]
Environment = Annotated[StepEnvironment, AfterValidator(_from_root)]
ONE_OF_TWO = "An environment is its own kernel. Remove either kernel or environment."


class Git(Section):
    ref: Ref
    fetch: bool = False


class Resources(Section):
    memory: Size | None = None
    cpus: Annotated[int, Field(ge=1, le=4096)] | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.memory is None and self.cpus is None:
            raise ValueError("This sets no limit. Give memory, cpus or both.")
        return self
