"""Travelling salesman problems from files: TSPLIB's metrics, coordinates, or distances."""

import re
from collections.abc import Callable
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.formats import TSP_FORMATS, points, tables
from hopcore.formats.detect import only_reading, settle
from hopcore.formats.entries import promised, tidy
from hopcore.formats.instances import Labels, Tsp, as_distances
from hopcore.formats.source import MAX_DENSE, opened
from hopcore.formats.text import Text, count, fail, quote

Array = NDArray[Any]


def read(path: str | PathLike[str], format: str | None) -> Tsp:
    with opened(path) as source:
        format = settle(source, format, TSP_FORMATS, "a TSP")
        formats = [format] if format else _table_formats(source.data)
        return only_reading(lambda name: _read(source.data, name), formats)


def _table_formats(data: bytes) -> list[str]:
    """The cities of a matrix may be called x and y too."""
    named_axes = any(map(points.axes, tables.open_table(data).sample(1)))
    return ["points", "matrix"] if named_axes else ["matrix"]


def _read(data: bytes, format: str) -> Tsp:
    if format == "tsplib":
        labels, distances = _tsplib(data)
        np.fill_diagonal(distances, 0)
    elif format == "points":
        labels, places = points.read(data)
        distances = np.array([_euclidean(place, places) for place in places])
    else:
        labels, matrix = (tables.read_npy if format == "npy" else tables.read_matrix)(data)
        distances = as_distances(matrix.astype(np.float64))
    return Tsp(labels, tidy(distances))


def _nint(x: Array) -> Array:
    """TSPLIB rounds halves up, where `numpy.rint` rounds them to even."""
    rounded: Array = np.floor(x + 0.5)
    return rounded


def _euclidean(a: Array, b: Array, scale: float = 1) -> Array:
    length: Array = np.sqrt(((a - b) ** 2).sum(axis=1) / scale)
    return length


def _geographic(a: Array, b: Array) -> Array:
    """Coordinates are DDD.MM. The published optima need this π, and degrees cut towards zero."""
    a, b = (3.141592 * (np.trunc(x) + 5 * (x - np.trunc(x)) / 3) / 180 for x in (a, b))
    q1, q2, q3 = np.cos(a[1] - b[:, 1]), np.cos(a[0] - b[:, 0]), np.cos(a[0] + b[:, 0])
    cosine = np.clip(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1, 1)
    length: Array = np.floor(6378.388 * np.arccos(cosine) + 1)
    return length


# From one city to all, by the metric's name without its _2D or _3D.
_METRICS: dict[str, Callable[[Array, Array], Array]] = {
    "EUC": lambda a, b: _nint(_euclidean(a, b)),
    "CEIL": lambda a, b: np.ceil(_euclidean(a, b)),
    "ATT": lambda a, b: np.ceil(_euclidean(a, b, scale=10)),
    "MAN": lambda a, b: _nint(np.abs(a - b).sum(axis=1)),
    "MAX": lambda a, b: _nint(np.abs(a - b).max(axis=1)),
    "GEO": _geographic,
}
# A triangle by columns is the opposite triangle by rows: (is it the lower, is the diagonal in it).
_TRIANGLES = {
    "LOWER_ROW": (True, False),
    "UPPER_COL": (True, False),
    "LOWER_DIAG_ROW": (True, True),
    "UPPER_DIAG_COL": (True, True),
    "UPPER_ROW": (False, False),
    "LOWER_COL": (False, False),
    "UPPER_DIAG_ROW": (False, True),
    "LOWER_DIAG_COL": (False, True),
}
_CHOICES = {
    "TYPE": ["TSP", "ATSP"],
    "EDGE_WEIGHT_TYPE": [
        *(f"{name}_{axes}D" for name in ("EUC", "MAN", "MAX") for axes in (2, 3)),
        *("CEIL_2D", "ATT", "GEO", "EXPLICIT"),
    ],
    "EDGE_WEIGHT_FORMAT": ["FUNCTION", "FULL_MATRIX", *_TRIANGLES],
}
_DESCRIPTIVE = ("NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE")


def _tsplib(data: bytes) -> tuple[Labels, Array]:
    text = Text(data, comments="#")
    stated: dict[str, str] = {}
    size = 0
    found: tuple[Labels, Array] | None = None
    while text.more():
        line = text.take("a keyword").lines[0]
        keyword, value, *_ = *re.split(r"[\s:]+", line.upper()), ""
        if keyword == "EOF":
            text.end("EOF")
        elif keyword == "DIMENSION":
            size = count(value, text.line, "cities", MAX_DENSE)
        elif keyword in _CHOICES:
            if value not in _CHOICES[keyword]:
                choices = ", ".join(_CHOICES[keyword])
                fail(text.line, f"{keyword} {quote(value)} is not supported; these are: {choices}")
            stated[keyword] = value
        elif keyword in ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"):
            if not size or "EDGE_WEIGHT_TYPE" not in stated:
                fail(text.line, f"{keyword} needs a DIMENSION and an EDGE_WEIGHT_TYPE above it")
            found = _section(text, keyword, size, stated) or found
        elif keyword not in _DESCRIPTIVE:
            fail(text.line, f"expected a supported TSPLIB keyword, found {quote(line)}")
    if found is None:
        fail(text.line, "the file ends without the section that gives the distances")
    return found


def _section(
    text: Text, keyword: str, size: int, stated: dict[str, str]
) -> tuple[Labels, Array] | None:
    """Read a data section. Give the labels and distances, if it is the one that decides them."""
    metric = stated["EDGE_WEIGHT_TYPE"]
    if keyword == "EDGE_WEIGHT_SECTION":
        return range(1, size + 1), _explicit(text, size, stated.get("EDGE_WEIGHT_FORMAT", ""))
    if keyword == "DISPLAY_DATA_SECTION" or metric == "EXPLICIT":
        list(promised(text, size))
        return None
    width = 4 if metric.endswith("3D") else 3
    cities: dict[int, Array] = {}
    for block in promised(text, size):
        if (ended := next((k for k, line in enumerate(block.lines) if line == "EOF"), -1)) >= 0:
            fail(block.places[ended], f"EOF comes after {len(cities) + ended} of {size} cities")
        for place, (city, *point) in zip(block.places, block.table(width).tolist(), strict=True):
            if city != int(city) or city in cities:
                fail(place, f"city {city:g} is listed twice, or is not a whole number")
            cities[int(city)] = np.array(point, np.float64)
    labels = sorted(cities)
    places = np.array([cities[city] for city in labels])
    distance = _METRICS[metric.partition("_")[0]]
    return labels, np.array([distance(place, places) for place in places])


def _explicit(text: Text, size: int, layout: str) -> Array:
    if layout == "FULL_MATRIX":
        return text.values(size * size).reshape(size, size)
    if layout not in _TRIANGLES:
        fail(text.line, "EDGE_WEIGHT_SECTION needs an EDGE_WEIGHT_FORMAT above it")
    lower, diagonal = _TRIANGLES[layout]
    stored = np.tri(size, k=diagonal - 1, dtype=bool)
    matrix = np.zeros((size, size))
    matrix[stored if lower else stored.T] = text.values(int(stored.sum()))
    return matrix + matrix.T
