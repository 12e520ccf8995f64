"""Cities as a table of coordinates, under the column names x, y and perhaps z."""

import numpy as np
from numpy.typing import NDArray

from hopcore.formats.instances import Labels
from hopcore.formats.source import MAX_DENSE
from hopcore.formats.tables import SUMS, label, open_table
from hopcore.formats.text import fail, number, quote


def axes(header: list[str]) -> list[int]:
    """The columns of the coordinates; none unless `header` has both x and y."""
    names = [cell.lower() for cell in header]
    found = [names.index(axis) for axis in "xyz" if axis in names]
    return found if "x" in names and "y" in names else []


def read(data: bytes) -> tuple[Labels, NDArray[np.float64]]:
    """The names and the coordinates. The first other column, if there is one, holds the names."""
    text = open_table(data)
    header = text.row("the column names")
    if not (columns := axes(header)):
        fail(text.line, f"expected columns named x and y, found {quote(' '.join(header))}")
    others = [k for k in range(len(header)) if k not in columns]
    # pandas writes its row numbers first, in a column without a name.
    naming = sorted(others, key=lambda k: not header[k])[:1]
    needed = max(columns + naming) + 1
    cities: dict[int | str, list[float]] = {}
    for block in text.blocks(MAX_DENSE):
        for place, cells in block.rows():
            if not needed <= len(cells) <= len(header):
                fail(place, f"expected {len(header)} values, found {len(cells)}")
            name = label(cells[naming[0]]) if naming else len(cities)
            if name in cities or name == "":
                fail(place, f"each city needs a name of its own, in column {naming[0] + 1}")
            if str(name).lower() in SUMS:
                fail(place, f"{name!r} looks like a row of sums; remove it, or rename the city")
            cities[name] = [number(cells[k], place, text.delimiter) for k in columns]
    text.end(f"{MAX_DENSE:,} cities, which is the limit")
    if not cities:
        fail(text.line, "the file ends where a city should follow")
    return list(cities), np.array(list(cities.values()))
