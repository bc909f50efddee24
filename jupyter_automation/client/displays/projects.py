"""What an action takes from its project, and what a run tells of that."""

from ...model import records
from ...model.json_values import JsonObject
from ..table import Row

_LIMITED_BY = {"cgroup": "a cgroup", "watching": "watching, which a fast allocation can overshoot"}


def commit_in_words(target: records.Target | None) -> str | None:
    if target is None or not target.commit:
        return None
    return target.commit[:7] + " with uncommitted changes" * bool(target.dirty)


def commit_columns(target: records.Target | None) -> Row:
    """For a data frame. Outside a repository there are none."""
    return {"commit": target.commit, "dirty": target.dirty} if target and target.commit else {}


def declared_project(action: JsonObject) -> Row:
    git, limits = action.get("git"), action.get("resources", {})
    return {
        # A target gives its environment as its kernel, and once is enough.
        **({"kernel": None} if "environment" in action else {}),
        "environment": action.get("environment"),
        "git": git and git.get("ref", "") + ", fetched before each run" * git.get("fetch", False),
        "env_file": action.get("envFile"),
        "memory_limit": limits.get("memory"),
        "cpus": limits.get("cpus"),
    }


def project_of_run(run: records.Occurrence) -> Row:
    detail = run.detail or records.OccurrenceDetail()
    earlier = (each for each in detail.attempts if each.attempt < run.attempt)
    return {
        "memory_limited_by": _LIMITED_BY.get(detail.memory_limited_by or ""),
        "commit": commit_in_words(run.target),
        "earlier_commits": "\n".join(
            f"attempt {each.attempt} ({each.status}): {commit}"
            for each in earlier
            if (commit := commit_in_words(each.target))
        ),
    }


def nearby_lines(found: records.NotebookInspection) -> list[str]:
    offers = {"Environments": found.environments, "Files of variables": found.env_files}
    return [f"{title}: {', '.join(paths)}" for title, paths in offers.items() if paths]
