"""Where executed notebooks are kept in the workspace."""

import os
import re
from datetime import datetime
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from .files import patiently, why_refused, write_atomically
from .messages import Job, Result

RUNS = "automations/runs"
SUFFIXES = {"notebook": ".ipynb", "html": ".html", "report": ".report.html", "pdf": ".pdf"}
FOR_READERS = ("report", "pdf")


def file_name_of(key: str) -> str:
    """Readable, safe on any file system, and different for different keys."""
    return f"{slug_of(key)}-{sha256(key.encode()).hexdigest()[:8]}"


def slug_of(text: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", normalize("NFKD", text))
    return re.sub(r"[^a-z0-9]+", "-", unaccented.lower())[:60].strip("-")


def runs_folder(key: str) -> str:
    return f"{RUNS}/{file_name_of(key)}"


def output_stem(
    key: str, slot: datetime, occurrence_id: str, attempt: int, step: str | None = None
) -> str:
    folder = f"{runs_folder(key)}/{step}" if step else runs_folder(key)
    name = f"{slot:%Y-%m-%d_%H%M%S}_{occurrence_id[-8:].lower()}"
    return f"{folder}/{name}{f'_attempt{attempt}' if attempt > 1 else ''}"


def output_dir(job: Job) -> str:
    """Where the run's own code saves files."""
    return job.get("output_dir") or f"{job['output_stem']}_files"


def write_output(root: Path, path: str, content: bytes, *, durable: bool = False) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    hide_from_git(root)
    write_atomically(root / path, content, durable=durable)


def hide_from_git(root: Path) -> None:
    ignore = root / RUNS / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:  # A full disk may have left it empty.
        write_atomically(ignore, b"*\n")


def publish_latest(job: Job, contents: dict[str, bytes], *, is_success: bool = False) -> list[str]:
    """Returns a warning for each that stays as it was. The run has its own files all the same.

    Copies, not links: Jupyter saves in place, which would change the original too.
    """
    root, stem = Path(job["root"]), job["output_stem"]
    if job.get("leaves_latest") or (job.get("is_backfill") and _has_later_slot(root / stem)):
        return []
    warnings = []
    for kind, suffix in SUFFIXES.items():
        latest = str(PurePosixPath(stem).with_name(f"latest{suffix}"))
        if kind in FOR_READERS and not is_success:
            continue
        try:
            if kind in contents:
                write_output(root, latest, contents[kind])
            else:
                patiently(partial((root / latest).unlink, missing_ok=True))
        except OSError as error:
            warnings.append(
                f"{latest} could not be {'replaced' if kind in contents else 'deleted'}, so it is "
                f"not from this run: {why_refused(error)}. The next run will try again."
            )
    return warnings


def publish_checked(job: Job, result: Result) -> list[str]:
    """What the worker held back from readers, since a check could still have failed the run."""
    if job.get("awaits_checks") and "output_path" in result:
        paths = {"notebook": result["output_path"], **result.get("format_paths", {})}
        contents = {kind: Path(job["root"], path).read_bytes() for kind, path in paths.items()}
        return publish_latest(job, contents, is_success=True)
    return []


def _has_later_slot(stem: Path) -> bool:
    """Outputs' names start with their slots, in a form that sorts."""
    slot = stem.name[: len("2027-01-31_073000")]
    names = os.listdir(stem.parent)
    return any(name[:1].isdigit() and name[: len(slot)] > slot for name in names)
