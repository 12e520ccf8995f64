"""The host's moves of several flips, for energies that are mostly a squared constraint.

Every single flip breaks such a constraint, at a cost that drowns the objective. The core then
finds a feasible state, but hardly a good one.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hopcore.problems.encoding import Energy, State
from hopcore.reference.jit import inline, jit

SHARE = 0.6
"""Of the couplings' power, in one square. A random graph of density one half has 0.5."""
RESTARTS = 8
LONGEST = 8
"""Flips in a move, of which up to `RANDOM` break the constraint and the others mend it."""
RANDOM = 3
MOST_WORK = 1 << 30
"""The most moves times variables, so that the host does not take far longer than the core."""

Reals = NDArray[np.float64]


def is_penalty(weights: NDArray[np.int16]) -> bool:
    """Whether the couplings are dense, and mostly those of one squared sum: -a[i]·a[j]."""
    if 4 * np.count_nonzero(weights) < weights.size:
        return False
    # Row by row, so that a few large terms of the sum do not decide alone.
    scale = 1 / np.sqrt(np.maximum(np.abs(weights, dtype=np.float32).sum(axis=1), 1))
    even = weights * scale * scale[:, None]
    vector = even[scale.argmin()]
    for _ in range(8):
        vector = np.einsum("ij,j->i", even, vector)
        vector /= np.linalg.norm(vector) or 1
    eigenvalue = np.einsum("i,ij,j->", vector, even, vector)
    return bool(eigenvalue < -np.sqrt(SHARE * np.square(even).sum()))


def improvements(
    energy: Energy, coupled: State, state: State, steps: int, random: np.random.Generator
) -> Iterator[State]:
    """The ends of several descents from `state`, which together take about `steps` flips."""
    weights = energy.matrix[coupled][:, coupled].astype(np.float64).toarray()
    size = len(weights)
    fields = (energy.matrix @ state + energy.biases)[coupled].astype(np.float64)
    moves = min(steps // (RANDOM + 1), MOST_WORK // size) // RESTARTS
    for _ in range(RESTARTS):
        signs = np.where(state[coupled], -1.0, 1.0)
        _descend(weights, fields.copy(), signs, random.integers(size, size=(moves, RANDOM)))
        end = state.copy()
        end[coupled] = signs < 0
        yield end


@jit
def _descend(weights: Reals, fields: Reals, signs: Reals, picks: NDArray[np.int64]) -> None:
    """A move flips some of a row of `picks`, then whichever other variable gains most, and so on.

    It is kept up to its lowest energy, unless that is higher than before. A flip of variable i
    adds `signs[i]` to it.
    """
    flipped = np.empty(LONGEST, np.int64)
    locked = np.zeros(len(fields), np.bool_)
    for move in range(len(picks)):
        gain = best = 0.0
        length = kept = 0
        while length < LONGEST:
            if length <= move % RANDOM:
                i = picks[move, length]
                if locked[i]:
                    break
            else:
                i = _best_flip(fields, signs, locked)
                if i < 0:
                    break
            gain += signs[i] * fields[i]
            _flip(weights, fields, signs, i)
            flipped[length], locked[i] = i, True
            length += 1
            if gain >= best:
                best, kept = gain, length
        for k in range(length):
            locked[flipped[k]] = False
            if k >= kept:
                _flip(weights, fields, signs, flipped[k])


@inline
def _best_flip(fields: Reals, signs: Reals, locked: State) -> int:
    """The variable that gains most, or -1 if none gains."""
    best, most = -1, 0.0
    for i in range(len(fields)):
        gain = signs[i] * fields[i]
        if gain > most and not locked[i]:
            best, most = i, gain
    return best


@inline
def _flip(weights: Reals, fields: Reals, signs: Reals, i: int) -> None:
    sign = signs[i]
    for j in range(len(fields)):
        fields[j] += sign * weights[i, j]
    signs[i] = -sign
