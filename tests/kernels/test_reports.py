"""Real runs, drawn by a real Chromium, or by one that is missing, hangs or crashes."""

import shutil

import psutil
import pypdfium2
import pytest
from bs4 import BeautifulSoup

from tests.support.mailbox import body_of, files_of, pictures_of
from tests.support.manifests import starting, step, write_workflow
from tests.support.notebooks import declaration, markdown, printed

CHART = "import plotly.express as px\npx.bar(x=['north'], y=[1], title='By region').show()"
TO_READERS = {"when": "succeeded", "channel": "mail", "body": "report"}
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="It is not installed.")


@pytest.fixture
def rig_with(make_rig, pool, mailbox):
    def make(*chromium, seconds=120):
        rendering = {"chromium": list(chromium), "seconds": seconds}
        return make_rig(pool=pool, channels=mailbox.channels, rendering=rendering)

    return make


def pages_of(content):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)]


@needs_chromium
async def test_a_pdf_has_every_column_whole_charts_and_numbered_pages(live):
    done = await live.run_cells(
        "import pandas as pd\n"
        "names = [f'col{n}x' for n in range(20)]\n"
        "columns = pd.MultiIndex.from_product([['left', 'right'], names])\n"
        "pd.DataFrame(1234.5, ['label'], columns).style",
        *[CHART] * 4,
        "px.scatter(x=range(2000), y=range(2000), title='Many points')",
        title="Wide <things>",
        formats=["pdf"],
    )
    assert (done["detail"]["warnings"], [*done["formatPaths"]]) == ([], ["pdf"])
    content = (live.root / done["formatPaths"]["pdf"]).read_bytes()
    pages = pages_of(content)
    for number, text in enumerate(pages, 1):
        assert f"Wide <things> · 4 January 2027 Page {number} of {len(pages)}" in text
        assert text.count("By region") == text.count("north")  # Its title and its axis.
    whole = "".join(pages)
    assert [whole.count(f"col{n}x") for n in range(20)] == [2] * 20
    assert (whole.count("By region"), whole.count("label") > 1, "WebGL" in whole) == (
        4,
        True,
        False,
    )
    for page in pypdfium2.PdfDocument(content):
        text = page.get_textpage()
        assert (
            max(text.get_charbox(n)[2] for n in range(text.count_chars())) < page.get_width() - 40
        )


async def test_latest_for_readers_is_the_newest_success(live):
    done = await live.run_cells("print('good')", formats=["report", "html"])
    live.notebook("import os\nprint('bad')\nopen(os.path.abspath('gone.csv'))")
    failed = await live.run()
    folder = (live.root / done["outputPath"]).parent
    assert ">good" in (folder / "latest.report.html").read_text()
    assert "FileNotFoundError" in (folder / "latest.html").read_text()
    own = (live.root / failed["formatPaths"]["report"]).read_text()
    assert "did not succeed: cell 1: FileNotFoundError" in own
    assert ("Traceback" in own, str(live.root) in own) == (False, False)


async def test_what_a_report_lacks_is_a_warning_and_an_image_outlasts_its_file(live):
    (live.root / "sub").mkdir()
    (live.root / "sub/logo.png").write_bytes(b"logo")
    live.notebook(markdown("![](logo.png) ![](gone.png)"), path="sub/job.ipynb")
    await live.apply(path="sub/job.ipynb", formats=["html", "report"])
    done = await live.run()
    assert done["detail"]["warnings"] == [
        "Cell 1: The image gone.png was not found, or is too large."
    ]
    (live.root / "sub/logo.png").unlink()
    result = await live.call("get_result", key="job", occurrenceId=done["occurrenceId"])
    assert "data:image/png;base64,bG9nbw==" in result["parts"][0]["content"]


async def test_widgets_are_drawn_as_they_stood(live):
    done = await live.run_cells(
        "import ipywidgets as w\nout = w.Output()\n"
        "display(w.VBox([w.IntSlider(3, description='n'), w.Dropdown(options='ab', value='b'), "
        "w.IntProgress(), w.Password('hidden'), w.HTML('<b>bold</b>'), out]))\n"
        "with out: print('inside')",
        formats=["report"],
    )
    page = BeautifulSoup((live.root / done["formatPaths"]["report"]).read_text(), "html.parser")
    assert [each.text.strip() for each in page.select("pre, b")] == ["n: 3", "b", "bold", "inside"]
    assert done["detail"]["warnings"] == []


