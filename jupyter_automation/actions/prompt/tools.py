"""The tools that a declaration gives its model."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from pydantic_ai import RunContext, Tool

from ...agent.tool import AgentTool, generate_ulid
from ...exchange.messages import Job
from ...exchange.threads import in_own_thread
from ...worker.redaction import Redactor
from .file_tools import Files
from .job import PromptJob
from .python import Python


async def tools_for(
    job: Job, prompt: PromptJob, python: Python | None, warnings: list[str]
) -> list[Tool[Any]]:
    redact, tools = Redactor(prompt["secret_variables"]), list[Tool[Any]]()
    server = AgentTool(root=job["root"], occurrence_id=job["occurrence_id"])
    if "read_files" in prompt["tools"]:
        files = Files(job["root"])
        tools += [Tool(_offered(each, redact)) for each in (files.list_files, files.read_file)]
    if "read_history" in prompt["tools"]:
        tools.append(Tool(_offered(server.read_history, redact)))
    if "jupyter_automation" in prompt["tools"]:
        if definition := await in_own_thread(server.definition):
            tools += [_agent_tool(server, definition, redact), Tool(generate_ulid)]
        else:
            warnings.append(
                "The server has the agent tool turned off, so the model was without it."
            )
    return tools + ([_python_tool(python)] if python else [])


def _offered(function: Callable[..., Any], redact: Redactor) -> Callable[..., Any]:
    @wraps(function)
    async def call(**arguments: Any) -> str:
        answer = redact(await in_own_thread(lambda: function(**arguments)))
        text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        return text.encode(errors="replace").decode()

    return call


def _agent_tool(server: AgentTool, definition: dict[str, Any], redact: Redactor) -> Tool[Any]:
    return Tool.from_schema(
        _offered(lambda **arguments: server.call(arguments), redact),
        name=definition["name"],
        description=definition["description"],
        json_schema=definition["inputSchema"],
        sequential=True,
    )


def _python_tool(python: Python) -> Tool[Any]:
    async def run_python(context: RunContext[Any], code: str) -> str:
        """Run Python in the workspace's root, and get its output. Variables persist.

        Args:
            code: The code of one notebook cell.
        """
        return await python.run(context.tool_call_id or "", code)

    return Tool(run_python, sequential=True)
