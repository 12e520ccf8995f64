"""Compares a core's Verilog, fresh or from a file, with the model: `hopcore verify`."""

import re
from dataclasses import replace
from pathlib import Path

from amaranth.lib.wiring import Component

from hopcore.hdl.cores import component
from hopcore.hdl.export import check_name, clocking, flat_ports, to_verilog
from hopcore.reference.config import CoreConfig
from hopcore.reference.errors import CheckError, InputError, require_range
from hopcore.sim.runner import CompileError, Outcome, run_bench

MAX_FILE_BYTES = 1 << 29

_BENCHES = {"network": "solver", "clique": "solver", "crossbar": "crossbar", "switch": "switch"}
_ORIGIN = re.compile(r"(?m)^// hopcore generate (.*) --name ")
_INSTANCE = re.compile(r"\b(\w+)\s+(?:\w+|\\\S+\s)\s*\(")
_PORT = re.compile(r"\b(?:in|out)put\s+(?:(?:wire|reg|signed)\s+)*(?:\[(\d+):0\]\s*)?(\w+)")


def verify(
    config: CoreConfig,
    *,
    bus: str | None = None,
    simulator: str = "icarus",
    file: Path | None = None,
    name: str | None = None,
    seed: int = 0,
    waves: Path | None = None,
) -> Outcome:
    """Run the core's bench. `name` is the top module; by default, the only one of `file`."""
    require_range("seed", seed, 0, 2**31 - 1)
    if name is not None:
        check_name(name)
    if waves is not None:
        if waves.suffix.lower() != ".vcd":
            raise InputError(f"waves are written as VCD, so name the file *.vcd, not {waves}")
        waves.parent.mkdir(parents=True, exist_ok=True)
    core = component(config, bus)
    arguments = " ".join(config.arguments(bus))
    if file is None:
        top = name or f"hopcore_{config.core}"
        verilog = to_verilog(core, top)
    else:
        verilog = _read(file)
        top, body = _top_module(file, verilog, name)
        _require_ports(file, body, core, arguments)
    bench = f"hopcore.sim.benches.{'bus' if bus else _BENCHES[config.core]}"
    try:
        outcome = run_bench(
            verilog, top, bench, simulator=simulator, config=config, seed=seed, waves=waves
        )
    except CompileError as error:
        if file is None:
            raise
        raise InputError(str(error).replace("design.v", str(file))) from None
    # Some options, such as --replicas, change a core's behaviour but none of its ports.
    origin = _ORIGIN.search(verilog)
    if outcome.failure and origin and origin[1] != arguments:
        return replace(outcome, failure=f"{outcome.failure}; {file} was generated as '{origin[1]}'")
    return outcome


def _read(file: Path) -> str:
    with file.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def _top_module(file: Path, verilog: str, name: str | None) -> tuple[str, str]:
    """The name and text of module `name`, or of the one module that no other instantiates."""
    code = re.sub(r"//.*|/\*(?s:.*?)\*/", " ", verilog)
    modules = {}
    for text in re.split(r"\bendmodule\b", code)[:-1]:
        if header := re.search(r"\bmodule\s+(\w+)", text):
            modules[header[1]] = text[header.end() :]
    used = {kind for body in modules.values() for kind in _INSTANCE.findall(body)}
    tops = [module for module in modules if module not in used]
    if not tops:
        raise InputError(f"{file} holds no complete Verilog module")
    if name is not None and name not in modules:
        raise InputError(f"{file} has no module {name}; its top module is {tops[0]}")
    if name is None and len(tops) > 1:
        raise InputError(
            f"{file} has the top modules {', '.join(tops[:5])}; choose one with --name"
        )
    return name or tops[0], modules[name or tops[0]]


def _require_ports(file: Path, body: str, core: Component, arguments: str) -> None:
    """A file that was made with other options would fail anyway, but less clearly."""
    found = {port: int(high or 0) + 1 for high, port in _PORT.findall(body)}
    expected = dict.fromkeys(clocking(core), 1)
    expected |= {port: len(signal) for port, (signal, _) in flat_ports(core).items()}
    for port, bits in expected.items():
        if port in found and found[port] != bits:
            fault = f"its port {port} has {found[port]} bits, not {bits}"
        elif port not in found and not re.search(rf"\b{port}\b", body):
            fault = f"it has no port {port}"
        else:
            continue
        raise CheckError(
            f"{file} is not the core '{arguments}': {fault}; give the options that generated it"
        )
