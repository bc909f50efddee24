"""Servers share a store while processes are killed, or links cut. Is the promise kept?"""

import argparse
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.postgres import Cluster

from .chaos_extras import WithExtras
from .chaos_hosts import SeveralHosts
from .chaos_kills import OneHost
from .chaos_workload import CONFIG

PROGRESS_SECONDS = 180
BROKEN_CLAIM = """
from jupyter_automation.engine.runs import start
async def always(*arguments):
    return True
start._may_start = always
"""


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, help="occurrences to start: 2,000, or 1,000 on hosts")
    parser.add_argument("--kills", type=int, help="200, or 10 on hosts")
    parser.add_argument("--partitions", type=int, default=50, help="of the network, on hosts")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, help="give up after 45, or a second a run")
    parser.add_argument("--keep", type=Path, help="a new folder for the workspace, store and logs")
    parser.add_argument("--break-claim", action="store_true", help="show that the audit can fail")
    parser.add_argument("--postgres", action="store_true", help="use it, and crash it too")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--extras", action="store_true", help="also Slurm, uv and hand-overs")
    kinds.add_argument("--hosts", action="store_true", help="in network namespaces; needs root")
    runs, kills = (1000, 10) if parser.parse_args().hosts else (2000, 200)
    parser.set_defaults(runs=runs, kills=kills)
    parser.set_defaults(minutes=max(45, parser.parse_args().runs / 60))
    return parser.parse_args()


def main() -> int:
    options, began = read_options(), time.monotonic()
    config, told = CONFIG + BROKEN_CLAIM * options.break_claim, began
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its servers end too.
    with ExitStack() as stack:
        if options.keep:
            (home := options.keep.resolve()).mkdir()
        else:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.hosts:
            chaos = SeveralHosts(home, options.seed, config, options.partitions, stack)
        else:
            if database := Cluster() if options.postgres else None:
                stack.callback(database.remove)
            kind = WithExtras if options.extras else OneHost
            chaos = kind(home, options.seed, config, database, stack)
        try:
            chaos.set_up()
            while (time_used := (time.monotonic() - began) / (options.minutes * 60)) < 1:
                runs_done = chaos.started() / options.runs
                if runs_done >= 1 and chaos.kills.total() >= options.kills and chaos.has_meddled():
                    break
                chaos.done = max(runs_done, time_used * 1.05)  # If time runs out, all was tried.
                chaos.step()
                if chaos.kills.total() < chaos.done * options.kills:
                    chaos.kill_one()
                if time.monotonic() - told > PROGRESS_SECONDS:
                    told, kills = time.monotonic(), chaos.kills.total()
                    minutes = (told - began) / 60
                    print(f"{minutes:.0f} min: {chaos.started()} runs, {kills} kills", flush=True)
            chaos.drain()
            evidence, runs = chaos.evidence(), chaos.started()
            lines, own_breaches = chaos.own_audit(evidence)
        finally:
            left = chaos.stop()
    endings = evidence.endings()
    breaches = evidence.breaches() | own_breaches | left
    breaches["runs short of the goal"] = max(0, options.runs - runs)
    breaches["kills short of the goal"] = max(0, options.kills - chaos.kills.total())
    print(f"{runs} occurrences started in {time.monotonic() - began:.0f} s")
    print(f"{endings.total()} occurrences: {dict(endings.most_common())}")
    print(f"{sum(map(len, evidence.steps.values()))} steps and items of workflows")
    print(", ".join(f"{len(sent)} {name}" for name, sent in vars(chaos.sent).items()), "sent")
    print(*lines, sep="\n")
    print(f"{chaos.kills.total()} kills: {dict(chaos.kills.most_common())}")
    for name, count in breaches.items():
        print(f"{count:6} {name}")
    return int(any(breaches.values()))


if __name__ == "__main__":
    sys.exit(main())
