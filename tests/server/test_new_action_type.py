"""The steps of CONTRIBUTING.md, followed in a copy of the package."""

import re
import shutil
from pathlib import Path

import jupyter_automation
from tests.support.notebooks import cron, declaration
from tests.support.rig import DAY, START
from tests.support.server import eventually

GUIDE = Path(__file__).parents[2] / "CONTRIBUTING.md"


def test_an_action_type_is_one_folder_and_one_line(make_server, tmp_path):
    package = tmp_path / "copy" / "jupyter_automation"
    shutil.copytree(Path(jupyter_automation.__file__).parent, package)
    guide = GUIDE.read_text(encoding="utf-8")
    (package / "actions" / "backup").mkdir()
    for name, source in re.findall(r"(?ms)^```python\n# (actions/backup/\S+)\n(.*?)^```", guide):
        (package / name).write_text(source)
    (line,) = re.findall(r"(?m)^```text\n(.*\n)```", guide)
    types = package / "action_types.py"
    types.write_text(types.read_text().replace("FOLDERS = {\n", "FOLDERS = {\n" + line))

    server = make_server(env={"PYTHONPATH": str(package.parent)})
    server.set_clock(START)
    server.start()
    fields = {"trigger": cron("0 7 * * *"), "type": "file.backup", "path": "sales.csv"}
    assert "sales.csv has gone" in server.request("apply", definition=declaration(**fields)).text
    (server.root / "sales.csv").write_text("total\n1\n")
    server.apply(**fields)
    server.set_clock(START + DAY)
    server.call("due")
    occurrence = server.ended(eventually(server.history)[0])
    assert (occurrence["status"], occurrence["target"]["type"]) == ("succeeded", "file")
    assert Path(occurrence["outputs"]["copy"]) == server.root / "sales.csv.2027-01-05"
    assert (server.root / "sales.csv.2027-01-05").read_text() == "total\n1\n"

    (server.root / "sales.csv").unlink()
    assert server.call("get", key="job")["effectiveStatus"] == "dependency_blocked"
