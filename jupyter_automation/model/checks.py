"""Checks: what a declaration expects of a run that has succeeded, and how a run measures up."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from .base import Record
from .diagnostics import Diagnostic, warning
from .errors import quoted, suggestion
from .expressions import ExpressionError, NoValue, evaluate, parse
from .fields import Section, Text
from .json_values import JsonObject

MAX_CHECKS = 20
_OF_A_RUN = ["inputs", "outputs", "duration"]


def _check_names(text: str) -> str:
    for first, *rest in parse(text := text.strip()).paths.values():
        is_previous = first == "previous" and rest
        name, known = (rest[0], _OF_A_RUN) if is_previous else (first, [*_OF_A_RUN, "previous"])
        if name not in known:
            raise ValueError(
                f"There is no name {quoted(name)}. {suggestion(str(name), known)} "
                f"A recorded value is outputs.{name}."
            )
    return text


class Check(Section):
    that: Annotated[Text, Field(min_length=1), AfterValidator(_check_names)]
    fail: bool = False


def _spelt_out(given: Any) -> Any:
    one_or_more = [given] if isinstance(given, str | dict) else given
    if not isinstance(one_or_more, list):
        return given
    return [{"that": each} if isinstance(each, str) else each for each in one_or_more]


Checks = Annotated[
    list[Check],
    Field(max_length=MAX_CHECKS),
    BeforeValidator(_spelt_out, json_schema_input_type=list[Check | str] | Check | str),
]


class CheckResult(Record):
    that: str
    passed: bool | None = Field(description="Null if there is no earlier value to compare with.")
    message: str
    fail: bool = False
    reads: list[str] = Field([], description="Of this run: `duration`, and each `outputs.NAME`.")


class Values(NamedTuple):
    """What a check can read of one run."""

    inputs: JsonObject
    outputs: JsonObject
    duration: float

    def as_names(self) -> JsonObject:
        """A workflow's outputs are named STEP.NAME, which is written with no quotes too."""
        by_step: JsonObject = {}
        for name, value in self.outputs.items():
            step, dot, own = name.partition(".")
            if dot:
                by_step.setdefault(step, {})[own] = value
        return self._asdict() | {"outputs": by_step | self.outputs}


def judge(checks: list[Check], run: Values, previous: Values | None) -> list[CheckResult]:
    names = run.as_names() | ({"previous": previous.as_names()} if previous else {})
    found = []
    for check in checks:
        passed, message = _verdict(check.that, names, run.outputs)
        reads = _reads(check.that, run.outputs)
        found.append(CheckResult(**vars(check), passed=passed, message=message, reads=reads))
    return found


def _reads(that: str, recorded: Collection[str]) -> list[str]:
    paths = parse(that).paths.values()
    read = {".".join(map(str, path[:length])) for path in paths for length in (1, 2, 3)}
    return sorted(read & {"duration", *(f"outputs.{name}" for name in recorded)})


def _verdict(that: str, names: JsonObject, recorded: Collection[str]) -> tuple[bool | None, str]:
    try:
        outcome = evaluate(that, names)
    except NoValue as lack:
        if lack.path[0] == "previous":  # Or with `fail`, no run could ever become the previous.
            return None, f"{that} was not judged: no earlier success has {lack.name}."
        is_output = lack.path[0] == "outputs"
        has = f" The run recorded {', '.join([*recorded][:20]) or 'nothing'}." * is_output
        return False, f"{that} cannot be evaluated: {lack}{has}"
    except ExpressionError as failure:
        return False, f"{that} cannot be evaluated: {failure}"
    values = f": {outcome.with_values()}" * bool(outcome.values)
    return outcome.is_true, f"{that} is {'true' if outcome.is_true else 'false'}{values}."


def check_faults(checks: list[Check], inputs: Collection[str]) -> Iterator[Diagnostic]:
    for index, check in enumerate(checks):
        place, paths = f"automation.checks.{index}.that", parse(check.that).paths.values()
        if not paths:
            message = "This reads nothing of a run, so it never changes. Use outputs.NAME."
            yield warning("constant_check", place, message)
        for first, *rest in paths:
            if first == "inputs" and rest and rest[0] not in inputs:
                yield warning(
                    "unknown_input",
                    place,
                    f"This automation gives no input {quoted(rest[0])}, and a check sees neither "
                    "defaults nor secrets. Give it in inputs, scheduleInputs or eventInputs.",
                )
