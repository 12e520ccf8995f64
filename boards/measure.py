"""The area and Fmax of a core alone on a device: `hopcore build --device`."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from amaranth.lib.wiring import Component
from filelock import FileLock

from hopcore.boards.devices import DEVICES, Device
from hopcore.boards.flow import Area, DoesNotFit, route, synthesise
from hopcore.boards.yowasp import tool_version
from hopcore.hdl.cores import component
from hopcore.hdl.export import clocking, flat_ports, to_verilog
from hopcore.reference.config import CoreConfig
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.errors import InputError, require_range
from hopcore.reference.solver.config import SolverConfig
from hopcore.reference.switch import SwitchConfig

REPORT_VERSION = 1
# Names that no file of the user's is likely to have.
REPORT, DESIGN = "hopcore_build.json", "hopcore_measured.v"


@dataclass(frozen=True)
class Measurement:
    """`area` is the core's own. `files` are the design and the tools' logs, by name."""

    device: Device
    area: Area
    fmax_mhz: float
    seed: int
    files: dict[str, str]

    def data(self) -> dict[str, Any]:
        tools = ["yosys", f"nextpnr-{self.device.family}"]
        return {
            "device": self.device.name,
            "luts": self.area.luts,
            "ffs": self.area.ffs,
            "brams": self.area.brams,
            "dsps": self.area.dsps,
            "fmax_mhz": self.fmax_mhz,
            "seed": self.seed,
            "cells": dict(self.area.cells),
            "tools": {tool: tool_version(tool) for tool in tools},
        }


def cell_counts(core: Component, device: str) -> Area:
    """Synthesis alone, without place and route."""
    return synthesise(to_verilog(core, "core"), "core", _device(device)).area


def measure(core: Component, device: str, seed: int = 1, heap: bool = False) -> Measurement:
    """Place and route any component with one clock, between registers."""
    part = _device(device)
    design = to_verilog(core, "core") + _registers_around(core)
    netlist = synthesise(design, "pins", part)
    routed = route(netlist, part, seed=seed, heap=heap)
    logs = {"yosys.log": netlist.folder / "yosys.log", "nextpnr.log": routed.log}
    files = {DESIGN: design} | {name: log.read_text(errors="replace") for name, log in logs.items()}
    fmax = round(min(routed.fmax_mhz.values()), 2)
    return Measurement(part, netlist.below_top, fmax, seed, files)


def build_device(
    config: CoreConfig,
    device: str,
    folder: Path | None = None,
    *,
    bus: str | None = None,
    seed: int = 1,
) -> dict[str, Any]:
    """Measure a core and return the report. `folder` receives it too, with design and logs."""
    require_range("seed", seed, 0, 2**31 - 1)
    _require_room(config, _device(device))
    core = component(config, bus)
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
    # Each core gets the placer with which it is faster, as long as that routes in good time.
    heap = type(config) is CrossbarConfig and (
        config.scheduler == "hopfield" and config.rows * config.columns <= 256
    )
    measured = measure(core, device, seed, heap)
    report = {"version": REPORT_VERSION, "core": config.arguments(), "bus": bus, **measured.data()}
    if cycles := getattr(config, "cycles_per_slot", None):
        report |= {"cycles_per_slot": cycles, "slot_ns": round(1e3 * cycles / measured.fmax_mhz, 2)}
    if folder is not None:
        _publish(folder, measured.files | {REPORT: json.dumps(report, indent=2) + "\n"})
    return report


def _device(name: str) -> Device:
    if name not in DEVICES:
        raise InputError(f"the device must be one of {', '.join(DEVICES)}, not {name!r}")
    return DEVICES[name]


def _require_room(config: CoreConfig, device: Device) -> None:
    """Refuse at once a core that is far too large, rather than after minutes of synthesis."""
    bits = luts = 0
    if isinstance(config, SolverConfig):
        bits, luts = config.neurons**2 * config.weight_width, config.neurons * config.field_width
    elif isinstance(config, CrossbarConfig):
        crosspoints = config.rows * config.columns
        luts = 3 * crosspoints  # At least one each to offer, to accept and to keep a grant.
        if isinstance(config, SwitchConfig):
            bits = crosspoints * config.capacity * config.data_width
    if bits > device.bram_bits:
        raise DoesNotFit.lacking(device, "bits of block RAM", bits, device.bram_bits)
    if luts > device.luts:
        raise DoesNotFit.lacking(device, "LUTs", luts, device.luts)


def _registers_around(core: Component) -> str:
    """A top with three pins: a shift register feeds the inputs, and a signature takes the outputs.

    The core stays a module of its own, so that none of it is optimised away or into the
    registers, and its cells are counted apart.
    """
    clock, reset = clocking(core)
    connections = [f".{clock}(clk)", f".{reset}(i[0])"]
    widths = {"i": 1, "o": 0}
    for name, (signal, is_input) in flat_ports(core).items():
        side = "i" if is_input else "o"
        connections.append(f".\\{name} ({side}[{widths[side]} +: {len(signal)}])")
        widths[side] += len(signal)
    n = -(-widths["o"] // 3)  # With its neighbour, three outputs fill a LUT.
    return f"""
module pins(input clk, input serial_in, output serial_out);
  reg [{widths["i"] - 1}:0] i;
  wire [{widths["o"] - 1}:0] o;
  reg [{3 * n - 1}:0] held;
  reg [{n - 1}:0] signature;
  always @(posedge clk) begin
    i <= {{i, serial_in}};
    held <= o;
  end
  integer k;
  always @(posedge clk)
    for (k = 0; k < {n}; k = k + 1)
      signature[k] <= ^held[3 * k +: 3] ^ signature[(k + 1) % {n}];
  assign serial_out = signature[0];
  (* keep_hierarchy *) core core({", ".join(connections)});
endmodule
"""


def _publish(folder: Path, files: dict[str, str]) -> None:
    """The old report goes first and the new one comes last, so a report describes its folder."""
    with FileLock(folder / ".hopcore.lock"), TemporaryDirectory(dir=folder) as scratch:
        for name, text in files.items():
            Path(scratch, name).write_text(text, encoding="utf-8")
        (folder / REPORT).unlink(missing_ok=True)
        for name in files:
            Path(scratch, name).replace(folder / name)
