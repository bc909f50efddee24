"""What changed since the last success, when it is a file that the notebook loads."""

import json
import os
import sys
import zipfile

import pytest

from jupyter_automation.worker.hooks import modules as hook
from tests.support.notebooks import code, install_kernel, parameters, write_notebook

SAME = "The kernel, inputs, code cells, workspace modules and packages are the same."
FAILS_ON_REQUEST = "import os; assert not os.path.exists('fail')"


def write(rig, path, text):
    """Python keeps a compiled copy for as long as the size and the second are the same."""
    file = rig.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    then = file.stat().st_mtime if file.exists() else 1_000_000_000
    file.write_text(text)
    os.utime(file, (then + 2, then + 2))


async def succeed(rig, *cells, **action):
    done = await rig.run_cells(*cells, **action)
    assert done["status"] == "succeeded", done["summary"]
    return done


async def compared(rig):
    ended = await rig.run()
    return await rig.call("compare", key="job", occurrenceId=ended["occurrenceId"])


def summaries(differences):
    return [each["summary"] for each in differences]


@pytest.mark.parametrize(
    ("path", "cell"),
    [
        ("helper.py", "import helper"),
        ("pack/deep/part.py", "from pack.deep import part"),
        ("lib/helper.py", "import sys; sys.path.append('lib/../lib'); import helper"),
        ("lib/script.py", "%run lib/script"),
        ("script.ipy", "%run script.ipy"),
        ("helper.py", "%run -m helper"),
        (
            "odd name.py",
            "import importlib.util as u; s = u.spec_from_file_location('x', 'odd name.py')\n"
            "s.loader.exec_module(u.module_from_spec(s))",
        ),
    ],
)
async def test_an_edit_to_a_module_is_what_changed(live, path, cell):
    write(live, path, "rate = 1 / 2\n")
    write(live, "unused.py", "1")
    await succeed(live, cell)
    write(live, path, "rate = 1 / 0\n")
    write(live, "unused.py", "2")

    detail = (await live.run())["detail"]

    (change,) = detail["changes"]
    assert (change["summary"], change["path"]) == (f"{path} was edited", path)
    assert change["diff"].splitlines()[1:] == ["-rate = 1 / 2", "+rate = 1 / 0"]
    assert detail["changeNotes"] == ["The kernel, inputs, code cells and packages are the same."]
    assert "run_file" not in detail["traceback"]


async def test_with_no_edit_the_modules_are_the_same_and_nothing_more_is_stored(live):
    write(live, "helper.py", "1")
    await succeed(live, "import helper", FAILS_ON_REQUEST)
    stored = live.sql("SELECT * FROM snapshots")
    (live.root / "fail").touch()
    detail = (await live.run())["detail"]
    assert (detail["changes"], detail["changeNotes"]) == ([], [SAME])
    assert live.sql("SELECT * FROM snapshots") == stored


async def test_a_notebook_under_run_counts_by_its_code(live):
    write_notebook(live.root / "shared.ipynb", "n = 1")
    await succeed(live, "%run shared.ipynb")
    write_notebook(live.root / "shared.ipynb", code("n = 1") | {"execution_count": 7})
    assert (await compared(live))["modules"] == []
    write_notebook(live.root / "shared.ipynb", "n = 2")
    (edit,) = (await compared(live))["modules"]
    assert (edit["name"], edit["diff"].splitlines()[1:]) == ("shared.ipynb", ["-n = 1", "+n = 2"])


async def test_a_module_that_cannot_be_imported(live):
    for name in ("first", "second"):
        write(live, f"{name}.py", "def f(): pass\n")
    await succeed(live, "import first", "import second")
    unreached = "this run stopped without importing second.py."

    write(live, "first.py", "def f(: pass\n")
    detail = (await live.run())["detail"]
    assert summaries(detail["changes"]) == ["first.py was edited"]
    assert detail["changeNotes"][1].endswith(f"other workspace modules differ: {unreached}")
    assert "SyntaxError" in detail["traceback"]
    assert "path_stats" not in detail["traceback"]

    (live.root / "first.py").unlink()
    detail = (await live.run())["detail"]
    assert summaries(detail["changes"]) == ["first.py was not imported"]
    assert detail["changeNotes"][1].endswith(unreached)


async def test_an_environment_inside_the_workspace_is_not_its_modules(live):
    installed = ".venv/lib/python3.11/site-packages"
    write(live, f"{installed}/library.py", "n = 1")
    write(live, "../outside/far.py", "n = 1")
    paths = os.pathsep.join([str(live.root / installed), str(live.home / "outside")])
    await succeed(live, "import library, far", env={"PYTHONPATH": paths})
    write(live, f"{installed}/library.py", "n = 2")
    write(live, "../outside/far.py", "n = 2")
    assert (await compared(live))["modules"] == []


async def test_a_link_out_of_the_workspace_is_followed_but_not_copied(live):
    write(live, "../outside/far.py", "n = 'one'")
    (live.root / "far.py").symlink_to(live.home / "outside/far.py")
    await succeed(live, "import far")
    write(live, "../outside/far.py", "n = 'two'")
    (edit,) = (await compared(live))["modules"]
    assert (edit["summary"], edit["diff"]) == ("far.py was edited, and its text was not kept", None)


