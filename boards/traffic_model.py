"""The traffic that a board makes for a crossbar, and the counters that it must then show."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.crossbar.model import Model, advance
from hopcore.reference.crossbar.state import Core, Inputs, Ints
from hopcore.reference.crossbar.traffic import weight_table
from hopcore.reference.jit import jit

CHANCE_BITS = 16
LENGTH_BITS = 24
MAX_SLOTS = (1 << LENGTH_BITS) - 1
"""In this many slots no queue or counter can overflow."""
SHIFTS = (13, 17, 5)
"""Marsaglia's 32-bit xorshift generator: left, right, left."""
_BATCH = 4096


class Word(IntEnum):
    """Word addresses. Writing `SEED` empties the switch; writing `SLOTS` runs that many more."""

    SEED = 0
    SLOTS = 1
    BUSY = 3
    ARRIVALS = 4
    DEPARTURES = 5
    WAITED = 6


class Counters(NamedTuple):
    """`waited` sums the backlog that each slot leaves, which is the slots that all cells waited."""

    arrivals: int
    departures: int
    waited: int

    def since(self, earlier: "Counters") -> "Counters":
        return Counters(*(now - then for now, then in zip(self, earlier, strict=True)))


def outcome_bits(config: CrossbarConfig) -> int:
    """An input's outcome in a slot is an output, or the number of outputs for no cell."""
    return config.columns.bit_length()


def alias_table(config: CrossbarConfig, rates: NDArray[Any]) -> NDArray[np.uint32]:
    """For each input and outcome, the chance of keeping it, and above that the one to take else.

    This is Walker's alias method: one random word and one look-up draw from any distribution.
    """
    outcomes, whole = 1 << outcome_bits(config), 1 << CHANCE_BITS
    table = np.empty((config.rows, outcomes), np.uint32)
    for entries, row in zip(table, rates, strict=True):
        edges = np.full(outcomes, 1.0)
        edges[: config.columns] = np.minimum(np.cumsum(row), 1)
        shares = np.diff(np.rint(edges * whole * outcomes).astype(int), prepend=0).tolist()
        left = set(range(outcomes))
        while left:
            small, large = min(left, key=shares.__getitem__), max(left, key=shares.__getitem__)
            alias = small if shares[small] == whole else large
            entries[small] = shares[small] % whole | alias << CHANCE_BITS
            shares[alias] -= whole - shares[small]
            left.remove(small)
    return table


def generator_state(seed: int) -> int:
    """Never 0, at which the generator would stick, and unrelated for neighbouring seeds."""
    return int(np.random.SeedSequence(seed).generate_state(1)[0]) or 1


@jit
def arrivals(table: NDArray[np.uint32], state: int, slots: int) -> tuple[Ints, int]:
    """Each input's outcome in each slot, and the generator's state after them."""
    inputs, choices = table.shape
    outcomes, low = np.empty((slots, inputs), np.int64), (1 << CHANCE_BITS) - 1
    for slot in range(slots):
        for row in range(inputs):
            own = state * choices >> 32
            entry = table[row, own]
            outcomes[slot, row] = own if state & low < entry & low else entry >> CHANCE_BITS
            state ^= state << SHIFTS[0] & 0xFFFF_FFFF
            state ^= state >> SHIFTS[1]
            state ^= state << SHIFTS[2] & 0xFFFF_FFFF
    return outcomes, state


def model_counters(
    config: CrossbarConfig, table: NDArray[np.uint32], state: int, stretches: Sequence[int]
) -> list[Counters]:
    """The counters after each stretch of slots."""
    model, weights = Model(config), weight_table(config)
    queues, counters = np.zeros((config.rows, config.columns), np.int64), np.zeros(3, np.int64)
    readings = []
    for slots in stretches:
        for first in range(0, slots, _BATCH):
            outcomes, state = arrivals(table, state, min(_BATCH, slots - first))
            _switch(model.core, model.inputs, weights, outcomes, queues, counters)
        readings.append(Counters(*counters.tolist()))
    return readings


@jit
def _switch(
    core: Core, inputs: Inputs, weights: NDArray[Any], outcomes: Ints, queues: Ints, counters: Ints
) -> None:
    """In each slot cells arrive, the crossbar decides, and cells leave."""
    for slot in range(len(outcomes)):
        counters[0] += _move(inputs, weights, queues, outcomes[slot], 1)
        advance(core, inputs, True, core.rounds)
        counters[1] += _move(inputs, weights, queues, core.match, -1)
        counters[2] += counters[0] - counters[1]


@jit
def _move(inputs: Inputs, weights: NDArray[Any], queues: Ints, outputs: Ints, change: int) -> int:
    """Change each input's queue for its output, if it has one, and return how many do."""
    moved = 0
    for i in range(len(outputs)):
        j = outputs[i]
        if 0 <= j < queues.shape[1]:
            queues[i, j] += change
            inputs.request[i, j] = queues[i, j] > 0
            inputs.weight[i, j] = weights[min(queues[i, j], len(weights) - 1)]
            moved += 1
    return moved
