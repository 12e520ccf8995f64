"""A traffic matrix: a table of relative rates, with a row for each input of a switch."""

from os import PathLike

import numpy as np
from numpy.typing import NDArray

from hopcore.formats.source import opened
from hopcore.formats.tables import SUMS, numeric, open_table
from hopcore.formats.text import fail, number
from hopcore.reference.crossbar.config import MAX_PORTS
from hopcore.reference.errors import InputError


def read_rates(
    path: str | PathLike[str], shape: tuple[int, int] | None = None
) -> NDArray[np.float64]:
    """The matrix, without any names of its rows and columns. `shape` is the switch's, if known."""
    with opened(path) as source:
        text = open_table(source.data)
        rows = list(text.peek(MAX_PORTS + 4).rows())
        if len(rows) > 1 and _is_header(*rows[0], rows[1][1][0]):
            summed = rows.pop(0)[1][-1].lower() in SUMS
            rows = [(line, cells[: len(cells) - summed] or cells) for line, cells in rows]
        rows = [(line, cells) for line, cells in rows if cells[0].lower() not in SUMS]
        if not rows:
            raise InputError("the file holds no rates")
        named = not any(numeric(cells[0]) for _, cells in rows)
        width = max(len(cells) for _, cells in rows)
        if max(len(rows), width - named) > MAX_PORTS + 1:
            raise InputError(f"a switch has at most {MAX_PORTS} inputs and {MAX_PORTS} outputs")
        table = []
        for line, cells in rows:
            if len(cells) != width:
                fail(line, f"expected {width} values as in the longest row, found {len(cells)}")
            table.append([number(cell, line, text.delimiter) for cell in cells[named:] or cells])
            if min(table[-1]) < 0:
                fail(line, f"a rate must be 0 or more, not {min(table[-1]):g}")
        return _without_numbering(np.array(table), shape)


def _is_header(line: int, cells: list[str], below: str) -> bool:
    """Names throughout, or a corner and then the ports' numbers. `below` is under the corner."""
    corner, *names = cells
    if numeric(corner) or not numeric(*names):
        return not any(map(numeric, cells))
    # Above a row's name, a name and numbers that count could as well be a row of rates.
    counting = _counts(np.array([number(name, line) for name in names]))
    return not corner or (counting and numeric(below)) or not names


def _counts(values: NDArray[np.float64]) -> bool:
    """Whether these could be the numbers of ports, from 0 or from 1."""
    return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _without_numbering(
    table: NDArray[np.float64], shape: tuple[int, int] | None
) -> NDArray[np.float64]:
    """A first row or column that counts the ports looks like rates. Only the size can tell."""
    readings = [table] + [
        table[top:, left:]
        for top, left in ((1, 0), (0, 1), (1, 1))
        if (not top or _counts(table[0, left:])) and (not left or _counts(table[top:, 0]))
    ]
    if shape is None and len(readings) > 1:
        raise InputError(
            "the first row or column may be rates or the ports' numbers; settle that with "
            "--ports, or --inputs and --outputs"
        )
    for rates in readings:
        if rates.size and shape in (None, rates.shape):
            return rates
    wanted = " by ".join(map(str, shape or ()))
    raise InputError(f"the matrix is {len(table)} by {table.shape[1]}, but the switch is {wanted}")
