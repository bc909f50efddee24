"""Checks each kind of file with the server's own checks."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..actions import manifest_files
from ..actions.manifest_files import File
from ..actions.notebook.fields import NotebookAction
from ..actions.notebook.source import read_source
from ..actions.pack import read_automation, read_pack, read_state
from ..actions.prompt.check import usable_prompt
from ..actions.prompt.fields import PromptAction, prompt_path
from ..actions.resolution import Request, Resolution, resolve
from ..actions.tool.fields import ToolAction
from ..actions.workflow.check import check_steps
from ..actions.workflow.fields import WorkflowAction, WorkflowChoice
from ..actions.workflow.freezing import path_from_root
from ..model.action import ActionFields
from ..model.declaration import EventTrigger, Rule
from ..model.diagnostics import diagnostics_of, error, errors_in
from ..model.drafts import read_draft
from ..model.errors import AutomationError, quoted
from ..model.events import FINISHED
from ..model.json_values import JsonObject
from ..model.manifests import PackFile, Step, WorkflowFile
from ..model.projects import is_outside
from ..model.releases import Catalog, Frozen, Wanted, default_of, tools_of
from ..projects.programs import ProjectFault
from ..projects.recipes import Recipe, is_recipe
from ..timing.faults import doubts, faults_in_a_pack
from ..timing.inputs import declared_inputs, fields_of_any_event
from . import stand_ins
from .code import faults_in_code
from .report import Report

_ACTION = "automation.action"


class Checker:
    def __init__(self, root: Path) -> None:
        self.report = Report(str(root))
        self._workspace = stand_ins.any_machine(root)
        self._now_ms = time.time_ns() // 1_000_000
        self._parsed: set[str] = set()  # Notebooks.

    def check(self, kind: str, path: str, releases: Sequence[Frozen] = ()) -> None:
        """`releases` are those of the pack that lists it."""
        with self._reading(path):
            match kind:
                case "pack":
                    self._pack(path)
                case "automation":
                    self._automation(path, releases)
                case "workflow":
                    self._workflow(path, releases)
                case "tool":
                    self._tool(path)
                case "handover":
                    read_state(self._workspace, path)
                case "notebook":
                    self._notebook(path)

    @contextmanager
    def _reading(self, path: str) -> Iterator[None]:
        if path not in self.report.files and not (self._workspace.root / path).is_dir():
            self.report.files.append(path)
        try:
            yield
        except AutomationError as failure:
            found = diagnostics_of(failure)
            self.report.add([each.model_copy(update={"file": each.file or path}) for each in found])

    def _leave_for(self, file: File) -> stand_ins.Leave:
        if file.path not in self.report.files:
            self.report.files.append(file.path)
        return partial(self.report.leave, file=file.path)

    def _pack(self, path: str) -> None:
        file = manifest_files.read_file(self._workspace, path, "pack")
        pack, releases = file.read_as(PackFile).pack, []
        with self._reading(file.path):
            read_pack(self._workspace, path)

        def members(listed: list[str]) -> Iterator[str]:
            for each in listed:
                with suppress(ValueError):  # Reading the pack has told of that.
                    yield path_from_root(file.folder, each)

        for member in members(pack.tools):
            with self._reading(member):
                releases.append(self._tool(member))
        for member in members(pack.workflows):
            with self._reading(member):
                releases.append(self._workflow(member, releases))
        for kind, listed in (("automation", pack.automations), ("handover", pack.states)):
            for member in members(listed):
                self.check(kind, member, releases)

    def _tool(self, path: str) -> Frozen:
        file, frozen = manifest_files.read_tool(self._workspace, path)
        return stand_ins.with_any_program(frozen, self._leave_for(file))

    def _workflow(self, path: str, releases: Sequence[Frozen], has_kernel: bool = False) -> Frozen:
        """Raises its errors. `has_kernel` if its action gives the steps an environment."""
        workspace = self._workspace
        file = manifest_files.read_file(workspace, path, "workflow")
        workflow, leave, steps = file.read_as(WorkflowFile).workflow, self._leave_for(file), []
        for index, step in enumerate(workflow.steps):
            self._project(step, file, file.folder, f"workflow.steps.{index}")
            if has_kernel and step.notebook and not step.kernel:
                step = step.model_copy(update={"environment": step.environment or "."})
            with suppress(ValueError):  # Freezing tells of a path that leaves the workspace.
                if step.notebook:
                    step = self._prepared(step, path_from_root(file.folder, step.notebook), leave)
            steps.append(step)
        frozen = manifest_files.freeze(
            workspace, file, workflow.model_copy(update={"steps": steps})
        )
        catalog = _catalog(tools_of(steps), releases)
        frozen = stand_ins.without_unknown_steps(frozen, catalog, leave)
        self.report.add(check_steps(file, frozen, workspace, catalog))
        return frozen

    def _notebook(self, path: str) -> None:
        read_source(self._workspace, path)
        self._prepared(NotebookAction(type="notebook.run", path=path), path, lambda *_: None)

    def _prepared(
        self, part: stand_ins.PartT, notebook: str, leave: stand_ins.Leave
    ) -> stand_ins.PartT:
        """With its stand-ins. Its notebook's code is checked meanwhile, whatever else is wrong."""
        part = stand_ins.without_machine(part, notebook, self._workspace, leave)
        if notebook not in self._parsed:
            self._parsed.add(notebook)
            self.report.add(
                faults_in_code(self._workspace, notebook, getattr(part, "kernel", None))
            )
        return part

    def _automation(self, path: str, releases: Sequence[Frozen]) -> None:
        file, declaration = read_automation(self._workspace, path)
        rule, now_ms = declaration.automation, self._now_ms
        found = read_draft(file.document.value).diagnostics
        # Whether an ended schedule is an error depends on whether the server has it already.
        found += [*faults_in_a_pack(rule, now_ms), *doubts(rule, now_ms)]
        self.report.add(file.placed(found))
        _leave_to_the_server(rule, self._leave_for(file))
        self.report.add(file.placed(self._resolve(rule, file, releases).diagnostics))

    def _resolve(self, rule: Rule, file: File, releases: Sequence[Frozen]) -> Resolution:
        action, workspace, leave = rule.action, self._workspace, self._leave_for(file)
        now_ms, catalog = self._now_ms, _catalog(action.releases(), releases)
        inputs = declared_inputs(rule, now_ms, now_ms, None, fields_of_any_event(rule, now_ms))
        if isinstance(action, NotebookAction | WorkflowAction):
            self._project(action, file, ".", _ACTION)
        if missing := [each for each in action.releases() if each not in catalog.found]:
            leave(*missing[0][:2])
            return Resolution([])
        stand_in: ActionFields
        match action:
            case NotebookAction():
                stand_in = self._prepared(action, action.path, leave)
            case ToolAction():
                leave("folder", action.cwd)
                stand_in = action.model_copy(update={"cwd": str(workspace.root)})
            case WorkflowAction():
                return self._resolve_workflow(action, file, releases, catalog, inputs)
            case PromptAction():
                leave("model", action.model)
                try:
                    usable_prompt(workspace, prompt_path(rule.key))
                except AutomationError as failure:
                    return Resolution([error(failure.code, _ACTION, failure.message)])
                return Resolution([])
            case _:
                stand_in = action
        return resolve(stand_in, Request(workspace, catalog, inputs, rule.key))

    def _resolve_workflow(
        self,
        action: WorkflowAction,
        file: File,
        releases: Sequence[Frozen],
        catalog: Catalog,
        inputs: JsonObject,
    ) -> Resolution:
        path, place = action.workflow.path, f"{_ACTION}.workflow"
        if path and not os.path.exists(self._workspace.root / path):
            message = f"There is no manifest {quoted(path)}. Restore it, or correct the path."
            return Resolution([error("dependency_unavailable", place, message)])
        has_kernel = bool(action.environment)
        frozen = (
            self._workflow(path, releases, has_kernel) if path else catalog.get(*action.releases())
        )
        stand_in = stand_ins.without_machine(action, None, self._workspace, self._leave_for(file))
        # As if it were published, since the server would read the manifest without stand-ins.
        catalog = _catalog(tools_of(frozen.release.workflow.steps), releases)
        catalog.found["workflow", "checked", None] = frozen
        stand_in = stand_in.model_copy(update={"workflow": WorkflowChoice(key="checked")})
        resolution = resolve(stand_in, Request(self._workspace, catalog, inputs))
        # The manifest's own check has given the warnings, each with its line.
        return replace(resolution, diagnostics=errors_in(resolution.diagnostics))

    def _project(
        self, part: NotebookAction | WorkflowAction | Step, file: File, folder: str, place: str
    ) -> None:
        """A file to build an environment from belongs in git. A folder and variables do not."""
        leave, field = self._leave_for(file), "envFile"
        try:
            if part.env_file:
                leave("envFile", path_from_root(folder, part.env_file))
            field, name = "environment", part.environment
            if name and is_outside(name):
                leave("environment", name)
            elif name:
                if is_recipe(path := path_from_root(folder, name)):
                    Recipe(self._workspace.root / path, path).digests()  # Reads all that it needs.
                leave("environment", path)
        except (ValueError, ProjectFault) as fault:
            found = error("dependency_unavailable", f"{place}.{field}", str(fault))
            self.report.add(file.placed([found]))


def _catalog(wanted: list[Wanted], releases: Sequence[Frozen]) -> Catalog:
    """Only a pack says which files a release comes from. Any other is a server's."""
    catalog = Catalog()
    for kind, name, version in wanted:
        fitting = {
            each.release.version: each
            for each in releases
            if (each.release.kind, each.release.name) == (kind, name)
            and version in (None, each.release.version)
        }
        # Of a tool's revisions, the last that is listed is installed last.
        ranked = [replace(each.release, position=n) for n, each in enumerate(fitting.values())]
        if chosen := default_of(ranked):
            catalog.found[kind, name, version] = fitting[chosen.version]
    return catalog


def _leave_to_the_server(rule: Rule, leave: stand_ins.Leave) -> None:
    for notify in rule.notify:
        leave("channel", notify.channel)
    if rule.executor:
        leave("executor", rule.executor)
    if isinstance(trigger := rule.trigger, EventTrigger):
        if trigger.glob:
            leave("watched files", trigger.glob)
        if trigger.event == FINISHED and "key" in trigger.match:
            leave("automation", trigger.match["key"])
