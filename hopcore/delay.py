"""Any scheduler by name under traffic, and the picture of delay against load."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.reference.crossbar.config import BASELINES, CrossbarConfig
from hopcore.reference.crossbar.patterns import at_load
from hopcore.reference.crossbar.traffic import Statistics, baseline_engine, model_engine, simulate

NAMES = {
    "hopfield": "Hopfield",
    "islip": "iSLIP",
    "mwm": "MWM",
    "ilqf": "iLQF",
    "pim": "PIM",
    "wavefront": "Wavefront",
}

Curves = Mapping[str, Mapping[float, Statistics]]
"""By scheduler, then by load."""


def run_scheduler(
    name: str,
    config: CrossbarConfig,
    rates: NDArray[np.float64],
    load: float,
    *,
    rtl: bool = False,
    **options: Any,
) -> Statistics:
    """Simulate scheduler `name` at `load`. `options` are those of `simulate`.

    A baseline runs in software even with `rtl`, and makes as many iterations as iSLIP would.
    """
    config = replace(config, scheduler="islip" if name in BASELINES else name)
    scaled = at_load(rates, load)
    if name in BASELINES:
        engine = baseline_engine(name, config, options.get("seed", 0))
    elif rtl:
        from hopcore.sim.traffic import rtl_engine

        engine = rtl_engine(config)
    else:
        engine = model_engine(config)
    return simulate(config, scaled, engine, **options)


def delay_curves(
    names: Sequence[str], loads: Sequence[float], run: Callable[[str, float], Statistics]
) -> Curves:
    return {name: {load: run(name, load) for load in loads} for name in names}


def loads_up_to(highest: float) -> list[float]:
    """Closer together near the top, where delay climbs."""
    return [highest * share for share in (0.3, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.94, 0.97, 1)]


def plot_delay(panels: Mapping[str, Curves], path: Path) -> None:
    """A panel for each title. A hollow point is a run whose queues grew or overflowed."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(2 + 4 * len(panels), 4), layout="constrained")
    (row,) = figure.subplots(1, len(panels), sharey=True, squeeze=False)
    # A logarithmic axis cannot show a delay of 0, which is all that a single input ever has.
    logarithmic = any(
        run.mean_delay
        for curves in panels.values()
        for curve in curves.values()
        for run in curve.values()
    )
    hidden = (None, 0) if logarithmic else (None,)
    for axes, (title, curves) in zip(row, panels.items(), strict=True):
        for name, curve in curves.items():
            runs = {load: run for load, run in curve.items() if run.mean_delay not in hidden}
            colour = f"C{list(NAMES).index(name)}"
            delays = [run.mean_delay for run in runs.values()]
            fills = [colour if (run.throughput or 0) > 0.998 else "white" for run in runs.values()]
            axes.plot(list(runs), delays, color=colour, label=NAMES[name])
            axes.scatter(list(runs), delays, 20, fills, edgecolors=colour, zorder=3)
        axes.set_xlabel("load (hollow points: not all of it is carried)")
        axes.set_title(title, parse_math=False)
        axes.grid(alpha=0.3)
    row[0].set(ylabel="mean delay, slots", yscale="log" if logarithmic else "linear")
    row[0].legend()
    figure.savefig(path, dpi=110)
