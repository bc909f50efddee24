"""Asks a user's repository, and fetches into it, through the git program.

Only objects and refs of our own are ever written there.
"""

import os
import re
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .programs import ProjectFault, in_one_line, run

ASK_SECONDS = 10
FETCH_SECONDS = 120
MAX_REFS = 50
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
_NO_PROMPTS |= {"SSH_ASKPASS_REQUIRE": "never"}
# A server that was started from a hook or an alias has these, for some other repository.
_NOT_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}
_SETTINGS = [f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "gc.auto=0"]
_SETTINGS += ["maintenance.auto=false"]


class FetchFailed(ProjectFault):
    pass


class _Fetches:
    """Of one repository."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.last: dict[str, tuple[float, str | None]] = {}  # By ref: its start, and its fault.


_fetches = defaultdict[Path, _Fetches](_Fetches)


def top_of(path: Path) -> Path | None:
    return next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), None)


@dataclass(frozen=True)
class Repository:
    top: Path
    environment: Mapping[str, str]

    def git(
        self, *words: str, seconds: float = ASK_SECONDS, **variables: str
    ) -> "subprocess.CompletedProcess[str]":
        env = {k: v for k, v in self.environment.items() if k not in _NOT_INHERITED} | _NO_PROMPTS
        settings = [word for each in _SETTINGS for word in ("-c", each)]
        command = ["git", "--no-optional-locks", "--literal-pathspecs", *settings, *words]
        return run(command, self.top, env | variables, seconds)

    def ask(self, *words: str, seconds: float = ASK_SECONDS, **variables: str) -> str:
        if (done := self.git(*words, seconds=seconds, **variables)).returncode:
            raise self._fault(done)
        return done.stdout.removesuffix("\n")

    def _fault(self, done: "subprocess.CompletedProcess[str]") -> ProjectFault:
        remedy = "Install git." if done.returncode == 127 else f"Try git in {self.top}."
        return ProjectFault(f"git failed: {_complaint(done)}. {remedy}")

    def commit_of(self, ref: str) -> str | None:
        done = self.git("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}")
        if done.returncode not in (0, 1):
            raise self._fault(done)
        return done.stdout.strip() or None

    def as_last_fetched(self, ref: str) -> str | None:
        """A commit's own name means the same everywhere."""
        if _is_commit(ref) and (commit := self.commit_of(ref)) and commit.startswith(ref):
            return commit
        return self.commit_of(_our_name_for(ref))

    def fetch(self, ref: str, unless_since: float) -> None:
        """A fetch that began since that moment, on the monotonic clock, answers for this one."""
        if _is_commit(ref) and (self.commit_of(ref) or "").startswith(ref):
            return
        fetches = _fetches[self.top]
        with fetches.lock:
            if ref not in fetches.last or fetches.last[ref][0] < unless_since:
                fetches.last[ref] = time.monotonic(), self._fetch(ref)
            if fault := fetches.last[ref][1]:
                raise FetchFailed(fault)

    def _fetch(self, ref: str) -> str | None:
        remotes = self.ask("remote").split()
        remote, _, theirs = ref.partition("/")
        if remote not in remotes or not theirs:
            tracked = self.git("config", f"branch.{ref}.remote").stdout.strip()
            choices = [each for each in (tracked, "origin", *remotes) if each in remotes]
            if not choices:
                return f"{self.top} has no remote to fetch {ref} from. Add one, or remove fetch."
            remote, theirs = choices[0], ref
        # An empty refmap keeps git from moving the user's remote-tracking branch as well.
        options = "--quiet", "--refmap=", "--no-tags", "--no-write-fetch-head", "--no-prune"
        wanted = "--no-recurse-submodules", "--", remote, f"+{theirs}:{_our_name_for(ref)}"
        done = self.git("fetch", *options, *wanted, seconds=FETCH_SECONDS)
        if not done.returncode:
            return None
        return (
            f"{theirs} could not be fetched from {remote}: {_complaint(done)}. "
            f"Check that git fetch gets it in {self.top} without asking for anything."
        )

    def refs(self) -> list[str]:
        """Branches and tags, the newest first."""
        options = "--format=%(refname:lstrip=2)", "--sort=-creatordate", f"--count={MAX_REFS}"
        return self.git("for-each-ref", *options, "refs/heads", "refs/tags").stdout.split()

    def standing(self, path: Path) -> tuple[str | None, bool | None]:
        """Its commit, and whether a tracked file differs from that or this one is not tracked."""
        options = "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no"
        if (status := self.git("status", *options)).returncode:
            return self.git("rev-parse", "-q", "--verify", "HEAD").stdout.strip() or None, None
        if not (head := re.search(r"^# branch\.oid (\w+)", status.stdout, re.MULTILINE)):
            return None, None
        if re.search(r"^[^#]", status.stdout, re.MULTILINE):
            return head[1], True
        return head[1], path.is_file() and not self.git("ls-files", "--", str(path)).stdout


def _complaint(done: "subprocess.CompletedProcess[str]") -> str:
    """What follows an empty line is general advice."""
    lines = done.stderr.strip().partition("\n\n")[0].splitlines()
    return in_one_line("; ".join(line.rstrip(". ") for line in lines))


def _is_commit(ref: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", ref))


def _our_name_for(ref: str) -> str:
    return f"refs/jupyter-automation/{quote(ref, safe='')}"
