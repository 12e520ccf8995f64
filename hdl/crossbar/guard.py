"""The starvation guard of the Hopfield scheduler."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib.wiring import In, Out

from hopcore.hdl.component import Component
from hopcore.reference.crossbar.config import CrossbarConfig


class Guard(Component):
    """Watches each row in turn, and rescues the requests that stand all the while.

    A visit to a row is `config.watch` slots of watching, then a slot for each column.

    last: In(1)
        The last clock of a slot. The outputs change only after it.
    waiting: In(N)
        The watched row's requests, which are read with `last`.
    blocked: In(1)
        A held grant is in the way of the rescue, which must therefore go on in the next slot.
    row: Out(M)
        One-hot: the watched row.
    column: Out(N)
        One-hot: the column whose slot it is. Zero while watching.
    rescue: Out(1)
        That crosspoint must be granted in this slot.
    rescue_next: Out(1)
        `rescue` in the next clock. While it is high, `row` does not change.
    soon: Out(1)
        The next slot may be a rescue.
    """

    def __init__(self, config: CrossbarConfig) -> None:
        self.config = config
        super().__init__(
            {
                "last": In(1),
                "waiting": In(config.columns),
                "blocked": In(1),
                "row": Out(config.rows, init=1),
                "column": Out(config.columns),
                "rescue": Out(1),
                "rescue_next": Out(1),
                "soon": Out(1),
            }
        )
        self.watched = Signal(range(config.watch))
        self.starving = Signal(config.columns, init=-1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        with m.If(self.last):
            m.d.sync += self.starving.eq(self.starving & self.waiting)

        # `watched` stands at its end, which `soon` shows, while the columns have their slots.
        following = Cat(~self.column.any(), self.column[:-1])
        m.d.comb += [self.soon.eq(self.watched == self.config.watch - 1)]
        m.d.comb += self.rescue_next.eq(self.rescue)
        m.d.sync += self.rescue.eq(self.rescue_next)
        with m.If(self.last & ~(self.rescue & self.blocked)):
            with m.If(~self.soon):
                m.d.sync += self.watched.eq(self.watched + 1)
            with m.Else():
                m.d.sync += self.column.eq(following)
                m.d.comb += self.rescue_next.eq((self.starving & following).any())
            with m.If(self.column[-1]):
                m.d.sync += [self.watched.eq(0), self.starving.eq(-1)]
                m.d.sync += self.row.eq(self.row.rotate_left(1))
        return m
