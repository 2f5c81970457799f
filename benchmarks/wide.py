"""netsim's own timings, across its features, through Python and the command line."""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import netsim as ns

from .analyses import analyses
from .examples import LINKS_EACH, random_network
from .features import features
from .readers import readers
from .tables import Row, attempt, duration, heading, show
from .timing import timed
from .workbench import Workbench

DENSE_SIZES, SPARSE_SIZES = [10, 100, 1000], [100, 1000, 10_000]


def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        for table in (commands, analyses, features, readers, networks):
            table(Workbench(Path(name), quick))


def commands(bench: Workbench) -> None:
    heading("Commands", "Each in a new process.", "Command", "Time", "Aim")
    aims = {"--help": "0.15 s", "list": "", "demo": "5 s", "run all": "60 s"}
    for line in bench.some(list(aims)):
        show([f"`netsim {line}`", bench.time(bench.command(line)), aims[line]])
    if not bench.quick:
        cold = bench.command("demo", NUMBA_CACHE_DIR=str(bench.folder / "empty"))
        show(["`netsim demo`, compiling from an empty cache", bench.time(cold), "30 s"])


def networks(bench: Workbench) -> None:
    note = (
        "Noisy logistic elements with random weights, run for 100 trials of 200 steps. A sparse "
        f"network has\n{LINKS_EACH} links to an element. All cores."
    )
    heading("Networks", note, "Network", "Links", "Declare", "First run", "Warm run")
    for kind, sizes in (("dense", DENSE_SIZES), ("sparse", SPARSE_SIZES)):
        for size in bench.some(sizes):
            label = f"{size:,} elements, {kind}"
            attempt(label, functools.partial(_network_rows, bench, label, size, kind == "dense"))


def _network_rows(bench: Workbench, label: str, size: int, is_dense: bool) -> Iterator[Row]:
    declaring, net = timed(lambda: random_network(size, is_dense))
    simulate = functools.partial(ns.simulate, net, 100, seed=1)
    first, links = duration(timed(simulate)[0]), sum(len(block.scales) for block in net.links)
    yield label, f"{links:,}", duration(declaring), first, bench.time(simulate)
