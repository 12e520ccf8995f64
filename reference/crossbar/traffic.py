"""An input-queued switch under traffic, slot by slot, with any scheduler."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopcore.reference.crossbar.baselines import iterate, maximum_weight, wavefront
from hopcore.reference.crossbar.config import BASELINES, WEIGHT_STEPS, CrossbarConfig
from hopcore.reference.crossbar.model import advance, weight_code
from hopcore.reference.crossbar.queues import Queues, arrive, depart, empty_queues
from hopcore.reference.crossbar.state import NONE, Core, Inputs, Ints, after_reset, idle_inputs
from hopcore.reference.errors import InputError, require_range
from hopcore.reference.jit import jit

MAX_SLOTS = 10**8
MAX_CELLS = 1 << 26
"""The most that all queues of a given depth may hold together."""

Engine = Callable[[Queues, int, int], None]
"""Runs the slots from the first number up to the second, and keeps its scheduler's state."""

_MWM, _ILQF, _PIM, _WAVEFRONT = range(len(BASELINES))


@dataclass(frozen=True, kw_only=True)
class Statistics:
    """Counted after the first quarter of a run. A figure of which there was no sample is None."""

    throughput: float | None
    """Departures over arrivals."""
    mean_delay: float | None
    max_delay: int | None
    """In slots, of the cells that left. One that leaves in the slot of its arrival has delay 0."""
    changes_per_slot: float
    """Paths that the fabric had to set up anew."""
    arrivals: int
    departures: int
    drops: int
    backlog: int
    """Cells still queued at the end."""


def simulate(
    config: CrossbarConfig,
    rates: NDArray[np.float64],
    engine: Engine | None = None,
    *,
    slots: int = 100_000,
    burst: float = 1,
    depth: int | None = None,
    seed: int = 0,
    progress: Callable[[int], object] = lambda slots: None,
) -> Statistics:
    """Offer `rates`, in cells a slot, to a fresh `engine`; by default, the model of `config`."""
    require_range("slots", slots, 1, MAX_SLOTS)
    require_range("seed", seed, 0, 2**31 - 1)
    if depth is not None:
        require_range("depth", depth, 1, MAX_CELLS // rates.size)
    if not 1 <= burst <= 1e6:
        raise InputError(f"the mean burst must be from 1 to 1,000,000 cells, not {burst:g}")
    if rates.shape != (config.rows, config.columns):
        raise InputError(
            f"the rates are {' by '.join(map(str, rates.shape))}, but the switch has "
            f"{config.rows} inputs and {config.columns} outputs"
        )
    if not ((rates >= 0).all() and rates.sum(axis=1).max() <= 1 + 1e-9):
        raise InputError("an input's rates must be 0 or more and add up to at most 1 cell a slot")

    run = engine or model_engine(config)
    queues = empty_queues(rates, burst, depth or 0, config.reconfiguration, slots // 4, seed)
    # Compiled code sees no Ctrl-C, so it gets a moment's work at a time.
    step = 1 + (1 << 20) // (rates.size + 64)
    with np.errstate(over="ignore"):  # Without the JIT, NumPy warns of the hash's wrapping.
        for first in range(0, slots, step):
            run(queues, first, min(first + step, slots))
            progress(min(step, slots - first))
    arrivals, departures, drops, delay, longest, changes = map(int, queues.totals)
    return Statistics(
        throughput=departures / arrivals if arrivals else None,
        mean_delay=delay / departures if departures else None,
        max_delay=longest if departures else None,
        changes_per_slot=changes / (slots - slots // 4),
        arrivals=arrivals,
        departures=departures,
        drops=drops,
        backlog=int(queues.length.sum()),
    )


def weight_table(config: CrossbarConfig) -> NDArray[np.uint8]:
    """The weight of each length, up to the least length that has the greatest weight."""
    bits = config.weight_width
    return weight_code(np.arange(max(WEIGHT_STEPS[bits], default=0) + 1), bits).astype(np.uint8)


def model_engine(config: CrossbarConfig) -> Engine:
    """The cycle-exact model, with its slots back to back."""
    core, inputs, table = after_reset(config), idle_inputs(config), weight_table(config)
    return lambda queues, first, last: _run_model(queues, first, last, core, inputs, table)


def baseline_engine(name: str, config: CrossbarConfig, seed: int = 0) -> Engine:
    """One of `BASELINES`. Only the size and the iterations of `config` count."""
    if name not in BASELINES:
        raise InputError(f"the baseline must be one of {', '.join(BASELINES)}, not {name!r}")
    kind, match = BASELINES.index(name), np.full(config.rows, NONE)
    random, rounds = np.random.default_rng([seed, 1]), int(config.rounds)
    return lambda queues, first, last: _run_baseline(
        queues, first, last, kind, rounds, match, random
    )


@jit
def _run_model(
    queues: Queues, first: int, last: int, core: Core, inputs: Inputs, table: NDArray[np.uint8]
) -> None:
    length, request, weight = queues.length.ravel(), inputs.request.ravel(), inputs.weight.ravel()
    for slot in range(first, last):
        arrive(queues, slot)
        for k in range(len(length)):
            request[k], weight[k] = length[k] > 0, table[min(length[k], len(table) - 1)]
        for i in range(len(queues.hold)):
            inputs.hold[i] = queues.hold[i]
        advance(core, inputs, True, core.rounds)
        depart(queues, slot, core.match)


@jit
def _run_baseline(
    queues: Queues,
    first: int,
    last: int,
    kind: int,
    rounds: int,
    match: Ints,
    random: np.random.Generator,
) -> None:
    length, hold = queues.length, queues.hold
    rows, columns = length.shape
    weights = np.empty_like(length)
    for slot in range(first, last):
        arrive(queues, slot)
        for i in range(rows):
            for j in range(columns):
                weights[i, j] = min(length[i, j], 1) if kind == _PIM else length[i, j]
        for i in range(rows):
            if hold[i]:
                weights[i, :] = weights[:, match[i]] = 0
            else:
                match[i] = NONE
        if kind == _MWM:
            maximum_weight(weights, match)
        elif kind == _WAVEFRONT:
            wavefront(weights, match, slot)
        else:
            iterate(weights, match, rounds, random)
        depart(queues, slot, match)
