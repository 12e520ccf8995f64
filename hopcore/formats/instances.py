"""What the readers return. Arrays count from 0; `labels[k]` is the file's own name for item k.

Values are int64 where all of them are whole numbers, and float64 otherwise. All are finite.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = Sequence[int | str]
Pairs = NDArray[np.int32]
Values = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Graph:
    """`edges` has one row (i, j) per edge, with i < j, in sorted order; `weights` one value."""

    labels: Labels
    edges: Pairs
    weights: Values | None = None


@dataclass(frozen=True, eq=False)
class Qubo:
    """The objective Σ linear[i]·x[i] + Σ quadratic[k]·x[i]·x[j], where (i, j) = pairs[k].

    Each pair stands once, with i < j, in sorted order, and any doubling by the file's convention
    is already in `quadratic`. `maximize` is the sense that the file's format prescribes.
    """

    labels: Labels
    linear: Values
    pairs: Pairs
    quadratic: Values
    maximize: bool = False


@dataclass(frozen=True, eq=False)
class Tsp:
    """`distances[i, j]` is the cost from city i to city j, in the file's exact metric.

    The diagonal is zero. The matrix is symmetric unless the file's is not.
    """

    labels: Labels
    distances: Values


def as_distances(matrix: NDArray[Any]) -> NDArray[Any]:
    """A table of distances without its diagonal. If it fills one triangle, that stands for both."""
    upper, lower = np.triu(matrix, 1), np.tril(matrix, -1)
    apart: NDArray[Any] = upper + lower
    return apart if upper.any() and lower.any() else apart + apart.T
