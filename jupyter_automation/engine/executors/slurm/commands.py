"""Slurm's commands. Each gets a list of words, and no shell ever reads one."""

import asyncio
import math
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....exchange.folder import AttemptFolder
from .options import minutes_of

ANSWER_SECONDS = 90
_SCRIPT = '#!/bin/sh\nexec "$@"\n'
# Slurm hands every SLURM_ variable to the job, also those of a job that this server runs in.
# The others would filter what we are shown, or make `sbatch` wait or submit many.
_DROPPED = re.compile(
    r"SLURM_(?!(CONF|CONF_SERVER|JWT)$)|SQUEUE_|SCANCEL_|SINFO_|SBATCH_(WAIT|ARRAY_INX|CLUSTERS)$"
)
# Whole phrases, since a refusal may quote a partition that is called `standby`.
_NO_ANSWER = re.compile(
    "Unable to contact slurm controller|Socket timed out|Zero Bytes were transmitted"
    "|Connection (refused|reset|timed out)|Communication connection failure"
    "|Message (send|receive) failure|Controller is in standby mode|Munge (en|de)code failed"
    "|Protocol authentication error|temporarily (unable to accept|unavailable)"
    "|Could not establish a configuration source|Unable to process configuration file"
)


class Unreachable(Exception):
    """Slurm gave no answer, so what it was asked may or may not have been done."""


class Refused(Exception):
    """With Slurm's own words."""


class SlurmJob(NamedTuple):
    job_id: str
    state: str
    time_limit: str
    node: str
    name: str
    reason: str
    folder: str


async def submit(folder: AttemptFolder, name: str, options: list[str], command: list[str]) -> str:
    """The job gets the user's login environment on the node, and nothing of this server's."""
    script = folder.path / "job.sh"
    await asyncio.to_thread(script.write_text, _SCRIPT)
    said = await _run(
        "sbatch",
        *options,
        *("--parsable", "--no-requeue", "--export=NONE", "--open-mode=append"),
        *(f"--job-name={name}", f"--chdir={folder.path}", f"--output={_literal(folder.log_path)}"),
        *(str(script), *command),
    )
    if not (ids := re.findall(r"(?m)^(\d+)(?:;.*)?$", said)):  # A site's wrapper may say more.
        raise Unreachable(f"sbatch named no job, but said {said[:200]!r}")
    return str(ids[-1])


def _literal(path: Path) -> str:
    """Slurm reads `%j` and the like in a file's name, unless that has a backslash."""
    text = str(path)
    return text.replace("\\", "\\\\") if "\\" in text else text.replace("%", "%%")


async def jobs() -> list[SlurmJob]:
    """All of this user's, with those that ended in the last minutes."""
    options = "--noheader", "--all", "--states=all", f"--user={os.getuid()}"
    said = await _run("squeue", *options, "--format=%i|%T|%l|%N|%j|%r|%Z")
    lines = (line.split("|", 6) for line in said.splitlines())
    return [SlurmJob(*fields) for fields in lines if len(fields) == 7]


async def most_minutes(partitions: list[str]) -> float:
    """The longest job that those partitions, or else the default one, all take."""
    said = await _run("sinfo", "--noheader", "--all", "--format=%P|%l")
    limits = [
        minutes_of(limit)
        for name, _, limit in (line.partition("|") for line in said.splitlines())
        if name.rstrip("*") in partitions or (name.endswith("*") and not partitions)
    ]
    return min(limits, default=math.inf)


async def cancel(name: str) -> None:
    """By name, which is ours alone and is known before the id is."""
    await _run("scancel", f"--user={os.getuid()}", f"--name={name}")


async def _run(*words: str) -> str:
    try:
        process = await asyncio.create_subprocess_exec(
            *words,
            env={name: value for name, value in os.environ.items() if not _DROPPED.match(name)},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise Unreachable(f"there is no {words[0]} on the server's PATH") from None
    except (OSError, NotImplementedError) as error:
        raise Unreachable(f"{words[0]} cannot be run: {error!r}") from None
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            output, errors = await process.communicate()
    except TimeoutError:
        raise Unreachable(f"{words[0]} gave no answer in {ANSWER_SECONDS} s") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if not process.returncode:
        return os.fsdecode(output)
    lines = (
        re.sub(r"^\w+: (error: )?", "", each)
        for each in errors.decode(errors="replace").splitlines()
    )
    said = "; ".join(filter(None, (each.strip(" .") for each in lines)))[:1000]
    is_silence = process.returncode < 0 or _NO_ANSWER.search(said)
    raise (Unreachable if is_silence else Refused)(
        said or f"{words[0]} ended with {process.returncode}"
    )
