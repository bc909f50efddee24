"""What went wrong in one cell, in the order in which it happened, and what that means."""

import math
import re
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from ..exchange.messages import Result
from . import endings

NOTE = "automation_note"  # The type of the messages that our hooks send.
MAX_FAULTS = 100
MAX_WARNINGS = 10
MAX_TRACEBACK_CHARACTERS = 16_000
_NO_INPUT = "the notebook asked for input, and nobody is there to answer. Use a parameter."
_RESTART = "it restarted the kernel, which a run cannot do. Install packages beforehand."
_EXIT_ADVICE = re.compile(r"(?m)^.*UserWarning: To exit: use 'exit'.*\n(  warn\(.*\n)?")
_BASH_EXIT = re.compile(r"(?:exit\n)?(?:\[status (\d+)\])?Restarting Bash\n?\Z")
_SCRIPT_STATUS = re.compile(r"returned non-zero exit status (\d+)\.\Z")


@dataclass
class _Fault:
    kind: Literal["error", "warning", "restart"]
    name: str
    message: str
    traceback: list[str] = field(default_factory=list)
    at: float = math.inf
    is_output: bool = False

    @property
    def is_clean_exit(self) -> bool:
        return self.name == "SystemExit" and self.message in ("", "0", "None", "False")


class CellReport:
    def __init__(self, cell: dict[str, Any]) -> None:
        self._cell = cell
        self._faults: list[_Fault] = []
        self._captured = ""
        self.was_cut = False
        self.command: str | None = None  # The shell command that is running.
        self.heard_at = time.monotonic()
        self._is_owed_reply, self._waits = False, 0

    def hear(self, message: dict[str, Any], is_in_widget: bool) -> None:
        self.heard_at = time.monotonic()
        content, sent = message["content"], message["header"].get("date")
        at = sent.timestamp() if isinstance(sent, datetime) else math.inf
        match message["msg_type"], content:
            case "status", {"execution_state": "idle"}:
                self._is_owed_reply = True
            case "stream", {"text": str(text)} if text.startswith("Couldn't find program: "):
                if self._is_cell_magic:  # IPython only says so, and goes on.
                    self.warn("ShellError", text.strip(), at)
            case ("error", _) | ("automation_note", {"ename": _}):
                fault = self._error(content)
                fault.at, fault.is_output = at, message["msg_type"] == "error" and not is_in_widget
                place = content.get("place") or "a widget" * is_in_widget
                if place and fault.name != "SystemExit":
                    fault.kind, fault.message = "warning", f"{fault.message} (in {place})"
                self._add(fault)
            case "automation_note", {"restart": True}:
                self._add(_Fault("restart", "KernelRestarted", _RESTART, at=at))
            case "automation_note", {"started": command}:
                self.command = command
            case "automation_note", {"ended": command, "status": status, "captured": captured}:
                self.command, self._captured = None, captured
                if status:
                    self.warn("ShellError", f"`{command[:200]}` {_how_it_ended(status)}", at)

    def hear_reply(self, reply: dict[str, Any]) -> None:
        self._is_owed_reply = False
        if reply.get("status") != "ok":
            self._add(self._error({"ename": "Aborted"} | reply))
        elif any(each.get("source") == "ask_exit" for each in reply.get("payload") or []):
            self._add(_Fault("error", "SystemExit", "0"))

    def notice_exit_of_bash(self) -> None:
        """Its kernel starts another Bash, and calls the cell a success."""
        last = (self._cell.get("outputs") or [{}])[-1]
        if found := _BASH_EXIT.search(last.get("text", "")):
            last["text"] = last["text"][: found.start()]
            status = f"status {found[1]}" if found[1] else "an unknown status"
            is_clean = found[1] == "0"
            self._add(_Fault("error", "SystemExit", "0") if is_clean else self._shell_error(status))

    def warn(self, name: str, message: str, at: float = math.inf) -> None:
        self._add(_Fault("warning", name, message, at=at))

    def ending(self, number: int | None, is_strict: bool, until: float = math.inf) -> Result | None:
        """By the first fault that ends the run, if there is one by the time `until`."""
        is_expected = "raises-exception" in self._cell.get("metadata", {}).get("tags", [])
        for fault in self._faults:
            is_fatal = not is_expected and (is_strict or not self._is_warning(fault))
            if fault.at <= until and (is_fatal or fault.kind == "restart"):
                return self._ending_by(fault, number)
        return None

    def warnings(self, number: int | None) -> list[str]:
        place = f"Cell {number}" if number else "The cell of inputs"
        faults = filter(self._is_warning, self._faults)
        found = list(dict.fromkeys(f"{place}: {each.name}: {each.message}" for each in faults))
        more = [f"{place} has more warnings than these."] * (len(found) > MAX_WARNINGS)
        return found[:MAX_WARNINGS] + more

    def printed(self) -> str:
        """The end of what the cell printed, or of what `%%capture` took from its last command."""
        texts = [each["text"] for each in self._cell.get("outputs", [])[-5:] if "text" in each]
        return endings.plain(("".join(texts) or self._captured)[-MAX_TRACEBACK_CHARACTERS:])

    def hide_exit(self) -> None:
        """IPython shows one as an error, with advice."""
        outputs = self._cell.get("outputs", [])
        for output in outputs:
            if "text" in output:
                output["text"] = _EXIT_ADVICE.sub("", output["text"])
        outputs[:] = [o for o in outputs if o.get("ename") != "SystemExit" and o.get("text") != ""]

    def count_wait_for_reply(self) -> int:
        """How many calls have found the kernel done with the cell, and silent on how that went."""
        self._waits = self._waits + 1 if self._is_owed_reply else 0
        return self._waits

    @property
    def _is_cell_magic(self) -> bool:
        return str(self._cell["source"]).lstrip().startswith("%%")

    def _add(self, fault: _Fault) -> None:
        """In a flood, the last place is kept for the newest error."""
        if len(self._faults) < MAX_FAULTS:
            self._faults.append(fault)
        elif fault.kind != "warning":
            self._faults[MAX_FAULTS:] = [fault]

    def _is_warning(self, fault: _Fault) -> bool:
        """So is an error that the cell showed and then cleared."""
        if fault.is_output and fault.name != "SystemExit" and not self.was_cut:
            return all(each["output_type"] != "error" for each in self._cell["outputs"])
        return fault.kind == "warning"

    def _error(self, content: dict[str, Any]) -> _Fault:
        name, message = content.get("ename") or "", str(content.get("evalue") or "")
        if not name and message.isdigit():  # As bash_kernel tells it.
            return self._shell_error(f"status {message}")
        script = name == "CalledProcessError" and self._is_cell_magic
        if script and message.startswith("Command 'b") and (end := _SCRIPT_STATUS.search(message)):
            return self._shell_error(f"status {end[1]}", name)  # Its message is the whole cell.
        if name == "StdinNotImplementedError":
            message = _NO_INPUT
        name, message = endings.plain(name or "Error"), endings.plain(message).strip()
        return _Fault("error", name, message, content.get("traceback") or [])

    def _shell_error(self, status: str, name: str = "ShellError") -> _Fault:
        printed = self.printed().strip()
        last_line = printed.rpartition("\n")[2]
        return _Fault("error", name, f"exited with {status}: {last_line}".strip(": "), [printed])

    def _ending_by(self, fault: _Fault, number: int | None) -> Result:
        if fault.is_clean_exit or fault.kind == "restart":
            self.hide_exit()
        if fault.is_clean_exit:
            return endings.exited(number)
        reason = "kernel_died" if fault.kind == "restart" else "cell_error"
        result = endings.failure(reason, fault.name, fault.message, number)
        text = endings.plain("\n".join(map(str, fault.traceback))) or self.printed()
        result["traceback"] = text[-MAX_TRACEBACK_CHARACTERS:]
        return result


def _how_it_ended(status: int) -> str:
    return f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
