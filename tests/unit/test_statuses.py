import re
from pathlib import Path

import pytest

import jupyter_automation
from jupyter_automation.engine.runs.statuses import move
from jupyter_automation.store.attempts import AttemptRow


@pytest.mark.parametrize("ending", ["succeeded", "failed", "cancelled", "outcome_unknown"])
@pytest.mark.parametrize("then", ["queued", "running", "succeeded", "failed"])
def test_an_attempt_ends_for_good(ending, then):
    attempt = AttemptRow("id.1", "id", "job", 1, 0)
    move(attempt, "running", "Running")
    move(attempt, ending, "Ended")
    with pytest.raises(RuntimeError, match=f"from {ending} to {then}"):
        move(attempt, then, "Again")
    assert (attempt.status, attempt.summary) == (ending, "Ended")


def test_only_the_table_of_transitions_changes_the_status_of_a_run():
    package = Path(jupyter_automation.__file__).parent
    assigns = re.compile(r"\.status\b(, [\w.]+)* = |SET status\b|update\(status=")
    found = {
        path.relative_to(package).as_posix()
        for folder in ("engine", "service", "store")
        for path in (package / folder).rglob("*.py")
        if assigns.search(path.read_text(encoding="utf-8"))
    }
    others = ("notifications", "outbox", "automations", "health", "library", "releases")
    assert {name for name in found if not any(word in name for word in others)} == {
        "engine/runs/statuses.py"
    }
