import pytest
from amaranth.hdl import Module, Signal
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import Component, In, Out

from hopcore.boards import flow
from hopcore.boards.devices import DEVICES
from hopcore.boards.flow import DoesNotFit, route, synthesise
from hopcore.boards.measure import cell_counts, measure
from hopcore.reference.errors import CheckError


class Gates(Component):
    """More ports than any package has pins; one LUT and one flip-flop for each of 150 outputs."""

    a: In(150)
    b: In(150)
    y: Out(150)

    def elaborate(self, platform):
        m = Module()
        y = Signal(150, reset_less=True)
        m.d.sync += y.eq(self.a ^ self.b)
        m.d.comb += self.y.eq(y)
        first = Signal()  # Uses the reset, so that the core has that port.
        m.d.sync += first.eq(1)
        return m


class Ram(Component):
    write_at: In(10)
    read_at: In(10)
    data: In(16)
    word: Out(16)

    def elaborate(self, platform):
        m = Module()
        m.submodules.ram = ram = Memory(shape=16, depth=1024, init=[])
        write, read = ram.write_port(), ram.read_port()
        m.d.comb += [write.addr.eq(self.write_at), write.data.eq(self.data), write.en.eq(1)]
        m.d.comb += [read.addr.eq(self.read_at), self.word.eq(read.data)]
        return m


@pytest.mark.parametrize("device", DEVICES)
def test_the_area_is_the_cores_own(device):
    measured = measure(Gates(), device)
    assert (measured.area.luts, measured.area.ffs, measured.area.brams) == (150, 150, 0)
    assert 50 < measured.fmax_mhz < 1000


@pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)
def test_device_sizes_are_nextpnrs(device):
    design = "module top(input c, output reg q); always @(posedge c) q <= ~q; endmodule"
    routed = route(synthesise(design, "top", device), device)
    logic, ram = (
        ("ICESTORM_LC", "ICESTORM_RAM") if device.family == "ice40" else ("TRELLIS_COMB", "DP16KD")
    )
    assert (routed.utilisation[logic][1], routed.utilisation[ram][1]) == (device.luts, device.brams)
    assert routed.layout.stat().st_size > 0


@pytest.mark.parametrize(("device", "brams"), [("ice40-hx8k", 4), ("ecp5-25f", 1)])
def test_block_rams_are_counted(device, brams):
    assert cell_counts(Ram(), device).brams == brams


def test_an_unchanged_design_is_not_routed_again(monkeypatch):
    first = measure(Gates(), "ice40-hx8k")
    monkeypatch.setattr(flow, "run_tool", lambda *_: pytest.fail("a tool ran"))
    assert measure(Gates(), "ice40-hx8k") == first


def test_too_many_cells_are_refused_before_nextpnr_runs(monkeypatch):
    design = """
        module top(input c, input [8:0] d, output reg [8:0] q);
            always @(posedge c) q <= d;
        endmodule
    """
    small = DEVICES["ice40-up5k"]._replace(luts=8)
    netlist = synthesise(design, "top", small)
    monkeypatch.setattr(flow, "run_tool", lambda *_: pytest.fail("a tool ran"))
    with pytest.raises(DoesNotFit, match="9 flip-flops and the device has 8"):
        route(netlist, small)


def test_what_only_packing_reveals_is_refused_as_clearly():
    """The flip-flops fit and so do the LUTs, but no flip-flop can share a cell with a LUT."""
    design = """
        module top(input c, input d, output y);
            reg [1099:0] q;
            always @(posedge c) q <= {q, d};
            assign y = ^q;
        endmodule
    """
    small = DEVICES["ice40-hx8k"]._replace(arguments=("--hx1k", "--package", "tq144"), luts=1280)
    with pytest.raises(DoesNotFit, match="logic cells and the device has 1,280"):
        route(synthesise(design, "top", small), small)


def test_a_tools_failure_is_one_line():
    with pytest.raises(CheckError, match=r"^yosys failed: .*syntax error.*yosys\.log\)$"):
        synthesise("module top(; endmodule", "top", DEVICES["ice40-hx8k"])
