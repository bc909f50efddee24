"""Executes a tool job: one command, with no shell, and limits on its time and its output."""

import json
import os
import signal
import subprocess
import tempfile
import threading
from base64 import b64decode
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

import psutil

from ...exchange import processes
from ...exchange.folder import AttemptFolder
from ...exchange.messages import Job, Result
from ...exchange.outputs import write_output
from ...exchange.values import MAX_DEPTH, depth
from ...worker import endings
from ...worker.limits import Limits
from ...worker.running import Stopper, run_variables
from .job import ToolJob

MAX_BYTES = 1024 * 1024
LOG_TAIL_BYTES = 16 * 1024
POLL_SECONDS = 0.05
DRAIN_SECONDS = 3


class _Tail:
    """Drains a pipe, and keeps its last mebibyte."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.kept, self.total = bytearray(), 0
        self._reader = threading.Thread(target=self._drain, args=[pipe.fileno()], daemon=True)
        self._reader.start()

    def finish(self) -> bytes:
        self._reader.join(DRAIN_SECONDS)
        return bytes(self.kept)

    def _drain(self, descriptor: int) -> None:
        while chunk := os.read(descriptor, 1 << 16):
            self.kept += chunk
            del self.kept[:-MAX_BYTES]
            self.total += len(chunk)


class ToolRun:
    def __init__(self, job: Job, tool: ToolJob, folder: AttemptFolder) -> None:
        self._job, self._tool, self._folder = job, tool, folder
        self._stopper, self._limits = Stopper(job, folder), Limits(job, folder)
        self._speaks_json = tool["protocol"] == "json"

    def execute(self) -> Result:
        if stopped := self._stopper.ending():
            return stopped
        try:
            process = self._start()
        except OSError as error:
            return endings.failure("tool_error", "ToolError", f"it could not be started: {error}")
        self._limits.hold(process.pid)
        assert process.stdout
        output = _Tail(process.stdout)
        log = _Tail(process.stderr) if process.stderr else output
        stopped = self._wait(process, output)
        left_behind = self._end(process, is_running=process.returncode is None)
        result = self._stopper.skipped() or self._ending(stopped, process.returncode, output)
        self._limits.release()
        result |= self._limits.facts
        result["warnings"] = [
            *[f"The tool left {left_behind} processes behind, which were ended."]
            * bool(left_behind),
            *["The tool's log was over 1 MiB; its end was kept."] * (log.total > MAX_BYTES),
        ]
        return self._with_log(result, log.finish())

    def _start(self) -> "subprocess.Popen[bytes]":
        tool, home = self._tool, self._folder.path / "tool"
        home.mkdir()
        for name, frozen in tool["files"].items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(b64decode(frozen["base64"]))
            (home / name).chmod(0o700 if frozen["is_program"] else 0o600)
        request = {
            "protocolVersion": 1,
            "toolId": tool["tool_id"],
            "toolRevision": tool["revision"],
            "action": tool["action"],
            "input": tool["input"],
            "operationId": ":".join(
                str(self._job.get(part))
                for part in ("occurrence_id", "step", "index")
                if part in self._job
            ),
            "attemptId": self._folder.path.name.rpartition("-")[2],
        }
        # A file, not a pipe, so that a tool that never reads it blocks nobody.
        with tempfile.TemporaryFile(dir=self._folder.path) as stdin:
            stdin.write(json.dumps(request).encode() + b"\n")
            stdin.seek(0)
            process = subprocess.Popen(
                ["".join(str(home) if p is None else p for p in word) for word in tool["command"]],
                cwd=tool["cwd"],
                env=os.environ | run_variables(self._job, self._folder),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if self._speaks_json else subprocess.STDOUT,
                **processes.APART,
            )
        with suppress(psutil.Error, OSError):
            known = {"worker": os.getpid(), "kernel": process.pid}
            self._folder.write("processes", {k: processes.identify(v) for k, v in known.items()})
        return process

    def _wait(self, process: "subprocess.Popen[bytes]", output: _Tail) -> Result | None:
        """Until it exits, floods us, or must be stopped. Returns the ending of a stop."""
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
                return None
            if self._speaks_json and output.total > MAX_BYTES:
                return None
            if stopped := self._stopper.ending():
                return stopped

    def _end(self, process: "subprocess.Popen[bytes]", is_running: bool) -> int:
        """Ends everything that the tool started. Returns how much of it outlasted the tool."""
        family = processes.of_attempt(self._folder)
        processes.terminate(family)
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        processes.kill(family + processes.of_attempt(self._folder))
        process.wait()
        return 0 if is_running else len(family)

    def _ending(self, stopped: Result | None, status: int, output: _Tail) -> Result:
        printed = output.finish()
        if self._speaks_json and output.total > MAX_BYTES:
            return self._in_doubt("its reply was over 1 MiB")
        if stopped:
            if stopped["status"] == "cancelled" or self._tool["side_effects"] == "read":
                return stopped
            return self._in_doubt(stopped["error"]["message"].partition(". ")[0].lower())
        was_killed = self._limits.was_passed or status == -getattr(signal, "SIGKILL", 9)
        if was_killed and (why := self._limits.why_killed()):
            return self._in_doubt(f"it {why}") | {"reason": "out_of_memory"}
        if status < 0:
            return self._in_doubt(f"it was killed by signal {-status}")
        if not self._speaks_json:
            if status:
                return endings.failure("tool_error", "ToolError", f"it exited with status {status}")
            return self._success(None)
        return self._read_reply(printed, status)

    def _read_reply(self, printed: bytes, status: int) -> Result:
        reply: Any = None
        with suppress(ValueError, RecursionError):
            parsed = json.loads(printed, parse_constant=lambda _: None, parse_float=_finite)
            reply = parsed if depth(parsed) <= MAX_DEPTH else None
        match reply:
            case {"ok": False, "error": {"code": str(code), "message": str(message)}}:
                return endings.failure("tool_error", code[:200], endings.plain(message))
            case {"ok": True} if status == 0:
                return self._success(reply.get("data"))
        if status:
            return self._in_doubt(f"it exited with status {status}")
        start = printed[:80].decode(errors="replace")
        return self._in_doubt(f'its reply was not one object with "ok", but {start!r}')

    def _success(self, data: Any) -> Result:
        outputs = data if isinstance(data, dict) else {} if data is None else {"value": data}
        summary = f"Ran {self._tool['tool_id']} {self._tool['action']}"
        return {"status": "succeeded", "summary": summary, "outputs": outputs}

    def _in_doubt(self, cause: str) -> Result:
        result = endings.failure("tool_error", "ToolError", cause)
        if self._tool["side_effects"] == "write":
            result["status"] = "outcome_unknown"
            result["summary"] = f"The tool may have acted, but {cause}"
        return result

    def _with_log(self, result: Result, log: bytes) -> Result:
        """A long log is an output file, so that `keep` bounds it."""
        result["logs"] = endings.plain(log[-LOG_TAIL_BYTES:].decode(errors="replace"))
        if len(log) > LOG_TAIL_BYTES:
            path = f"{self._job['output_stem']}.log"
            with suppress(OSError):
                write_output(Path(self._job["root"]), path, log)
                result["files"] = {path: sha256(log).hexdigest()}
                result["format_paths"] = {"log": path}
        return result


def _finite(text: str) -> float | None:
    return number if abs(number := float(text)) != float("inf") else None


def execute(job: Job, action: ToolJob, folder: AttemptFolder) -> Result:
    return ToolRun(job, action, folder).execute()
