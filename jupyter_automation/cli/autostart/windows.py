"""Windows: a scheduled task, and the script that it starts.

A task can set no variables, keeps no log, and expands %NAME% in its arguments. The script has
none of these limits.
"""

import getpass
import os
import re
from pathlib import Path
from xml.sax.saxutils import escape

import click
from jupyter_core.paths import jupyter_config_dir

from .manager import Manager, create_private, failure_of, run
from .service import Service

_SCRIPT = """\
import os
import runpy
import sys

sys.stdout = sys.stderr = open({log!r}, "a", buffering=1, encoding="utf-8")
os.environ.update({environment!r})
sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
sys.argv = {arguments!r}
runpy.run_module(sys.argv[0], run_name="__main__")
"""

_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <LogonTrigger>
      <UserId>{user}</UserId>
    </LogonTrigger>
    <!-- This starts a server that has crashed. While one is running, it is ignored. -->
    <TimeTrigger>
      <Repetition>
        <Interval>PT1M</Interval>
      </Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Owner">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <!-- By default, a task stops on battery or after 72 hours, and has a low priority. -->
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>"{python}"</Command>
      <Arguments>-P "{script}"</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class TaskScheduler(Manager):
    requirement = "Windows' Task Scheduler"

    def probe(self) -> tuple[str, ...]:
        return "schtasks", "/Query"

    @property
    def paths(self) -> list[Path]:
        return [self._file(".pyw"), self._file(".xml")]

    def _file(self, suffix: str) -> Path:
        return Path(jupyter_config_dir(), "automation", self.name + suffix).absolute()

    def texts(self, service: Service) -> list[str]:
        python, script = Path(service.command[0]), self._file(".pyw")
        if (windowless := python.with_name("pythonw.exe")).exists():
            python = windowless
        for path in (python, script):
            for name in re.findall(r"(?=%([^%]+)%)", str(path)):
                if name in os.environ:
                    raise click.UsageError(f"A task would expand %{name}% in {path}. Rename it.")
        user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
        return [
            _SCRIPT.format(
                log=str(self._file(".log")),
                environment=service.environment,
                arguments=service.command[service.command.index("-m") + 1 :],
            ),
            _TASK.format(user=escape(user), python=escape(str(python)), script=escape(str(script))),
        ]

    def encode(self, path: Path, text: str) -> bytes:
        return text.encode("utf-16" if path.suffix == ".xml" else "utf-8")

    def start(self) -> None:
        self._end()
        create_private(self._file(".log"))  # Jupyter logs its token.
        run("schtasks", "/Create", "/TN", self.name, "/XML", str(self._file(".xml")), "/F")
        run("schtasks", "/Run", "/TN", self.name)

    def stop(self) -> None:
        if self._end():
            run("schtasks", "/Delete", "/TN", self.name, "/F")

    def _end(self) -> bool:
        """Returns whether there is such a task."""
        if failure_of("schtasks", "/Query", "/TN", self.name):
            return False
        run("schtasks", "/End", "/TN", self.name)
        return True

    def advice(self) -> str:
        return f"It runs while you are logged in. Its log is {self._file('.log')}"
