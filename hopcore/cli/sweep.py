"""`hopcore sweep COMMAND ARGUMENTS -o DIR`: a command over lists and ranges of its arguments."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from hopcore.cli import Parser
from hopcore.cli.report import Report, table
from hopcore.reference.errors import CheckError, InputError, require_range
from hopcore.sweep.plan import METRICS, Plan, Point, plan

if TYPE_CHECKING:
    from hopcore.sweep.journal import Journal
    from hopcore.sweep.results import Row

SHOWN = 40
"""The most rows of the summary that are printed."""

EXAMPLES = """\
Any argument may be a list (8,16,32), a range (0..9, 0.5..1:0.1, 8..64:x2) or several files.
Run the same line again to resume.

  hopcore sweep solve clique *.clq --replicas 1..8:x2 --seed 0..9 -o replicas
  hopcore sweep traffic --ports 16 --pattern diagonal --load 0.5..1:0.1 \\
      --scheduler hopfield,islip -o loads
  hopcore sweep build clique --neurons 16..64:x2 --device ice40-hx8k,ecp5-25f -o sizes
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s COMMAND ARGUMENT... -o DIR [options]"
    parser.epilog, parser.formatter_class = EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.add_argument("command", choices=METRICS, metavar="COMMAND", help=", ".join(METRICS))
    parser.add_argument(
        "words", nargs=argparse.REMAINDER, metavar="ARGUMENT", help="see 'hopcore COMMAND --help'"
    )
    _add_options(parser)


def _add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="DIR", help="folder for the results (required)")
    add("--workers", type=int, metavar="W", help="local processes (default: one per CPU core)")
    add("--cluster", metavar="ADDRESS", help="run on the Dask scheduler at tcp://HOST:PORT")
    add("--plot", type=Path, metavar="FILE", help="the picture (default: DIR/plot.png)")
    add("--x", metavar="OPTION", help="the swept option along the plot (default: most values)")
    add("--y", metavar="COLUMNS", help="the results to plot, like luts,fmax_mhz")


def run(args: argparse.Namespace) -> Report:
    # The sweep's own options may also stand among the command's.
    own = Parser(prog="hopcore sweep", add_help=False, allow_abbrev=False)
    own.add_argument("--json", action="store_true")
    _add_options(own)
    sweep = plan(args.command, own.parse_known_args(args.words, args)[1])
    _check(args, sweep)

    from hopcore.sweep.journal import open_journal

    with open_journal(args.output, sweep) as journal:
        resumed = len(journal.outcomes)
        stop: BaseException | None = None
        try:
            _execute(args, sweep, journal)
        except (KeyboardInterrupt, CheckError) as error:
            stop = error
        return _report(args, sweep, journal, resumed, stop)


def _check(args: argparse.Namespace, sweep: Plan) -> None:
    if args.output is None:
        raise InputError("a sweep needs a folder for its results: -o DIR")
    if args.workers is not None:
        require_range("--workers", args.workers, 1, 1024)
    if args.cluster is not None and args.workers is not None:
        raise InputError("--workers counts local processes; a cluster brings its own workers")
    if args.cluster is not None and any(map(_uses_board, sweep.points)):
        raise InputError("a board runs one point at a time on this machine; leave out --cluster")
    args.x = args.x and args.x.replace("-", "_")
    if args.x is not None and args.x not in sweep.axes:
        raise InputError(f"--x must be a swept option ({', '.join(sweep.axes)}), not {args.x!r}")
    if args.plot:
        from hopcore.plots import check_picture

        if args.plot.parent == args.output:
            args.output.mkdir(parents=True, exist_ok=True)
        check_picture(args.plot, sweep.files)


def _uses_board(point: Point) -> bool:
    return point.options.get("backend") == "board"


def _execute(args: argparse.Namespace, sweep: Plan, journal: Journal) -> None:
    from tqdm import tqdm

    from hopcore.sweep.execute import dask_pool, local_pool, outcomes

    points = [point for point in sweep.points if point.key not in journal.outcomes]
    if not points:
        return
    workers = 1 if any(map(_uses_board, points)) else args.workers or os.cpu_count() or 1
    local = args.cluster is None
    total, done = len(sweep.points), len(journal.outcomes)
    with local_pool(min(workers, len(points))) if local else dask_pool(args.cluster) as pool:
        with tqdm(total=total, initial=done, unit="point", leave=False, disable=None) as progress:
            for point, outcome in outcomes(sweep, points, pool, journal.files):
                journal.add(point, outcome)
                progress.update()


def _report(
    args: argparse.Namespace,
    sweep: Plan,
    journal: Journal,
    resumed: int,
    stop: BaseException | None,
) -> Report:
    from hopcore.sweep import results
    from hopcore.sweep.execute import FAILED, REFUSED
    from hopcore.sweep.journal import PLOT, TABLE

    rows = results.rows(sweep, journal.outcomes)
    counts = Counter(row["status"] for row in rows)
    faults = [row for row in rows if row["status"] in (REFUSED, FAILED)]
    if len(faults) == len(rows):
        raise stop or (CheckError if counts[FAILED] else InputError)(faults[0]["message"])
    csv, picture = args.output / TABLE, args.plot or args.output / PLOT
    results.write_csv(rows, csv)
    ys = args.y.split(",") if args.y else list(METRICS[sweep.command])
    known = results.measures(rows)
    if args.y and not set(ys) <= set(known):
        raise InputError(f"--y must be among {', '.join(known)}; the points are saved in {csv}")
    results.plot(rows, sweep.axes, args.x or results.default_x(sweep), ys, picture)

    tally = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    if resumed:
        tally += f" ({resumed:,} from before)"
    lines = [_summary(rows, sweep.axes, ys), "", f"points   {len(sweep.points):,}: {tally}"]
    lines += [f"results  {csv}", f"plot     {picture}"]
    reasons = Counter(f"{row['status']}: {row['message']}" for row in faults)
    lines += [f"{count:,} {reason}" for reason, count in reasons.most_common(5)]
    status = 1 if counts[FAILED] else 2 if counts[REFUSED] else 0
    if stop:
        lines.append(f"Stopped: {str(stop) or 'interrupted'}. Run the same command to resume.")
        status = 1 if isinstance(stop, CheckError) else 130
    data = {
        "points": len(sweep.points),
        "finished": len(rows) - len(faults),
        "resumed": resumed,
        "axes": sweep.axes,
        "csv": str(csv),
        "plot": str(picture),
        "rows": rows,
    }
    return Report("\n".join(lines), data, status)


def _summary(rows: list[Row], axes: list[str], ys: list[str]) -> str:
    """A table of the plotted results, as means over the seeds."""
    from hopcore.sweep.results import column, grouped

    kept = [name for name in axes if name != "seed"] or axes
    groups = grouped(rows, kept)
    cells = []
    for names, group in list(groups.items())[:SHOWN]:
        seen = [column(group, y) for y in ys]
        means = [_figure(fmean(v)) if v else group[0]["status"] for v in seen]
        cells.append([*names, *means])
    header = [*kept, *(y if kept == axes else f"{y} (mean)" for y in ys)]
    more = f"\n... and {len(groups) - SHOWN:,} more" if len(groups) > SHOWN else ""
    return table(header, cells) + more


def _figure(value: float) -> str:
    """Four decimals, or four digits where those would hide a small value."""
    return f"{value:.4g}" if abs(value) < 1 else f"{round(value, 4):,.12g}"
