import re
from functools import cache

import pytest

from hopcore.cli.options import parse_core
from hopcore.hdl.cores import component
from hopcore.hdl.export import clocking, flat_ports, to_verilog

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

CLIQUE = "clique --neurons 5"
# For each core, an output and an input in which to plant faults.
CORES = {
    "network --neurons 5": ("best_energy", "load_data"),
    CLIQUE: ("best_state", "load_data"),
    "crossbar --ports 3": ("grant", "request"),
    "switch --ports 2 --data-width 8 --depth 16": ("m01_axis_tdata", "s00_axis_tdest"),
}


@cache
def generated(core):
    return to_verilog(component(parse_core(core.split())), "inner")


def wrapped(core, changes):
    """The core inside a new top module, where the ports in `changes` go through an expression."""
    design = component(parse_core(core.split()))
    clock, reset = clocking(design)
    ports = {clock: (1, True), reset: (1, True)}
    ports |= {name: (len(value), is_in) for name, (value, is_in) in flat_ports(design).items()}
    header, body, connections = [], [], []
    for name, (bits, is_input) in ports.items():
        header.append(f"{'input' if is_input else 'output'} [{bits - 1}:0] {name}")
        source, sink = (name, f"{name}_") if is_input else (f"{name}_", name)
        value = changes.get(name, "{}").format(source)
        body.append(f"wire [{bits - 1}:0] {name}_; assign {sink} = {value};")
        connections.append(f".{name}({name}_)")
    return f"""{generated(core)}
        module outer({", ".join(header)});
            integer age = 0;
            always @(posedge {clock}) age <= age + 1;
            {" ".join(body)}
            inner core({", ".join(connections)});
        endmodule
    """.replace("[0:0] ", "")


FAULTS = {
    "late wrong bit": lambda core: wrapped(core, {CORES[core][0]: "{} ^ (age > 150)"}),
    "unknown output": lambda core: wrapped(core, {CORES[core][0]: "age > 50 ? 'bx : {}"}),
    "stuck input": lambda core: wrapped(core, {CORES[core][1]: "{} & ~1"}),
    "reset works once": lambda core: wrapped(
        core, {"rst": "{} & age < 10", "aresetn": "{} | age >= 10"}
    ),
    "or for and": lambda core: generated(core).replace(" & ", " | "),
    "no inverters": lambda core: generated(core).replace("= ~ ", "= "),
}


@pytest.fixture
def verify(cli, tmp_path):
    def run(core, verilog, *more):
        file = tmp_path / "my cœur.v"
        file.write_bytes(verilog if isinstance(verilog, bytes) else verilog.encode())
        return cli(f"verify {core} --verilog", file, *more)

    return run


@pytest.mark.parametrize("core", CORES)
def test_an_unbroken_file_passes_whatever_its_top_is_called(verify, core):
    ran = verify(core, wrapped(core, {}), "--json")
    assert (ran.status, ran.json["mismatches"], ran.json["failure"]) == (0, 0, None)
    assert ran.json["cycles_compared"] > 500


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("core", CORES)
def test_broken_verilog_is_caught(verify, core, fault):
    ran = verify(core, FAULTS[fault](core), "--json")
    assert (ran.status, ran.json["mismatches"]) == (1, 1)
    assert ran.json["first_mismatch"], ran.json["failure"]


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
def test_a_mismatch_names_cycle_signal_and_values(verify, simulator, tmp_path):
    waves = tmp_path / "new folder" / "fault.vcd"
    broken = wrapped(CLIQUE, {"cycles": "{0} == 40 ? 41 : {0}"})
    ran = verify(CLIQUE, broken, "--simulator", simulator, "--waves", waves)
    assert ran.status == 1
    assert re.search(r"cycle \d+ .*: cycles is 41 in the Verilog and 40 in the model", ran.out)
    assert "best_state" in waves.read_text()


def test_the_seed_decides_the_stimulus(verify):
    broken = wrapped("network --neurons 5", {"best_energy": "{0} + ({0} != 0)"})
    runs = [verify("network --neurons 5", broken, "--json", "--seed", seed) for seed in (1, 1, 2)]
    first, again, other = (ran.json["first_mismatch"]["expected"] for ran in runs)
    assert first == again != other


def test_a_fresh_core_passes(cli):
    ran = cli("verify crossbar --inputs 2 --outputs 3")
    assert ran.status == 0
    assert re.fullmatch(r"PASS crossbar .* [\d,]+ cycles compared .* no mismatch\n", ran.out)


def test_a_generated_bus_core_as_windows_saves_it(cli, verify, tmp_path):
    core = "clique --neurons 2 --bus wishbone"
    cli(f"generate {core} --name mine -o", tmp_path)
    ran = verify(core, (tmp_path / "mine.v").read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert ran.status == 0
    assert ran.out.startswith(f"PASS {core} under")


def test_a_failure_names_the_options_that_the_file_was_made_with(cli, tmp_path):
    file = cli("generate clique --neurons 2 --replicas 1 --json -o", tmp_path).json["verilog"]
    ran = cli("verify clique --neurons 2 --verilog", file)
    assert ran.status == 1
    assert ran.out.endswith("was generated as 'clique --neurons 2 --replicas 1'\n")


@pytest.mark.parametrize(
    ("core", "fault"),
    [("clique --neurons 6", "has 5 bits, not 6"), ("crossbar --ports 2", "no port request")],
)
def test_a_file_of_another_core_fails(verify, core, fault):
    ran = verify(core, generated(CLIQUE))
    assert ran.status == 1
    assert fault in ran.err


@pytest.mark.parametrize(
    ("change", "more", "cause"),
    [
        (lambda text: "", [], "no complete Verilog module"),
        (lambda text: bytes(range(256)), [], "no complete Verilog module"),
        (lambda text: text.replace("assign", "assign =", 1), [], "my cœur.v:"),
        (lambda text: text + "module other; endmodule", [], "inner, other; choose one with --name"),
        (str, ["--name", "outer"], "its top module is inner"),
        (str, ["--seed", "-1"], "seed"),
        (str, ["--waves", "core.v"], "VCD"),
        (str, ["--verilog", "absent.v"], "absent.v"),
    ],
)
def test_bad_input_is_refused(verify, change, more, cause):
    assert cause in verify(CLIQUE, change(generated(CLIQUE)), *more).refusal()


def test_a_scheduler_has_no_bus(cli):
    assert "--bus is for" in cli("verify crossbar --ports 2 --bus axi-lite").refusal()
