"""`hopcore solve PROBLEM FILE`."""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import hopcore
from hopcore import formats
from hopcore.cli.options import count
from hopcore.cli.report import Report
from hopcore.options import BACKENDS, Options
from hopcore.problems.answer import Interrupted
from hopcore.reference.errors import InputError

if TYPE_CHECKING:
    from hopcore.problems.answer import Answer

SHOWN = 1000
"""The most items of a solution that are printed without --json."""


class Problem(NamedTuple):
    function: str
    read: Callable[..., Any]
    value: str
    solution: str


PROBLEMS = {
    "clique": Problem("max_clique", formats.read_graph, "clique size", "vertices"),
    "independent-set": Problem("max_independent_set", formats.read_graph, "set size", "vertices"),
    "vertex-cover": Problem("min_vertex_cover", formats.read_graph, "cover size", "vertices"),
    "color": Problem("color_graph", formats.read_graph, "colours", "colouring"),
    "match": Problem("match_graphs", formats.read_graph, "matched", "pairs"),
    "qubo": Problem("solve_qubo", formats.read_qubo, "objective", "set to 1"),
    "maxcut": Problem("max_cut", formats.read_maxcut, "cut", "one side"),
    "tsp": Problem("solve_tsp", formats.read_tsp, "tour length", "tour"),
}
_OPTIONS = (
    "backend", "port", "seed", "runs", "target", "cycles", "neurons", "weight_bits", "replicas",
    "workers",
)  # fmt: skip


def configure(parser: argparse.ArgumentParser, backends: Sequence[str] = BACKENDS) -> None:
    # Before Python 3.14, argparse takes the -1e3 of `--target -1e3` for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    add = parser.add_argument
    add("problem", choices=PROBLEMS, metavar="PROBLEM", help=", ".join(PROBLEMS))
    add("file", type=Path, metavar="FILE", help="the problem, gzipped or not")
    add("--plot", type=Path, metavar="FILE", help="draw the best value against cycles")

    add = parser.add_argument_group("input").add_argument
    names = ", ".join(formats.FORMATS)
    add("--format", choices=formats.FORMATS, metavar="NAME", help=f"{names} (default: by content)")
    add("--index", type=int, metavar="K", help="qubo: the K-th problem of the file, from 1")
    add("--maximize", action="store_true", help="qubo: maximise the objective")
    add("--with", type=Path, dest="other", metavar="FILE", help="match: the second graph")

    add = parser.add_argument_group("search").add_argument
    add("--seed", type=int, default=0, metavar="S", help="(default: 0)")
    add("--runs", type=int, default=1, metavar="R", help="independent runs (default: 1)")
    add("--target", type=number, metavar="VALUE", help="stop a run at this value or a better one")
    add("--cycles", type=count, metavar="MAX", help="budget of a run (default: by problem size)")
    add("--workers", type=int, metavar="W", help="threads for the runs (default: all CPU cores)")

    add = parser.add_argument_group("hardware").add_argument
    add("--backend", choices=backends, default=backends[0], help="(default: %(default)s)")
    add("--port", metavar="URL", help="serial port or pyserial URL of the board")
    add("--neurons", type=int, metavar="N", help="size of the core (default: to suit the problem)")
    add("--weight-bits", type=int, metavar="B", help="bits of a weight (default: fewest exact)")
    add("--replicas", type=int, metavar="R", help="interleaved searches (default: 8)")


def number(text: str) -> float:
    """A whole number stays exact."""
    try:
        return int(text)
    except ValueError:
        return float(text)


