"""`hopcore bench switch`: throughput and latency in RTL, beside one FIFO per input; the circuit."""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from hopcore.boards.measure import build_device
from hopcore.cli.report import Report, table
from hopcore.hdl.export import to_verilog
from hopcore.hdl.switch.baseline import FifoSwitch
from hopcore.reference.crossbar.patterns import pattern
from hopcore.reference.switch import SwitchConfig
from hopcore.sim.cores import core_harness
from hopcore.sim.harness import Harness
from hopcore.sim.packets import measure

DEVICE = "ecp5-85f"
SEEDS = 1, 2, 3

PACKET_BYTES = {
    "8": [8],
    "64": [64],
    "65": [65],
    "8 to 128": list(range(8, 129)),
    "IMIX": [64] * 7 + [576] * 4 + [1500],
    "1500": [1500],
}
SATURATED = [
    *(("uniform", sizes) for sizes in PACKET_BYTES),
    *((name, "64") for name in ("quasi-diagonal", "log-diagonal", "diagonal")),
]
LOADS = (0.05, 0.5, 0.9)


def run(args: argparse.Namespace) -> Report:
    config = SwitchConfig(ports=3 if args.quick else 8)
    clocks = 20_000 if args.quick else 100_000
    variants = {
        "switch": config,
        "--depth 1024": replace(config, depth=1024),
        "--scheduler islip": replace(config, scheduler="islip"),
    }
    results = {}
    for name in tqdm(["switch"] if args.quick else variants, leave=False, disable=None):
        results[name] = _simulate(core_harness(variants[name]), variants[name], clocks)
    baseline = Harness(to_verilog(FifoSwitch(config), "baseline"), "baseline")
    results["one FIFO per input"] = _simulate(baseline, config, clocks)
    data: dict[str, Any] = {"core": config.arguments(), "clocks": clocks, "designs": results}

    throughputs = zip(SATURATED, *(result["saturated"] for result in results.values()), strict=True)
    latencies = zip(LOADS, *(result["loaded"] for result in results.values()), strict=True)
    parts = [
        f"{config.rows} ports of {config.data_width} bits, {clocks:,} RTL clocks a figure.",
        "Throughput in % of line rate, with inputs that always have a packet:",
        table(
            ["pattern", "bytes", *results],
            [[*case, *(f"{100 * r['throughput']:.1f}" for r in row)] for case, *row in throughputs],
        ),
        "Mean latency in clocks, for uniform 64-byte packets:",
        table(
            ["load", *results],
            [[load, *(_latency(point) for point in row)] for load, *row in latencies],
        ),
    ]
    if not args.quick:
        data["circuits"] = circuits = [
            build_device(config, DEVICE, args.output / f"switch-{seed}", seed=seed)
            for seed in SEEDS
        ]
        keys = "seed", "luts", "ffs", "brams", "fmax_mhz"
        rows = [[f"{circuit[key]:,}" for key in keys] for circuit in circuits]
        parts.append(table(["seed", "LUTs", "flip-flops", "block RAMs", f"MHz on {DEVICE}"], rows))
    return Report("\n\n".join(parts), data)


def _simulate(harness: Harness, config: SwitchConfig, clocks: int) -> dict[str, list[Any]]:
    def point(name: str, sizes: str, load: float) -> dict[str, Any]:
        beats = -(-np.array(PACKET_BYTES[sizes]) // config.keep_width)
        rates = pattern(name, config.rows, config.columns)
        found = measure(harness, config, rates, beats, clocks=clocks, load=load)
        return {"pattern": name, "bytes": sizes, "load": load, **vars(found)}

    return {
        "saturated": [point(name, sizes, 1.0) for name, sizes in SATURATED],
        "loaded": [point("uniform", "64", load) for load in LOADS],
    }


def _latency(point: dict[str, Any]) -> str:
    """Past saturation, latency tells only how large the queues are."""
    return f"{point['latency']:.0f}" if point["throughput"] > point["load"] - 0.02 else "saturated"
