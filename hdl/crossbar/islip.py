"""McKeown's iSLIP, as the baseline."""

from amaranth.hdl import Cat, Module, Signal

from hopcore.hdl.crossbar.arbiter import arbiter
from hopcore.hdl.crossbar.grid import Scheduler, spread, transposed
from hopcore.hdl.luts import level, overlap, union
from hopcore.reference.crossbar.config import CrossbarConfig


class Islip(Scheduler):
    """Free outputs offer, and free inputs accept, in round-robin order.

    Pointers move past the partners of the first iteration.
    """

    def __init__(self, config: CrossbarConfig, halfway: str | None = None) -> None:
        super().__init__(config, halfway)
        rows, columns = config.rows, config.columns
        self.row_first = [Signal(columns, init=1, name=f"row_first_{i}") for i in range(rows)]
        self.column_first = [Signal(rows, init=1, name=f"column_first_{j}") for j in range(columns)]

    def elaborate(self, platform: object) -> Module:
        m, requests = self.frame()
        rows, columns, begin = self.config.rows, self.config.columns, self.clock[0]
        stays = self.hold | self.busy.replicate(rows)
        taken = self.matched & stays
        in_use = overlap(m, "in_use", self.on, spread(level(m, "stays", [stays])[0], columns))
        [active] = level(m, "active", [self.ready & ~in_use])

        asking = level(m, "asking", (line & ~taken for line in transposed(m, "asks", requests)))
        offers = transposed(m, "offered", level(m, "offer", (
            arbiter(m, first, line) & gate
            for first, line, gate in zip(
                self.column_first, asking, spread(active, rows), strict=True
            )
        )))  # fmt: skip
        offers = self.handed_over(m, "offer", offers)
        accepted = level(m, "accepted", (
            arbiter(m, first, line) for first, line in zip(self.row_first, offers, strict=True)
        ))  # fmt: skip
        offered = Cat(line.any() for line in offers)
        for i, on in enumerate(self.on):
            with m.If((begin | self.busy) & ~taken[i]):
                m.d.sync += [on.eq(accepted[i]), self.matched[i].eq(offered[i])]

        if self.config.rounds == 1:
            pairs, now, moved = accepted, begin, Cat(offered, union(accepted))
        else:
            # Pointers can move a clock late, from registers: nothing reads a matched port's.
            was_free = Signal(rows + columns)
            m.d.sync += was_free.eq(Cat(~taken, active))
            pairs, now, moved = self.on, self.clock[1], was_free & Cat(self.matched, in_use)
        partners = [*pairs, *transposed(m, "partner", pairs)]
        for k, first in enumerate(self.row_first + self.column_first):
            with m.If(now & moved[k]):
                m.d.sync += first.eq(partners[k].rotate_left(1))
        return m
