"""Windows refuses for as long as a file is open. `make windows` tries it with real files."""

from types import SimpleNamespace

import pytest

from jupyter_automation.exchange import files

REFUSAL = PermissionError(13, "Access is denied")


def tries_until_it_stops(monkeypatch, system, errors):
    """How often the step was tried, and what came of it. Each pause takes a quarter second."""
    clock, tries = [0.0], []
    time = SimpleNamespace(monotonic=lambda: sum(clock), sleep=lambda _: clock.append(0.25))
    monkeypatch.setattr(files, "time", time)
    monkeypatch.setattr(files, "os", SimpleNamespace(name=system))

    def step():
        tries.append(1)
        if len(tries) <= len(errors):
            raise errors[len(tries) - 1]
        return "done"

    try:
        outcome = files.patiently(step)
    except OSError as error:
        outcome = files.why_refused(error)
    return len(tries), outcome


@pytest.mark.parametrize(
    ("system", "errors", "expected"),
    [
        ("nt", [REFUSAL] * 2, (3, "done")),
        ("nt", [REFUSAL] * 100, (6, "another program has it open, or it is read-only")),
        ("nt", [FileNotFoundError(2, "No such file")], (1, "No such file")),
        ("posix", [REFUSAL], (1, "Access is denied")),
    ],
)
def test_only_a_file_that_may_be_in_use_is_waited_for_and_only_for_a_second(
    monkeypatch, system, errors, expected
):
    assert tries_until_it_stops(monkeypatch, system, errors) == expected
