"""How the git commits of two runs differ."""

from ...model.comparison import Difference
from .facts import Facts


def commit_difference(before: Facts, after: Facts) -> Difference | None:
    was, now = _in_words(before), _in_words(after)
    if not (was and now) or was == now:
        return None
    old, new = (side.target["commit"] for side in (before, after))
    return Difference(name="commit", summary=f"commit {was} → {now}", before=old, after=new)


def commit_notes(before: Facts, after: Facts) -> list[str]:
    """For when no difference can be told."""
    was, now = _in_words(before), _in_words(after)
    if was and now:
        return [f"Both ran at commit {now}."] * (was == now)
    if (was or now) and before.has_started and after.has_started:
        lacking = after if was else before
        return [f"It is unknown whether the commit differs: {lacking.name} recorded none."]
    return []


def _in_words(run: Facts) -> str | None:
    commit = run.target.get("commit")
    return commit and commit[:7] + " with uncommitted changes" * bool(run.target.get("dirty"))
