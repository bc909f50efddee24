"""Inputs reach real Bash and R kernels as they were given."""

import sys

from tests.kernels.test_r import with_r  # noqa: F401
from tests.support.notebooks import install_kernel, parameters, printed

TEXT = 'a[$(touch ran)] `touch ran` \'; touch ran # "$HOME" !! \\n \t*\n\x03\x04 naïve 表 \\'


def install_bash(rig):
    command = [sys.executable, "-m", "bash_kernel", "-f", "{connection_file}"]
    install_kernel(rig.home / "data", "bash", command, language="bash")


async def test_text_stays_text_in_bash(live, monkeypatch):
    install_bash(live)
    monkeypatch.setenv("REPORT_PASSWORD", TEXT)
    live.notebook(
        parameters("declare -i number=1\nexport text=a  # Any\nmany=(a b c)\none=(a b)"),
        'printf "%s\\0" "$number" "$(printenv text)" "${many[@]}" "${one[@]}" '
        '"$flag" "$nothing" "$options" "$long" "$password" > seen',
        kernel="bash",
    )
    inputs = {"number": TEXT, "text": TEXT, "many": [TEXT, 2.5], "one": "($(touch ran))"}
    inputs |= {"flag": True, "nothing": None, "options": {"a": [1]}, "long": "é" * 5000}
    await live.apply(inputs=inputs, secretInputs={"password": "REPORT_PASSWORD"})

    done = await live.run()

    assert done["status"] == "succeeded"
    assert (live.root / "seen").read_bytes().decode().split("\0") == [
        *[TEXT, TEXT, TEXT, "2.5", "($(touch ran))"],
        *["true", "", '{"a": [1]}', "é" * 5000, TEXT, ""],
    ]
    assert not (live.root / "ran").exists()
    found = (await live.call("inspect_notebook", path="job.ipynb"))["parameters"]
    assert (found[0]["name"], found[0]["help"]) == ("text", "Any")


async def test_an_input_that_bash_does_not_take_fails_the_run(live):
    install_bash(live)
    live.notebook(parameters("readonly region=eu"), "touch ran", kernel="bash")
    await live.apply(inputs={"region": "us", "last": 1})
    assert (await live.run())["reason"] == "cell_error"
    assert not (live.root / "ran").exists()


async def test_names_that_r_must_quote(with_r):  # noqa: F811
    with_r.notebook(
        parameters("`_foo` <- 0\n.hidden <- 0\n`next` <- 0"),
        "cat(`_foo`, .hidden, `next`)",
        kernel="ir",
    )
    reply = await with_r.call("inspect_notebook", path="job.ipynb")
    inputs = {"_foo": 1, ".hidden": 2, "next": 3}
    assert [each["name"] for each in reply["parameters"]] == list(inputs)
    await with_r.apply(inputs=inputs)
    assert printed(with_r.root / (await with_r.run())["outputPath"]) == "1 2 3"
