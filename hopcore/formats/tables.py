"""Tables as text or CSV: how their cells are separated, and dense matrices."""

import io
import re
import unicodedata
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.formats.instances import Labels
from hopcore.formats.source import MAX_DENSE, MAX_VALUE
from hopcore.formats.text import NUMBER, Text, fail, number, quote
from hopcore.reference.errors import InputError

SAMPLE = 20
LABEL_LIMIT = 10**18
SUMS = ("total", "totals", "grand total", "sum")
"""What a spreadsheet calls its row or column of sums, which is no item of the table."""
_BLANKS = ("", "-", "–", "—")
_INTEGER = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,17}))(?:\.0*)?")
_SCIENTIFIC = re.compile(r"[0-9]\.[0-9]+[eE]\+(?:0[0-9]|1[0-4])")
_GROUPED = re.compile(rb';"?(-?[1-9][0-9]{0,2}\.[0-9]{3})"?(?=[;\r\n]|\Z)')
_DECIMAL = re.compile(rb';"?-?(?:0\.[0-9]+|[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,}))(?![0-9.])')


def label(cell: str) -> int | str:
    """A whole number, also as `1.0` or as `numpy.savetxt` spells it, or else a name like `007`."""
    if match := _INTEGER.fullmatch(cell):
        return int(match[1])
    if _SCIENTIFIC.fullmatch(cell) and float(cell).is_integer():
        return int(float(cell))
    return unicodedata.normalize("NFC", cell)


def numeric(*cells: str) -> bool:
    return all(map(NUMBER.fullmatch, cells))


def open_table(data: bytes) -> Text:
    """The table in a file, from its first row on."""
    text = Text(data, delimiter=_delimiter(Text(data, delimiter="\t").peek(SAMPLE).lines))
    # Among semicolons, 1.250 is a thousand and more to a spreadsheet, unless a 0.5 says otherwise.
    if text.delimiter == ";" and (match := _GROUPED.search(data)) and not _DECIMAL.search(data):
        line = len(data[: match.start(1) + 1].splitlines())
        fail(line, f"the point in {match[1].decode()} may mark thousands or decimals; use a comma")
    # A spreadsheet's title, or its `sep=;` hint: lone cells that cannot be a row of the table.
    rows = text.sample(SAMPLE)
    titles = next((k for k, cells in enumerate(rows) if len(cells) > 1), 0)
    numbers_below = any(numeric(cell) for cells in rows[titles:] for cell in cells)
    pattern = r"[^\W\d].*" if numbers_below else r"sep=.*|[^\W\d].* .*"
    if all(re.fullmatch(pattern, cells[0]) for cells in rows[:titles]):
        list(text.blocks(titles))
    return text


def _delimiter(lines: list[str]) -> str | None:
    """The separator that most lines have; None stands for white space."""
    bare = [re.sub(r'"[^"]*"|\{.*\}', "_", line.partition(" # ")[0]) for line in lines]
    marks = ";|\t,"
    if any(len(line.split()) > 1 and numeric(*line.split()) and ", " not in line for line in bare):
        # Numbers stand apart, so a comma is a decimal mark, and only names need tabs told apart.
        marks = ";|" if numeric(*bare[0].split()) and bare[0][0] != "\t" else ";|\t"
    return next((m for m in marks if 2 * sum(m in line for line in bare) >= len(bare) > 0), None)


