"""A quadratic energy, as a job for the `network` core."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.problems.quantise import quantise, row_sums
from hopcore.reference.errors import InputError
from hopcore.reference.solver.config import NetworkConfig
from hopcore.reference.solver.tuning import anneal_job

State = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Energy:
    """-Σ weights[k]·y[i]·y[j] - Σ biases[i]·y[i], where (i, j) = pairs[k]. No weight is zero."""

    pairs: NDArray[Any]
    weights: NDArray[Any]
    biases: NDArray[Any]

    def given(self, held: State, state: State) -> "Energy":
        """The energy of the other variables when those `held` keep their values in `state`."""
        size, (rows, columns) = len(held), self.pairs.T
        on = held & state
        biases = self.biases + row_sums(size, self.pairs, self.weights * (on[rows] | on[columns]))
        free = ~(held[rows] | held[columns])
        return Energy(self.pairs[free], self.weights[free], np.where(held, 2 * state - 1, biases))

    def descend(self, state: State) -> State:
        """Steepest descent on the host, to a state that no flip improves."""
        state, matrix = state.copy(), self.matrix
        fields = matrix @ state + self.biases
        # Below this a gain may be nothing but rounding, and the descent might not end.
        noise = np.finfo(float).eps * np.abs(self.weights).max() if fields.dtype == float else 0
        while True:
            gains = np.where(state, -fields, fields)
            best = int(gains.argmax())
            if gains[best] <= noise:
                return state
            state[best] ^= True
            row = slice(matrix.indptr[best], matrix.indptr[best + 1])
            fields[matrix.indices[row]] += matrix.data[row] * (1 if state[best] else -1)

    @cached_property
    def matrix(self) -> Any:
        """The weights, symmetric and sparse."""
        from scipy.sparse import csr_array

        upper = csr_array((self.weights, self.pairs.T), (len(self.biases),) * 2)
        return upper + upper.T


class Encoding:
    """The job for an energy that has a weight, with a neuron for each coupled variable.

    A variable without couplings would only waste flips. One whose bias outweighs its couplings
    has a known value too, and clipping that bias keeps the optimum and saves bits.
    """

    def __init__(self, energy: Energy, core: NetworkConfig) -> None:
        size, pairs, weights = len(energy.biases), energy.pairs, energy.weights
        strongest = np.abs(weights).max()
        least = -row_sums(size, pairs, np.maximum(weights, 0))
        most = -row_sums(size, pairs, np.minimum(weights, 0))
        clipped = np.clip(energy.biases, least - strongest, most + strongest)
        self.coupled = least != most
        self.settled = ~self.coupled | (clipped != energy.biases)
        self.known = self.settled & (energy.biases > 0)
        if (count := np.count_nonzero(self.coupled)) > core.neurons:
            raise InputError(
                f"{count} coupled variables do not fit a core of {core.neurons} neurons; "
                "split the problem, as dwave-hybrid does for HopfieldSampler"
            )
        neurons = (np.cumsum(self.coupled) - 1)[pairs]
        self.integers = quantise(neurons, weights, clipped[self.coupled], core)
        self.job = anneal_job(self.integers.weights, self.integers.biases).reusable()

    def state(self, neurons: State) -> State:
        """The value of every variable, for a state of the core."""
        state: State = self.known.copy()
        state[~self.settled] = neurons[~self.settled[self.coupled]]
        return state

    @cached_property
    def bound(self) -> int:
        """No energy of the core is lower than with every term at its best, in bits or in spins."""
        weights, biases = self.integers.weights, self.integers.biases
        sums = weights.sum(axis=1, dtype=np.int64)
        rewards = int(np.maximum(weights, 0).sum(dtype=np.int64)) // 2
        in_bits = -rewards - int(np.maximum(biases, 0).sum())
        in_spins = -2 * rewards - int((2 * biases + np.abs(2 * biases + sums)).sum())
        return max(in_bits, -(-in_spins // 4))

    def threshold(self, rise: float) -> int:
        """The core's energy for a true energy that is `rise` above that of the state `known`."""
        known = self.known[self.coupled]
        base = self.integers.weights[np.ix_(known, known)].sum(dtype=np.int64) // 2
        base += self.integers.biases[known].sum()
        steps = min(max(rise / self.integers.unit, -(2.0**62)), 2.0**62)
        return math.floor(steps + 1e-6) - int(base)
