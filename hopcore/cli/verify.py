"""`hopcore verify`: compare a core's Verilog with the model under cocotb."""

import argparse
from dataclasses import asdict
from pathlib import Path

from hopcore.cli.options import add_bus_argument, add_core_arguments, core_config
from hopcore.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    add_core_arguments(parser)
    add_bus_argument(parser)
    parser.add_argument(
        "--simulator", choices=("icarus", "verilator"), default="icarus",
        help="only icarus sees X; verilator is quicker on large cores (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument(
        "--verilog", type=Path, metavar="FILE", help="check this file, made with the same options"
    )
    parser.add_argument("--name", metavar="MODULE", help="top module (default: that of FILE)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="seed of the stimulus")
    parser.add_argument("--waves", type=Path, metavar="FILE", help="write waveforms to FILE.vcd")


def run(args: argparse.Namespace) -> Report:
    config = core_config(args)

    from hopcore.sim.verify import verify

    outcome = verify(
        config, bus=args.bus, simulator=args.simulator, file=args.verilog, name=args.name,
        seed=args.seed, waves=args.waves,
    )  # fmt: skip
    data = {
        "core": config.arguments(),
        "bus": args.bus,
        "simulator": args.simulator,
        "seed": args.seed,
        "passed": outcome.passed,
        "tests": outcome.tests,
        "cycles_compared": outcome.cycles_compared,
        "mismatches": int(not outcome.passed),  # A bench stops at its first.
        "first_mismatch": outcome.mismatch and asdict(outcome.mismatch),
        "failure": outcome.failure,
    }
    core = " ".join(config.arguments(args.bus))
    subject = f"{core} under {args.simulator}, seed {args.seed}"
    if not outcome.passed:
        return Report(f"FAIL {subject}: {outcome.failure}", data, 1)
    tests = "1 test" if len(outcome.tests) == 1 else f"{len(outcome.tests)} tests"
    counts = f"{outcome.cycles_compared:,} cycles compared in {tests}"
    return Report(f"PASS {subject}: {counts}, no mismatch", data)
