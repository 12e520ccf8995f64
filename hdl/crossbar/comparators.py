"""The Hopfield scheduler's comparisons of each neuron's weight with those of the holders."""

from collections.abc import Sequence

from amaranth.hdl import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from hopcore.hdl.component import Component
from hopcore.hdl.crossbar.grid import bits_of, named, rows_of, spread, transposed
from hopcore.hdl.luts import gathered, level, overlap, union
from hopcore.reference.crossbar.config import LOTTERY_TAPS, CrossbarConfig


class Comparators(Component):
    """Works out, a clock ahead, which neurons may outdo the holders of their rows and columns.

    Arrays are indexed by row and their bits by column. All but `passed_over` are flip-flops.

    clock: In(K)
    more: In(1)
        As the scheduler has them.
    on: In(N).array(M)
    weight: In(M * N * config.weight_width)
    matched: In(M)
    vacant: In(N)
    waived: In(M)
        Rows in which every neuron shall beat the holder in the next slot.
    beats_row: Out(N).array(M)
        The neuron may displace the holder of its row. This falls for the rest of the slot once it
        has been on, which ends any tug of war.
    beats_row_first: Out(N).array(M)
        The same in the first iteration, and all ones in the others.
    beats_column: Out(N).array(M)
        In the first iteration, it is as `weighty` is in the last. In the second, its column may
        move to it. All ones in the others.
    weighty: Out(N).array(M)
        Its weight allows that too: it is heavy if the holder is, and above 0 in the last iteration.
    passed_over: Out(M)
        Rows that shall not count as free in the next clock.
    movable: Out(N)
        This is the second iteration, and the column may give up its holder.
    """

    def __init__(self, config: CrossbarConfig) -> None:
        self.config = config
        rows, columns = config.rows, config.columns
        masks = ("beats_row", "beats_row_first", "beats_column", "weighty")
        super().__init__(
            {
                "clock": In(config.rounds),
                "more": In(1),
                "on": In(columns).array(rows),
                "weight": In(rows * columns * config.weight_width),
                "matched": In(rows),
                "vacant": In(columns),
                "waived": In(rows),
                **dict.fromkeys(masks, Out(columns, init=(1 << columns) - 1).array(rows)),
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
        reaches = level(m, "reach", (
            bits[-1] | union(bits[:-1], columns) & ~barred
            for bits, barred in zip(weights, spread(only_heavy, columns), strict=True)
        ))  # fmt: skip
        self._rows(m, [ones] * rows)
        willing = ~gathered(m, "strong", strong) | sharing.replicate(columns)
        self._columns(m, reaches, willing, choosy)

    def _with_holders(self, m: Module, planes: list[list[Signal]]) -> None:
        """A queue must weigh as much as the holder, plus the margin."""
        config, margin = self.config, self.config.hysteresis
        reaches = []
        for i, on in enumerate(self.on):
            weights = [plane[i] for plane in planes]
            reaches.append(_reach(weights, _limit(m, weights, on, margin), config.columns))
        self._rows(m, named(m, "reach_row", reaches))
        if not config.moves:
            return
        planes = [transposed(m, f"plane{b}_column", plane) for b, plane in enumerate(planes)]
        reaches = []
        for j, on in enumerate(transposed(m, "on_column", self.on)):
            weights = [plane[j] for plane in planes]
            limit = Mux(self.clock[0], _limit(m, weights, on, margin), min(len(planes), 1))
            reaches.append(_reach(weights, limit, config.rows))
        by_rows = transposed(m, "reach", named(m, "reach_column", reaches))
        self._columns(m, by_rows, Const(-1), Const(0, config.rows))

    def _rows(self, m: Module, reaches: Sequence[Value]) -> None:
        beats = level(m, "beats_row", (
            ~on & Mux(self.more, before, reach)
            for on, before, reach in zip(self.on, self.beats_row, reaches, strict=True)
        ))  # fmt: skip
        for i, (line, waived) in enumerate(zip(beats, self.waived, strict=True)):
            _load(m, self.beats_row[i], line, ~self.more & waived)
            if self.config.moves:
                _load(m, self.beats_row_first[i], line, self.more | waived)

    def _columns(self, m: Module, reaches: Sequence[Value], willing: Value, choosy: Value) -> None:
        """The same comparators serve `beats_column` and `weighty`, mostly in different clocks."""
        begin = self.clock[0]
        m.d.sync += self.movable.eq(Mux(begin, willing & ~self.vacant, 0))
        for line, reach, always in zip(self.weighty, reaches, bits_of(choosy), strict=True):
            _load(m, line, reach, ~self.clock[-2] & ~always)
        lines = []
        for j, reach in enumerate(transposed(m, "reach_by_column", reaches)):
            lines.append(Signal(len(reach), init=-1, name=f"beats_column_{j}"))
            _load(m, lines[j], reach, self.more & (~begin | self.vacant[j]))
        for i, port in enumerate(self.beats_column):
            m.d.comb += port.eq(Cat(line[i] for line in lines))


def _load(m: Module, register: Value, value: Value, ones: Value) -> None:
    """Load `value`, or all ones. That uses the flip-flops' set input, and so saves a LUT."""
    with m.If(ones):
        m.d.sync += register.eq(-1)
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
