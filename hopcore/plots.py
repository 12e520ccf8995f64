"""Pictures of a search."""

import os
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from hopcore.problems.answer import Answer
from hopcore.reference.errors import InputError

MOST_RUNS = 100
SUFFIXES = (".png", ".svg", ".pdf")


def check_picture(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a picture that could not be written, before the work that it is to show."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"a plot's name must end in .png, .svg or .pdf, not '{path.name}'")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write the plot '{path}': it must be a file in an existing folder")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write the plot '{path}': permission denied")
    if any(path.resolve() == source.resolve() for source in inputs):
        raise InputError(f"the plot would overwrite the input '{path}'")


def plot_history(
    answer: Answer, path: str | Path, *, title: str = "", value: str = "value"
) -> None:
    """Draw each run's best value against cycles. `answer` must come from `history=True`."""
    check_picture(Path(path))
    runs = [run for run in answer.runs if run.history]
    if not runs:
        raise InputError("the answer has no history; solve with history=True")
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot()
    best = next(run for run in runs if (run.value, run.cycles) == (answer.value, answer.cycles))
    for run in [*runs[:MOST_RUNS], best]:
        cycles, values = zip(*run.history, (run.total_cycles, run.history[-1][1]), strict=True)
        colour = "C0" if run is best else "0.8"
        axes.step([max(cycle, 1) for cycle in cycles], values, where="post", color=colour)
    label = f"{answer.value:.12g} after {answer.cycles:,} cycles"
    axes.plot(max(answer.cycles, 1), answer.value, "o", color="C0", label=label)
    axes.set(xscale="log", xlabel="clock cycles", ylabel=f"best {value}")
    # The first descent would dwarf the differences between runs, so cut most of it off.
    early = [point for point in best.history if point[0] <= answer.cycles / 8]
    ends = [run.history[-1][1] for run in runs]
    if early and early[-1][1] != answer.value:
        low, high = min(early[-1][1], *ends), max(early[-1][1], *ends)
        axes.set_xlim(left=max(early[-1][0] / 2, 1))
        axes.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120)
