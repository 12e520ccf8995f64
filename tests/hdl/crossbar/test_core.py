import re
from pathlib import Path

import numpy as np
import pytest
from amaranth.back import rtlil
from amaranth.hdl import Module, Signal
from amaranth.sim import Simulator

from hopcore.boards.measure import cell_counts
from hopcore.boards.yowasp import run_tool
from hopcore.hdl.crossbar.core import Crossbar, SteppedCrossbar
from hopcore.hdl.crossbar.weight import weight_code
from hopcore.hdl.luts import LEVEL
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


def test_the_manuals_yosys_command_finds_the_levels_in_an_amaranth_design(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "crossbar.md").read_text()
    command = re.search(r'script_after_read="(.*?)"', manual)[1]
    design = rtlil.convert(Crossbar(CrossbarConfig(ports=3)))
    (tmp_path / "top.il").write_text(design)
    levels = len(re.findall(rf"(?m)^module \S*\.{LEVEL}", design))
    assert levels > 10
    check = f"select -assert-mod-count {levels} A:keep_hierarchy"
    run_tool("yosys", ["-p", f"read_rtlil top.il; {command}; {check}"], tmp_path)


@pytest.mark.parametrize(
    "options", [{}, {"margin": 1}, {"iterations": 1}, {"scheduler": "islip"}], ids=str
)
def test_two_clocks_of_the_stepped_core_are_one_of_the_model(options):
    config, random = CrossbarConfig(ports=3, patience=2, **options), np.random.default_rng(0)
    core, reference = SteppedCrossbar(config), model.Model(config)
    ports = {"request": 1, "weight": config.weight_width, "ready": 1, "hold": 1}

    async def bench(context):
        for _ in range(300):
            for name, bits in ports.items():
                values = getattr(reference.inputs, name)
                values[:] = random.integers(0, 1 << bits, values.shape)
                packed = sum(int(value) << k * bits for k, value in enumerate(values.flat))
                context.set(getattr(core, name), packed)
            start = random.random() < 0.8
            context.set(core.start, start)
            await context.tick().repeat(2)
            reference.clock(start)
            grant = sum(1 << 3 * i + int(j) for i, j in enumerate(reference.match) if j >= 0)
            assert (context.get(core.grant), context.get(core.done)) == (grant, reference.done)

    simulator = Simulator(core)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
