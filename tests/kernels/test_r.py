"""A real R kernel."""

import json
import shutil
import subprocess
from functools import cache

import pytest

from tests.support.holds import family, folder, go_on, is_gone, person_at
from tests.support.notebooks import install_kernel, parameters, printed, starts

PARAMETERS = parameters(
    "count <- 1  # How many\nratio = 1\ntext <- ''\nflag <- FALSE\nrows <- NULL"
)
SHOW = (
    "cat(jsonlite::toJSON(list(count, ratio, text, flag, rows), auto_unbox = TRUE, null = 'null'))",
    "cat('\\n', class(count), class(ratio), class(text), class(flag), class(rows))",
)


@cache
def has_irkernel():
    command = ["R", "--slave", "-e", "library(IRkernel)"]
    return shutil.which("R") and subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture
def with_r(live):
    if not has_irkernel():
        pytest.skip("R with IRkernel is absent")
    command = ["R", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"]
    install_kernel(live.home / "data", "ir", command, language="R", env={"LC_ALL": "C.UTF-8"})
    return live


async def test_typed_inputs_arrive(with_r):
    text = '"); stop("x") # \\ naïve 表\n\t2026-12-24'
    inputs = {"count": 3, "ratio": 0.5, "text": text, "flag": True, "rows": [1, {"a b": None}]}
    with_r.notebook(PARAMETERS, *SHOW, "cat('last', file = file('unclosed', 'w'))", kernel="ir")
    found = (await with_r.call("inspect_notebook", path="job.ipynb"))["parameters"]
    assert [each["name"] for each in found] == list(inputs)
    await with_r.apply(inputs=inputs)

    done = await with_r.run()

    assert (done["status"], done["kernelStart"]) == ("succeeded", "cold")
    values, classes = printed(with_r.root / done["outputPath"]).split("\n")
    assert json.loads(values) == list(inputs.values())
    assert classes.split() == ["integer", "numeric", "character", "logical", "list"]
    assert (with_r.root / "unclosed").read_text() == "last"


async def test_an_error_is_reported(with_r):
    with_r.notebook("cat('before')", "stop('no revenue')", "cat('after')", kernel="ir")
    await with_r.apply()

    failed = await with_r.run()

    assert (failed["reason"], failed["error"]["cell"]) == ("cell_error", 2)
    assert "no revenue" in failed["summary"]
    assert printed(with_r.root / failed["outputPath"]) == "before"


@pytest.mark.parametrize(
    ("call", "status", "summary"),
    [
        ("quit(status = 1)", "failed", "cell 1: SystemExit: 1"),
        ("readline('Who?')", "failed", 'cell 1: ERROR: Error: the notebook asked "Who?"'),
        ("try(base::q('no'))", "succeeded", "Exited in cell 1"),
    ],
)
async def test_quit_or_a_question_ends_the_run_there(with_r, call, status, summary):
    source = f"{{ cat('before', ls()); {call}; cat('after') }}"
    ended = await with_r.run_cells(source, "cat('never')", kernel="ir", timeoutSeconds=25)
    assert (ended["status"], ended["summary"][: len(summary)]) == (status, summary)
    assert printed(with_r.root / ended["outputPath"]).strip() == "before"


async def test_its_modules_and_packages_are_unknown(with_r):
    with_r.notebook("stopifnot(!file.exists('fail'))", kernel="ir")
    await with_r.apply()
    await with_r.run()
    (with_r.root / "fail").touch()
    assert (await with_r.run())["detail"]["changeNotes"] == [
        "The kernel, inputs and code cells are the same.",
        "It is unknown whether workspace modules differ: the kernel cannot tell what it imports.",
        "It is unknown whether packages differ: neither run recorded them.",
    ]


async def test_a_held_kernel_is_used_by_hand_and_continued(with_r):
    slow = "cat('x\\n', file = 'starts.log', append = TRUE); total <- 41"
    with_r.notebook(slow, "cat(totl + 1)", kernel="ir")
    await with_r.apply(policy={"holdOnFailure": "1h"})
    failed = await with_r.run()
    processes = family(files := folder(with_r))
    async with person_at(files) as client:
        await client.execute_interactive("total <- total + 1")
    with_r.notebook(slow, "cat(total + 1)", kernel="ir")
    done = await go_on(with_r, failed)
    assert (printed(with_r.root / done["outputPath"]), starts(with_r.root)) == ("43", ["x"])
    assert done["detail"]["continued"]["runByHand"] == ["total <- total + 1"]
    await with_r.until(lambda: is_gone(processes))


async def test_a_held_kernel_does_not_outlive_its_worker(with_r):
    with_r.notebook("stop('no')", kernel="ir")
    await with_r.apply(policy={"holdOnFailure": "1h"})
    await with_r.run()
    processes = family(folder(with_r))
    processes[0].kill()
    await with_r.until(lambda: is_gone(processes))
