"""Writes what readers see of a message: its subject, its text, and the names of its files."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from ...model import globs
from ...model.declaration import Rule
from ...model.fields import NotifyEvent
from ...model.json_values import JsonObject, compact
from ...model.notify import OWN_FILES, Notify
from ...model.references import Absent, fill_text, look_up, parts_of
from ...store.occurrences import OccurrenceRow
from ...store.outbox import Letter
from ...timing.slots import local_time

MAX_FILES = 50
MAX_VALUES = 20
_HEADLINES = {
    "failed": "failed",
    "succeeded": "succeeded",
    "recovered": "has recovered",
    "missed": "missed a run",
    "blocked": "is blocked",
    "late": "is late",
    "check_failed": "failed a check",
}
_ENDINGS = {"notebook": ".ipynb", "html": " with code.html", "report": ".html", "pdf": ".pdf"}


@dataclass
class News:
    """What a message is about."""

    rule: Rule
    event: NotifyEvent
    slot: datetime
    lines: list[str] = field(default_factory=list)
    status: str | None = None
    run: JsonObject = field(default_factory=dict)  # An attempt's report and detail.

    @classmethod
    def of(
        cls, rule: Rule, event: NotifyEvent, occurrence: OccurrenceRow, detail: JsonObject
    ) -> "News":
        slot = local_time(occurrence.scheduled_at_ms, rule.timezone)
        lines = [
            f"Scheduled for: {slot:%Y-%m-%d %H:%M} {rule.timezone}",
            f"Occurrence: {occurrence.occurrence_id} ({occurrence.status})",
            "",
            occurrence.summary,
        ]
        return cls(rule, event, slot, lines, occurrence.status, occurrence.read_report() | detail)

    @property
    def is_good(self) -> bool:
        return self.event in ("succeeded", "recovered")


def title_of(rule: Rule) -> str:
    return rule.title or PurePosixPath(getattr(rule.action, "path", "")).stem or rule.key


def write(notify: Notify, news: News, remarks: str) -> tuple[str, str, Letter]:
    """With a report as its body, the text is for channels that take no HTML."""
    rule, run, day = news.rule, news.run, news.slot
    letter = Letter(to=notify.to or [], title=title_of(rule), date=f"{day:%Y-%m-%d}")
    recorded = list(run.get("outputs", {}).items())[:MAX_VALUES]
    values = "\n".join(f"{name}: {_shown(value)}" for name, value in recorded)
    if notify.body and news.is_good:
        subject = f"{letter.title}, {day.day} {day:%B %Y}"
        failed = [each["message"] for each in run.get("checks", []) if each["passed"] is False]
        letter.notes += [f"A check failed: {each}" for each in failed]
        paragraphs = [run.get("news", ""), values]
        letter.report = run.get("output_path")
        letter.warning_count = len(run.get("warnings", []))
        if not letter.report:
            letter.notes.append("The run made no notebook, so there is no report.")
    else:
        subject = f"{rule.title or rule.key} {_HEADLINES[news.event]}"
        paragraphs = ["\n".join([f"Automation: {rule.key}", *news.lines]), remarks, values]
    if notify.subject:
        subject = _subject(notify, news, letter)
    if news.is_good or news.event == "failed" or run.get("output_path"):
        _attach(notify.files, run, letter)
    subject = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", subject).split())
    subject = subject if len(subject) <= 240 else f"{subject[:239]}…"
    return subject, "\n\n".join(filter(None, paragraphs)) or subject, letter


def file_name(letter: Letter, ending: str) -> str:
    """Safe in a header and on any disk, whatever the title holds."""
    name = f"{letter.title[:80]} {letter.date}{ending}"
    return " ".join(re.sub(r'[\x00-\x1f\x7f\\/:*?"<>|]', " ", name).split()).lstrip(". ")


def _subject(notify: Notify, news: News, letter: Letter) -> str:
    status = news.status if news.is_good or news.event == "failed" else news.event
    scope = {"title": letter.title, "status": status, "scheduledDate": letter.date}
    scope |= {name: news.run.get(name, {}) for name in ("inputs", "outputs")}

    def value_of(reference: str) -> str:
        group, *path = parts_of(reference) or [""]
        outputs, whole_name = news.run.get("outputs", {}), ".".join(path)
        if group == "outputs" and whole_name in outputs:  # A workflow's are named STEP.NAME.
            return _shown(outputs[whole_name])
        try:
            return _shown(look_up(reference, scope))
        except Absent:
            if news.is_good:
                letter.notes.append(f"The subject lacks {whole_name}, which the run did not give.")
            return "?"

    template = notify.subject or ""
    subject = fill_text(template, value_of)
    # Or a failure would read as the usual report.
    is_misleading = not news.is_good and len(notify.when) > 1 and "${status}" not in template
    return f"{news.event.capitalize().replace('_', ' ')}: {subject}" if is_misleading else subject


def _shown(value: Any) -> str:
    text = f"{value:.12g}" if isinstance(value, float) else value
    text = text if isinstance(text, str) else compact(value)
    return text if len(text) <= 200 else f"{text[:199]}…"


def _attach(wanted: list[str], run: JsonObject, letter: Letter) -> None:
    made = {"notebook": run.get("output_path"), **run.get("format_paths", {})}
    found: list[tuple[str, str]] = []
    for each in wanted:
        if each == "pdf" and "pdf" not in made and "report" in made:
            letter.notes.append("No PDF could be made, so the report is attached as HTML.")
            each = "report"
        if each in OWN_FILES:
            files = [(_ENDINGS[each], path)] if (path := made.get(each)) else []
        else:
            saved = run.get("saved_files", [])
            files = [
                (f" {f['name']}", f["path"]) for f in saved if _fits(each, f["name"], f["path"])
            ]
        if not files:
            letter.notes.append(f"The run made no {each}, so none is attached.")
        found += files
    found = list(dict.fromkeys(found))
    if (more := len(found) - MAX_FILES) > 0:
        letter.notes.append(f"Only {MAX_FILES} files are attached. {more} more are not.")
    for number, (ending, path) in enumerate(found[:MAX_FILES], 1):
        is_taken = (name := file_name(letter, ending)) in letter.files
        letter.files[file_name(letter, f" ({number}){ending}") if is_taken else name] = path


def _fits(glob: str, name: str, path: str) -> bool:
    """In a workflow, a name starts with its step, which the glob may leave out."""
    names = (name, path.partition("_files/")[2])
    return any(each == glob or globs.covers(glob, each) for each in names)