def read_matrix(data: bytes) -> tuple[Labels, NDArray[Any]]:
    """A square matrix, with or without the names of its columns and rows."""
    text = open_table(data)
    top = text.sample(2)
    header: list[str] = []
    if len(top) == 2 and _heads_columns(*top):
        header = text.row("the column names")
    first, *below = text.sample(2) or [text.row("a matrix")]
    named = first[0] in header[len(header) - len(first) + 1 :][:1] or not any(
        numeric(cells[0]) for cells in (first, *below)
    )
    # Blank cells at the end of a row are dropped, so a header with a corner knows the size best.
    short = len(first) < len(header) and header[1:2] == first[:1]
    cornered = named and text.delimiter and (short or len(first) == len(header))
    size = len(header) - 1 if cornered else len(first) - named
    if not 0 < size <= MAX_DENSE:
        fail(text.peek().places[0], f"a matrix has 1 to {MAX_DENSE:,} columns, not {size:,}")

    parts, names, places = [], [], []
    for block in text.blocks(size + 1):
        if named:
            for place, (name, *cells) in block.rows(None if cornered else size + 1):
                names.append(label(name))
                places.append(place)
                parts.append(_named_row(cells, size, place, text.delimiter))
        else:
            parts.append(block.table(size))
    matrix = np.concatenate(parts, dtype=np.float64)
    columns = [label(cell) for cell in header[-size:]]
    if not header and not named and len(matrix) == size + 1 and not text.more():
        for start in (0, 1):  # pandas heads unnamed columns with their numbers.
            if np.array_equal(matrix[0], range(start, start + size)):
                return range(start, start + size), matrix[1:]
    if len(matrix) < size:
        fail(text.line, f"the matrix ends after {len(matrix)} of its {size} rows; it is truncated")
    if len(matrix) > size:
        fail(text.line, f"a matrix of {size} columns must be square, but this is row {size + 1}")
    labels, matrix = _aligned(columns, names, matrix)
    return labels, _without_blanks(labels, matrix, places)


def _named_row(cells: list[str], size: int, line: int, delimiter: str | None) -> NDArray[Any]:
    """A row of a matrix, with NaN for each blank cell or dash."""
    if len(cells) > size:
        fail(line, f"expected a name and {size} values, found {len(cells)}")
    row = np.full((1, size), np.nan)
    row[0, : len(cells)] = [np.nan if c in _BLANKS else number(c, line, delimiter) for c in cells]
    return row


def _without_blanks(labels: Labels, matrix: NDArray[Any], places: list[int]) -> NDArray[Any]:
    """The whole diagonal and one whole triangle may be blank. Any other gap is a missing value."""
    blank = np.isnan(matrix)
    if not blank.any():
        return matrix
    diagonal, lower = np.eye(len(matrix), dtype=bool), np.tri(len(matrix), k=-1, dtype=bool)
    triangle = next((half for half in (lower, lower.T) if blank[half].all()), False)
    for row, column in np.argwhere(blank & ~(triangle | diagonal & blank[diagonal].all()))[:1]:
        fail(
            places[row],
            f"the value for {labels[column]!r} is missing; only the whole diagonal and one whole "
            "triangle may be blank",
        )
    return np.where(blank, 0.0, matrix)


def _heads_columns(first: list[str], second: list[str]) -> bool:
    """Whether a row holds names. Numbers do only if the next row starts with the first of them."""
    if len(second) == len(first) + 1:
        return first[0] == second[0]
    if not numeric(first[0]) and first[1:2] == second[:1] and len(set(first)) == len(first):
        return True
    return not any(map(numeric, first))


def _aligned(
    columns: list[int | str], rows: list[int | str], matrix: NDArray[Any]
) -> tuple[Labels, NDArray[Any]]:
    """Put the columns in the order of the rows."""
    labels = rows or columns
    if labels and len(set(labels)) != len(matrix):
        raise InputError(f"a matrix of {len(matrix)} rows needs as many different names")
    if rows and columns and rows != columns:
        position = {name: k for k, name in enumerate(columns)}
        for name in rows:
            if name not in position:
                raise InputError(f"the row {quote(str(name))} has no column of that name")
        matrix = matrix[:, [position[name] for name in rows]]
    return labels or range(len(matrix)), matrix


def read_npy(data: bytes) -> tuple[Labels, NDArray[Any]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            matrix = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # NumPy lets its header parser's errors through, of many types.
        raise InputError(f"cannot read this as .npy: {' '.join(str(error).split())}") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(f"expected a square matrix of numbers, not {matrix.dtype} {matrix.shape}")
    if len(matrix) > MAX_DENSE:
        raise InputError(f"{len(matrix):,} rows are over the limit of {MAX_DENSE:,}")
    if matrix.size and not float(np.abs(matrix).max()) <= MAX_VALUE:
        raise InputError(f"the matrix holds NaN, or a value over the limit of ±{MAX_VALUE:g}")
    return range(len(matrix)), matrix
