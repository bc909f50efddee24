"""The tables for workflows, tools and packs."""

from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import Any

from ...model import catalog
from ...model.json_values import JsonObject, compact
from ..table import Row, Table, fields_table
from .base import MORE, diagnostic_lines, moment, table_of


def _release_row(release: catalog.Release) -> Row:
    names = ("key", "version", "tool_id", "revision", "title", "status", "pack", "folder")
    return {name: getattr(release, name) for name in names if hasattr(release, name)} | {
        "default": "yes" if release.is_default else "no",
        "published_at": moment(release.published_at_ms),
    }


def _releases_table(
    releases: Sequence[catalog.Release], names: list[str], empty: str, cursor: str | None
) -> Table[Any]:
    columns = [*names, "status", "default", "pack", "title"]
    rows = list(map(_release_row, releases))
    return Table(releases, rows, columns, empty, note=MORE * bool(cursor))


@table_of.register
def _(page: catalog.WorkflowPage) -> Table[Any]:
    return _releases_table(page.workflows, ["key", "version"], "No workflows.", page.next_cursor)


@table_of.register
def _(page: catalog.ToolPage) -> Table[Any]:
    return _releases_table(page.tools, ["tool_id", "revision"], "No tools.", page.next_cursor)


@table_of.register
def _(reply: catalog.WorkflowChange | catalog.ToolChange) -> Table[Any]:
    return fields_table(
        **_release_row(reply),
        changed=reply.changed,
        diagnostics=diagnostic_lines(getattr(reply, "diagnostics", [])),
    )


def _inputs_in_words(schemas: dict[str, Any], required: Iterable[str]) -> list[str]:
    def describe(name: str, schema: JsonObject) -> str:
        need = f" = {compact(schema['default'])}" if "default" in schema else ""
        need = " (required)" if name in required else need
        return f"{name}: {schema.get('type', 'any')}{need}  {schema.get('description', '')}".strip()

    return [describe(name, s if isinstance(s, dict) else {}) for name, s in schemas.items()]


def _step_in_words(step: JsonObject) -> str:
    tool = step.get("tool")
    what = f"tool {tool['id']} {tool['action']}" if tool else step.get("notebook")
    if prompt := step.get("prompt"):
        what = f"prompt {prompt['path']} to {prompt['model']}"
    needs = f", after {', '.join(step['needs'])}" if step.get("needs") else ""
    rules = (f", {name} {step[name]}" for name in ("forEach", "runIf", "if") if name in step)
    return f"{step['id']}: {what or step.get('operation')}{needs}{''.join(rules)}"


@table_of.register
def _(found: catalog.WorkflowInspection) -> Table[Any]:
    return fields_table(
        path=found.path,
        valid=found.valid,
        inputs=_workflow_inputs(found.inputs),
        steps="\n".join(map(_step_in_words, found.steps)),
        diagnostics=diagnostic_lines(found.diagnostics),
    )


def _workflow_inputs(schemas: JsonObject) -> str:
    required = [n for n, s in schemas.items() if not ("default" in s or s.get("optional"))]
    return "\n".join(_inputs_in_words(schemas, required))


@table_of.register
def _(workflow: catalog.WorkflowDetail) -> Table[Any]:
    return fields_table(
        **_release_row(workflow),
        inputs=_workflow_inputs(workflow.inputs),
        steps="\n".join(map(_step_in_words, workflow.steps)),
        versions=", ".join(workflow.versions),
    )


def _action_in_words(action: JsonObject) -> str:
    schema = action["inputSchema"]
    inputs = _inputs_in_words(schema.get("properties", {}), schema.get("required", []))
    heading = f"{action['id']} ({action['sideEffects']})  {action['description'] or ''}"
    return "\n  ".join([heading.strip(), *inputs])


@table_of.register
def _(tool: catalog.ToolDetail) -> Table[Any]:
    return fields_table(
        **_release_row(tool),
        command=compact(tool.command),
        protocol=tool.protocol,
        timeout_seconds=tool.timeout_seconds,
        files=", ".join(tool.files),
        actions="\n".join(map(_action_in_words, tool.actions)),
        revisions=", ".join(tool.revisions),
    )


def _pack_row(pack: catalog.Pack) -> Row:
    return {
        "key": pack.key,
        "title": pack.title,
        "enabled": "yes" if pack.enabled else "no",
        "path": pack.path,
        "imported_at": moment(pack.imported_at_ms),
        "automations": ", ".join(pack.automations),
    }


@table_of.register
def _(pack: catalog.Pack) -> Table[Any]:
    return fields_table(**_pack_row(pack))


@table_of.register
def _(page: catalog.PackPage) -> Table[Any]:
    columns, rows = ["key", "enabled", "path", "automations"], list(map(_pack_row, page.packs))
    return Table(page.packs, rows, columns, "No packs.", note=MORE * bool(page.next_cursor))


@table_of.register
def _(reply: catalog.PackImport) -> Table[Any]:
    rows = [vars(each) for each in reply.differences]
    columns = ["kind", "name", "change", *["note"] * any(row["note"] for row in rows)]
    diffs = [f"\n{r['name']}:\n{indent(r['diff'], '    ')}\n" for r in rows if r["diff"]]
    done = "detached" if reply.detached else "imported"
    verdict = f"This was a dry run: nothing was {done}." if reply.dry_run else f"{done.title()}."
    said = "\n".join(filter(None, [diagnostic_lines(reply.diagnostics), verdict]))
    note = "".join(diffs) + "\n" * bool(diffs) + said
    return Table(reply.differences, rows, columns, f"The pack is empty. {verdict}", note=note)
