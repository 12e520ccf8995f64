"""The Hopfield scheduler's arbiters: fixed priorities, in groups of four lines.

Each function is an arbiter for every bit of its lines, and the first line has the highest priority.
A group hears from the others through one LUT of its own, so a decision crosses the grid only once.
"""

from collections.abc import Sequence

from amaranth.hdl import Module, Signal, Value

from hopcore.hdl.luts import gathered, groups, level, union


def _firsts(lines: Sequence[Value]) -> list[Value]:
    return [line & ~union(lines[:k], len(line)) for k, line in enumerate(lines)]


def _unbeaten(m: Module, name: str, present: Sequence[Value]) -> Sequence[Value]:
    """For each group, that it is the first that is present or that none is.

    With two groups that takes no level of its own.
    """
    lines = [first | ~union(four) for four in groups(present) for first in _firsts(four)]
    if len(present) > 4:
        above = level(m, f"{name}_above", map(union, groups(present)))
        within, among = level(m, f"{name}_within", lines), _unbeaten(m, f"{name}_among", above)
        lines = [line & among[k // 4] for k, line in enumerate(within)]
    return level(m, name, lines) if len(present) > 2 else lines


def offer(
    m: Module, preferred: Sequence[Value], others: Sequence[Value], active: Value, needy: Value
) -> tuple[list[Signal], Value]:
    """The winners, four LUTs deep for 16 lines, and whether any line is preferred.

    The first of `preferred` wins, else if `needy` the first of `others`. None does unless `active`.
    """
    high = level(m, "preferred_in_group", map(union, groups(preferred)))
    low = level(m, "other_in_group", map(union, groups(others)))
    unbeaten = _unbeaten(m, "preferred_group", high)
    first_low = level(m, "other_group", _firsts(low))
    chosen = level(m, "group", (
        clear & (own | first & needy)
        for clear, own, first in zip(unbeaten, high, first_low, strict=True)
    ))  # fmt: skip
    # The chosen group has a winner, so its fourth line needs no candidate bit of its own.
    threes = groups(level(m, "candidate", (
        a | b & ~high[k // 4]
        for k, (a, b) in enumerate(zip(preferred, others, strict=True)) if k % 4 < 3
    )), 3)  # fmt: skip
    passed = level(m, "passed", (~union(three[:2]) for three in threes))
    winners = [
        active & group & winner
        for group, three, late in zip(chosen, threes, passed, strict=True)
        for winner in (*_firsts(three[:2]), late & three[-1], late & ~three[-1])
    ]
    return level(m, "offer", winners[: len(preferred)]), high[-1] | ~unbeaten[-1]


def accept(
    m: Module, offers: Sequence[Value], holders: Sequence[Value]
) -> tuple[list[Signal], Value]:
    """The first offer, else the holder, three LUTs deep for 16 lines; and whether any offers."""
    present = level(m, "offer_in_group", map(union, groups(offers)))
    best = level(m, "best_offer", (line for four in groups(offers) for line in _firsts(four)))
    unbeaten = _unbeaten(m, "offer_group", present)
    winners = level(m, "accepted", (
        unbeaten[k // 4] & (line | holder & ~present[k // 4])
        for k, (line, holder) in enumerate(zip(best, holders, strict=True))
    ))  # fmt: skip
    return winners, gathered(m, "offers", present, 2)
