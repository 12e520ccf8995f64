"""A job for a solver core, its result, and the backend that turns one into the other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import floor
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hopcore.reference.errors import InputError, require_range
from hopcore.reference.solver.config import (
    MIN_BUDGET,
    WORD_BITS,
    Mode,
    NetworkConfig,
    Port,
    Region,
    SolverConfig,
)

_LANES = 64


class Survey:
    """Whatever takes a pass over a square matrix of weights, worked out once and on demand."""

    def __init__(self, weights: NDArray[Any]) -> None:
        self.weights = weights

    @cached_property
    def extremes(self) -> NDArray[Any]:
        return np.array([self.weights.min(), self.weights.max()])

    @cached_property
    def symmetric(self) -> bool:
        return np.array_equal(self.weights, self.weights.T)

    @cached_property
    def row_sums(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Of the negative weights, and of the positive ones."""
        return (
            np.minimum(self.weights, 0).sum(axis=1, dtype=np.int64),
            np.maximum(self.weights, 0).sum(axis=1, dtype=np.int64),
        )

    @cached_property
    def padded(self) -> NDArray[np.int16]:
        """The rows as the model reads them: padded, so that vector loops leave no remainder."""
        size = len(self.weights)
        rows = np.zeros((size, size + -size % _LANES), np.int16)
        rows[:, :size] = self.weights
        return rows


@dataclass(frozen=True, kw_only=True, eq=False)
class Job:
    """Everything that is set at run time; `SolverConfig.controls` describes the numbers.

    `weights` is symmetric with a zero diagonal. On `network` it holds integers, the field is
    u = W·y + h and the energy is -y·W·y/2 - h·y. On `clique` it is 1 between neurons that
    exclude each other (vertices that are not neighbours), and the energy of a state without
    such a pair is minus the number of neurons that are on.
    """

    weights: NDArray[Any]
    biases: NDArray[Any] | None = None
    start: NDArray[Any] | None = None
    mode: Mode = Mode.SEARCH
    seed: int = 0
    budget: int = 1_000_000
    target: int | None = None
    forget: int = 64
    upper: int = 0
    lower: int = 0
    hot: int = 0
    cold: int = 0
    cooling: int = 0
    _survey: Survey | None = field(default=None, repr=False)

    def reusable(self) -> Self:
        """The same job, for many runs: it and its `replace`d copies go over the weights only once.

        The caller must not write to the weights afterwards.
        """
        return replace(self, _survey=Survey(self.weights))

    @property
    def survey(self) -> Survey:
        kept = self._survey
        return kept if kept and kept.weights is self.weights else Survey(self.weights)

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def from_start(self) -> bool:
        return self.start is not None

    def controls(self, config: SolverConfig) -> dict[str, int]:
        """The value of each control input of the core."""
        ports = config.controls
        # No state has the least energy that the port can hold, so that stands for "no target".
        low, high = ports["target"].span
        target = low if self.target is None else floor(min(max(self.target, low), high))
        return {name: int(target if name == "target" else getattr(self, name)) for name in ports}

    def field_range(self) -> tuple[int, int]:
        """The least and the greatest field that any state gives any neuron."""
        biases = 0 if self.biases is None else self.biases
        low, high = self.survey.row_sums
        return int((low + biases).min()), int((high + biases).max())

    def check(self, config: SolverConfig) -> None:
        """Refuse a job that does not fit the core."""
        core = " ".join(config.arguments())
        if self.weights.shape != (self.size, self.size):
            raise InputError(f"weights must be a square matrix, not of shape {self.weights.shape}")
        if not 1 <= self.size <= config.neurons:
            raise InputError(f"a job of {self.size} neurons does not fit the core '{core}'")
        if self.mode not in config.modes:
            raise InputError(f"the {config.core} core has no {self.mode.name} mode; use network")
        survey = self.survey
        if isinstance(config, NetworkConfig):
            _require_within("weights", survey.extremes, Port(config.weight_bits, "", True).span)
            if self.biases is not None:
                self._require_vector("biases", self.biases, Port(config.bias_width, "", True).span)
            if config.field_bits is not None:
                span = Port(config.field_bits, "", True).span
                _require_within(f"fields of '{core}'", np.array(self.field_range()), span)
            if not self.lower <= 0 <= self.upper:
                raise InputError(
                    f"trip points need lower <= 0 <= upper, not {self.lower} and {self.upper}"
                )
        else:
            _require_within("weights", survey.extremes, (0, 1))
            if self.biases is not None or self.upper or self.lower:
                raise InputError("the clique rule fixes the biases and trip points; use network")
        if self.weights.diagonal().any() or not survey.symmetric:
            raise InputError("weights must be symmetric, with a zero diagonal")
        if self.start is not None:
            self._require_vector("the start state", self.start, (0, 1))
        for name, port in config.controls.items():
            if name not in ("from_start", "target"):
                low, high = port.span
                require_range(
                    name, getattr(self, name), MIN_BUDGET if name == "budget" else low, high
                )

    def _require_vector(self, name: str, values: NDArray[Any], span: tuple[int, int]) -> None:
        if values.shape != (self.size,):
            raise InputError(f"{name} must have {self.size} entries, not shape {values.shape}")
        _require_within(name, values, span)

    def words(self, config: SolverConfig) -> NDArray[np.uint32]:
        """The writes to the load port, one a row: region, row, word and data."""
        regions = {Region.WEIGHTS: pack(self.weights, config.weight_width)}
        if isinstance(config, NetworkConfig):
            biases = np.zeros(self.size, int) if self.biases is None else self.biases
            regions[Region.BIASES] = pack(biases[:, None], WORD_BITS)
        if self.start is not None:
            regions[Region.START] = pack(self.start[None, :], 1)
        writes = [
            np.stack([np.full(data.shape, region), *np.indices(data.shape), data], axis=-1)
            for region, data in regions.items()
        ]
        return np.concatenate([write.reshape(-1, 4) for write in writes]).astype(np.uint32)


