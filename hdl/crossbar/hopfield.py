"""The Hopfield scheduler: one neuron for each crosspoint, biased by its queue."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value

from hopcore.hdl.crossbar.comparators import Comparators
from hopcore.hdl.crossbar.grid import Scheduler, named, spread
from hopcore.hdl.crossbar.guard import Guard
from hopcore.hdl.crossbar.priority import accept, offer
from hopcore.hdl.luts import gathered, level, overlap
from hopcore.reference.crossbar.config import CrossbarConfig

NARROW = 8
"""Up to this many columns, a row saves a level by passing on two signals for each result."""


class Hopfield(Scheduler):
    """Carries the matching over from slot to slot, and lets vacant outputs displace its holders.

    An iteration is eight LUTs deep, up to 16 ports. Weights stay out of it: they reach it only as
    the registered bits of `Comparators`. Priorities are fixed, since `Guard` prevents starvation.
    """

    def __init__(self, config: CrossbarConfig, halfway: str | None = None) -> None:
        super().__init__(config, halfway)
        rows, columns = config.rows, config.columns
        self.guard, self.comparators = Guard(config), Comparators(config)
        self.row_kept = Signal(rows)
        self.column_kept = Signal(columns)
        self.row_held = Signal(rows)
        self.rescuing = Signal()
        self.closed = Signal(rows)
        self.taken = Signal(rows)

    def elaborate(self, platform: object) -> Module:
        m, requests = self.frame()
        columns = self.config.columns
        m.submodules.guard = guard = self.guard
        m.submodules.comparators = comparators = self.comparators
        m.d.comb += [
            comparators.clock.eq(self.clock),
            comparators.more.eq(self.more),
            comparators.matched.eq(self.matched),
            comparators.weight.eq(self.weight),
            comparators.waived.eq(Mux(guard.soon, guard.row, 0)),
            *(theirs.eq(on) for theirs, on in zip(comparators.on, self.on, strict=True)),
            self.rescuing.eq(guard.rescue & ~self.busy),
            comparators.rescuing.eq(self.rescuing),
            guard.last.eq(self.clock[-1]),
            guard.waiting.eq(overlap(m, "watched", requests, spread(guard.row, columns))),
        ]
        offers, leaving = self._columns(m, requests, self._holds(m))
        self._rows(m, requests, offers, leaving)
        return m

    def _holds(self, m: Module) -> Value:
        """Keep `hold` for the whole slot. Returns the columns that it names in this clock."""
        guard = self.guard
        named_columns = overlap(m, "held", self.on, spread(self.hold, self.config.columns))
        m.d.comb += self.row_held.eq(Mux(self.busy, self.row_kept, self.hold & self.matched))
        with m.If(~self.busy):
            m.d.sync += [self.row_kept.eq(self.row_held), self.column_kept.eq(named_columns)]

        at_once = self.config.rounds == 1
        rows = self.row_held if at_once else self.row_kept
        columns = named_columns if at_once else self.column_kept
        in_the_way = (rows & guard.row).any() | (columns & guard.column).any()
        # A stalled output must hold up no other, so the guard does not wait for one.
        stalled = (~self.ready & (columns | guard.column)).any()
        # In a long slot that can be known a clock early, which takes it off the critical path.
        m.d["sync" if self.config.moves else "comb"] += guard.blocked.eq(in_the_way & ~stalled)
        return named_columns

    def _columns(
        self, m: Module, requests: list[Signal], held: Value
    ) -> tuple[list[list[Value]], Signal]:
        """Each vacant column offers to a free row, else to one whose holder it beats.

        Returns each column's offers, and the columns that let go of their holders.
        """
        config, guard, comparators = self.config, self.guard, self.comparators
        columns = config.columns
        # A rescue has the first iteration to itself, and its column rests in the others.
        forced = guard.column & self.rescuing.replicate(columns)
        resting = Mux(guard.rescue, Mux(self.busy, guard.column, ~guard.column), 0)
        barred = resting | Mux(self.busy, self.column_kept, 0)
        barred, loose = named(m, "rule", [barred, ~self.ready | forced])
        vacant, silent = level(m, "column", [
            ~overlap(m, "standing", self.on, requests) | forced,
            barred | held & ~self.busy.replicate(columns),
        ])  # fmt: skip
        m.d.comb += comparators.vacant.eq(self.handed_over(m, "vacant", [vacant])[0])

        preferred = level(m, "preferred", (
            request & ~(second_best | stopped | taken)
            for request, second_best, stopped, taken in zip(
                requests, comparators.second_best, comparators.stopped_first,
                spread(self.taken, columns), strict=True,
            )
        ))  # fmt: skip
        # Where every neuron counts as `light`, this LUT has room to close the row itself.
        strict_rows = spread(comparators.strict if config.coarse else self.closed, columns)
        others = level(m, "other", (
            request & ~(stopped | light & strict)
            for request, stopped, light, strict in zip(
                requests, comparators.stopped, comparators.light, strict_rows, strict=True
            )
        ))  # fmt: skip

        [active] = level(m, "active", [self.ready & ~silent & (vacant | comparators.movable)])
        order = config.offer_order
        offers, any_preferred = offer(
            m,
            _by_rank(m, "preferred_by_rank", preferred, order),
            _by_rank(m, "other_by_rank", others, order),
            active,
            vacant,
        )
        [leaving] = level(m, "leaving", [loose | comparators.movable & any_preferred])
        return _by_place(self.handed_over(m, "offer", offers), order), leaving

    def _rows(
        self, m: Module, requests: list[Signal], offers: list[list[Value]], leaving: Signal
    ) -> None:
        """Each row accepts an offer, else keeps its holder."""
        config, guard = self.config, self.guard
        dropped = spread(named(m, "dropped", [Mux(self.rescuing, guard.row, 0)])[0], config.columns)
        keeps = level(m, "keep", (
            on & request & ~leaving & ~drop
            for on, request, drop in zip(self.on, requests, dropped, strict=True)
        ))  # fmt: skip

        order = config.accept_order
        keeps = _by_rank(m, "kept", list(zip(*keeps, strict=True)), order)
        keeps = self.handed_over(m, "keep", keeps)
        ons, offered = accept(m, _by_rank(m, "offered", offers, order), keeps)
        kept = gathered(m, "kept", keeps, 2 if config.columns <= NARROW else 1)
        [matched] = level(m, "matched", [offered | kept])
        for i, (on, bits) in enumerate(zip(self.on, _by_place(ons, order), strict=True)):
            with m.If((self.clock[0] | self.busy) & ~self.row_held[i]):
                m.d.sync += [on.eq(Cat(bits)), self.matched[i].eq(matched[i])]
        self._availability(m, offered, kept)

    def _availability(self, m: Module, offered: Value, kept: Value) -> None:
        """Find the rows that are `closed` to offers, and those that are `taken`, or not free."""
        config, guard, comparators = self.config, self.guard, self.comparators

        def reserved(rescue: Value, busy: Value) -> Value:
            return Mux(rescue, Mux(busy, guard.row, ~guard.row), 0)

        if not config.moves:
            m.d.comb += self.closed.eq(self.row_held | reserved(guard.rescue, self.busy))
            m.d.comb += self.taken.eq(self.closed | self.matched)
            return
        # From registers, which cannot know in a slot's first clock which rows are held or have
        # drained. So all count as free then, and a held row turns its offers down.
        closing = Mux(self.more, self.row_held, 0) | reserved(guard.rescue_next, self.more)
        [excluded] = named(m, "excluded", [closing | comparators.passed_over])
        more = self.more.replicate(config.rows)
        taken = excluded | more & (offered | kept)
        if config.columns <= NARROW:
            [anyway] = level(m, "taken_anyway", [excluded | more & kept])
            taken = anyway | more & offered
        m.d.sync += [self.closed.eq(closing), self.taken.eq(level(m, "taken", [taken])[0])]
        m.d.comb += comparators.closing.eq(closing)


def _by_rank(m: Module, name: str, lines: Sequence[Any], order: list[list[int]]) -> list[Signal]:
    """Reorder lines for arbiters. Bit a of line k is then what arbiter a looks at k-th."""
    ranks = zip(*order, strict=True)
    return named(m, name, [Cat(lines[place][a] for a, place in enumerate(rank)) for rank in ranks])


def _by_place(lines: Sequence[Value], order: list[list[int]]) -> list[list[Value]]:
    """Each arbiter's bits of these lines, back in the order of the ports."""
    return [
        [lines[k][a] for k in sorted(range(len(lines)), key=places.__getitem__)]
        for a, places in enumerate(order)
    ]