async def test_a_file_that_is_edited_during_the_run_counts_as_it_was_loaded(live):
    write(live, "helper.py", "n = 1\n")
    await succeed(live, "import helper", "open('helper.py', 'w').write('n = 22\\n')")
    (edit,) = (await compared(live))["modules"]
    assert edit["diff"].splitlines()[1:] == ["-n = 1", "+n = 22"]

    live.notebook(
        "import helper, importlib",
        "open('helper.py', 'w').write('n = 333\\n')",
        "importlib.reload(helper)",
    )
    assert summaries((await compared(live))["modules"]) == [
        "helper.py was edited and loaded again during this run"
    ]


async def test_a_module_that_was_loaded_before_the_first_cell(live):
    write(live, "early/sitecustomize.py", "n = 1")
    await succeed(live, "1", env={"PYTHONPATH": str(live.root / "early")})
    write(live, "early/sitecustomize.py", "n = 2")
    assert summaries((await compared(live))["modules"]) == ["early/sitecustomize.py was edited"]


async def test_a_module_in_a_zip_file_is_unknown(live):
    with zipfile.ZipFile(live.root / "lib.zip", "w") as archive:
        archive.writestr("zipped.py", "n = 1")
    await succeed(live, "import sys; sys.path.append('lib.zip'); import zipped")
    found = await compared(live)
    assert (found["modules"], found["unknown"][0]["why"]) == (
        None,
        "lib.zip/zipped.py could not be read as loaded",
    )


async def test_a_killed_kernel_tells_what_it_can(live):
    write(live, "helper.py", "n = 1")
    await succeed(live, "import helper, os", "if os.path.exists('fail'): os.kill(os.getpid(), 9)")
    (live.root / "fail").touch()
    found = await compared(live)
    assert (found["occurrence"]["reason"], found["modules"]) == ("kernel_died", None)
    assert found["notes"][1] == (
        "It is unknown whether workspace modules differ: "
        "the kernel of this run had not listed them all when the run ended."
    )
    write(live, "helper.py", "n = 2")
    assert summaries((await compared(live))["modules"]) == ["helper.py was edited"]


async def test_a_kernel_of_another_language_cannot_tell(live):
    argv = [sys.executable, "-m", "bash_kernel", "-f", "{connection_file}"]
    install_kernel(live.home / "data", "bash", argv, language="bash")
    await succeed(live, "test ! -e fail", kernel="bash")
    (live.root / "fail").touch()
    notes = (await live.run())["detail"]["changeNotes"]
    assert "modules" not in notes[0]
    assert notes[1].endswith("workspace modules differ: the kernel cannot tell what it imports.")


async def test_secrets_in_modules_are_not_stored(live, monkeypatch):
    def settings(n):
        return (
            f"DB_PASSWORD: str = 'hunter{n}'\nurl = 'postgresql://ada:hunter{n}@db/sales'\n"
            f"keys = {{'api_key': \"hunter{n}\"}}\nPRIVATE_KEY = '''\nhunter{n}\n'''\n"
            "pasted = 'from-the-environment'\nask = str('Password: ')\ntokenizer = 'plain'\n"
        )

    monkeypatch.setenv("A_VARIABLE", "from-the-environment")
    write(live, "settings.py", settings(1))
    await succeed(
        live,
        parameters("word = ''"),
        "import settings, jupyter_automation as ja; ja.current().record('echo', word)",
        secretInputs={"word": "A_VARIABLE"},
    )
    write(live, "settings.py", settings(2))
    found = await compared(live)
    assert summaries(found["modules"]) == [
        "settings.py was edited, in a secret or in its line endings"
    ]
    assert (found["outputs"], found["unknown"][0]["why"]) == (None, "a secret is hidden in echo")
    everything = json.dumps([found, live.sql("SELECT * FROM snapshots")])
    assert ("hunter" in everything, "from-the-environment" in everything) == (False, False)
    assert "tokenizer = 'plain'" in everything


async def test_what_is_stored_is_bounded(live):
    write(live, "big.py", "#" * hook.MAX_TEXT_BYTES + "\nn = 1")
    for n in range(hook.MAX_FILES + 50):
        write(live, f"many/m{n}.py", f"n = {n}\n" + "#" * 2000)
    await succeed(live, f"import big\nfor n in range({n + 1}): __import__(f'many.m{{n}}')")
    ((size,),) = live.sql("SELECT SUM(LENGTH(body)) FROM snapshots")
    assert size < hook.MAX_ALL_TEXT_BYTES * 1.2
    write(live, "big.py", "#" * hook.MAX_TEXT_BYTES + "\nn = 2")
    found = await compared(live)
    assert summaries(found["modules"]) == ["big.py was edited, and its text was not kept"]
    assert "this run imported too many to record" in found["notes"][-1]


async def test_an_edit_far_down_a_long_module_is_shown_at_its_line(live):
    lines = [f"a{n} = {n}" for n in range(1, 3001)]
    write(live, "long.py", "\n".join(lines))
    await succeed(live, "import long")
    write(live, "long.py", "\n".join(lines).replace("a2500 = 2500", "a2500 = 0"))
    (edit,) = (await compared(live))["modules"]
    assert edit["diff"].splitlines()[0] == "@@ -2498,5 +2498,5 @@"
    assert edit["diff"].splitlines()[3:5] == ["-a2500 = 2500", "+a2500 = 0"]
