"""Turns NetworkX graphs, NumPy arrays and SciPy sparse matrices into checked problems."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.formats.entries import Entries
from hopcore.formats.instances import Graph, Qubo, Tsp, as_distances
from hopcore.formats.source import MAX_VALUE, MAX_VERTICES
from hopcore.reference.errors import InputError


def as_graph(graph: Any, weight: str | None = None) -> Graph:
    """An undirected graph without loops. Parallel edges are one, with the sum of their weights.

    `weight` names the NetworkX edge attribute; without it the graph has no weights. A matrix
    is symmetric or has only one triangle filled.
    """
    if isinstance(graph, Graph):
        return graph
    if _is_networkx(graph):
        if graph.is_directed():
            raise InputError("the graph must be undirected; convert it with to_undirected()")
        edges = _networkx_entries(graph, weight).off_diagonal().summed()
    else:
        entries = _matrix_entries(graph, "an adjacency matrix")
        rows, columns = entries.ends.T
        above, below = (entries.where(half).summed() for half in (rows < columns, rows > columns))
        edges = above if len(above.ends) else below
        if len(below.ends) and not (
            np.array_equal(edges.ends, below.ends)
            and np.array_equal(_values(edges), _values(below))
        ):
            raise InputError("an adjacency matrix must be symmetric, or fill only one triangle")
    return Graph(edges.labels, edges.ends, edges.values if weight else None)


def as_qubo(matrix: Any) -> Qubo:
    """The objective x·Q·x, from a square matrix Q or a mapping from pairs of labels to Q's."""
    if isinstance(matrix, Qubo):
        return matrix
    if isinstance(matrix, Mapping):
        return qubo_from({}, matrix)
    return _matrix_entries(matrix, "a QUBO matrix").summed().qubo()


def qubo_from(linear: Mapping[Any, float], quadratic: Mapping[tuple[Any, Any], float]) -> Qubo:
    """A QUBO from the coefficients of labels and of pairs of labels."""
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in quadratic):
        raise InputError("the keys of quadratic coefficients must be pairs of labels")
    index: dict[Any, int] = {}
    pairs = [*((label, label) for label in linear), *quadratic]
    ends = [index.setdefault(label, len(index)) for pair in pairs for label in pair]
    values = numbers([*linear.values(), *quadratic.values()], "coefficients")
    return Entries(list(index), np.array(ends, np.int32).reshape(-1, 2), values).summed().qubo()


def as_tsp(cities: Any, weight: str = "weight") -> Tsp:
    """From a square matrix of distances, or a complete NetworkX graph, directed or not."""
    if isinstance(cities, Tsp):
        return cities
    graph = _is_networkx(cities)
    if graph and cities.is_multigraph():
        raise InputError("a pair of cities must have one distance, so not a multigraph")
    given = (
        _networkx_entries(cities, weight) if graph else _matrix_entries(cities, "a distance matrix")
    ).off_diagonal()
    size, both_ways = len(given.labels), graph and not cities.is_directed()
    # Only a dense matrix tells a distance of zero from none.
    if (graph or _is_sparse(cities)) and len(given.ends) * (1 + both_ways) < size * (size - 1):
        raise InputError("every pair of cities needs a distance, but the graph is not complete")
    for u, v, distance in cities.edges(data=weight) if graph else ():
        if distance is None and u != v:
            raise InputError(f"the edge {(u, v)!r} has no {weight!r}; name the distance in weight=")
    distances = np.zeros((size, size), _values(given).dtype)
    distances[tuple(given.ends.T)] = given.values
    if both_ways:
        distances += distances.T
    return Tsp(given.labels, distances if graph else as_distances(distances))


def numbers(values: Any, name: str) -> NDArray[Any]:
    """Finite real numbers, as int64 if they are whole and their sums fit, else as float64."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"they are {array.dtype}")
        reals = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    if not np.isfinite(reals).all():
        raise InputError(f"{name} must be finite, but one is {reals[~np.isfinite(reals)][0]}")
    if np.abs(reals).max(initial=0) > MAX_VALUE:
        raise InputError(f"{name} are too large: the limit is {MAX_VALUE:g}")
    if np.abs(reals).sum() < 2.0**58 and np.array_equal(reals, np.rint(reals)):
        return array.astype(np.int64)
    return reals


def labels_of(labels: Sequence[Any], chosen: NDArray[np.bool_]) -> list[Any]:
    return [labels[k] for k in np.flatnonzero(chosen).tolist()]


def _is_networkx(graph: Any) -> bool:
    return hasattr(graph, "is_directed") and hasattr(graph, "adj")


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocoo")


def _networkx_entries(graph: Any, weight: str | None) -> Entries:
    index = {label: k for k, label in enumerate(graph)}
    ends = np.fromiter((index[end] for edge in graph.edges() for end in edge), np.int32)
    values = None
    if weight is not None:
        # An unweighted graph is a usual case, but a name that the user chose is then a mistake.
        having = (weight in attributes for *_, attributes in graph.edges(data=True))
        if weight != "weight" and len(ends) and not any(having):
            raise InputError(f"no edge has the attribute {weight!r} that weight= names")
        values = numbers([edge[2] for edge in graph.edges(data=weight, default=1)], "weights")
    return Entries(list(index), ends.reshape(-1, 2), values)


def _matrix_entries(matrix: Any, name: str) -> Entries:
    if isinstance(matrix, str | PathLike):
        raise InputError(f"expected {name}, not a file's name; read files with hopcore.formats")
    sparse = _is_sparse(matrix)
    if not (sparse or isinstance(matrix, Sequence) or hasattr(matrix, "__array__")):
        raise InputError(f"expected {name}, not an object of type {type(matrix).__name__}")
    if not sparse:
        matrix = numbers(matrix, f"the entries of {name}")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} must be square, not of shape {matrix.shape}")
    if matrix.shape[0] > MAX_VERTICES:
        raise InputError(f"{name} has {matrix.shape[0]:,} rows, and the limit is {MAX_VERTICES:,}")
    if sparse:
        # Converting to rows adds repeated entries. A stored zero is no entry.
        entries = matrix.tocsr().tocoo()
        kept = entries.data != 0
        rows, columns = entries.row[kept], entries.col[kept]
        values = numbers(entries.data[kept], f"the entries of {name}")
    else:
        rows, columns = np.nonzero(matrix)
        values = matrix[rows, columns]
    return Entries(range(matrix.shape[0]), np.stack([rows, columns], 1, dtype=np.int32), values)


def _values(entries: Entries) -> NDArray[Any]:
    assert entries.values is not None
    return entries.values