async def test_without_chromium_validate_says_so_and_the_mail_still_goes(rig_with, mailbox):
    rig = rig_with("no-such-chromium")
    fields = {"formats": ["pdf"], "notify": [TO_READERS | {"attach": "pdf"}]}
    checked = await rig.call("validate", definition=declaration(**fields))
    assert (checked["valid"], len(checked["diagnostics"])) == (True, 3)
    assert all("apt-get install chromium" in each["message"] for each in checked["diagnostics"])

    done = await rig.run_cells(CHART, "import matplotlib.pyplot as plt\nplt.plot([1]);", **fields)
    assert (done["status"], [*done["formatPaths"]]) == ("succeeded", ["report"])
    assert "not as a PDF. There is no no-such-chromium" in done["detail"]["warnings"][0]
    (mail,) = mailbox.mails
    assert "Chart: By region. See the attached report." in body_of(mail)
    assert "No PDF could be made" in body_of(mail)
    assert ([*files_of(mail)], len(pictures_of(mail))) == (["job 2027-01-04.html"], 1)


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo $$ >> {pids}; exec sleep 600", "stopped after 8 s"), ("echo Ouch >&2; exit 1", "Ouch")],
    ids=["hangs", "crashes"],
)
async def test_a_renderer_that_fails_is_stopped(rig_with, mailbox, tmp_path, script, cause):
    (pids := tmp_path / "pids").touch()
    rig = rig_with("sh", "-c", script.format(pids=pids), "sh", seconds=8)
    done = await rig.run_cells(
        "print('kept')", markdown("$x$"), formats=["pdf"], notify=[TO_READERS]
    )
    assert (done["status"], printed(rig.root / done["outputPath"])) == ("succeeded", "kept\n")
    assert cause in done["detail"]["warnings"][0]
    assert cause in done["detail"]["notifications"][0]["warning"]
    assert b">kept" in files_of(mailbox.mails[0])["job 2027-01-04.html"]
    alive = [
        psutil.Process(int(pid)) for pid in pids.read_text().split() if psutil.pid_exists(int(pid))
    ]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


async def test_a_workflow_mails_its_last_notebook_and_any_steps_files(rig_with, mailbox):
    rig = rig_with()
    save = "import jupyter_automation as ja\nrun = ja.current()\n"
    rig.notebook(
        f"{save}run.record('rows', 7)\n(run.output_dir / 'a.png').write_text('a')", path="a.ipynb"
    )
    rig.notebook("import matplotlib.pyplot as plt\nplt.plot([1])\nprint('the end')", path="b.ipynb")
    steps = step("load", notebook="a.ipynb"), step("show", "load", notebook="b.ipynb")
    await rig.call("publish_workflow", path=write_workflow(rig.root, *steps))
    definition = starting()
    notify = TO_READERS | {"subject": "${outputs.load.rows} rows", "attach": "*.png"}
    definition["automation"]["notify"] = [notify]
    await rig.call("apply", definition=definition)
    await rig.run()
    (mail,) = mailbox.mails
    assert (mail["Subject"], "the end" in body_of(mail)) == ("7 rows", True)
    assert (files_of(mail), len(pictures_of(mail))) == ({"job 2027-01-04 load a.png": b"a"}, 1)


async def test_a_preview_shows_the_saved_notebook_and_then_the_newest_run(rig_with, mailbox):
    rig = rig_with()
    rig.notebook(
        markdown("Prose"), "import jupyter_automation as ja\nja.current().record('n', 2)\n6 * 7"
    )
    notify = TO_READERS | {"subject": "${inputs.day}: ${outputs.n}", "attach": "notebook"}
    draft = declaration(notify=[notify], scheduleInputs={"day": "scheduledDate"})
    before = await rig.call("preview_message", definition=draft)
    assert (before["subject"], before["occurrenceId"]) == ("2027-01-04: ?", None)
    assert ("Prose" in before["html"], ">42<" in before["html"]) == (True, False)

    await rig.call("apply", definition=draft)
    tried = await rig.run(rehearsal=True)
    after = await rig.call("preview_message", definition=draft)
    assert (after["subject"], after["occurrenceId"]) == ("2027-01-04: 2", tried["occurrenceId"])
    assert (">42<" in after["html"], after["attachments"]) == (True, ["job 2027-01-04.ipynb"])
    assert mailbox.mails == []
