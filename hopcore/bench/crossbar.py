"""`hopcore bench crossbar`: the schedulers' quality, hysteresis, speed and circuits."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

from tqdm import tqdm

from hopcore.boards.measure import build_device
from hopcore.cli.report import Report, table
from hopcore.delay import NAMES, delay_curves, loads_up_to, plot_delay, run_scheduler
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.crossbar.patterns import pattern
from hopcore.reference.crossbar.traffic import Statistics

CLASSIC = ("uniform", "quasi-diagonal", "log-diagonal", "diagonal")
SETTINGS: dict[str, dict[str, Any]] = {
    "Hopfield": {},
    "Hopfield, 1 iteration": {"iterations": 1},
    "iSLIP": {"scheduler": "islip"},
}
CIRCUITS = [(4, "ecp5-85f"), (8, "ecp5-85f"), (16, "ecp5-85f"), (32, "ecp5-85f"), (8, "ice40-hx8k")]
SEEDS = 1, 2, 3
OTHER_SEED = {(32, "Hopfield"): 2}
"""Where the router gets stuck in congestion with the first seed."""

Row = dict[str, Any]


def _run(
    traffic: str, name: str, load: float, slots: int, burst: int = 1, **core: Any
) -> Statistics:
    config = CrossbarConfig(**core)
    rates = pattern(traffic, config.rows, config.columns)
    return run_scheduler(name, config, rates, load, slots=slots, burst=burst)


def _carried(run: Statistics) -> str:
    return f"{100 * (run.throughput or 0):.1f}"


def _delay(run: Statistics) -> str:
    return f"{run.mean_delay:.2f}" if (run.throughput or 0) > 0.995 else "unstable"


def quality(slots: int, ports: int) -> Iterable[Row]:
    """Beside MWM, on the same arrivals: throughput at load 1.0, delay at load 0.9."""
    for burst in (1, 16):
        for traffic in (*CLASSIC, "random"):
            (full, best), (usual, least) = (
                [
                    _run(traffic, name, load, slots, burst, ports=ports)
                    for name in ("hopfield", "mwm")
                ]
                for load in (1.0, 0.9)
            )
            yield {
                "Ports": ports, "Burst": burst, "Pattern": traffic,
                "Throughput, %": _carried(full), "MWM's": _carried(best),
                "Delay": f"{usual.mean_delay:.2f}", "MWM's delay": f"{least.mean_delay:.2f}",
                "Ratio": f"{(usual.mean_delay or 0) / (least.mean_delay or 1):.2f}",
            }  # fmt: skip


def schedulers(slots: int, ports: int, names: Iterable[str]) -> Iterable[Row]:
    """Throughput at load 1.0 and delay at load 0.9, for each classic pattern."""
    for label in names:
        name = label.partition(",")[0].lower()
        cells = {}
        for traffic in CLASSIC:
            full, usual = (
                _run(traffic, name, load, slots, ports=ports, **SETTINGS.get(label, {}))
                for load in (1.0, 0.9)
            )
            cells[traffic] = f"{_carried(full)} / {_delay(usual)}"
        yield {"Ports": ports, "Scheduler": label, **cells}


def hysteresis(slots: int, ports: int) -> Iterable[Row]:
    """Mean delay and changes of path a slot, on log-diagonal traffic at load 0.6."""
    for dead in (1, 2, 8, 32):
        run = partial(
            _run, "log-diagonal", load=0.6, slots=slots, ports=ports, reconfiguration=dead
        )
        runs = {f"Margin {margin}": run("hopfield", margin=margin) for margin in range(4)}
        runs |= {NAMES[name]: run(name) for name in ("islip", "mwm")}
        yield {
            "Dead slots": dead,
            "Default margin": CrossbarConfig(ports=ports, reconfiguration=dead).hysteresis,
            **{name: f"{_delay(r)} / {r.changes_per_slot:.2f}" for name, r in runs.items()},
        }


def speed(slots: int) -> Iterable[Row]:
    """CPU seconds to simulate 16 ports of uniform traffic at load 0.9, once compiled."""
    row: Row = {"Slots": slots}
    for name, label in NAMES.items():
        _run("uniform", name, 0.9, 1, ports=16)
        start = process_time()
        _run("uniform", name, 0.9, slots, ports=16)
        row[label] = f"{process_time() - start:.2f}"
    yield row


def circuits(ports: int, device: str) -> Iterable[Row]:
    """Placed and routed. Slot time is clocks over Fmax."""
    for label, options in SETTINGS.items():
        seed = OTHER_SEED.get((ports, label), SEEDS[0])
        built = build_device(CrossbarConfig(ports=ports, **options), device, seed=seed)
        yield {
            "Device": device, "Ports": ports, "Scheduler": label, "LUTs": built["luts"],
            "Flip-flops": built["ffs"], "Fmax, MHz": built["fmax_mhz"],
            "Clocks": built["cycles_per_slot"], "Slot, ns": built["slot_ns"],
        }  # fmt: skip


def placements(ports: int, device: str) -> Iterable[Row]:
    """The slot in nanoseconds, for each placement seed."""
    for label in ("Hopfield", "iSLIP"):
        config = CrossbarConfig(ports=ports, **SETTINGS[label])
        slots = {f"Seed {s}": build_device(config, device, seed=s)["slot_ns"] for s in SEEDS}
        yield {"Device": device, "Ports": ports, "Scheduler": label, **slots}


def draw(slots: int, ports: int, path: Path) -> None:
    names, loads = ("hopfield", "islip", "ilqf", "mwm"), loads_up_to(0.95)
    panels = {}
    for traffic in ("uniform", "log-diagonal"):
        run = partial(_run, traffic, slots=slots, ports=ports)
        panels[f"{ports} ports, {traffic} traffic"] = delay_curves(names, loads, run)
    path.parent.mkdir(parents=True, exist_ok=True)
    plot_delay(panels, path)


def run(args: argparse.Namespace) -> Report:
    slots, ports, sizes = (2_000, 4, [4]) if args.quick else (100_000, 16, [8, 16, 32])
    everyone = [*SETTINGS, "PIM", "iLQF", "Wavefront", "MWM"]
    jobs: list[partial[Iterable[Row]]] = [
        *(partial(quality, slots, size) for size in sizes),
        partial(schedulers, slots, ports, everyone),
        partial(schedulers, slots // 2, 2 * ports, ["iSLIP", "iLQF", "MWM"]),
        partial(hysteresis, slots, ports),
        partial(speed, slots),
        *(partial(circuits, *circuit) for circuit in CIRCUITS if not args.quick),
        *([] if args.quick else [partial(placements, ports, "ecp5-85f")]),
    ]
    sections: dict[Callable[..., Any], list[Row]] = {}
    for job in tqdm(jobs, disable=None, leave=False):
        sections.setdefault(job.func, []).extend(job())
    picture = args.output / "delay.png"
    draw(slots // 4, ports, picture)
    text = [
        f"{section.__doc__}\n\n{table(list(rows[0]), [list(row.values()) for row in rows])}"
        for section, rows in sections.items()
    ]
    data = {section.__name__: rows for section, rows in sections.items()}
    return Report("\n\n".join([*text, f"Drew {picture}"]), data)
