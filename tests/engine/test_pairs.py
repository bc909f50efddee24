"""Of a jupytext pair, a run takes what jupytext's own contents manager opens."""

import json
import os
from dataclasses import replace

import jupytext
import pytest
from jupyter_server.services.contents.largefilemanager import LargeFileManager

from jupyter_automation import AutomationError
from jupyter_automation.actions.manifest_files import read_lone_notebook
from jupyter_automation.actions.notebook.source import read_source
from tests.support.notebooks import code, declaration, install_kernel, markdown, parameters

PULLED = '# %% [markdown]\n# Sales\n\n# %% tags=["parameters"]\nn = 1\n\n# %%\n# %time new = n\n'


@pytest.fixture
def store_url():
    """The database plays no part."""


def write_pair(rig, ipynb, text, formats=None):
    cells = markdown("Sales"), parameters("n = 1"), code("old = n")
    notebook = json.loads(rig.notebook(*cells, path=ipynb).read_text())
    notebook["metadata"]["kernelspec"]["language"] = "python"
    notebook["metadata"] |= {"jupytext": {"formats": formats}} if formats else {}
    (rig.root / ipynb).write_text(json.dumps(notebook))
    os.utime(rig.root / ipynb, (1000, 1000))
    (rig.root / text).parent.mkdir(parents=True, exist_ok=True)
    (rig.root / text).write_text(PULLED)


def sources(cells):
    return [cell["source"] for cell in cells]


@pytest.mark.parametrize(
    ("formats", "config", "text", "last"),
    [
        ("ipynb,py:percent", {}, "nb/job.py", "%time new = n"),
        ("ipynb,.pct.py:percent", {}, "nb/job.pct.py", "%time new = n"),
        (None, {"jupytext.toml": 'formats = "ipynb,py:percent"'}, "nb/job.py", "%time new = n"),
        (None, {"nb/jupytext.yml": "formats: ipynb,auto"}, "nb/job.py", "%time new = n"),
        (
            None,
            {"pyproject.toml": '[tool.jupytext]\nformats = "nb///ipynb,src///py:percent"'},
            "src/job.py",
            "%time new = n",
        ),
        (None, {"pyproject.toml": "[project]"}, "nb/job.py", "old = n"),
        (None, {".jupytext.py": "raise SystemExit"}, "nb/job.py", "old = n"),
        ("ipynb", {"jupytext.toml": 'formats = "ipynb,py"'}, "nb/job.py", "old = n"),
        ("ipynb,md", {}, "nb/job.py", "old = n"),
        ("elsewhere//ipynb,src//py", {}, "nb/job.py", "old = n"),
    ],
)
async def test_what_jupyterlab_opens_is_run(rig, formats, config, text, last):
    write_pair(rig, "nb/job.ipynb", text, formats)
    for name, content in config.items():
        (rig.root / name).write_text(content)
    await rig.apply(path="nb/job.ipynb")
    ran = sources((await rig.start()).job["action"]["notebook"]["cells"])
    opened = jupytext.TextFileContentsManager(root_dir=str(rig.root)).get("nb/job.ipynb")
    assert ran == sources(opened["content"]["cells"]) == ["Sales", "n = 1", last]


async def test_a_release_freezes_the_text_and_keeps_its_hash_while_the_two_agree(rig):
    def frozen():
        return read_lone_notebook(rig.context.workspace, "job.ipynb", "job", "1.0.0")[1]

    write_pair(rig, "job.ipynb", "job.py", "ipynb,py:percent")
    assert sources(frozen().files["job.ipynb"]["cells"])[-1] == "%time new = n"
    (rig.root / "job.py").write_text(PULLED.replace("# %time new", "old"))
    agreeing = frozen()
    (rig.root / "job.py").unlink()
    assert frozen().files == agreeing.files


async def test_a_newer_ipynb_that_differs_is_refused_as_in_jupyterlab(rig):
    write_pair(rig, "job.ipynb", "job.py", "ipynb,py:percent")
    os.utime(rig.root / "job.py", (1, 1))
    with pytest.raises(AutomationError, match=r"jupytext --sync job\.ipynb"):
        await rig.apply()
    (rig.root / "job.py").write_text(PULLED.replace("# %time new", "old"))
    os.utime(rig.root / "job.py", (1, 1))
    await rig.apply()


async def test_the_text_gets_the_kernel_that_only_the_ipynb_names(rig):
    install_kernel(rig.home / "data", "project", ["true"])
    rig.notebook(markdown("Sales"), "1", kernel="project")
    (rig.root / "job.py").write_text(PULLED)
    (rig.root / "jupytext.toml").write_text('formats = "ipynb,py:percent"')
    assert (await rig.call("inspect_notebook", path="job.py"))["kernel"] == "project"


async def test_a_script_with_no_header_gets_a_kernel_of_its_language(rig):
    install_kernel(rig.home / "data", "ir", ["true"], language="R")
    for name, kernel in {"job.R": "ir", "job.py": "python3"}.items():
        (rig.root / name).write_text("# %%\nn = 1\n")
        assert (await rig.call("inspect_notebook", path=name))["kernel"] == kernel


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("job.py", "# Größe", "not UTF-8"),
        ("job.py", "", "is empty"),
        ("jupytext.toml", "formats = ", "jupytext.toml"),
    ],
)
async def test_a_broken_half_is_refused(rig, name, content, words):
    write_pair(rig, "job.ipynb", "job.py", "ipynb,py:percent")
    (rig.root / name).write_text(content, "latin-1")
    reply = await rig.call("validate", definition=declaration())
    assert (reply["valid"], words in reply["diagnostics"][0]["message"]) == (False, True)


async def test_the_servers_contents_manager_decides(rig):
    write_pair(rig, "job.ipynb", "job.py")
    pairing = jupytext.TextFileContentsManager(formats="ipynb,py:percent")
    workspace = replace(rig.context.workspace, contents_manager=pairing)
    assert sources(read_source(workspace, "job.ipynb").cells)[-1] == "%time new = n"
    write_pair(rig, "job.ipynb", "job.py", "ipynb,py:percent")
    workspace = replace(workspace, contents_manager=LargeFileManager())
    assert sources(read_source(workspace, "job.ipynb").cells)[-1] == "old = n"
