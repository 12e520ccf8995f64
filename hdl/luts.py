"""Logic laid out by hand, a level of four-input LUTs at a time, where Yosys would make it deeper.

A line is a vector whose bits do not interact, so one expression is a LUT for each of its bits.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from amaranth.hdl import Const, Module, Signal, Value

LEVEL = "luts_"
"""The start of a level's name. `to_verilog` tells Yosys to map each such module alone."""


def level(m: Module, name: str, lines: Iterable[Value]) -> list[Signal]:
    """A signal for each line, worked out in a module of its own."""
    m.submodules[LEVEL + name] = inside = Module()
    signals = []
    for index, line in enumerate(lines):
        signals.append(Signal(len(line), name=f"{name}_{index}"))
        inside.d.comb += signals[-1].eq(line)
    return signals


def groups(lines: Sequence[Value], size: int = 4) -> list[Sequence[Value]]:
    return [lines[first : first + size] for first in range(0, len(lines), size)]


def union(lines: Sequence[Value], width: int = 1) -> Value:
    """The OR of the lines, or `width` zeros if there are none."""
    return reduce(or_, lines) if lines else Const(0, width)


def gathered(m: Module, name: str, lines: Sequence[Value], most: int = 1, size: int = 4) -> Value:
    """The union of the lines, of which the first level takes `size` to a LUT.

    The last `most` terms are left for the LUT that reads the result.
    """
    while len(lines) > most or size < 4:
        lines, size = level(m, f"{name}_of_{len(lines)}", map(union, groups(lines, size))), 4
    return union(lines)


def overlap(m: Module, name: str, these: Sequence[Value], those: Sequence[Value]) -> Value:
    """The union of each of these lines ANDed with its partner, as two terms at most."""
    return gathered(m, name, [a & b for a, b in zip(these, those, strict=True)], 2, 2)
