"""The `crossbar` core."""

from amaranth.hdl import Cat, DomainRenamer, EnableInserter, Module, Signal
from amaranth.lib.wiring import In, Out

from hopcore.hdl.component import Component
from hopcore.hdl.crossbar.grid import matrix_ports
from hopcore.hdl.crossbar.hopfield import Hopfield
from hopcore.hdl.crossbar.islip import Islip
from hopcore.reference.crossbar.config import CrossbarConfig


class Crossbar(Component):
    """Matches M inputs to N outputs, once a slot. Crosspoint (i, j) is number i * N + j.

    Timing: a clock with `start` high begins a slot, unless one is in progress. `done` is high for
    one clock, `config.cycles_per_slot` clocks later. `start` may be high in that same clock.
    Reset clears every grant. Whatever the inputs do, `grant` is a matching in every clock.

    start: In(1)
    request: In(M * N)
        Input i has a cell for output j. A bit may rise in any clock. One that falls during a slot
        may still be granted in that slot.
    weight: In(M * N * config.weight_width)
        `weight_code` of each queue's length. It may change in any clock, and may lag `request`.
    ready: In(N)
        Output j can take a cell. It rises and falls as `request` does.
    hold: In(M)
        Read in the clock of `start`: input i keeps its grant of the last slot, whatever `request`
        and `ready` say. An input without a grant ignores it.
    grant: Out(M * N)
        From flip-flops. Final from `done` up to and including the clock of the next `start`.
    done: Out(1)
    """

    def __init__(self, config: CrossbarConfig) -> None:
        self.config = config
        super().__init__({"start": In(1), **matrix_ports(config), "done": Out(1)})

    def elaborate(self, platform: object) -> Module:
        return self._logic(None)

    def _logic(self, halfway: str | None) -> Module:
        m = Module()
        kind = Hopfield if self.config.scheduler == "hopfield" else Islip
        m.submodules.scheduler = scheduler = kind(self.config, halfway)
        for name, member in matrix_ports(self.config).items():
            outer, inner = getattr(self, name), getattr(scheduler, name)
            m.d.comb += inner.eq(outer) if member.flow == In else outer.eq(inner)
        later = Signal(self.config.rounds - 1)
        m.d.comb += scheduler.clock.eq(Cat(self.start & ~scheduler.busy, later))
        m.d.sync += [Cat(later, self.done).eq(scheduler.clock), scheduler.busy.eq(scheduler.more)]
        return m


class SteppedCrossbar(Crossbar):
    """`Crossbar` with a register between offers and accepts, for a faster clock.

    A clock of `Crossbar` is two clocks here: `step` is low in the first and high in the second.
    The inputs must be the same in both, but for `weight`, which is read in the second.
    """

    def __init__(self, config: CrossbarConfig) -> None:
        super().__init__(config)
        self.step = Signal()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.sync += self.step.eq(~self.step)
        stepped = EnableInserter(self.step)(self._logic("halfway"))
        m.submodules.stepped = DomainRenamer({"halfway": "sync"})(stepped)
        return m
