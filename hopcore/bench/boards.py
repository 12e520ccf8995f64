"""`hopcore bench boards`: what fits each board, at what clock, and how long it takes to load."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from hopcore.boards.build import build_board
from hopcore.boards.catalog import BOARDS, FT231X, FT2232H, defaults
from hopcore.boards.driver import line_bytes
from hopcore.boards.fit import largest
from hopcore.cli.report import Report, table
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.solver.config import CliqueConfig, NetworkConfig, SolverConfig
from hopcore.reference.solver.samples import random_job

ROUTED = {
    "icebreaker": (128, 43.5),
    "hx8k-breakout": (200, 90),
    "ulx3s-12f": (223, 100),
    "ulx3s-25f": (372, 90),
    "ulx3s-45f": (636, 80),
    "ulx3s-85f": (1024, 80),
    **{board: (32, 150) for board in BOARDS if board.startswith("ecpix5")},
}
"""Neurons and MHz. An ECPIX-5 has the logic of a ULX3S, so a small core tries its pins and PLL."""

LOADED = [
    *(CliqueConfig(neurons=neurons) for neurons in (128, 256, 512, 1024)),
    *(NetworkConfig(neurons=neurons) for neurons in (64, 256)),
]


def run(args: argparse.Namespace) -> Report:
    sections = {"largest": [_largest(board) for board in BOARDS]}
    sections["loading"] = [_loading(config) for config in LOADED]
    if not args.quick:
        sections["routed"] = [_routed(board, args.output) for board in tqdm(ROUTED, disable=None)]
    titles = {
        "largest": "The largest cores that fit, by the estimate that `build` uses",
        "loading": "Line time of a job's controls and weights",
        "routed": "Bitstreams of `clique` cores that meet timing",
    }
    tables = [
        f"{titles[name]}\n\n{table(list(rows[0]), [list(row.values()) for row in rows])}"
        for name, rows in sections.items()
    ]
    return Report("\n\n".join(tables), sections)


def _largest(board: str) -> dict[str, Any]:
    return {
        "Board": board,
        "clique": largest(CliqueConfig(neurons=1, **defaults(board)), board),
        "network, 8 bits": largest(NetworkConfig(neurons=1, **defaults(board)), board),
        "crossbar": largest(CrossbarConfig(ports=1), board),
    }


def _loading(config: SolverConfig) -> dict[str, Any]:
    size = line_bytes(random_job(config, np.random.default_rng(0), config.neurons), config)
    times = {
        f"ms at {baud // 10**6} Mbaud": round(1e4 * size / baud, 1) for baud in (FT231X, FT2232H)
    }
    return {"Core": " ".join(config.arguments()), "Bytes": size, **times}


def _routed(board: str, folder: Path) -> dict[str, Any]:
    neurons, mhz = ROUTED[board]
    config = CliqueConfig(neurons=neurons, **defaults(board))
    built, device = build_board(config, board, folder / board, mhz), BOARDS[board].device
    return {
        "Board": board,
        "Neurons": config.neurons,
        "Replicas": config.replicas,
        "LUTs": built.luts,
        "Logic cells used": f"{built.cells / device.luts:.0%}",
        "Block RAMs": f"{built.brams} of {device.brams}",
        "Fmax, MHz": round(built.fmax_mhz, 1),
        "Clock, MHz": round(built.clock_mhz, 1),
        "Mbaud": built.baud // 10**6,
    }
