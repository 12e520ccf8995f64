"""Edge lists as text or CSV, with numbered or named vertices and an optional header."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopcore.formats.entries import Entries, check_total
from hopcore.formats.instances import Values
from hopcore.formats.source import MAX_VERTICES
from hopcore.formats.tables import LABEL_LIMIT, SAMPLE, label, numeric, open_table
from hopcore.formats.text import Block, Text, fail, number, quote
from hopcore.reference.errors import InputError

_ITEM = "(?:node|vertex|var|variable|id)"
_SOURCE = re.compile(rf"(?:source|src|from|start|origin){_ITEM}*|{_ITEM}+[1a]|row|[uv]1")
_TARGET = re.compile(
    rf"(?:target|dst|dest|destination|to|end){_ITEM}*|{_ITEM}+[2b]|col|column|[uv]2"
)
_WEIGHT = re.compile("(?:edge)?weights?|w|value|cost|bias|coefficient")
_INDEX = re.compile("|id|index|edge|edgeid|unnamed0")
_LEADING_ZERO = re.compile(r"0[0-9](?<![0-9.+-]0[0-9])")


def _words(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _find(pattern: re.Pattern[str], cells: list[str]) -> int | None:
    return next((k for k, word in enumerate(_words(cells)) if pattern.fullmatch(word)), None)


def end_columns(header: list[str]) -> tuple[int, int] | None:
    """The columns of an edge's two ends, if `header` gives them well-known names."""
    source, target = _find(_SOURCE, header), _find(_TARGET, header)
    return None if source is None or target is None else (source, target)


def lettered_columns(header: list[str]) -> tuple[int, int] | None:
    """As `end_columns`, for the usual letters, which could also be the names of vertices."""
    words = _words(header)
    for a, b in ("uv", "ij"):
        if a in words and b in words:
            return words.index(a), words.index(b)
    return None


@dataclass(frozen=True)
class Layout:
    """Which of a row's `width` cells mean what."""

    header: list[str]
    width: int
    ends: tuple[int, int]
    weight: int | None


def _layout(text: Text, weighted: bool) -> Layout:
    """Read the header, if there is one."""
    rows = [cells for _, cells in _unwrapped(text.peek(SAMPLE)).rows()] or [text.row("an edge")]
    first, rest = rows[0], rows[1:]
    line = text.peek().places[0]
    if len(first) < 2:
        fail(line, f"expected an edge, found {quote(first[0])}; a comment starts with '#'")
    if not _is_header(first, rest):
        return Layout([], len(first), (0, 1), 2 if weighted and len(first) > 2 else None)
    text.row("the header")
    words = _words(first)
    weight = _find(_WEIGHT, first)
    free = [k for k, word in enumerate(words) if k != weight and not _INDEX.fullmatch(word)]
    if len(first) == 2 and weight is None:
        free = [0, 1]
    if len(free) < 2:
        fail(line, f"the header has no two columns for an edge's ends: {quote(' '.join(first))}")
    ends = end_columns(first) or lettered_columns(first) or (free[0], free[1])
    others = [k for k in free if k not in ends]
    if weighted and weight is None and others:
        if len(others) > 1:
            fail(line, "several columns may be the weight; name one 'weight', or remove the others")
        [weight] = others
    return Layout(first, len(first), ends, weight if weighted else None)


def refuse_split_names(data: bytes) -> None:
    """Refuse names that hold the separator, as NetworkX writes them: `New York Rome`, `(0, 1)`."""
    text = open_table(data)
    if _layout(text, weighted=False).header:
        return
    for line, cells in _unwrapped(text.peek(SAMPLE)).rows():
        if len(cells) > 2 and not numeric(*cells[:2]):
            spaced = text.delimiter is None and not all(map(numeric, cells[2:]))
            if spaced or cells[0].count("(") > cells[0].count(")"):
                fail(
                    line,
                    f"the ends of this edge would be {quote(cells[0])} and {quote(cells[1])}; "
                    "put names in double quotes, or pass --format edges if that is right",
                )


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    """Well-known column names, or words that no edge uses above a row with numbers."""
    if end_columns(first) or (len(first) > 2 and not first[0]):
        return True
    below = {cell for cells in rest if cells != first for cell in cells[:2]}
    if any(map(numeric, first)) or below & set(first):
        return False
    return bool(_find(_WEIGHT, first)) or any(
        numeric(*cells[:2]) or any(map(numeric, cells[2:])) for cells in rest[:1]
    )


def _unwrapped(block: Block) -> Block:
    """Replace the attribute dictionaries that NetworkX writes by the weight in them."""
    if not block.lines or not block.lines[0].endswith("}"):
        return block

    def unwrap(line: str) -> str:
        ends, brace, attributes = line.partition("{")
        weight = re.search(r"""['"]weight['"]: (?:np\.\w+\()?([^,)}]*)""", attributes)
        return ends + (weight[1] if weight else "1") if brace and line.endswith("}") else line

    return Block(block.places, [unwrap(line) for line in block.lines], block.delimiter)