def pack(rows: NDArray[Any], bits: int) -> NDArray[np.uint32]:
    """Pack each row into words, as many whole values to a word as fit, the first lowest."""
    per_word = WORD_BITS // bits
    padded = np.pad(rows.astype(np.uint32), ((0, 0), (0, -rows.shape[1] % per_word)))
    values = padded.reshape(len(rows), -1, per_word) & np.uint32((1 << bits) - 1)
    shifts = np.arange(per_word, dtype=np.uint32) * np.uint32(bits)
    words: NDArray[np.uint32] = np.bitwise_or.reduce(values << shifts, axis=2)
    return words


def _require_within(name: str, values: NDArray[Any], span: tuple[int, int]) -> None:
    if values.dtype.kind not in "biu":
        raise InputError(f"{name} must be integers, not {values.dtype}")
    for value in (int(values.min()), int(values.max())):
        if not span[0] <= value <= span[1]:
            raise InputError(f"{name} must lie from {span[0]} to {span[1]}, but one is {value}")


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outputs of a core after a run, or so far; `SolverConfig.results` describes them."""

    found: bool
    reached: bool
    stable: bool
    cycles: int
    flips: int
    best_cycle: int
    best_energy: int
    best_state: int

    def state(self, size: int) -> NDArray[np.bool_]:
        """The best state of a job of `size` neurons, as an array."""
        packed = np.frombuffer(self.best_state.to_bytes(-(-size // 8), "little"), np.uint8)
        return np.unpackbits(packed, count=size, bitorder="little").astype(bool)


Watcher = Callable[[Result], bool]
"""Called with the result so far, often at first and then several times a second; True stops."""


def checkpoints(budget: int, longest: int) -> Iterator[int]:
    """The cycles at which to look at a run: spread on a log scale, at most `longest` apart."""
    cycle = MIN_BUDGET
    while (cycle := cycle + min(cycle // 2, longest)) < budget:
        yield cycle
    yield budget


class Backend(Protocol):
    """A core that runs jobs: the model, the Verilog in a simulator, or a board."""

    @property
    def config(self) -> SolverConfig: ...

    def run(self, job: Job, watch: Watcher | None = None) -> Result:
        """Check, load and run `job`. Every backend returns the same result for it."""
        ...
