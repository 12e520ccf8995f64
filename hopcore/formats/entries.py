"""Entries (i, j, value) as a file lists them, and the ways to make one term of each pair."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.formats.instances import Labels, Pairs, Qubo, Values
from hopcore.formats.source import MAX_ENTRIES, MAX_VERTICES
from hopcore.formats.text import Block, Text, count, fail
from hopcore.reference.errors import InputError


@dataclass(frozen=True)
class Entries:
    """Rows of `ends` index `labels`. They come in any order, repeats and diagonal included."""

    labels: Labels
    ends: Pairs
    values: Values | None = None

    def where(self, kept: NDArray[np.bool_]) -> "Entries":
        if kept.all():
            return self
        values = None if self.values is None else self.values[kept]
        # One item a row spares NumPy an index array as large as the rows.
        rows = np.ascontiguousarray(self.ends).view(np.int64)[:, 0]
        return Entries(self.labels, rows[kept].view(np.int32).reshape(-1, 2), values)

    def off_diagonal(self) -> "Entries":
        return self.where(self.ends[:, 0] != self.ends[:, 1])

    def merged(self) -> "Entries":
        """Each pair once, in order, where (j, i) only mirrors (i, j)."""
        keys = self._keys()
        if self.values is None:
            keys.sort()
            keys = keys[_firsts(keys)]
            return self._from_keys(keys, None)
        order = np.argsort(2 * keys + (self.ends[:, 0] > self.ends[:, 1]))
        keys, values = keys[order], self.values[order]
        firsts = _firsts(keys)
        again = np.flatnonzero(~firsts)
        repeated = self.ends[order[again], 0] == self.ends[order[again - 1], 0]
        for k in again[repeated | (values[again] != values[again - 1])][:1]:
            i, j = (self.labels[end] for end in self.ends[order[k]])
            raise InputError(
                f"the pair {i!r}, {j!r} is listed with value {values[k - 1]:g} and again with "
                f"{values[k]:g}, which may add or replace; list it once"
            )
        return self._from_keys(keys[firsts], values[firsts])

    def summed(self) -> "Entries":
        """Each pair once, in order, with the sum of its values in both directions."""
        if self.values is None:
            return self.merged()
        keys = self._keys()
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(_firsts(keys[order]))
        return self._from_keys(keys[order[firsts]], np.add.reduceat(self.values[order], firsts))

    def qubo(self) -> Qubo:
        """The objective that has a term for each entry. Each pair must stand once, in order."""
        values = np.empty(0) if self.values is None else self.values
        i, j = self.ends.T
        linear = np.zeros(len(self.labels), values.dtype)
        linear[i[i == j]] = values[i == j]
        coupled = (i != j) & (values != 0)
        return Qubo(self.labels, linear, self.ends[coupled], values[coupled])

    def _keys(self) -> NDArray[np.int64]:
        i, j = self.ends.T
        keys: NDArray[np.int64] = np.minimum(i, j).astype(np.int64)
        keys <<= 32
        keys |= np.maximum(i, j)
        return keys

    def _from_keys(self, keys: NDArray[np.int64], values: Values | None) -> "Entries":
        ends = np.empty((len(keys), 2), np.int32)
        np.right_shift(keys, 32, out=ends[:, 0], casting="unsafe")
        np.bitwise_and(keys, 0xFFFFFFFF, out=ends[:, 1], casting="unsafe")
        return Entries(self.labels, ends, values)


def _firsts(keys: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Where each run of equal keys starts."""
    firsts = np.ones(len(keys), bool)
    firsts[1:] = keys[1:] != keys[:-1]
    return firsts


def tidy(values: NDArray[Any]) -> Values:
    """As int64 if the values are whole and no sum of them can overflow, else as float64."""
    values = np.asarray(values, np.float64)
    whole = np.abs(values).sum() < 2.0**62 and bool((values == np.rint(values)).all())
    return values.astype(np.int64) if whole else values


def from_matrix(labels: Labels, matrix: NDArray[Any]) -> Entries:
    present = matrix != 0
    return Entries(labels, np.argwhere(present).astype(np.int32), matrix[present].astype(float))


def numbered(blocks: Iterable[Block], labels: range, width: int | None = None) -> Entries:
    """Lines `i j` or `i j value`, with i and j among `labels`. The first line decides which."""
    ends, values = [np.empty((0, 2), np.int32)], [np.empty(0)]
    total = 0
    for block in blocks:
        width = width or (3 if len(next(block.rows())[1]) > 2 else 2)
        table = block.table(width)
        pairs = table[:, :2]
        wrong = (pairs < labels.start) | (pairs >= labels.stop) | (pairs != pairs.round())
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            span = f"{labels.start} to {labels.stop - 1}"
            fail(block.places[row], f"vertex {pairs[row, column]:.15g} is outside {span}")
        ends.append((pairs - labels.start).astype(np.int32))
        values.append(table[:, 2:].astype(np.float64).ravel())
        total += len(table)
        check_total(total, block)
    return Entries(labels, np.concatenate(ends), np.concatenate(values) if width == 3 else None)


def check_total(total: int, block: Block) -> None:
    if total > MAX_ENTRIES:
        fail(block.places[-1], f"the entries are over the limit of {MAX_ENTRIES:,}")


def promised(text: Text, total: int) -> Iterator[Block]:
    """The `total` lines that a header has announced."""
    found = 0
    for block in text.blocks(total):
        found += len(block.lines)
        yield block
    if found < total:
        fail(text.line, f"the file ends after {found:,} of its {total:,} entries; it is truncated")


def counted(text: Text, width: int | None = None) -> Entries:
    """A line `n m`, then m entries numbered from 1: G-set, Biq Mac and OR-Library."""
    size, total = text.row("the numbers of vertices and entries", 2)
    labels = range(1, 1 + count(size, text.line, "vertices", MAX_VERTICES))
    return numbered(promised(text, count(total, text.line, "entries", MAX_ENTRIES)), labels, width)


def finish(text: Text, entries: Entries) -> Entries:
    """`entries`, provided that the file ends with them."""
    text.end(f"the {len(entries.ends):,} entries that the header states")
    return entries
