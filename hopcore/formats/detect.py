"""Which formats a file may be in, and the rule that hopcore never guesses between them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import TypeVar

import numpy as np

from hopcore.formats import dimacs
from hopcore.formats.edgelist import end_columns, lettered_columns
from hopcore.formats.instances import Graph, Qubo, Tsp
from hopcore.formats.source import Source
from hopcore.formats.tables import SAMPLE, label, numeric, open_table
from hopcore.formats.text import Text
from hopcore.reference.errors import InputError

Instance = TypeVar("Instance", bound=Graph | Qubo | Tsp)

_TSPLIB = re.compile(r"(NAME|TYPE|COMMENT|DIMENSION|EDGE_WEIGHT_\w+)\s*:", re.IGNORECASE)
_FOREIGN = {
    "XML, such as GraphML or GEXF": r"<(\?xml|graphml|gexf)",
    "JSON": r'\{\s*"|\[\s*[\[{]',
    "GML or DOT": r"(Creator.*\s+)?(strict\s+)?(di)?graph(\s+\S+)?\s*[\[{]\s",
    "a Pajek network": r"\*([Vv]ertices|[Nn]etwork)\s",
    "graph6 or sparse6": r">>\w+6<<",
}
_SUFFIXES = {
    **dict.fromkeys((".clq", ".col", ".mis", ".dimacs"), "dimacs"),
    **dict.fromkeys((".tsp", ".atsp"), "tsplib"),
    ".b": "dimacs-binary",
    ".mtx": "mtx",
    ".npy": "npy",
}


def settle(source: Source, format: str | None, choices: Sequence[str], what: str) -> str | None:
    """The format that the user names or the file announces. None for a bare table of numbers."""
    if format is not None and format not in choices:
        raise InputError(f"the formats of {what} are {', '.join(choices)}; {format!r} is not one")
    format = format or _signature(source.data) or _SUFFIXES.get(source.suffix)
    if format is not None and format not in choices:
        raise InputError(f"this is a {format} file; the formats of {what} are {', '.join(choices)}")
    return format


def _signature(data: bytes) -> str | None:
    if not data or data.isspace():
        raise InputError("line 1: the file is empty")
    if data.startswith(b"\x93NUMPY"):
        return "npy"
    if data.startswith((b"PK\3\4", b"\xfd7zXZ", b"BZh91AY")):
        raise InputError("this is an archive or a workbook; unpack it, or save it as CSV")
    if dimacs.PREAMBLE.match(data) and re.search(rb"\np\s+(edge|col)", data[: 1 << 20]):
        return "dimacs-binary"
    if re.search(rb"(?i)%MatrixMarket", data[:256]):
        return "mtx"
    for name, opening in _FOREIGN.items():
        if re.match(opening, data[:256].decode("utf-8-sig", "replace").lstrip()):
            raise InputError(
                f"this is {name}, which hopcore does not read; save it as an edge list or a "
                "matrix, or load it in Python and pass that to hopcore"
            )
    if any(map(_TSPLIB.match, Text(data).peek().lines)):
        return "tsplib"
    for line in Text(data, dimacs.COMMENTS).peek().lines:
        if re.match(r"(?i)p\s+qubo\s", line):
            return "qbsolv"
        if re.match(r"(?i)p\s+[a-z]{2,}\s+\S+\s+\d|p\s+(edge|col)|e\s+\d+\s+\d+$", line):
            return "dimacs"
    return None


def table_shapes(data: bytes) -> tuple[str, ...]:
    """What a bare table may be: a `list` of entries, a `counted` one, `several`, or a `matrix`."""
    rows = open_table(data).sample(SAMPLE)
    widths = [len(cells) for cells in rows[:2]]
    if not rows or end_columns(rows[0]) or rows[0][-1].endswith("}"):
        return ("list",)
    if widths == [1, 2] and numeric(*rows[0]):
        return ("several",)
    if widths == [2, 3] and numeric(*rows[0]):
        return ("counted",)
    width = max(widths)
    if lettered_columns(rows[0]):
        return ("list", "matrix") if len(rows) >= min(width, SAMPLE) else ("list",)
    # Without well-known column names, a list has two ends, a value, and pandas' unnamed index.
    listed = 2 <= width <= 3 + (not rows[0][0])
    if listed and abs(len(rows) - width) > 1:
        return ("list",)
    ends = [cell for cells in rows for cell in cells[:2] if numeric(cell)]
    if not listed or not all(cell.isdecimal() or str(label(cell)).isdecimal() for cell in ends):
        return ("matrix",)
    return ("list", "matrix")


def only_reading(read: Callable[[str], Instance], formats: Sequence[str]) -> Instance:
    """Read a file in each of `formats`. Those that succeed must agree."""
    readings: dict[str, Instance] = {}
    errors = []
    for format in formats:
        try:
            readings[format] = read(format)
        except InputError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    first, *others = readings.values()
    if not all(_same(first, other) for other in others):
        choices = " or ".join(f"--format {format}" for format in readings)
        raise InputError(f"this file has readings that give different answers; pass {choices}")
    return first


def _same(a: Instance, b: Instance) -> bool:
    return all(np.array_equal(getattr(a, part.name), getattr(b, part.name)) for part in fields(a))
