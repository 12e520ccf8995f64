"""The registers and inputs of the `crossbar` core, as the models hold them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopcore.reference.crossbar.config import CrossbarConfig

Ints = NDArray[np.int64]
Bits = NDArray[np.bool_]

NONE = -1
"""In place of a port's number."""

ROUND, DONE, GUARD_ROW, GUARD_COLUMN, WATCHED, RESCUE, BLOCKED, LOTTERY, FAVOURED, DRAWN = range(10)
"""Places in `Core.control`. ROUND counts the iterations that the slot has had."""


class Inputs(NamedTuple):
    """The core's inputs but `start`. Matrices have a row for each input."""

    request: Bits
    weight: NDArray[np.uint8]
    ready: Bits
    hold: Bits


class Core(NamedTuple):
    """A configuration's constants, then the registers. A one-hot register is a port's number."""

    islip: bool
    rounds: int
    bits: int
    margin: int
    coarse: bool
    moves: bool
    patience: int
    lots: int
    offer_order: Ints
    accept_rank: Ints

    control: Ints
    match: Ints
    """The column in which each row's neuron is on."""
    row_held: Bits
    column_held: Bits
    row_first: Ints
    column_first: Ints
    movable: Bits
    choosy: Bits
    row_limit: Ints
    column_limit: Ints
    beats_row: Bits
    beats_column: Bits
    weighty: Bits
    starving: Bits

    winner: Ints
    holder: Ints
    vacant: Bits
    leaving: Bits
    """No registers: what a clock works out for each row, and for each column."""


def idle_inputs(config: CrossbarConfig) -> Inputs:
    """No requests, no holds, and every output ready."""
    shape = config.rows, config.columns
    return Inputs(
        np.zeros(shape, bool),
        np.zeros(shape, np.uint8),
        np.ones(config.columns, bool),
        np.zeros(config.rows, bool),
    )


def after_reset(config: CrossbarConfig) -> Core:
    rows, columns = shape = config.rows, config.columns
    not_zero = {GUARD_COLUMN: NONE, LOTTERY: 1, FAVOURED: NONE, DRAWN: NONE}
    return Core(
        islip=config.scheduler == "islip",
        rounds=int(config.rounds),
        bits=int(config.weight_width),
        margin=int(config.hysteresis),
        coarse=bool(config.coarse),
        moves=bool(config.moves),
        patience=int(config.watch),
        lots=1 << (int(rows) - 1).bit_length(),
        offer_order=np.array(config.offer_order),
        accept_rank=np.argsort(config.accept_order, axis=1),
        control=np.array([not_zero.get(place, 0) for place in range(DRAWN + 1)]),
        match=np.full(rows, NONE),
        row_held=np.zeros(rows, bool),
        column_held=np.zeros(columns, bool),
        row_first=np.zeros(rows, np.int64),
        column_first=np.zeros(columns, np.int64),
        movable=np.zeros(columns, bool),
        choosy=np.zeros(rows, bool),
        row_limit=np.full(rows, config.hysteresis),
        column_limit=np.full(columns, config.hysteresis),
        beats_row=np.ones(shape, bool),
        beats_column=np.ones(shape, bool),
        weighty=np.ones(shape, bool),
        starving=np.ones(columns, bool),
        winner=np.full(rows, NONE),
        holder=np.full(columns, NONE),
        vacant=np.zeros(columns, bool),
        leaving=np.zeros(columns, bool),
    )
