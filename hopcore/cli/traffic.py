"""`hopcore traffic`: a switch scheduler under random traffic."""

import argparse
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from hopcore.cli.options import count
from hopcore.cli.report import Report
from hopcore.reference.crossbar.config import BASELINES, PATTERNS, SCHEDULERS, CrossbarConfig
from hopcore.reference.errors import InputError, require_range

CORE_OPTIONS = [choice for choice in fields(CrossbarConfig) if choice.name != "scheduler"]
ALL_SCHEDULERS = (*SCHEDULERS, *BASELINES)
_LAYOUTS = {
    "throughput": "{:.2%}",
    "mean_delay": "{:,.2f} slots",
    "max_delay": "{:,} slots",
    "changes_per_slot": "{:.2f}",
    "backlog": "{:,} cells at the end",
}


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--pattern", choices=PATTERNS, help="ports are relabelled from the seed (default: uniform)"
    )
    source.add_argument(
        "--matrix", type=Path, metavar="FILE", help="CSV of relative rates, a row for each input"
    )
    add, default = parser.add_argument, "(default: %(default)s)"
    add("--load", type=float, default=0.9, metavar="L", help=f"of the busiest port {default}")
    add("--burst", type=float, default=1, metavar="B", help=f"mean cells in a burst {default}")
    add("--slots", type=count, default=100_000, metavar="T", help=f"length of the run {default}")
    add("--depth", type=int, metavar="D", help="cells that a queue holds (default: no limit)")
    add("--scheduler", choices=ALL_SCHEDULERS, default="hopfield", help=default)
    add("--backend", choices=("model", "rtl", "board"), default="model", help=default)
    add("--port", metavar="URL", help="serial port or pyserial URL of the board")
    add("--seed", type=int, default=0, metavar="S", help=default)
    add("--plot", type=Path, metavar="FILE", help="draw mean delay against load, up to --load")
    add(
        "--beside", nargs="+", choices=ALL_SCHEDULERS, metavar="NAME",
        help="other schedulers in the plot (default: hopfield islip ilqf mwm)",
    )  # fmt: skip
    core = parser.add_argument_group("core options")
    for choice in CORE_OPTIONS:
        core.add_argument("--" + choice.name.replace("_", "-"), **choice.metadata)


def run(args: argparse.Namespace) -> Report:
    _check(args)
    config, rates = _switch(args)
    source = args.matrix.name if args.matrix else args.pattern or "uniform"
    title = f"{config.rows} × {config.columns}, {source}"
    if args.burst != 1:
        title += f", bursts of {args.burst:g}"
    data = _on_board(args, config, rates) if args.port else _simulate(args, config, rates, title)
    data |= {
        name: getattr(args, name) for name in ("scheduler", "backend", "load", "slots", "seed")
    }
    facts = {"traffic": f"{title}, load {args.load:g}, {args.slots:,} slots, seed {args.seed}"}
    facts["scheduler"] = f"{args.scheduler}, in software"
    if args.scheduler in SCHEDULERS:
        data |= {"core": config.arguments(), "cycles_per_slot": config.cycles_per_slot}
        facts["scheduler"] = (
            f"{args.scheduler}, {config.cycles_per_slot} clocks a slot, {args.backend} backend"
        )
    layouts = _LAYOUTS | ({"drops": "{:,} cells"} if args.depth else {})
    for key, layout in layouts.items():
        value = data.get(key)
        facts[key.replace("_", " ")] = "not measured" if value is None else layout.format(value)
    return Report("\n".join(f"{name:18}{fact}" for name, fact in facts.items()), data)


def _check(args: argparse.Namespace) -> None:
    require_range("seed", args.seed, 0, 2**31 - 1)
    if args.scheduler in BASELINES and args.backend != "model":
        raise InputError(f"{args.scheduler} runs only in software; leave out --backend")
    if (args.backend == "board") != bool(args.port):
        raise InputError("--backend board and --port URL go together")
    extras = args.burst != 1 or args.depth is not None or args.reconfiguration or args.plot
    if args.port and extras:
        raise InputError("a board takes none of --burst, --depth, --reconfiguration and --plot")
    if args.beside and not args.plot:
        raise InputError("--beside names the schedulers of a plot; add --plot FILE")
    if args.plot:
        from hopcore.plots import check_picture

        check_picture(args.plot, filter(None, [args.matrix]))


def _switch(args: argparse.Namespace) -> tuple[CrossbarConfig, Any]:
    """The core and the relative rates. A matrix gives the size, unless the options do."""
    from hopcore.formats.rates import read_rates
    from hopcore.reference.crossbar.patterns import pattern

    given = {c.name: value for c in CORE_OPTIONS if (value := getattr(args, c.name)) is not None}
    given["scheduler"] = args.scheduler if args.scheduler in SCHEDULERS else "hopfield"
    if args.matrix and given.keys().isdisjoint({"ports", "inputs", "outputs"}):
        rates = read_rates(args.matrix)
        return CrossbarConfig(inputs=len(rates), outputs=rates.shape[1], **given), rates
    config = CrossbarConfig(**given)
    if args.matrix:
        return config, read_rates(args.matrix, (config.rows, config.columns))
    return config, pattern(args.pattern or "uniform", config.rows, config.columns, args.seed)


def _simulate(
    args: argparse.Namespace, config: CrossbarConfig, rates: Any, title: str
) -> dict[str, Any]:
    from tqdm import tqdm

    from hopcore.delay import delay_curves, loads_up_to, plot_delay, run_scheduler

    names, loads = [args.scheduler], [args.load]
    if args.plot:
        names = list(dict.fromkeys(names + (args.beside or ["hopfield", "islip", "ilqf", "mwm"])))
        loads = loads_up_to(args.load)[::-1]  # A bad load is then refused at once, as it was given.
    options = {name: getattr(args, name) for name in ("slots", "burst", "depth", "seed")}
    total = args.slots * len(names) * len(loads)
    with tqdm(
        total=total, unit=" slots", unit_scale=True, delay=1, leave=False, disable=None
    ) as bar:
        options |= {"rtl": args.backend == "rtl", "progress": bar.update}
        curves = delay_curves(
            names, loads, lambda name, load: run_scheduler(name, config, rates, load, **options)
        )
    data = asdict(curves[args.scheduler][args.load])
    if args.plot:
        plot_delay({title: curves}, args.plot)
        data["curves"] = {
            name: [{"load": load, **asdict(run)} for load, run in sorted(curve.items())]
            for name, curve in curves.items()
        }
    return data


def _on_board(args: argparse.Namespace, config: CrossbarConfig, rates: Any) -> dict[str, Any]:
    """The chip sums the backlog, which gives the mean delay but not the longest."""
    from hopcore.boards.traffic import TrafficBoard
    from hopcore.reference.crossbar.patterns import at_load

    scaled = at_load(rates, args.load)
    with TrafficBoard(args.port, config) as board:
        arrivals, departures, waited = board.run(scaled, args.slots, args.seed)
    return {
        "throughput": departures / arrivals if arrivals else None,
        "mean_delay": waited / arrivals if arrivals else None,
        "max_delay": None,
        "arrivals": arrivals,
        "departures": departures,
    }
