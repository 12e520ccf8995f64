"""QUBOs from files. The formats differ in sense, and in how often an entry counts."""

import re
from os import PathLike

import numpy as np

from hopcore.formats import QUBO_FORMATS, dimacs, edgelist, market, tables
from hopcore.formats.detect import only_reading, settle, table_shapes
from hopcore.formats.entries import Entries, counted, finish, from_matrix, numbered, promised, tidy
from hopcore.formats.instances import Qubo
from hopcore.formats.source import MAX_ENTRIES, MAX_VERTICES, Source, opened
from hopcore.formats.text import Text, count, fail, quote
from hopcore.reference.errors import InputError, require_range

MAX_PROBLEMS = 10_000
_SHAPES = {
    "list": ["coo"],
    "counted": ["biqmac", "orlib", "coo"],
    "several": ["orlib"],
    "matrix": ["matrix"],
}
_SUFFIXES = {".sparse": "biqmac", ".coo": "coo"}


def read(path: str | PathLike[str], format: str | None, index: int | None) -> Qubo:
    with opened(path) as source:
        format = settle(source, format, QUBO_FORMATS, "a QUBO") or _convention(source)
        shapes = () if format else table_shapes(source.data)
        return only_reading(
            lambda name: _read(source.data, name, index, bool(format)),
            [format] if format else [name for shape in shapes for name in _SHAPES[shape]],
        )


def _convention(source: Source) -> str | None:
    return "coo" if _vartype(source.data) else _SUFFIXES.get(source.suffix)


def _vartype(data: bytes) -> bytes | None:
    """What dimod's header comment says that the variables are."""
    match = re.search(rb"(?i)#\s*vartype\s*[:=]\s*(\w+)", data[:4096])
    return match[1].upper() if match else None


def _read(data: bytes, format: str, index: int | None, declared: bool) -> Qubo:
    if format == "orlib":
        return _qubo(_or_library(tables.open_table(data), index), mirrored=True, maximize=True)
    if index not in (None, 1):
        raise InputError(f"the file holds one problem, so --index can only be 1, not {index}")
    match format:
        case "qbsolv":
            return _qubo(_qbsolv(Text(data, dimacs.COMMENTS)))
        case "mtx":
            return _qubo(*market.read(data))
        case "matrix":
            return _qubo(from_matrix(*tables.read_matrix(data)))
        case "npy":
            return _qubo(from_matrix(*tables.read_npy(data)))
    if _vartype(data) == b"SPIN":
        raise InputError("this is an Ising model (vartype=SPIN); save it as BINARY")
    if format == "biqmac" or table_shapes(data) == ("counted",):
        text = tables.open_table(data)
        return _qubo(finish(text, counted(text, width=3)), mirrored=format == "biqmac")
    return _qubo(edgelist.read(data, weighted=True, declared=declared))


def _qbsolv(text: Text) -> Entries:
    header = "'p qubo TOPOLOGY VARIABLES DIAGONALS COUPLERS'"
    cells = text.row(f"the line {header}", 6)
    if [cell.lower() for cell in cells[:2]] != ["p", "qubo"]:
        fail(text.line, f"expected {header}, found {quote(' '.join(cells))}")
    size = count(cells[3], text.line, "variables", MAX_VERTICES)
    total = sum(count(cell, text.line, "entries", MAX_ENTRIES) for cell in cells[4:])
    return finish(text, numbered(promised(text, total), range(size), width=3))


def _or_library(text: Text, index: int | None) -> Entries:
    problems = 1
    # A problem cut out of a collection comes without the count.
    if [len(cells) for cells in text.sample(1)] == [1]:
        problems = count(text.row("the number of problems")[0], text.line, "problems", MAX_PROBLEMS)
    if index is None and problems > 1:
        raise InputError(f"the file holds {problems} problems; pass --index 1 to {problems}")
    index = 1 if index is None else index
    require_range("--index", index, 1, problems)
    # All are read, since a truncated file is refused whichever problem is wanted.
    every = [counted(text, width=3) for _ in range(problems)]
    text.end(f"the entries of problem {problems}")
    return every[index - 1]


def _qubo(entries: Entries, mirrored: bool = False, maximize: bool = False) -> Qubo:
    """xᵀQx, where with `mirrored` an entry stands for both Q[i, j] and Q[j, i]."""
    if entries.values is None and len(entries.ends):
        raise InputError("the entries have no coefficients; a QUBO needs lines 'I J VALUE'")
    qubo = (entries.merged() if mirrored else entries.summed()).qubo()
    both = tidy(np.concatenate([qubo.linear, qubo.quadratic * (2 if mirrored else 1)]))
    size = len(qubo.linear)
    return Qubo(qubo.labels, both[:size], qubo.pairs, both[size:], maximize)
