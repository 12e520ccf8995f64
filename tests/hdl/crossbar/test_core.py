import numpy as np
import pytest
from amaranth.hdl import Module, Signal
from amaranth.sim import Simulator

from hopcore.boards.measure import cell_counts
from hopcore.hdl.crossbar.core import Crossbar
from hopcore.hdl.crossbar.weight import weight_code
from hopcore.reference.crossbar import model
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.sim.verify import verify


@pytest.mark.parametrize(
    "options",
    [
        {"ports": 1, "patience": 2},
        {"ports": 2, "weight_bits": 1, "patience": 3},
        {"ports": 3, "weight_bits": 2, "iterations": 3, "patience": 3},
        {"inputs": 7, "outputs": 10, "weight_bits": 4, "patience": 2},
        {"ports": 5, "patience": 2},
        {"ports": 33, "patience": 2},
        {"inputs": 1, "outputs": 3, "weight_bits": 0, "patience": 2},
        {"inputs": 6, "outputs": 3, "weight_bits": 4, "reconfiguration": 8, "patience": 4},
        {"inputs": 3, "outputs": 4, "iterations": 1, "patience": 2},
        {"ports": 1, "scheduler": "islip"},
        {"ports": 5, "scheduler": "islip"},
        {"inputs": 64, "outputs": 2, "iterations": 1, "scheduler": "islip"},
    ],
    ids=str,
)
def test_the_verilog_matches_the_model(options):
    assert verify(CrossbarConfig(**options)).require().cycles_compared > 200


@pytest.mark.parametrize("bits", range(5))
def test_weight_code_matches_the_model(bits):
    m, length, code = Module(), Signal(11), Signal(bits)
    m.d.comb += code.eq(weight_code(length, bits))
    lengths = np.unique([0, *(2**k + d for k in range(11) for d in (-1, 0)), 2047]).tolist()

    async def bench(context):
        for value in lengths:
            context.set(length, value)
            assert context.get(code) == model.weight_code(value, bits)

    simulator = Simulator(m)
    simulator.add_testbench(bench)
    simulator.run()


def test_sixteen_ports_take_at_most_twice_the_luts_of_islip():
    hopfield, islip = (
        cell_counts(Crossbar(CrossbarConfig(ports=16, scheduler=name)), "ecp5-85f").luts
        for name in ("hopfield", "islip")
    )
    assert hopfield <= 2 * islip
