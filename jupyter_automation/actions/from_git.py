"""Checks an action against a git ref, in a checkout that its run will then use."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..model.diagnostics import warning
from ..model.errors import nearest, quoted
from ..model.projects import Git
from ..projects.checkouts import Checkout, checkout_of, restore
from ..projects.git import FetchFailed, Repository, top_of
from ..projects.programs import ProjectFault
from .resolution import Request, Resolution, refused

# How old a fetch may be before a fault is looked at afresh, since its fix may have been pushed.
_FRESH_SECONDS = {"start": 0, "request": 5, "patrol": 300}

Resolve = Callable[[Request], Resolution]


def outside_sandbox(program: str, remedy: str) -> str:
    return (
        f"This server has no terminals and starts kernels in its own way, so {program} would run "
        f"outside their sandbox. {remedy}"
    )


def from_git(git: Git | None, path: str, request: Request, resolve: Resolve) -> Resolution:
    """With a checkout in the request, as a workflow's step has, that one is used."""
    try:
        if pinned := request.checkout:
            repository = Repository(Path(pinned.repository), request.workspace.environment())
            restore(pinned, repository, request.workspace.root)
            is_changed = request.occasion == "start" and not pinned.is_as_committed()
            return _resolve_in(pinned, request, resolve, is_changed)
        return (
            _at_ref(git, _repository_of(path, request), request, resolve)
            if git
            else resolve(request)
        )
    except ProjectFault as fault:
        is_passing = isinstance(fault, FetchFailed) and request.occasion == "start"
        return refused(
            "fetch_failed" if is_passing else "dependency_unavailable", "git", str(fault)
        )


def _repository_of(path: str, request: Request) -> Repository:
    if request.workspace.no_tools:
        raise ProjectFault(outside_sandbox("git", "Remove git."))
    if not (top := top_of(request.workspace.root / path)):
        raise ProjectFault(f"{quoted(path)} is in no git repository. Put it in one, or remove git.")
    return Repository(top, request.workspace.environment())


def _at_ref(git: Git, repository: Repository, request: Request, resolve: Resolve) -> Resolution:
    def resolve_at(commit: str | None) -> Resolution:
        if commit is None:
            raise ProjectFault(_no_such_ref(git.ref, repository))
        checkout = checkout_of(repository, git.ref, commit, request.workspace.root)
        found = _resolve_in(checkout, request, resolve, is_changed=False)
        if checkout.place_of(request.workspace.root, repository.top / ".gitmodules").exists():
            message = "The repository's submodules are not checked out. Import nothing from them."
            found.diagnostics.append(warning("submodules", "automation.action.git", message))
        return found

    if not git.fetch:
        return resolve_at(repository.commit_of(git.ref))
    known = None if request.occasion == "start" else repository.as_last_fetched(git.ref)
    if request.occasion == "glance":
        return resolve_at(known or repository.commit_of(git.ref))
    since = request.made_at - _FRESH_SECONDS[request.occasion]
    if known is None:
        repository.fetch(git.ref, since)
    elif (found := resolve_at(known)).problem:
        with suppress(FetchFailed):  # The fault that is known says more.
            repository.fetch(git.ref, since)
    else:
        return found
    return resolve_at(repository.as_last_fetched(git.ref))


def _resolve_in(
    checkout: Checkout, request: Request, resolve: Resolve, is_changed: bool
) -> Resolution:
    found = resolve(replace(request, checkout=checkout))
    standing = {"commit": checkout.commit, "dirty": is_changed}
    target = found.target and found.target.model_copy(update=standing)
    return replace(found, target=target, checkouts=found.checkouts | {"": checkout})


def _no_such_ref(ref: str, repository: Repository) -> str:
    meant = nearest(ref, repository.refs())
    remedy = "Correct it, or set fetch to true if only the remote has it."
    return (
        f"The repository {repository.top} has no branch, tag or commit {quoted(ref)}. "
        f"{f'Did you mean {quoted(meant)}?' if meant else remedy}"
    )
