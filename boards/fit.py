"""Whether a core fits a board, estimated before any tool runs.

The coefficients are fitted to syntheses of whole board tops; a test holds them to small ones.
"""

from bisect import bisect_left
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from hopcore.boards.catalog import board_spec
from hopcore.boards.flow import DoesNotFit
from hopcore.boards.protocol import MAX_PORTS, require_linkable
from hopcore.boards.traffic_model import CHANCE_BITS, LENGTH_BITS, outcome_bits
from hopcore.reference.config import CoreConfig
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.solver.config import LOOP, MAX_NEURONS, SolverConfig


class Cost(NamedTuple):
    """Logic cells: in all, for each neuron, and for each bit of a neuron's field or weight."""

    fixed: float
    per_neuron: float
    per_bit: float


_COSTS = {
    ("ice40", "clique"): Cost(1315, 23, 1),
    ("ice40", "network"): Cost(2150, 9, 7.5),
    ("ice40", "crossbar"): Cost(1250, 17, 5),
    ("ecp5", "clique"): Cost(1010, 9, 2.5),
    ("ecp5", "network"): Cost(1400, 12, 6.2),
    ("ecp5", "crossbar"): Cost(1150, 14, 3.5),
}
_BRAM = {"ice40": (16, 256), "ecp5": (36, 512)}
"""A block RAM at its widest: bits, and words."""


class Size(NamedTuple):
    cells: int
    brams: int


def estimate(config: CoreConfig, family: str) -> Size:
    """The core with its link, self-test and registers."""
    cost, (width, depth) = _COSTS[family, config.core], _BRAM[family]

    def blocks(bits: int, words: int) -> int:
        return ceil(bits / width) * ceil(words / depth)

    brams = blocks(width, 16384 // width)  # The queue of frames.
    if isinstance(config, CrossbarConfig):
        each = cost.per_neuron + cost.per_bit * config.weight_width
        entries = config.rows << outcome_bits(config)
        brams += blocks(CHANCE_BITS + outcome_bits(config), entries) + blocks(LENGTH_BITS, entries)
        return Size(round(cost.fixed + each * config.rows * config.columns), brams)

    assert isinstance(config, SolverConfig)
    neurons, state = config.neurons, config.field_width + 3
    whole, rest = divmod(neurons, config.weights_per_word)
    brams += whole * blocks(config.weights_per_word * config.weight_width, neurons)
    brams += blocks(rest * config.weight_width, neurons)
    brams += blocks(32, 1) * (neurons > 64) + (config.core == "network")
    # Eight replicas wait in RAM, which on an iCE40 is block RAM; fewer wait in flip-flops.
    waiting: float = config.replicas - 1
    if config.replicas == LOOP:
        waiting = 1.5 if family == "ecp5" else 3.6
        brams += blocks(neurons * state, LOOP) * (family == "ice40")
    each = cost.per_neuron + cost.per_bit * config.field_width + waiting * state
    return Size(round(cost.fixed + each * neurons), brams)


def fits(config: CoreConfig, board: str) -> bool:
    spec = board_spec(board)
    cells, brams = estimate(config, spec.device.family)
    return cells <= spec.fill * spec.device.luts and brams <= spec.device.brams


def largest(config: CoreConfig, board: str) -> int:
    """The most neurons, or ports of a square crossbar, that fit with the other options kept."""

    def resized(size: int) -> CoreConfig:
        if isinstance(config, CrossbarConfig):
            return replace(config, ports=size, inputs=None, outputs=None)
        assert isinstance(config, SolverConfig)
        return replace(config, neurons=size)

    sizes = range(1, 1 + (MAX_PORTS if isinstance(config, CrossbarConfig) else MAX_NEURONS))
    return bisect_left(sizes, True, key=lambda size: not fits(resized(size), board))


def require_fit(config: CoreConfig, board: str) -> None:
    """Refuse a core that is too large, and name the largest that is not."""
    spec = board_spec(board)
    if (spec.device.family, config.core) in _COSTS and not fits(config, board):
        cells, brams = estimate(config, spec.device.family)
        option = "--ports" if isinstance(config, CrossbarConfig) else "--neurons"
        raise DoesNotFit(
            f"'{' '.join(config.arguments())}' does not fit the {board}: with its link it needs "
            f"about {cells:,} logic cells and {brams:,} block RAMs, and there is room for "
            f"{int(spec.fill * spec.device.luts):,} and {spec.device.brams}; "
            f"the largest that fits is {option} {largest(config, board)}"
        )
    require_linkable(config)


def first_clock_mhz(config: CoreConfig, board: str) -> float:
    """A clock that the first route is likely to meet. Long wires slow the largest cores."""
    spec = board_spec(board)
    cells = estimate(config, spec.device.family).cells
    share = {"clique": 1, "network": 0.8, "crossbar": 0.7}[config.core]
    return float(spec.typical_mhz * share * min(1, 15_000 / cells) ** 0.25)