def solver(args: argparse.Namespace) -> Callable[..., Answer]:
    """Check the arguments and read the problem. Keywords of the result override the options."""
    options = {name: getattr(args, name) for name in _OPTIONS}
    Options(**options)
    for flag, given, owner in (
        ("--index", args.index is not None, "qubo"),
        ("--maximize", args.maximize, "qubo"),
        ("--with", args.other is not None, "match"),
    ):
        if given and args.problem != owner:
            raise InputError(f"{flag} is only for {owner}, not for {args.problem}")
    if args.problem == "match" and args.other is None:
        raise InputError("match needs a second graph: --with FILE")
    files = [args.file] if args.other is None else [args.file, args.other]
    if args.plot:
        from hopcore.plots import check_picture

        check_picture(args.plot, files)
    problem = PROBLEMS[args.problem]
    index = {} if args.index is None else {"index": args.index}
    instances = [problem.read(file, args.format, **index) for file in files]
    sense = {"maximize": True} if args.maximize else {}
    function = getattr(hopcore, problem.function)
    return partial(function, *instances, **sense, **options, history=args.plot is not None)


def run(args: argparse.Namespace) -> Report:
    solve = solver(args)
    try:
        answer, interrupted = solve(), False
    except Interrupted as stop:
        answer, interrupted = stop.answer, True
    plot(args, answer)
    lines = describe(args, answer)
    if interrupted:
        lines.insert(0, "Interrupted. The best answer so far:")
    data = as_json(answer) | {"interrupted": interrupted}
    return Report("\n".join(lines), data, 130 if interrupted else 0)


def plot(args: argparse.Namespace, answer: Answer) -> None:
    if args.plot:
        from hopcore.plots import plot_history

        plot_history(answer, args.plot, title=args.file.name, value=PROBLEMS[args.problem].value)


def as_json(answer: Answer) -> dict[str, Any]:
    names = ("value", "cycles", "total_cycles", "reached", "jobs", "size")
    return vars(answer) | {
        "runs": [{name: getattr(run, name) for name in names} for run in answer.runs],
        "core": answer.core and answer.core.arguments(),
    }


def describe(args: argparse.Namespace, answer: Answer) -> list[str]:
    """The answer for people: one fact to a line."""
    problem, runs, solution = PROBLEMS[args.problem], answer.runs, answer.solution
    items = solution.items() if isinstance(solution, dict) else zip(solution)
    listed = " ".join(":".join(map(word, item)) for item in islice(items, SHOWN)) or "(none)"
    if len(solution) > SHOWN:
        listed += f" ... (--json lists all {len(solution):,})"
    facts = {
        problem.value: show(answer.value) + (" (proven optimal)" if answer.optimal else ""),
        problem.solution: listed,
    }
    if args.target is not None:
        hits = sum(run.reached for run in runs)
        outcome = f"reached in {hits} of {len(runs)} runs" if len(runs) > 1 else "reached"
        facts["target"] = f"{show(args.target)}, {outcome if hits else 'not reached'}"
    if len(runs) > 1:
        cycles = [run.cycles for run in runs if run.value == answer.value]
        mean = f", after {sum(cycles) / len(cycles):,.0f} cycles on average" if answer.core else ""
        facts["runs"] = f"{len(cycles)} of {len(runs)} gave this value{mean}"
    if answer.core:
        total, jobs = sum(run.total_cycles for run in runs), sum(run.jobs for run in runs)
        split = f" in {jobs:,} jobs" if jobs > len(runs) else ""
        facts["cycles"] = f"{answer.cycles:,} to this value; {total:,} run in all{split}"
        facts["core"] = " ".join(answer.core.arguments())
    facts["backend"] = f"{answer.backend}, seed {answer.seed}, {timing(answer)}"
    width = max(map(len, facts))
    lines = [f"{name:{width}}  {fact}" for name, fact in facts.items()]
    return lines + [f"Note: {note}." for note in answer.notes]


def word(label: object) -> str:
    """A label that can be told from its neighbours in a list."""
    text = str(label)
    plain = text.isprintable() and not re.search('[ :"]', text)
    return text if plain else json.dumps(text, ensure_ascii=False)


def show(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}"


def timing(answer: Answer) -> str:
    if answer.load_seconds is None or answer.solve_seconds is None:
        return f"{answer.seconds:.2f} s"
    return f"load {answer.load_seconds * 1e3:.3f} ms, solve {answer.solve_seconds * 1e3:.3f} ms"
