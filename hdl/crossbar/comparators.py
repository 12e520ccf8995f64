"""The Hopfield scheduler's comparisons of each neuron's weight with those of the holders."""

from collections.abc import Sequence

from amaranth.hdl import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from hopcore.hdl.component import Component
from hopcore.hdl.crossbar.grid import bits_of, named, rows_of, spread, transposed
from hopcore.hdl.luts import gathered, level, overlap, union
from hopcore.reference.crossbar.config import LOTTERY_TAPS, CrossbarConfig


class Comparators(Component):
    """Works out, a clock ahead, which neurons fall short of the holders of their rows and columns.

    Arrays are indexed by row and their bits by column. All but `passed_over` are flip-flops. They
    rest at 0, as an iCE40's must, and few have a reset of their own, since nextpnr allows an ECP5
    tile only one.

    clock: In(K)
    more: In(1)
        As the scheduler has them.
    on: In(N).array(M)
    weight: In(M * N * config.weight_width)
    matched: In(M)
    vacant: In(N)
    waived: In(M)
        Rows in which every neuron may displace the holder in the next slot.
    rescuing: In(1)
    closing: In(M)
        With `config.coarse` only: the first iteration of a rescue, and the rows that must have no
        offers in the next clock.
    stopped: Out(N).array(M)
        The neuron may not displace the holder of its row. This rises for the rest of the slot once
        it has been on, which ends any tug of war.
    stopped_first: Out(N).array(M)
        The same, in the first iteration only.
    light: Out(N).array(M)
        With `config.coarse`, its weight is 0, or it is not heavy and the holder is. Else all ones.
    strict: Out(M)
        With `config.coarse` only: in this row and iteration, `light` stops a neuron too.
    second_best: Out(N).array(M)
        In the first iteration, its weight is too low to be preferred. In the second, it is too low
        for its column to move to it.
    passed_over: Out(M)
        Rows that shall not count as free in the next clock.
    movable: Out(N)
        This is the second iteration, and the column may give up its holder.
    """

    def __init__(self, config: CrossbarConfig) -> None:
        self.config = config
        rows, columns = config.rows, config.columns
        masks = ("stopped", "stopped_first", "second_best")
        super().__init__(
            {
                "clock": In(config.rounds),
                "more": In(1),
                "on": In(columns).array(rows),
                "weight": In(rows * columns * config.weight_width),
                "matched": In(rows),
                "vacant": In(columns),
                "waived": In(rows),
                "rescuing": In(1),
                "closing": In(rows),
                **dict.fromkeys(masks, Out(columns).array(rows)),
                "light": Out(columns, init=(1 << columns) - 1).array(rows),
                "strict": Out(rows),
                "passed_over": Out(rows),
                "movable": Out(columns),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self.config
        bits, weight_rows = config.weight_width, rows_of(self.weight, config.rows)
        planes = [named(m, f"plane{b}", [row[b::bits] for row in weight_rows]) for b in range(bits)]
        if config.coarse:
            self._with_steps(m, planes)
        else:
            self._with_holders(m, planes)
        return m

    def _with_steps(self, m: Module, planes: list[list[Signal]]) -> None:
        """Only a heavy queue displaces a heavy one. A holder below 2 gives way to any above 0.

        A row is `choosy` for a slot if its holder is heavy, unless it is drawn by lot before. As
        the slot begins, another row is drawn. If that is choosy, light holders give way to heavy
        queues instead. If it is free, any holder may give way, but only to it.
        """
        rows, columns, begin = self.config.rows, self.config.columns, self.clock[0]
        lottery = Signal(max(LOTTERY_TAPS) + 1, init=1)
        drawn = Signal(rows)
        choosy = Signal(rows)
        with m.If(self.clock.any()):
            m.d.sync += lottery.eq(Cat(Cat(lottery[tap] for tap in LOTTERY_TAPS).xor(), lottery))
            m.d.sync += drawn.eq(1 << lottery[: (rows - 1).bit_length()])
        drew_heavy = overlap(m, "drew_heavy", bits_of(drawn), bits_of(choosy))
        drew_free = overlap(m, "drew_free", bits_of(drawn), bits_of(~self.matched))
        sharing, light_moves, heavy_moves = level(m, "lot", [
            begin & drew_free & lottery[-1], begin & ~drew_heavy, begin & drew_heavy
        ])  # fmt: skip
        m.d.comb += self.passed_over.eq(Mux(sharing, ~drawn, 0))

        ones = Const((1 << columns) - 1, columns)
        weights = list(zip(*planes, strict=True)) if planes else [(ones,)] * rows
        # Holders that will not give way, as a slot begins. In the other clocks, the heavy ones.
        strong = level(m, "strong", (
            on & (bits[-1] | union(bits[1:-1], columns) & light_moves.replicate(columns))
            for on, bits in zip(self.on, weights, strict=True)
        ))  # fmt: skip
        heavy = gathered(m, "heavy", transposed(m, "strong_column", strong))
        with m.If(~self.clock[:-2].any()):
            m.d.sync += choosy.eq(heavy & ~drawn & ~self.waived)
        [only_heavy] = named(m, "only_heavy", [choosy | heavy_moves.replicate(rows)])
        short = level(m, "short", (
            ~bits[-1] & (~union(bits[:-1], columns) | barred)
            for bits, barred in zip(weights, spread(only_heavy, columns), strict=True)
        ))  # fmt: skip
        for i, line in enumerate(short):
            light = Signal(columns, reset_less=True, name=f"light_{i}")
            m.d.sync += light.eq(line)
            m.d.comb += self.light[i].eq(light)
        m.d.sync += self.strict.eq(Mux(self.clock[-2], -1, choosy))

        # A closed row is stopped here. Those that a rescue closed for one iteration start anew.
        anew = self.rescuing.replicate(rows) | ~self.more.replicate(rows)
        keep = ~anew | Mux(self.more, 0, self.waived)
        self._rows(m, [ones] * rows, keep & ~self.closing, anew & ~self.closing)
        willing = ~gathered(m, "strong", strong) | sharing.replicate(columns)
        self._columns(m, transposed(m, "short_column", short), willing)

    def _with_holders(self, m: Module, planes: list[list[Signal]]) -> None:
        """A queue must weigh as much as the holder, plus the margin."""
        config, margin = self.config, self.config.hysteresis
        reaches = []
        for i, on in enumerate(self.on):
            weights = [plane[i] for plane in planes]
            reaches.append(_reach(weights, _limit(m, weights, on, margin), config.columns))
        more = self.more.replicate(config.rows)
        self._rows(m, named(m, "reach_row", reaches), more | self.waived, ~more)
        if not config.moves:
            return
        planes = [transposed(m, f"plane{b}_column", plane) for b, plane in enumerate(planes)]
        short = []
        for j, on in enumerate(transposed(m, "on_column", self.on)):
            weights = [plane[j] for plane in planes]
            limit = Mux(self.clock[0], _limit(m, weights, on, margin), min(len(planes), 1))
            short.append(~_reach(weights, limit, config.rows))
        self._columns(m, named(m, "short_column", short), Const(-1))

    def _rows(self, m: Module, reaches: Sequence[Value], keep: Value, anew: Value) -> None:
        """A row keeps its bits, or takes them anew. Both at once stop none, and neither all."""
        # Short slots have time to spare, and constants that Yosys can use if it sees them.
        laid = level if self.config.moves else named
        modes = (spread(mode, self.config.columns) for mode in laid(m, "mode", [keep, anew]))
        stopped = laid(m, "stopped", [
            ~(old & new | ~on & (old & ~before | new & reach))
            for on, before, reach, old, new in zip(
                self.on, self.stopped, reaches, *modes, strict=True
            )
        ])  # fmt: skip
        for i, line in enumerate(stopped):
            m.d.sync += self.stopped[i].eq(line)
            if self.config.moves:
                _load(m, self.stopped_first[i], line, self.more)

    def _columns(self, m: Module, short: Sequence[Value], willing: Value) -> None:
        begin, lines = self.clock[0], []
        m.d.sync += self.movable.eq(Mux(begin, willing & ~self.vacant, 0))
        for j, line in enumerate(short):
            lines.append(Signal(len(line), name=f"second_best_{j}"))
            _load(m, lines[j], line, self.more & (~begin | self.vacant[j]))
        for i, port in enumerate(self.second_best):
            m.d.comb += port.eq(Cat(line[i] for line in lines))


def _load(m: Module, register: Value, value: Value, clear: Value) -> None:
    """Load `value`, or 0. That uses the flip-flops' reset, and so saves a LUT."""
    with m.If(clear):
        m.d.sync += register.eq(0)
    with m.Else():
        m.d.sync += register.eq(value)


def _limit(m: Module, planes: Sequence[Value], on: Value, margin: int) -> Signal:
    """A register of the holder's weight plus `margin`.

    `planes[b]` is bit b of each weight in the line. A table keeps the sum off the carry chains.
    """
    table = [weight + margin for weight in range(1 << len(planes))]
    limit = Signal(max(max(table).bit_length(), 1), init=margin)
    holder = Cat((plane & on).any() for plane in planes)
    m.d.sync += limit.eq(Array(Const(entry, len(limit)) for entry in table)[holder])
    return limit


def _reach(planes: Sequence[Value], limit: Value, size: int) -> Value:
    """For each weight of a line, whether it reaches `limit`.

    Written as gates, three bits take two LUTs, where `>=` would take a carry chain.
    """
    reach: Value = Const((1 << size) - 1, size)
    for bit, plane in enumerate(planes):
        differs = plane ^ limit[bit].replicate(size)
        reach = differs & plane | ~differs & reach
    return reach & (~limit[len(planes) :].any()).replicate(size)
