"""Readers of problem files. `format` is one of the names below; without it, the file decides.

The command line imports this module to print its help, so the readers are imported on use.
"""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hopcore.formats.instances import Graph, Qubo, Tsp

GRAPH_FORMATS = ("dimacs", "dimacs-binary", "mtx", "gset", "biqmac", "edges", "matrix", "npy")
QUBO_FORMATS = ("qbsolv", "biqmac", "orlib", "coo", "mtx", "matrix", "npy")
TSP_FORMATS = ("tsplib", "points", "matrix", "npy")
FORMATS = tuple(dict.fromkeys(GRAPH_FORMATS + QUBO_FORMATS + TSP_FORMATS))


def read_graph(path: str | PathLike[str], format: str | None = None) -> Graph:
    """An undirected graph without weights."""
    from hopcore.formats import graphs

    return graphs.read(path, format, weighted=False)


def read_maxcut(path: str | PathLike[str], format: str | None = None) -> Graph:
    """An undirected graph with weights, which are 1 where the file gives none."""
    from hopcore.formats import graphs

    return graphs.read(path, format, weighted=True)


def read_qubo(
    path: str | PathLike[str], format: str | None = None, index: int | None = None
) -> Qubo:
    """A QUBO. `index` counts from 1, and picks one from a file that holds several."""
    from hopcore.formats import qubos

    return qubos.read(path, format, index)


def read_tsp(path: str | PathLike[str], format: str | None = None) -> Tsp:
    """A travelling salesman problem."""
    from hopcore.formats import tours

    return tours.read(path, format)
