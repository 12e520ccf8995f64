"""Small bitstreams for each family, through the command line."""

import re

import pytest

from hopcore.boards import build
from hopcore.boards.folder import BoardBuild
from hopcore.boards.gates import gate_level
from hopcore.boards.gateware.chip import Chip
from hopcore.reference.solver.config import CliqueConfig
from hopcore.sim.tools import simulator

# The PLL passes its pad through. For 3 µs the block RAMs read zero, as on silicon.
ICEBREAKER = """
module SB_PLL40_PAD #(parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0)
    (input PACKAGEPIN, RESETB, BYPASS, output PLLOUTGLOBAL, LOCK);
  assign PLLOUTGLOBAL = PACKAGEPIN, LOCK = 1;
endmodule
module bench;
  reg clock = 0, awake = 0;
  wire green, red, tx;
  wire rx = 1, pad = clock;
  always #HALF clock = !clock;
  initial #3000000 awake = 1;
  chip chip(.clk12_0__io(pad), .uart_0__rx__io(rx), .uart_0__tx__io(tx),
            .led_g_0__io(green), .led_r_0__io(red));
  initial begin
    repeat (4) @(posedge clock);
    $write("%b ", {green, red, tx});
    wait (!(green && red)) $write("%b", {green, red, tx});
    $finish(0);
  end
  initial #(40000 * HALF) $finish(0);
endmodule
"""


def test_an_icebreaker_runs_near_fmax_and_lights_its_green_led(cli, tmp_path):
    folder = tmp_path / "my café"
    report = cli("build clique --neurons 4 --board icebreaker --json -o", folder).json
    assert report["core"] == ["clique", "--neurons", "4", "--replicas", "1"]
    assert 0.8 * report["fmax_mhz"] < report["clock_mhz"] <= report["fmax_mhz"]
    assert (report["baud"], report["bitstream"]) == (12_000_000, str(folder / "board.bin"))
    assert b"\x7e\xaa\x99\x7e" in BoardBuild.load(folder).bitstream.read_bytes()[:16]
    log = (folder / "nextpnr-ice40.log").read_text()
    derived = map(float, re.findall(r"Derived frequency constraint of ([\d.]+) MHz", log))
    assert pytest.approx(report["clock_mhz"], abs=0.06) in derived  # The log has one decimal.

    chip = Chip(CliqueConfig(neurons=4, replicas=1), "icebreaker", report["clock_mhz"])
    gates = gate_level(build.synthesise_chip(chip)[0])
    for text, patch in [
        ("module SB_PLL40_PAD", "module unused"),
        ("assign RDATA = ", "assign RDATA = !bench.awake ? 0 : "),
    ]:
        assert text in gates
        gates = gates.replace(text, patch)
    bench = ICEBREAKER.replace("HALF", str(round(5e5 / report["clock_mhz"])))
    (tmp_path / "bench.v").write_text(gates + bench)
    simulator("icarus").run("iverilog", "-s", "bench", "bench.v", cwd=tmp_path)
    # Both LEDs are lit by a low pin.
    assert simulator("icarus").run("vvp", "a.out", cwd=tmp_path).strip() == "111 011"


def test_a_build_that_misses_timing_fails_and_leaves_nothing_to_program(
    cli, earlier_build, tmp_path
):
    earlier_build(tmp_path)
    ran = cli("build clique --neurons 1 --board hx8k-breakout --clock 270 -o", tmp_path)
    assert ran.status == 1 and "timing is not met: the clock is 270.00 MHz" in ran.err
    assert not list(tmp_path.glob("board.*"))


def test_an_ecp5_gets_the_clock_that_was_asked_for(cli, tmp_path):
    report = cli("build clique --neurons 2 --board ulx3s-12f --clock 81 --json -o", tmp_path).json
    assert 80 < report["clock_mhz"] <= 81 and report["baud"] == 3_000_000
    derived = f"Derived frequency constraint of {report['clock_mhz']:.1f} MHz"
    assert derived in (tmp_path / "nextpnr-ecp5.log").read_text()
    assert b"Part: LFE5U-12F-6CABGA381" in BoardBuild.load(tmp_path).bitstream.read_bytes()[:64]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("clique --neurons 4096", "the largest that fits"),
        ("switch --ports 2", "not switch"),
        ("clique --neurons 4 --clock 5", "16 to 275 MHz"),
    ],
)
def test_bad_requests_leave_an_earlier_build_alone(cli, tmp_path, words, complaint):
    (tmp_path / "board.bin").write_text("kept")
    assert complaint in cli(f"build {words} --board icebreaker -o", tmp_path).refusal()
    assert (tmp_path / "board.bin").read_text() == "kept"
