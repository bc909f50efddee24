"""Resolves a `prompt.run` action: its text, its model, and the kernel that it may use."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from functools import lru_cache
from pathlib import Path

from ...model.diagnostics import Diagnostic, error, errors_in, warning
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...model.references import is_later
from ..notebook.kernels import find_kernel
from ..resolution import Request, Resolution
from ..workspace import Workspace
from .fields import Conversing, PromptTarget, prompt_path
from .job import PromptJob
from .source import Prompt, read_prompt

PROBE_SECONDS = 120
_SECRET_NAME = re.compile(r"API_?KEY|ACCESS_KEY|SECRET|PASSWORD|(^|_)TOKEN(_|$)", re.IGNORECASE)


def resolve(action: Conversing, request: Request, frozen: Prompt | None = None) -> Resolution:
    workspace, inputs, path = request.workspace, request.inputs, prompt_path(request.key)
    said = request.message
    source = frozen or (Prompt(path, said["message"], said.get("history")) if said else path)
    environment = workspace.environment()
    found, kernel = _check_model(action, environment), None
    try:
        if "run_python" in action.tools:
            kernel = find_kernel(workspace, "python3", {})
    except AutomationError as failure:
        found.append(error(failure.code, "automation.action.tools", failure.message))
    try:
        prompt = usable_prompt(workspace, source)
    except AutomationError as failure:
        return Resolution([*found, error(failure.code, "automation.action", failure.message)])
    target = PromptTarget(model=action.model, path=prompt.path, hash=prompt.hash)
    if errors_in(found) or is_later(inputs):
        return Resolution(found, target)
    job: PromptJob = {
        "type": "prompt.run",
        "path": prompt.path,
        "text": prompt.text,
        "history": prompt.history,
        "inputs": inputs,
        "model": action.model,
        "thinking_level": action.thinking_level,
        "tools": list(action.tools),
        "max_requests": action.limits.requests,
        "max_tokens": action.limits.tokens,
        "kernel": kernel,
        "formats": list(action.formats),
        "secret_variables": [name for name in environment if _SECRET_NAME.search(name)],
        "known": {
            "prompt": prompt.text,
            "snapshot": {"settings": {"model": action.model}, "texts": {"prompt": prompt.text}},
        },
    }
    return Resolution(found, target, [job], place=workspace.root / prompt.path)


def usable_prompt(workspace: Workspace, source: Prompt | str) -> Prompt:
    prompt = read_prompt(workspace, source) if isinstance(source, str) else source
    if prompt is None:
        raise AutomationError(
            "dependency_unavailable",
            f"There is no prompt file {quoted(source)}. Create it, or give its text as prompt.",
        )
    if not prompt.text.strip():
        raise AutomationError(
            "dependency_unavailable",
            f"The prompt {quoted(prompt.path)} is empty. Write what the model should do.",
        )
    return prompt


def _check_model(action: Conversing, environment: dict[str, str]) -> list[Diagnostic]:
    try:
        installed = os.stat(sysconfig.get_path("purelib")).st_mtime_ns
        facts = _probe(action.model, frozenset(environment.items()), installed)
    except (OSError, ValueError, LookupError, subprocess.SubprocessError):
        message = "The model could not be checked. Run the automation once to try it."
        return [warning("preflight_failed", "automation.action.model", message)]
    if "problem" in facts:
        return [error("dependency_unavailable", "automation.action.model", facts["problem"])]
    if action.thinking_level and not facts["thinks"]:
        message = (
            f"{quoted(action.model)} is not known to take a thinking level, so none is sent. "
            "Remove this field, or choose another model."
        )
        return [warning("thinking_ignored", "automation.action.thinkingLevel", message)]
    return []


@lru_cache(maxsize=64)
def _probe(model: str, environment: frozenset[tuple[str, str]], installed: int) -> JsonObject:
    """`installed` changes when pip does something, so that a new package needs no restart."""
    printed = subprocess.run(
        [sys.executable, "-P", str(Path(__file__).with_name("model_probe.py")), model],
        env=dict(environment),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=PROBE_SECONDS,
        check=True,
    ).stdout
    return dict(json.loads(printed.splitlines()[-1]))
