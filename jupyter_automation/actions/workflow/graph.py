"""What is wrong with a workflow's manifest in itself."""

from collections.abc import Iterator
from graphlib import CycleError

from ...model.diagnostics import Diagnostic, error
from ...model.errors import quoted, suggestion
from ...model.manifests import Step, Workflow
from ...model.operations import NEVER_AUTOMATED, OPERATIONS
from ...model.references import ORIGIN_FIELDS, parts_of, references_in
from ..schemas import mismatches, schema_fault


def faults(workflow: Workflow) -> list[Diagnostic]:
    found = [*_input_faults(workflow), *(list(_link_faults(workflow)) or _step_faults(workflow))]
    return [error("invalid_definition", f"workflow.{place}", message) for place, message in found]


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
        for place, reference in references_in(step.inputs):
            if fault := _reference_fault(reference, workflow, before[step.id]):
                yield f"steps.{index}.{place}", f"{quoted(reference)}: {fault}"
        for name in step.secret_inputs.keys() & step.inputs.keys():
            yield f"steps.{index}.secretInputs.{name}", "This is also in inputs. Give it once."
        for place, message in _operation_faults(step):
            yield f"steps.{index}.{place}", message


def _reference_fault(reference: str, workflow: Workflow, before: set[str]) -> str | None:
    ids = [step.id for step in workflow.steps]
    match parts_of(reference):
        case ["inputs", name, *_] if name not in workflow.inputs:
            return f"The workflow has no such input. {suggestion(name, workflow.inputs)}"
        case ["origin", name] if name not in ORIGIN_FIELDS:
            return f"The origin has no such field. {suggestion(name, ORIGIN_FIELDS)}"
        case ["steps", name, *_] if name not in ids:
            return f"There is no such step. {suggestion(name, ids)}"
        case ["steps", name, *_] if name not in before:
            return f"This step may run before {name}. Add that to its needs."
        case ["inputs", _, *_] | ["origin", _] | ["steps", _, "outputs", *_]:
            return None
        case ["steps", _, "outputPath"]:
            return None
    return (
        "This is no reference. Write ${inputs.NAME}, ${steps.ID.outputs.NAME} or "
        "${origin.FIELD}, or $${ for a plain ${."
    )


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
