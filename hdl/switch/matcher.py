"""Runs the scheduler on the state of the queues."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In

from hopcore.hdl.component import Component
from hopcore.hdl.crossbar.core import SteppedCrossbar
from hopcore.hdl.switch.parts import staged
from hopcore.reference.switch import SwitchConfig


def weight(level: Value, urgent: Value, bits: int) -> Value:
    """The leading bits of a queue's level. The greatest weight is kept for `urgent` queues.

    The scheduler's own code is logarithmic, for queues without limit. Here it is the queues near
    their limit that must be told apart, because a full one stops its input.
    """
    leading = Cat(Const(0, bits), level)[-bits - 1 :]
    high = leading[-1] | leading[1:-1].all()
    return Mux(urgent | high, Const((1 << bits) - 2, bits) | urgent, leading[:-1])


class Matcher(Component):
    """Keeps `match` a matching of the queues that should be connected next.

    A connected queue withdraws its request when it is `nearly_empty`, so the scheduler finds its
    successor while the last words drain. A grant may have to wait for other packets to end, so
    it is held until it has been used: no grant is lost, and no queue starves that the scheduler
    does not starve.

    Arrays are indexed by input and their bits by output.
    """

    def __init__(self, config: SwitchConfig) -> None:
        self.config = config
        rows = In(config.columns).array(config.rows)
        super().__init__(
            {
                "levels": In(config.pointer_width).array(config.rows, config.columns),
                "nearly_empty": In(config.rows),
                **dict.fromkeys(["waiting", "link", "urgent", "usable"], rows),
                "match": rows.flip(),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self.config
        m.submodules.scheduler = scheduler = SteppedCrossbar(config)
        # The step between two slots is the one in which `hold` learns of the new grants.
        start, done = Signal(init=1), scheduler.done & ~scheduler.step
        with m.If(scheduler.step):
            m.d.sync += start.eq(scheduler.done)
        m.d.comb += scheduler.start.eq(start), scheduler.ready.eq(-1)

        requests, weights, holds = [], [], []
        for i, match in enumerate(self.match):
            draining = Mux(self.nearly_empty[i], 0, self.link[i])
            wanted = (self.waiting[i] | draining) & self.usable[i]
            request = Signal(config.columns, name=f"request{i}")
            with m.If(scheduler.step):
                m.d.sync += request.eq(wanted)
            for j, level in enumerate(self.levels[i] if config.weight_width else []):
                code = weight(level, self.urgent[i][j], config.weight_width)
                weights.append(staged(m, code, f"weight{i}_{j}"))

            grant = scheduler.grant.word_select(i, config.columns)
            hold = Signal(name=f"hold{i}")
            credit = Signal(range(config.quantum + 1), name=f"credit{i}")
            used = staged(m, (self.link[i] & match).any(), f"used{i}")
            changed = staged(m, done & (grant != match), f"changed{i}")
            with m.If(changed):
                m.d.sync += credit.eq(config.quantum)
            with m.Elif(used & credit.any()):
                m.d.sync += credit.eq(credit - 1)
            with m.If(done):
                m.d.sync += match.eq(grant)
                m.d.sync += hold.eq((grant & request).any() & ((grant != match) | credit.any()))
            requests.append(request)
            holds.append(hold)
        m.d.comb += [
            scheduler.request.eq(Cat(requests)),
            scheduler.weight.eq(Cat(weights)),
            scheduler.hold.eq(Cat(holds)),
        ]
        return m