class Names:
    """Gives each vertex a code: its own number, or for a name one from LABEL_LIMIT up."""

    def __init__(self, allowed: bool) -> None:
        self.allowed = allowed
        self.names: dict[str, int] = {}
        self._codes: dict[str, int] = {}

    def code(self, cell: str, line: int) -> int:
        if (code := self._codes.get(cell)) is not None:
            return code
        if isinstance(name := label(cell), str):
            if not name:
                fail(line, "a vertex is missing")
            if name[0] in "#%":
                fail(line, f"the name {quote(name)} starts as a comment does; rename the vertex")
            if not self.allowed and not re.fullmatch("[0-9]+", name):
                fail(
                    line,
                    f"found {quote(name)} among numbered vertices; if it is a vertex's name, "
                    "give the list's --format",
                )
            name = self.names.setdefault(name, LABEL_LIMIT + len(self.names))
        self._codes[cell] = name
        return name


def read(data: bytes, weighted: bool, declared: bool) -> Entries:
    """`declared` says that the user named the format, so that what looks odd is still an edge."""
    text = open_table(data)
    layout = _layout(text, weighted)
    top = list(_unwrapped(text.peek(SAMPLE)).rows())
    opening = [numeric(c) for _, cells in top for k, c in enumerate(cells) if k in layout.ends]
    # A stray word among numbers is more likely a fault than a vertex.
    names = Names(allowed=declared or 4 * sum(opening) < 3 * len(opening))
    codes: list[NDArray[np.integer]] = []
    weights = [np.empty(0)]
    total = 0
    for block in text.blocks():
        ends, values = _block(_unwrapped(block), layout, names)
        # Half the memory for all but 64-bit identifiers and names.
        codes.append(ends.astype(np.int32) if np.abs(ends).max(initial=0) < 2**31 else ends)
        weights.append(values)
        total += len(ends)
        check_total(total, block)
    entries = _relabelled(codes, list(names.names))
    if not layout.header and not declared:
        _refuse_header_as_edge(entries, *top[0], text.delimiter)
    values = np.concatenate(weights)
    return Entries(entries.labels, entries.ends, None if layout.weight is None else values)


def _block(block: Block, layout: Layout, names: Names) -> tuple[NDArray[np.int64], Values]:
    """The codes of the edges' ends, and the weights."""
    table = block.plain(layout.width)
    if table is not None and not _LEADING_ZERO.search("\n".join(block.lines)):
        pairs = table[:, layout.ends]
        limit = LABEL_LIMIT if table.dtype == np.int64 else 2**53
        if np.abs(pairs).max() < limit and (pairs == pairs.round()).all():
            weight = [] if layout.weight is None else [layout.weight]
            return pairs.astype(np.int64), table[:, weight].astype(np.float64).ravel()
    codes, weights = [], []
    source, target = layout.ends
    # Trailing cells are dropped when empty, so under a header a row may be short of unused ones.
    needed = max(*layout.ends, layout.weight or 0) + 1 if layout.header else layout.width
    for place, cells in block.rows():
        if not needed <= len(cells) <= layout.width:
            fail(
                place,
                f"expected {layout.width} values, found {len(cells)}: {quote(' '.join(cells))}",
            )
        if cells == layout.header:  # Exports joined end to end repeat it.
            continue
        codes += [names.code(cells[source], place), names.code(cells[target], place)]
        if layout.weight is not None:
            weights.append(number(cells[layout.weight], place, block.delimiter))
    return np.array(codes, np.int64).reshape(-1, 2), np.array(weights)


def _relabelled(codes: list[NDArray[np.integer]], names: list[str]) -> Entries:
    """Number the vertices that occur: the numbered ones in order, then the named ones."""
    every = np.concatenate([np.empty((0, 2), np.int32), *codes])
    codes.clear()
    if every.min(initial=0) >= 0 and every.max(initial=0) < 4 * every.size:
        # The usual dense numbering needs no sort.
        seen = np.zeros(every.max() + 1, bool)
        seen[every] = True
        used, ends = np.flatnonzero(seen), (np.cumsum(seen, dtype=np.int32) - 1)[every]
    else:
        used, inverse = np.unique(every, return_inverse=True)
        ends = inverse.astype(np.int32).reshape(-1, 2)
    if len(used) > MAX_VERTICES:
        raise InputError(f"{len(used):,} vertices are over the limit of {MAX_VERTICES:,}")
    return Entries([*used[: len(used) - len(names)].tolist(), *names], ends)


def _refuse_header_as_edge(
    entries: Entries, line: int, first: list[str], delimiter: str | None
) -> None:
    """Refuse a first row that may as well be column names, or sizes."""
    rest = entries.ends[1:]
    if not any(map(numeric, first)):
        usual = delimiter is not None or lettered_columns(first)
        if usual and len(rest) and not np.isin(entries.ends[0], rest).any():
            fail(
                line,
                "this may be a header or an edge; name the columns 'source' and 'target', "
                "or pass --format edges if it is an edge",
            )
    size, *middle, total = map(label, first)
    largest = entries.labels[rest.max()] if len(rest) else 1
    if not (isinstance(size, int) and isinstance(total, int) and isinstance(largest, int)):
        return
    if largest <= size and middle == [size] and total == len(rest) > 0:
        fail(line, "this may be Matrix Market's sizes; add its banner, or give the list's --format")
    if largest <= size and not middle and (total == len(rest) or total > max(len(rest), size + 1)):
        fail(
            line,
            "this may be an edge or the numbers of vertices and edges; "
            "pass --format edges or --format gset",
        )
