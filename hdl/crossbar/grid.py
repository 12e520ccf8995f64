"""What the two schedulers share: their ports, and the crosspoints seen by row and by column."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Module, Signal, Value
from amaranth.lib.wiring import In, Member, Out

from hopcore.hdl.component import Component
from hopcore.reference.crossbar.config import CrossbarConfig


def matrix_ports(config: CrossbarConfig) -> dict[str, Member]:
    """The ports that `Crossbar` hands straight to its scheduler."""
    crosspoints = config.rows * config.columns
    return {
        "request": In(crosspoints),
        "weight": In(crosspoints * config.weight_width),
        "ready": In(config.columns),
        "hold": In(config.rows),
        "grant": Out(crosspoints),
    }


def named(m: Module, name: str, lines: Sequence[Value]) -> list[Signal]:
    """A signal for each line, so that it shows in waves and is elaborated once."""
    signals = [Signal(len(line), name=f"{name}_{index}") for index, line in enumerate(lines)]
    m.d.comb += [signal.eq(line) for signal, line in zip(signals, lines, strict=True)]
    return signals


def transposed(m: Module, name: str, lines: Sequence[Value]) -> list[Signal]:
    """Columns from rows, or rows from columns."""
    return named(m, name, [Cat(line[k] for line in lines) for k in range(len(lines[0]))])


def rows_of(matrix: Value, rows: int) -> list[Value]:
    """The rows of a flat matrix, unnamed."""
    lines = [matrix.word_select(i, len(matrix) // rows) for i in range(rows)]
    # Icarus takes quadratic time over the bits selected from one net. An operation that synthesis
    # removes again makes each row of a large matrix a net of its own.
    return [line | 0 for line in lines] if len(matrix) > 1024 else lines


def split(m: Module, name: str, matrix: Value, rows: int) -> list[Signal]:
    """The rows of a flat matrix."""
    return named(m, name, rows_of(matrix, rows))


def bits_of(value: Value) -> list[Value]:
    return [value[k] for k in range(len(value))]


def spread(value: Value, width: int) -> list[Value]:
    """A line for each bit, filled with that bit."""
    return [bit.replicate(width) for bit in bits_of(value)]


class Scheduler(Component):
    """A grid of M by N crosspoints, of which `on` holds the matching.

    Each clock is an iteration: every column offers to one row, and every row accepts one offer.
    `halfway` names a clock domain for registers between those two steps; see `SteppedCrossbar`.

    clock: In(K)
        One-hot: the iteration of this clock. Zero between slots.
    busy: In(1)
        A slot began in an earlier clock, and goes on in this one.
    more: Out(1)
        The slot goes on in the next clock.
    """

    def __init__(self, config: CrossbarConfig, halfway: str | None = None) -> None:
        self.config, self.halfway = config, halfway
        timing = {"clock": In(config.rounds), "busy": In(1), "more": Out(1)}
        super().__init__({**timing, **matrix_ports(config)})
        self.on = [Signal(config.columns, name=f"on_{i}") for i in range(config.rows)]
        self.matched = Signal(config.rows)

    def frame(self) -> tuple[Module, list[Signal]]:
        """A module that drives the outputs, and `request` by rows."""
        m = Module()
        m.d.comb += [self.grant.eq(Cat(self.on)), self.more.eq(self.clock[:-1].any())]
        return m, split(m, "request", self.request, self.config.rows)

    def handed_over(self, m: Module, name: str, lines: list[Signal]) -> list[Signal]:
        """What the columns have worked out, as the rows get it."""
        if self.halfway is None:
            return lines
        later = [Signal(len(v), reset_less=True, name=f"{name}_{k}") for k, v in enumerate(lines)]
        m.d[self.halfway] += [
            register.eq(line) for register, line in zip(later, lines, strict=True)
        ]
        return later
