"""What a model is told about the agent tool. All but the guides derives from the operations."""

from collections.abc import Sequence

from .json_values import JsonObject
from .operations import NEVER_AUTOMATED, OPERATIONS, Operation

NAME = "jupyter_automation"
_FOR_PEOPLE = (
    "install_tool",
    "publish_workflow",
    "import_pack",
    "move_workspace",
    "purge",
    "purge_workflow",
)
_FOR_THE_SCREENS = (
    *("suggest_key", "preview_rename", "preview_message", "suggest_steps", "save_workflow"),
    *("get_source", "get_renderer", "locate_output", "attach_kernel", "save_edits"),
    "warm_up",
)
DEFAULT_ACTIONS = [
    name for name in OPERATIONS if name not in NEVER_AUTOMATED + _FOR_PEOPLE + _FOR_THE_SCREENS
]

_GUIDE = """\
Manage the automations of the user's Jupyter workspace: notebooks, workflows, tools and prompts \
that run on a schedule, on an event or on request.
To create one: find its target (list_targets, inspect_notebook, list_workflows, list_tools), write \
a declaration, preview it, check data.valid, then apply it. It is active at once, unless paused.
To try one: run it with rehearsal: true. Its code executes, but no message, chain or state follows.
To change one: get it, and pass its activationId, contentHash and promptHash as the expected... \
params. If a guard is stale, get it again and reconsider.
Each change needs a new clientRequestId from generate_ulid. Reuse one only to repeat the same call.
The reply is {action, ok, data} or {action, ok: false, error: {code, message}}. A failed run is \
data. A skip by_notebook is no failure. Report any warningCount, late or failedChecks. \
data.truncated names what was too long and was cut. Times named ...Ms are Unix milliseconds. \
Paths start at the workspace's root."""

_DECLARATION = """\
The declaration: {"schemaVersion": "1.0", "automation": {key, title?, trigger, action, policy?, \
checks?, notify?, resource?}}. key is lower-case letters, digits and . _ : -
trigger is one of:
{type: "cron", expression: "30 7 * * 1-5", timezone: "Europe/Berlin", start?, end?, \
workdays?: {holidays?: "US" | "DE-BY" | "NYSE" | a list (see list_holidays), closed?: [dates], \
weekend?: ["sat", "sun"], otherwise?: "skip" | "next" | "previous", nth?: -1 for the month's \
last}} (days can also be L, L-3, LW, friL, fri#2)
{type: "interval", every: "15m" | "6h" | "1d", timezone?, start?, end?} (start and end are \
inclusive: "2027-03-01" or "2027-03-01T18:00")
{type: "once", at: "2027-03-01T18:00", timezone}
{type: "manual"}
{type: "event", event: "file.changed", glob: "incoming/*.csv", settle?: "5s"} (fields \
absolutePath, which a notebook in any folder can open, path and name)
{type: "event", event: "occurrence.finished", match: {key: "other", status: "succeeded"}} (its \
recorded values are the fields outputs.NAME)
{type: "event", event: "custom.NAME" | "task.created", match?: {FIELD: "value"}}
action is one of:
{type: "notebook.run", path, kernel?, env?, secretInputs?: {INPUT: "VARIABLE"}, \
formats?: ["html", "report", "pdf"], strict?, executor?}
{type: "workflow.start", workflow: {path: its manifest} | {key, version?}, strict?, executor?}
Both also take environment? (a venv or conda folder, a pyproject.toml or a requirements.txt), \
git?: {ref, fetch?}, envFile? and resources?: {memory?: "2G", cpus?}
{type: "user_tool.run", toolId, toolAction, revision?, cwd: an absolute path in the workspace, \
whose root status gives}
{type: "prompt.run", model: "provider:model-id", thinkingLevel?: "off" | "minimal" | "low" | \
"medium" | "high" | "xhigh" | "max", tools?: any of ["read_files", "read_history", "run_python", \
"jupyter_automation"], limits?: {requests, tokens}}, with its text in the param prompt
With strict: true, a shell command that fails, or an error inside a widget, fails the run. \
Otherwise it is a warning.
Every action also takes timeoutSeconds?, inputs?: {INPUT: value}, eventInputs?: {INPUT: "field"} \
and scheduleInputs?: {INPUT: "scheduledAt" | "scheduledDate" | "previousScheduledAt" | \
"lastSucceededScheduledAt"}.
policy: {overlap?: "skip" | "queue", misfire?: "once" | "skip", retry?: {attempts, delay: "5m"}, \
onUnknownOutcome?: "pause" | "continue", pauseAfterFailures?, keep?: {count?, age?: "90d"}, \
startWithin?: "90m" (a slot may start that late), \
deadline?: "30m" after the slot | "08:00", holdOnFailure?: "2h" (keeps a failed cell's kernel, \
for continue_occurrence once the notebook is mended)}
checks: ["outputs.accuracy >= 0.9" | {that: "outputs.rows > 0.5 * previous.outputs.rows", fail: \
true}], judged after a success, over inputs, outputs, duration and previous
notify: [{when: any of ["failed", "succeeded", "recovered", "missed", "blocked", "late", \
"check_failed"], channel, \
causes?: any of ["schedule", "event", "manual", "backfill"], to?: [mail addresses], \
subject?: text with ${title}, ${status}, ${scheduledDate}, ${inputs.NAME} or ${outputs.NAME}, \
body?: "summary" | "report", attach?: ["notebook" | a format | a glob in output_dir]}]"""


def definition(actions: Sequence[str]) -> JsonObject:
    """One flat schema, since not every provider takes a choice of schemas."""
    operations = [operation for name, operation in OPERATIONS.items() if name in actions]
    action = {
        "type": "string",
        "enum": [operation.name for operation in operations],
        "description": "\n".join(map(_signature, operations)),
    }
    params = {
        "type": "object",
        "description": "The action's params. Those marked ? are optional; give no others.",
        "properties": _params(operations),
    }
    schema = {
        "type": "object",
        "properties": {"action": action, "params": params},
        "required": ["action"],
        "additionalProperties": False,
    }
    return {"name": NAME, "description": _GUIDE, "inputSchema": schema}


def _signature(operation: Operation) -> str:
    fields = sorted(operation.params.model_fields.values(), key=lambda f: not f.is_required())
    names = ", ".join(f"{field.alias}{'?' * (not field.is_required())}" for field in fields)
    return f"{operation.name}({names}): {operation.summary}"


def _params(operations: list[Operation]) -> JsonObject:
    """A param that several actions take has all of its meanings and values."""
    merged: JsonObject = {}
    meanings: dict[str, dict[str, list[str]]] = {}
    for operation in operations:
        for name, schema in operation.params.model_json_schema()["properties"].items():
            kind = schema.get("anyOf", [schema])[0]
            param = merged.setdefault(name, {"type": kind["type"]})
            meanings.setdefault(name, {}).setdefault(schema["description"], []).append(
                operation.name
            )
            if "enum" in kind:
                param["enum"] = list(dict.fromkeys([*param.get("enum", []), *kind["enum"]]))
    for name, texts in meanings.items():
        merged[name]["description"] = " ".join(
            f"{', '.join(users)}: {text}" if len(texts) > 1 else text
            for text, users in texts.items()
        )
    if "definition" in merged:
        merged["definition"]["description"] = _DECLARATION
    if "prompt" in merged:
        merged["prompt"]["description"] += " Never send back one that get marked as truncated."
    return merged
