"""Proofs for all inputs and all time, by Yosys's SAT solver.

Safety is proved by induction, together with lemmas about the registers that outlive a slot. The
bound on waiting is then proved from every state that satisfies them.
"""

import pytest
from amaranth.back import rtlil
from amaranth.hdl import Cat, Fragment, Module, Mux, Signal

from hopcore.boards.yowasp import run_tool
from hopcore.hdl.crossbar import priority
from hopcore.hdl.crossbar.core import Crossbar
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.errors import CheckError


def at_most_one(bits):
    return (bits & (bits - 1)) == 0


def exactly_one(bits):
    return at_most_one(bits) & bits.any()


def lemmas(inside):
    yield at_most_one(inside.clock) & (inside.busy == inside.clock[1:].any())
    yield inside.matched == Cat(row.any() for row in inside.on)
    if inside.config.scheduler == "islip":
        yield from map(exactly_one, inside.row_first + inside.column_first)
        return
    guard = inside.guard
    yield at_most_one(guard.column)
    yield exactly_one(guard.row) & (guard.watched < inside.config.watch)
    yield (guard.soon | (guard.column == 0)) & (guard.column.any() | ~guard.rescue)


def monitor(config, hold):
    """The core in RTLIL, with the outputs `safe`, `idle`, `standing` and `served`."""
    m, core, rows, columns = Module(), Crossbar(config), config.rows, config.columns
    m.submodules.core = fragment = Fragment.get(core, None)
    inside = fragment.find_subfragment("scheduler").origins[0]
    grant, size = core.grant, rows * columns
    safe, idle, standing, served = (Signal(name=n) for n in ("safe", "idle", "standing", "served"))

    asked, ready, kept = Signal(size), Signal(columns), Signal(size)
    with m.If(inside.clock[0]):
        m.d.sync += [asked.eq(core.request), ready.eq(core.ready)]
        m.d.sync += kept.eq(grant & Cat(bit.replicate(columns) for bit in core.hold))
    with m.Elif(inside.busy):
        m.d.sync += [asked.eq(asked | core.request), ready.eq(ready | core.ready)]
    claims = [
        *(at_most_one(grant.word_select(i, columns)) for i in range(rows)),
        *(at_most_one(grant[j::columns]) for j in range(columns)),
        inside.busy | ((grant & ~kept & ~(asked & ready.replicate(rows))) == 0),
        (kept & ~grant) == 0,
    ]
    m.d.comb += [safe.eq(Cat(*claims, *lemmas(inside)).all()), idle.eq(~inside.busy)]

    # Any one crosspoint requests without a break, and no input holds for over `hold` slots.
    watched, streaks = Signal(size), [Signal(range(hold + 2)) for _ in range(rows)]
    m.d.sync += watched.eq(watched)
    with m.If(inside.clock[0]):
        m.d.sync += [n.eq(Mux(bit, n + 1, 0)) for n, bit in zip(streaks, core.hold, strict=True)]
    polite = Cat(streak <= hold for streak in streaks).all()
    m.d.comb += standing.eq(polite & exactly_one(watched) & (watched & core.request).any())
    with m.If(core.done & (watched & grant).any()):
        m.d.sync += served.eq(1)

    inputs = [core.start, core.request, core.weight, core.ready, core.hold]
    return rtlil.convert(m, ports=[*filter(len, inputs), safe, idle, standing, served])


def prove(folder, config, *commands, hold=0):
    (folder / "core.il").write_text(monitor(config, hold))
    script = ["read_rtlil core.il", "proc -norom", "flatten", "opt_clean", *commands]
    run_tool("yosys", ["-p", "; ".join(script)], folder)


SAFE = "sat -tempinduct -prove safe 1 -maxsteps 12 -verify"


def served_within(config, slots):
    clocks = slots * config.cycles_per_slot + 2
    return (
        f"sat -seq {clocks} -set-at 1 idle 1 -set-at 1 served 0 -set-at 1 safe 1 -set standing 1 "
        f"-set rst 0 -set start 1 -set ready {(1 << config.columns) - 1} "
        f"-prove served 1 -prove-skip {clocks - 1}"
    )


@pytest.mark.parametrize(
    "options",
    [
        {"ports": 3, "patience": 2},
        {"inputs": 5, "outputs": 2, "margin": 1, "patience": 2},
        {"inputs": 2, "outputs": 5, "iterations": 1, "margin": 1, "patience": 3},
        {"ports": 3, "scheduler": "islip"},
        {"inputs": 4, "outputs": 2, "iterations": 1, "scheduler": "islip"},
    ],
    ids=str,
)
def test_grants_are_a_matching_of_requests_and_holds_are_kept(tmp_path, options):
    prove(tmp_path, CrossbarConfig(**options), SAFE)


@pytest.mark.parametrize(("iterations", "hold"), [(4, 0), (4, 1), (1, 2)])
def test_a_standing_request_is_granted_within_the_bound(tmp_path, iterations, hold):
    config = CrossbarConfig(ports=2, iterations=iterations, patience=2)
    bound = config.longest_wait(hold)
    # A far shorter wait must be refuted, or the assumptions would be excluding everything.
    prove(
        tmp_path, config, SAFE, "setattr -unset init", served_within(config, bound) + " -verify",
        served_within(config, 8) + " -falsify", hold=hold,
    )  # fmt: skip


def test_a_faulty_arbiter_fails_the_proof(tmp_path, monkeypatch):
    monkeypatch.setattr(priority, "_firsts", list)
    with pytest.raises(CheckError, match="proof did fail"):
        prove(tmp_path, CrossbarConfig(ports=2, patience=2), SAFE)
