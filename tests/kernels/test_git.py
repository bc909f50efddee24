"""Runs of a git ref, and the commit of any run."""

import json
import os
import shutil

import pytest

from jupyter_automation.model.errors import AutomationError
from jupyter_automation.projects.cache import CACHE
from tests.support.notebooks import WAIT_FOR_GO, declaration, printed, write_notebook
from tests.support.projects import commit, git, push, with_remote
from tests.support.rig import MINUTE

PATH = "proj/nb/job.ipynb"
MAIN, FETCHED = {"ref": "main"}, {"ref": "main", "fetch": True}
SHOW = "import helper; print(helper.WORD, open('../query.sql').read())"


def write(folder, word, *cells):
    write_notebook(folder / "nb/job.ipynb", *(cells or [SHOW]))
    (folder / "nb/helper.py").write_text(f"WORD = {word!r}")
    (folder / "query.sql").write_text(word)
    return folder


@pytest.fixture
def project(live):
    commit(write(live.root / "proj", "one"))
    return live.root / "proj"


def shown(rig, run):
    assert run["status"] == "succeeded", run["summary"]
    return printed(rig.root / run["outputPath"])


def checkouts(rig):
    return sorted((rig.root / CACHE).glob("checkout-*"))


async def faults(rig, **action):
    found = await rig.call("validate", definition=declaration(**{"path": PATH} | action))
    return [(each["path"].rpartition(".")[2], each["message"]) for each in found["diagnostics"]]


def users_own(folder):
    files = {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and ".git" not in p.parts}
    refs = git(folder, "for-each-ref", "refs/heads", "refs/remotes", "refs/tags")
    return files, refs, [(folder / ".git" / name).read_bytes() for name in ("index", "HEAD")]


async def test_a_pushed_commit_runs_and_the_work_tree_is_left_alone(live, project, tmp_path):
    colleague, first = with_remote(project, tmp_path), git(project, "rev-parse", "HEAD")
    git(project, "switch", "--create", "experiment")
    write(project, "mine", "1 / 0")
    git(project, "add", "query.sql")
    before = users_own(project)
    await live.apply(path=PATH, git=FETCHED)
    one = await live.run()
    second = push(write(colleague, "two"))
    two = await live.run()

    assert (shown(live, one), shown(live, two)) == ("one one\n", "two two\n")
    assert [(each["target"]["commit"], each["target"]["dirty"]) for each in (one, two)] == [
        (first, False),
        (second, False),
    ]
    assert users_own(project) == before
    compared = await live.call("compare", key="job", occurrenceId=two["occurrenceId"])
    assert compared["commit"]["summary"] == f"commit {first[:7]} → {second[:7]}"
    assert [each["name"] for each in compared["modules"]] == ["proj/nb/helper.py"]
    assert compared["target"] == []


async def test_a_retry_says_which_commit_each_attempt_ran(live, project):
    await live.apply(path=PATH, git=MAIN)
    await live.run()
    broken = commit(write(project, "two", "1 / 0"))
    failed = await live.run()
    assert failed["detail"]["changes"][0]["summary"].endswith(f"→ {broken[:7]}")
    ids = {"key": "job", "occurrenceId": failed["occurrenceId"]}
    assert "once it is committed" in (await live.call("get_source", **ids))["warnings"][0]
    mended = commit(write(project, "three"))
    again = await live.ended((await live.call("retry_occurrence", **ids))["occurrence"])
    assert [each["target"]["commit"] for each in again["detail"]["attempts"]] == [broken, mended]


async def test_a_failed_fetch_runs_nothing_and_is_retried(live, project, tmp_path):
    with_remote(project, tmp_path)
    await live.apply(path=PATH, git=FETCHED, policy={"retry": {"attempts": 2, "delay": "1m"}})
    (tmp_path / "remote.git").rename(tmp_path / "away")
    run = (await live.call("run", key="job"))["occurrence"]
    await live.tick()
    (first,) = (await live.detail(run))["detail"]["attempts"]
    assert (first["status"], first["reason"]) == ("failed", "fetch_failed")
    assert first["summary"].startswith("main could not be fetched from origin: fatal:")
    assert first["outputPath"] is None
    (tmp_path / "away").rename(tmp_path / "remote.git")
    await live.tick(2 * MINUTE)
    assert shown(live, await live.ended(run)) == "one one\n"


async def test_a_fetch_that_wants_a_password_does_not_wait(live, project, tmp_path):
    (ssh := tmp_path / "ssh").write_text("#!/bin/sh\nread answer < /dev/tty\n")
    ssh.chmod(0o700)
    git(project, "remote", "add", "origin", "ssh://127.0.0.1/sales.git")
    git(project, "config", "core.sshCommand", ssh)
    ((field, message),) = await faults(live, git=FETCHED)
    assert (field, "/dev/tty" in message, "without asking" in message) == ("git", True, True)


