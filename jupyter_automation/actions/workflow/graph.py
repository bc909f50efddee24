"""What is wrong with a workflow's manifest in itself."""

import re
from collections.abc import Iterator
from graphlib import CycleError

from ...model.diagnostics import Diagnostic, error
from ...model.errors import quoted, suggestion
from ...model.expressions import ExpressionError, parse
from ...model.manifests import Step, Workflow
from ...model.operations import NEVER_AUTOMATED, OPERATIONS
from ...model.references import ORIGIN_FIELDS, parts_of, references_in
from ..schemas import mismatches, schema_fault

_NO_REFERENCE = (
    "This is no reference. Write ${inputs.NAME}, ${steps.ID.outputs.NAME}, ${steps.ID.status}, "
    "${item} or ${origin.FIELD}, or $${ for a plain ${."
)
_NO_NAME = (
    "This stands for nothing. Write inputs.NAME, steps.ID.outputs.NAME, steps.ID.status or item, "
    "and put text in quotes."
)


def faults(workflow: Workflow) -> list[Diagnostic]:
    found = [*_input_faults(workflow), *(list(_link_faults(workflow)) or _step_faults(workflow))]
    return [error("invalid_definition", f"workflow.{place}", message) for place, message in found]


def with_step_names(found: list[Diagnostic], workflow: Workflow) -> list[Diagnostic]:
    """A step's place in the list says little to people."""

    def named(each: Diagnostic) -> Diagnostic:
        place = re.match(r"workflow\.steps\.(\d+)", each.path)
        name = f"Step {workflow.steps[int(place[1])].id}: " if place else ""
        return each.model_copy(update={"message": name + each.message})

    return [*map(named, found)]


def _input_faults(workflow: Workflow) -> Iterator[tuple[str, str]]:
    for name, schema in workflow.inputs.items():
        if fault := schema_fault(schema):
            yield f"inputs.{name}", fault
        elif "default" in schema:
            for _, message in mismatches({"properties": {name: schema}}, {name: schema["default"]}):
                yield f"inputs.{name}.default", message


def _link_faults(workflow: Workflow) -> Iterator[tuple[str, str]]:
    ids, is_linked = [step.id for step in workflow.steps], True
    for index, step in enumerate(workflow.steps):
        # Letter case aside, since each step's id names a folder.
        if step.id.lower() in map(str.lower, ids[:index]):
            yield f"steps.{index}.id", f"Two steps are called {quoted(step.id)}. Rename one."
        for need in sorted({*step.needs} - {*ids}):
            is_linked = False
            yield (
                f"steps.{index}.needs",
                f"There is no step {quoted(need)}. {suggestion(need, ids)}",
            )
    try:
        if is_linked:
            workflow.in_order()
    except CycleError as cycle:
        ring = cycle.args[1][::-1]
        message = f"The steps form a cycle: {' needs '.join(ring)}. Remove one of those needs."
        yield f"steps.{ids.index(ring[0])}.needs", message


def _step_faults(workflow: Workflow) -> Iterator[tuple[str, str]]:
    before: dict[str, set[str]] = {}
    for step in workflow.in_order():
        before[step.id] = {*step.needs}.union(*(before[need] for need in step.needs))
    for index, step in enumerate(workflow.steps):
        has_items = step.for_each is not None
        given = [(*each, has_items) for each in references_in(step.inputs)]
        given += [("forEach", text, False) for _, text in references_in({"": step.for_each})]
        for place, reference, has_item in given:
            fault = _name_fault(parts_of(reference), workflow, before[step.id], has_item)
            if fault is not None:
                yield f"steps.{index}.{place}", f"{quoted(reference)}: {fault or _NO_REFERENCE}"
        for message in _condition_faults(step, workflow, before[step.id]):
            yield f"steps.{index}.if", message
        for name in step.secret_inputs.keys() & step.inputs.keys():
            yield f"steps.{index}.secretInputs.{name}", "This is also in inputs. Give it once."
        for place, message in _operation_faults(step):
            yield f"steps.{index}.{place}", message


def _condition_faults(step: Step, workflow: Workflow, before: set[str]) -> Iterator[str]:
    try:
        paths = parse(step.condition).paths if step.condition is not None else {}
    except ExpressionError as failure:
        yield str(failure)
        return
    for dashed in (each.id for each in workflow.steps if "-" in each.id):
        if f"steps.{dashed}." in (step.condition or ""):
            yield f"A dash is a minus here. Write steps['{dashed}'] in place of steps.{dashed}."
            return
    for written, path in paths.items():
        fault = _name_fault([*map(str, path)], workflow, before, step.for_each is not None)
        if fault is not None and path != ("inputs",):
            yield f"{quoted(written)}: {fault or _NO_NAME}"


def _name_fault(
    parts: list[str], workflow: Workflow, before: set[str], has_item: bool
) -> str | None:
    """Empty if it has no known form."""
    ids = [step.id for step in workflow.steps]
    match parts:
        case ["inputs", name, *_] if name not in workflow.inputs:
            return f"The workflow has no such input. {suggestion(name, workflow.inputs)}"
        case ["origin", name] if name not in ORIGIN_FIELDS:
            return f"The origin has no such field. {suggestion(name, ORIGIN_FIELDS)}"
        case ["steps", name, *_] if name not in ids:
            return f"There is no such step. {suggestion(name, ids)}"
        case ["steps", name, *_] if name not in before:
            return f"This step may run before {name}. Add that to its needs."
        case ["item", *_] | ["index"]:
            return None if has_item else "Only the inputs and the if of a forEach step have this."
        case ["inputs", _, *_] | ["origin", _] | ["steps", _, "outputs", *_]:
            return None
        case ["steps", _, "outputPath" | "status"]:
            return None
    return ""


def _operation_faults(step: Step) -> Iterator[tuple[str, str]]:
    if step.operation is None:
        return
    if step.operation not in OPERATIONS:
        remedy = suggestion(step.operation, OPERATIONS)
        yield "operation", f"There is no operation {quoted(step.operation)}. {remedy}"
        return
    if step.operation in NEVER_AUTOMATED:
        yield (
            "operation",
            f"No workflow may {step.operation}. Do it yourself, and remove this step.",
        )
        return
    fields = OPERATIONS[step.operation].params.model_fields
    params = {f.alias or n: f for n, f in fields.items() if n != "client_request_id"}
    for name in step.inputs.keys() - params.keys():
        yield f"inputs.{name}", f"{step.operation} takes no {name}. {suggestion(name, params)}"
    for name, field in params.items():
        if field.is_required() and name not in step.inputs:
            yield "inputs", f"{step.operation} needs {name}. Add it."
