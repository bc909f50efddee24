"""An environment, a git ref, a file of variables and limits: in Python, the shell and an export."""

import sys
from pathlib import Path

import pytest

import jupyter_automation as ja
from jupyter_automation.magics import line_magic
from tests.support.manifests import step, write_workflow
from tests.support.projects import commit, git

PASSWORD = "correct-horse-battery"
FIELDS = ("kernel", "environment", "git", "envFile", "resources")


@pytest.fixture(scope="module")
def project(server):
    folder = server.notebook("1", path="proj/train.ipynb").parent
    (folder / ".venv").symlink_to(sys.prefix)
    (folder / ".env").write_text(f"PASSWORD={PASSWORD}\n")
    (folder / ".gitignore").write_text(".venv\n.env\n")
    write_workflow(folder, step("fit", notebook="train.ipynb", envFile=".env"))
    commit(folder)
    git(folder, "tag", "1.10")
    git(folder, "remote", "add", "origin", ".")
    return folder


@pytest.fixture
def inside(here, project, monkeypatch):
    monkeypatch.chdir(project)
    return here


def fields(server, key):
    action = server.call("get", key=key)["definition"]["automation"]["action"]
    return {name: action[name] for name in FIELDS if name in action}


def test_in_python(inside, key):
    limits = {"memory": "2G", "cpus": 1}
    wanted = {"environment": ".venv", "git": "main", "env_file": Path(".env"), "resources": limits}
    job = ja.schedule("train.ipynb", key=key, **wanted)
    ja.schedule("train.ipynb", key=key, **wanted)  # Nothing differs.
    assert fields(inside, key) == {
        "environment": "proj/.venv",
        "git": {"ref": "main", "fetch": False},
        "envFile": "proj/.env",
        "resources": limits,
    }

    job.update(git={"fetch": True}).update(git="1.10", kernel="python3", resources={"cpus": None})
    assert fields(inside, key) == {
        "kernel": "python3",
        "git": {"ref": "1.10", "fetch": True},
        "envFile": "proj/.env",
        "resources": {"memory": "2G"},
    }
    job.update(environment=sys.prefix, git=None, env_file=None, resources={"memory": None})
    assert fields(inside, key) == {"environment": sys.prefix}

    for mistake, said in (
        ({"kernel": "python3", "environment": ".venv"}, "either kernel or environment"),
        ({"environment": {"A": "b"}}, "For variables, use env"),
        ({"git": "--all"}, "starts with -"),
        ({"memory": "2G"}, "Give resources="),
    ):
        with pytest.raises((ja.AutomationError, TypeError), match=said):
            job.update(**mistake)


def test_in_the_shell_and_a_magic(inside, cli, key):
    options = "--environment .venv --git 1.10 --fetch --env-file .env --memory 2g --cpus 1"
    line_magic(f"schedule workflow.yaml --key {key} {options}")
    assert fields(inside, key) == {
        "environment": "proj/.venv",
        "git": {"ref": "1.10", "fetch": True},
        "envFile": "proj/.env",
        "resources": {"memory": "2G", "cpus": 1},
    }
    cli("update", key, "--no-fetch", "--unset", "memory", "--unset", "environment")
    assert fields(inside, key) == {
        "git": {"ref": "1.10", "fetch": False},
        "envFile": "proj/.env",
        "resources": {"cpus": 1},
    }
    cli("update", key, *(f"--unset={name}" for name in ("git", "env-file", "cpus")))
    assert fields(inside, key) == {}
    assert "git.ref" in cli("update", key, "--fetch", exits=2).stderr


def test_an_export_names_them_and_copies_none(inside, key, tmp_path):
    ja.schedule("workflow.yaml", key=key, environment=".venv", git="main")
    exported = ja.export_pack(tmp_path / "pack", with_state=True)
    remarks = "\n".join(each for each in exported.remarks if key in each.partition(": ")[0])
    for need in ("proj/.env is not copied", "proj/.venv is not copied", "git ref main"):
        assert need in remarks
    written = "".join(each.read_text() for each in tmp_path.rglob("*.*"))
    assert "environment: proj/.venv" in written
    assert PASSWORD not in written


def test_the_displays_name_the_fields_each_commit_and_the_limit(inside, project, cli, key):
    def shown(*words):
        return " ".join(cli(*words, exits=None).stdout.split())

    inside.notebook("1 / 0", path="proj/fit.ipynb")
    broken = commit(project)
    options = "--environment .venv --git main --env-file .env --memory 1G"
    declared = shown("schedule", "fit.ipynb", "--key", key, *options.split())
    assert "environment proj/.venv git main env_file proj/.env memory_limit 1G" in declared
    job = ja.automation(key)
    occurrence = job.run().wait()
    inside.notebook("1", path="proj/fit.ipynb")
    mended = commit(project)
    occurrence.retry().wait()
    retried = shown("occurrences", key, "latest")
    assert f"commit {mended[:7]} earlier_commits attempt 1 (failed): {broken[:7]}" in retried
    assert "memory_limited_by" in retried

    inside.notebook("2", path="proj/fit.ipynb")
    edited = job.update(git=None).run().wait()
    assert f"{mended[:7]} with uncommitted changes" in repr(edited)
    assert f"commit {mended[:7]} → {mended[:7]} with uncommitted" in shown("compare", key)
    history = job.occurrences().to_pandas()[["commit", "dirty"]]
    assert history.to_numpy().tolist() == [[mended, True], [mended, False]]
    assert "Environments: proj/.venv" in shown("inspect-notebook", "fit.ipynb")
