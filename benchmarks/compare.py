"""One interleaved run against jupyter-scheduler, papermill, nbclient and APScheduler."""

import argparse
import tempfile
from pathlib import Path

from . import holds, idle, pipelines, projects, runs, scale
from .contestants import install_peers
from .table import draw

PARTS = {
    part.__name__: part
    for part in (
        runs.alone,
        runs.together,
        runs.from_slot,
        runs.cold,
        runs.from_its_page,
        runs.formats,
        holds.holds,
        projects.projects,
        projects.limits,
        pipelines.chain,
        pipelines.fan_out,
        pipelines.backfill,
        pipelines.reports,
        pipelines.files,
        scale.due,
        scale.pages,
        scale.migration,
        idle.idle,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, help="draw the timings into this PNG file")
    options = parser.parse_args()
    install_peers()
    rows = []
    print("| Work | jupyter-automation | Others, and their figure over ours |\n| --- | --- | --- |")
    for name in options.only:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            for row in PARTS[name](Path(home), options.rounds):
                print(row.markdown(), flush=True)
                rows.append(row)
    if options.chart:
        draw(rows, options.chart)


if __name__ == "__main__":
    main()