async def test_a_pushed_fix_unblocks_it(live, project, tmp_path, monkeypatch):
    colleague = with_remote(project, tmp_path)
    await live.apply(path=PATH, git=FETCHED)
    (colleague / "nb/job.ipynb").unlink()
    gone = push(colleague)
    assert f"is not in main ({gone[:7]}). Commit it" in (await live.run())["summary"]
    assert (await live.get())["effectiveStatus"] == "dependency_blocked"
    push(write(colleague, "two"))
    monkeypatch.setattr("jupyter_automation.actions.from_git._FRESH_SECONDS", {"patrol": 0})
    await live.tick(MINUTE)
    assert (await live.get())["effectiveStatus"] == "active"


@pytest.mark.parametrize(
    ("action", "field", "told"),
    [
        ({"git": {"ref": "mian"}}, "git", "Did you mean 'main'?"),
        ({"git": {"ref": "--upload-pack=x"}}, "ref", "starts with -, as an option does"),
        ({"git": {"ref": "main:other"}}, "ref", "is not a git ref"),
        ({"git": {"ref": 1.10}}, "ref", "Put the ref in quotes"),
        ({"git": FETCHED}, "git", "has no remote to fetch main from"),
        ({"git": MAIN, "path": "job.ipynb"}, "git", "is in no git repository"),
        ({"git": MAIN, "path": "proj/new.ipynb"}, "path", "'proj/new.ipynb' is not in main ("),
    ],
)
async def test_what_cannot_run_is_refused(live, project, action, field, told):
    live.notebook("1", path="proj/new.ipynb")
    ((place, message),) = await faults(live, **action)
    assert (place, told in message) == (field, True), message


async def test_tags_commits_and_a_branch_of_the_remote_alone(live, project, tmp_path):
    colleague, first = with_remote(project, tmp_path), git(project, "rev-parse", "HEAD")
    git(colleague, "switch", "--create", "team/next")
    second = commit(write(colleague, "two"))
    git(colleague, "tag", "--annotate", "--message=Release", "v2")
    git(colleague, "push", "origin", "team/next", "v2")
    refs = {"team/next": second, "origin/team/next": second, "v2": second, first[:8]: first}
    for ref, wanted in refs.items():
        action = declaration(path=PATH, git={"ref": ref, "fetch": True})
        assert (await live.call("preview", definition=action))["target"]["commit"] == wanted
    assert git(project, "tag") == ""


async def test_a_workspace_inside_the_repository_with_a_filter(make_rig, pool, tmp_path):
    live = make_rig(pool=pool, root=tmp_path / "repository/work")
    top = live.root.parent
    git(top, "init")
    for way in ("clean", "smudge"):
        git(top, "config", f"filter.hide.{way}", "tr a-z n-za-m")
    (top / ".gitattributes").write_text("*.sql filter=hide")
    (top / "query.sql").write_text("select")
    live.notebook("print(open('../query.sql').read())", "!git rev-parse HEAD")
    first = commit(top)
    git(top, "tag", "v1")
    commit(top)
    await live.apply(git={"ref": "v1"})
    assert shown(live, await live.run()).split() == ["select", first]
    assert git(top, "status", "--porcelain") == ""


async def test_what_a_run_writes_in_its_checkout_is_told_and_spoils_no_other(live, project):
    commit(write(project, "one", SHOW, "open('../query.sql', 'w').write('x'); open('a.csv', 'w')"))
    await live.apply(path=PATH, git=MAIN)
    runs = [await live.run(), await live.run()]
    assert [shown(live, each) for each in runs] == ["one one\n"] * 2
    (warning,) = runs[1]["detail"]["warnings"]
    assert "which will be deleted: proj/nb/a.csv, proj/query.sql. To keep them" in warning


async def test_any_run_in_a_repository_has_its_commit(live, project):
    first = git(project, "rev-parse", "HEAD")

    async def standing(path=PATH):
        await live.apply(key := path.replace("/", "-"), path=path)
        target = (await live.run(key))["target"]
        return target["commit"], target["dirty"]

    live.notebook("1", path="proj/new.ipynb")
    assert await standing() == (first, False)
    assert await standing("proj/new.ipynb") == (first, True)
    (project / "query.sql").write_text("edited")
    assert await standing() == (first, True)
    assert await standing("job.ipynb") == (None, None)


