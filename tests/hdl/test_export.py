import os
import re
import subprocess
import sys

import pytest
from amaranth.hdl import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from hopcore.boards.yowasp import run_tool
from hopcore.cli.options import parse_core
from hopcore.hdl.cores import component
from hopcore.hdl.export import check_name, to_verilog
from hopcore.hdl.names import KEYWORDS
from hopcore.reference.errors import CheckError, InputError
from hopcore.sim.tools import simulator

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

SMALLEST = [
    "network --neurons 1 --replicas 1",
    "clique --neurons 1 --replicas 1",
    "crossbar --ports 1",
    "switch --ports 1 --data-width 8 --depth 1",
]


class Awkward(wiring.Component):
    """Nested ports, signals without bits, and submodules whose plain names would collide."""

    links: In(stream.Signature(4)).array(2)
    nothing: In(0)
    total: Out(4)

    def elaborate(self, platform):
        m = Module()
        m.submodules.a__b = first = Module()
        m.submodules.a = outer = Module()
        outer.submodules.b = second = Module()
        outer.submodules += (third := Module())
        empty, one, two = Signal(range(1)), Signal(4), Signal(4)
        first.d.sync += [one.eq(self.links[0].payload + self.nothing), empty.eq(empty + 1)]
        second.d.sync += two.eq(self.links[1].payload + one + empty)
        third.d.sync += self.total.eq(two)
        return m


def accepted_by_all_tools(verilog, folder):
    (folder / "mine.v").write_text(verilog)
    assert simulator("icarus").run("iverilog", "-g2005", "-tnull", "mine.v", cwd=folder) == ""
    assert "%Warning" not in simulator("verilator").run(
        "verilator", "--lint-only", "mine.v", cwd=folder
    )
    run_tool("yosys", ["-p", "read_verilog mine.v; hierarchy -check; proc; check -assert"], folder)
    assert "[-1:0]" not in verilog
    assert "{0{" not in verilog


def test_ports_are_flat_and_modules_plain(tmp_path):
    verilog = to_verilog(Awkward(), "mine")
    accepted_by_all_tools(verilog, tmp_path)
    links = [f"links_{n}_{member}" for n in range(2) for member in ("payload", "valid", "ready")]
    header = re.search(r"module mine\((.*?)\);", verilog, re.DOTALL)[1]
    assert re.findall(r"\w+", header) == ["clk", "rst", *links, "total"]
    modules = re.findall(r"(?m)^module (.*?)\(", verilog)
    assert len(set(modules)) == 5
    assert all(re.fullmatch(r"mine(__\w+)?", module) for module in modules)


def test_only_yosys_is_told_to_map_levels_of_luts_alone(tmp_path):
    verilog = to_verilog(component(parse_core(["crossbar", "--ports", "3"])), "mine")
    accepted_by_all_tools(verilog, tmp_path)
    marked = re.findall(r"`ifdef YOSYS\n\(\* keep_hierarchy \*\)\n`endif\nmodule (\w+)", verilog)
    assert marked == re.findall(r"(?m)^module (\w+__luts_\w+)", verilog)
    assert len(marked) == verilog.count("keep_hierarchy") > 10


def test_axi_clocking_renames_clock_and_reset():
    core = Awkward()
    core.axi_clocking = True
    assert "module mine(\n  aclk,\n  aresetn,\n  links_0_payload," in to_verilog(core, "mine")


@pytest.mark.parametrize("core", SMALLEST)
def test_the_smallest_cores_are_valid(core, tmp_path):
    accepted_by_all_tools(to_verilog(component(parse_core(core.split())), "mine"), tmp_path)


@pytest.mark.parametrize("core", ["network --neurons 5", "switch --ports 3"])
def test_text_depends_on_nothing_of_the_machine(core, tmp_path):
    program = f"""
from hopcore.cli.options import parse_core
from hopcore.hdl.cores import component
from hopcore.hdl.export import to_verilog
print(to_verilog(component(parse_core({core.split()})), "mine"), end="")
"""
    changed = {"PYTHONHASHSEED": "12345", "AMARANTH_USE_YOSYS": "system", "YOSYS": "false"}
    theirs = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | changed, text=True
    )
    assert theirs == to_verilog(component(parse_core(core.split())), "mine")
    assert ".py" not in theirs


@pytest.mark.parametrize(
    "name", ["", "9lives", "a-b", "a b", "a$", "cœur", "a\n", "../a", "a" * 101, "module", "logic"]
)
def test_illegal_names_are_refused(name):
    with pytest.raises(InputError, match=r"will not do|keyword"):
        check_name(name)


@pytest.mark.parametrize("name", ["clk", "total"])
def test_a_module_cannot_share_its_name_with_a_port(name):
    with pytest.raises(InputError, match="ports"):
        to_verilog(Awkward(), name)


def test_icarus_agrees_that_the_keywords_are_reserved(tmp_path):
    accepted = set()
    for word in [*KEYWORDS, "Module", "clique"]:
        (tmp_path / "word.v").write_text(f"module {word}; endmodule\n")
        try:
            simulator("icarus").run("iverilog", "-g2012", "-tnull", "word.v", cwd=tmp_path)
            accepted.add(word)
        except CheckError:
            pass
    assert accepted - {"mailbox", "process", "semaphore", "std", "wone"} == {"Module", "clique"}
