"""`hopcore bench SUITE`. A suite is a module of `hopcore.bench` with `run(args) -> Report`."""

import argparse
from importlib import import_module
from pathlib import Path

from hopcore.cli.report import Report
from hopcore.reference.errors import InputError

SUITES = {
    "clique": "time to the best-known cliques, beside the CPU peers",
    "qubo": "time to the best-known QUBO and max-cut values, beside dwave-samplers",
    "clock": "area and Fmax of the solver cores",
    "problems": "answers with default settings: QUBO, max-cut, colouring, TSP, large graphs",
    "crossbar": "quality and circuits of the schedulers",
    "switch": "throughput and circuit of the packet switch",
    "boards": "the largest core on each board",
    "classics": "the classic Hopfield networks",
    "latency": "how long each command takes",
}


def configure(parser: argparse.ArgumentParser) -> None:
    suites = "; ".join(f"{name}: {about}" for name, about in SUITES.items())
    parser.add_argument("suite", choices=SUITES, metavar="SUITE", help=suites)
    parser.add_argument("--data", type=Path, metavar="DIR", help="folder of benchmark instances")
    parser.add_argument(
        "--peers", type=Path, metavar="FILE", help="the peers' times (default: DIR/peers.csv)"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("build/bench"), metavar="DIR",
        help="folder for pictures and builds (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument(
        "--max-neurons", type=int, metavar="N",
        help="clique, qubo and clock: place and route no larger core, which can take hours",
    )  # fmt: skip
    parser.add_argument(
        "--quick", action="store_true", help="few seeds, small sizes and no place and route"
    )


def run(args: argparse.Namespace) -> Report:
    if args.data and not args.data.is_dir():
        raise InputError(f"--data must be a folder of instances, and {args.data} is none")
    report: Report = import_module(f"hopcore.bench.{args.suite}").run(args)
    return report