def write_workflow(project, *steps):
    manifest = {"schemaVersion": "1.0", "workflow": {"steps": list(steps)}}
    (project / "flow.json").write_text(json.dumps(manifest))
    return {"type": "workflow.start", "workflow": {"path": "proj/flow.json"}}


async def test_a_workflows_steps_keep_its_commit_unless_they_have_their_own(live, project):
    git(project, "tag", "v1")
    first = git(project, "rev-parse", "HEAD")
    write_notebook(project / "wait.ipynb", f"import os; os.chdir({str(live.root)!r})", WAIT_FOR_GO)
    action = write_workflow(
        project,
        {"id": "wait", "notebook": "wait.ipynb"},
        {"id": "new", "notebook": "nb/job.ipynb", "needs": "wait"},
        {"id": "old", "notebook": "nb/job.ipynb", "needs": "wait", "git": {"ref": "v1"}},
    )
    second = commit(write(project, "two"))
    definition = declaration(git=MAIN, **action)
    del definition["automation"]["action"]["path"]
    await live.call("apply", definition=definition)
    run = (await live.call("run", key="job"))["occurrence"]
    await live.until((live.root / "waiting").exists)
    commit(write(project, "three"))
    git(project, "tag", "--force", "v1")
    shutil.rmtree(live.root / CACHE)
    (live.root / "go").touch()
    done = await live.ended(run)
    steps = {each["id"]: each for each in done["detail"]["steps"]}
    assert (shown(live, steps["new"]), shown(live, steps["old"])) == ("two two\n", "one one\n")
    targets = (each["target"]["commit"] for each in (done, steps["new"], steps["old"]))
    assert list(targets) == [second, second, first]


async def test_old_checkouts_go_unless_they_are_held_or_still_wanted(live, project):
    await live.apply(path=PATH, git=MAIN, policy={"holdOnFailure": "2h"})
    await live.run()
    (unused,) = checkouts(live)
    commit(write(project, "two", "x = 1", "1 / 0"))
    failed = await live.run()
    mended = commit(write(project, "three", "x = 1", SHOW))
    await live.get()
    for each in (every := checkouts(live)):
        os.utime(each, (0, 0))
    await live.tick(11 * MINUTE)
    assert (len(every), checkouts(live)) == (3, [each for each in every if each != unused])

    ids = {"key": "job", "occurrenceId": failed["occurrenceId"]}
    copy = live.root / failed["held"]["path"]
    copy.write_text(copy.read_text().replace("1 / 0", "1 / 1"))
    with pytest.raises(AutomationError, match="Commit the fix"):
        await live.call("save_edits", **ids)
    done = await live.ended((await live.call("continue_occurrence", **ids))["occurrence"])
    assert (shown(live, done), done["target"]["commit"]) == ("two two\n", mended)
    assert "its modules and its folder were still those of main" in done["detail"]["warnings"][0]


async def test_what_lies_beside_and_above_a_notebook_is_offered(live, project):
    for name in (".venv/pyvenv.cfg", "pyproject.toml", ".env", ".env.example", "nb/prod.env"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
    (live.root / "requirements.txt").touch()
    (project / "nb/flow.yaml").touch()
    git(project, "tag", "v1")
    for path in (PATH, "proj/nb/flow.yaml"):
        found = await live.call("inspect_notebook", path=path)
        assert found["environments"] == ["proj/.venv", "proj/pyproject.toml", "requirements.txt"]
        assert found["envFiles"] == ["proj/nb/prod.env", "proj/.env"]
        assert sorted(found["gitRefs"]) == ["main", "v1"]
    assert (await live.call("inspect_notebook", path="job.ipynb"))["gitRefs"] is None


async def test_a_renamed_folder_takes_its_environment_and_variables_along(live, project):
    (project / ".env").touch()
    (project / "requirements.txt").touch()
    await live.apply(path=PATH, environment="proj/requirements.txt", envFile="proj/.env")
    (found,) = (await live.call("preview_rename", fromPath="proj", toPath="sales"))["automations"]
    after = {each["after"] for each in found["changes"]}
    assert after == {"sales/nb/job.ipynb", "sales/requirements.txt", "sales/.env"}


async def test_where_kernels_are_sandboxed_neither_git_nor_uv_is_run(live, project):
    object.__setattr__(live.context.workspace, "no_tools", "Kernels run in a sandbox.")
    (project / "requirements.txt").touch()
    for action in ({"git": MAIN}, {"environment": "proj/requirements.txt"}):
        ((_, message),) = await faults(live, **action)
        assert "would run outside their sandbox" in message
    await live.apply(path=PATH)
    assert (await live.run())["target"]["commit"] is None
