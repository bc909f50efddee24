"""Windows neither replaces nor deletes a file that a program has open."""

import threading

from jupyter_automation.exchange.folder import AttemptFolder
from tests.support.notebooks import WAIT_FOR_GO, parameters, printed
from tests.support.server import eventually


def declare(server, key, *cells, **fields):
    server.notebook(parameters("n = 0"), "print('number', n)", *cells, path=f"{key}/job.ipynb")
    server.apply(key, path=f"{key}/job.ipynb", **fields)


def output_of(server, key, n):
    done = server.run(key, inputs={"n": n})
    assert done["status"] == "succeeded", done
    return server.root / done["outputPath"]


def test_an_open_latest_file_is_a_warning_and_the_others_are_replaced(server):
    declare(server, "viewed", formats=["report"])
    latest = output_of(server, "viewed", 1).with_name("latest.ipynb")
    with latest.open("rb"):
        second = output_of(server, "viewed", 2)
    (warning,) = server.ended(server.history("viewed")[-1])["detail"]["warnings"]
    assert ("latest.ipynb" in warning, "open" in warning) == (True, True), warning
    assert (printed(latest), printed(second)) == ("number 1\n", "number 2\n")
    assert "number 2" in latest.with_name("latest.report.html").read_text(encoding="utf-8")
    assert not list(latest.parent.glob("*.partial"))


def test_a_run_whose_own_output_is_open_as_it_ends_succeeds(server):
    declare(server, "watched", WAIT_FOR_GO, "print('finished')", formats=["report"])
    running = server.run("watched", waitSeconds=0)
    server.await_waiting("watched")
    (so_far,) = eventually(lambda: [*server.root.glob("automations/runs/watched-*/2*.ipynb")])
    with so_far.open("rb"):
        (server.root / "watched" / "go").touch()
        done = server.ended(running)
    assert done["status"] == "succeeded", done
    assert printed(server.root / done["outputPath"]) == "number 0\nfinished\n"
    assert "finished" in so_far.with_name("latest.report.html").read_text(encoding="utf-8")


def test_an_open_output_does_not_stop_pruning_and_goes_later(server):
    declare(server, "pruned", policy={"keep": {"count": 1}})
    first = output_of(server, "pruned", 1)
    with first.open("rb"):
        second = output_of(server, "pruned", 2)
        output_of(server, "pruned", 3)
        eventually(lambda: not second.exists(), 30)
        eventually(lambda: server.history("pruned")[1]["outputPath"] is None, 30)
    output_of(server, "pruned", 4)
    eventually(lambda: not first.exists(), 30)


def test_a_note_is_replaced_while_another_process_polls_it(tmp_path):
    folder, is_done, seen = AttemptFolder(tmp_path), threading.Event(), set()
    folder.write("usage", {"n": 0})

    def poll():
        while not is_done.wait(0.001):
            seen.add(folder.read("usage")["n"])

    reader = threading.Thread(target=poll)
    reader.start()
    try:
        for n in range(300):
            folder.write("usage", {"n": n})
        assert reader.is_alive()
    finally:
        is_done.set()
        reader.join()
    assert (len(seen) > 1, folder.read("usage")) == (True, {"n": 299})
