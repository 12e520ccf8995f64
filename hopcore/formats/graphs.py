"""Graphs from files."""

from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.formats import GRAPH_FORMATS, dimacs, edgelist, market, tables
from hopcore.formats.detect import only_reading, settle, table_shapes
from hopcore.formats.entries import Entries, counted, finish, from_matrix, tidy
from hopcore.formats.instances import Graph, Labels
from hopcore.formats.source import opened
from hopcore.reference.errors import InputError

_SHAPES = {"list": "edges", "counted": "gset", "several": "gset", "matrix": "matrix"}


def read(path: str | PathLike[str], format: str | None, weighted: bool) -> Graph:
    with opened(path) as source:
        format = settle(source, format, GRAPH_FORMATS, "a graph")
        shapes = () if format else table_shapes(source.data)
        if shapes and "counted" not in shapes and source.suffix in (".edges", ".edgelist", ".el"):
            format, shapes = "edges", ("list",)
        if shapes == ("list",):
            edgelist.refuse_split_names(source.data)
        return only_reading(
            lambda name: _graph(_entries(source.data, name, weighted, bool(format)), weighted),
            [format] if format else [_SHAPES[shape] for shape in shapes],
        )


def _entries(data: bytes, format: str, weighted: bool, declared: bool) -> Entries:
    match format:
        case "dimacs":
            return dimacs.read_ascii(data)
        case "dimacs-binary":
            return dimacs.read_binary(data)
        case "mtx":
            return market.read(data)[0]
        case "gset" | "biqmac":
            text = tables.open_table(data)
            return finish(text, counted(text))
        case "edges":
            return edgelist.read(data, weighted, declared)
        case "matrix":
            return _adjacency(*tables.read_matrix(data))
        case _:
            return _adjacency(*tables.read_npy(data))


def _adjacency(labels: Labels, matrix: NDArray[Any]) -> Entries:
    """A symmetric matrix, or one triangle of it."""
    if np.triu(matrix, 1).any() and np.tril(matrix, -1).any():
        for i, j in np.argwhere(matrix != matrix.T)[:1]:
            raise InputError(
                f"an adjacency matrix is symmetric or triangular, but row {labels[i]!r} has "
                f"{matrix[i, j]:g} for {labels[j]!r}, and row {labels[j]!r} has {matrix[j, i]:g}"
            )
        matrix = np.triu(matrix)
    return from_matrix(labels, matrix)


def _graph(entries: Entries, weighted: bool) -> Graph:
    # Each step replaces the last, so that a large graph is held twice at most.
    entries = Entries(entries.labels, entries.ends, entries.values if weighted else None)
    entries = entries.off_diagonal()
    entries = entries.merged()
    if not weighted:
        return Graph(entries.labels, entries.ends)
    weights = np.ones(len(entries.ends)) if entries.values is None else entries.values
    return Graph(entries.labels, entries.ends, tidy(weights))
