"""Synthesis with Yosys, then place and route with nextpnr. Both are cached by content."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hopcore.boards.devices import Device
from hopcore.boards.yowasp import run_tool, tool_version
from hopcore.reference.cache import cached
from hopcore.reference.errors import CheckError, InputError

# Wide LUTs made routing several times slower.
_SYNTHESIS = {"ice40": "synth_ice40", "ecp5": "synth_ecp5 -nowidelut"}
# On ECP5 the static placer needs a quarter less wire than the default, so routing is quicker.
_ROUTING = {"ice40": [], "ecp5": ["--placer", "static"]}
_HEAP = ["--placer", "heap", "--placer-heap-timingweight", "18"]
_OUTPUT = {"ice40": ("--asc", "routed.asc"), "ecp5": ("--textcfg", "routed.config")}
_PINS = {"ice40": "pcf", "ecp5": "lpf"}

# As nextpnr counts them: an ECP5 carry cell is two LUTs, and a 16 x 4 RAM takes the place of six.
_LUTS = {"SB_LUT4": 1, "LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6}
_RESOURCES = {
    "ICESTORM_LC": "logic cells",
    "ICESTORM_RAM": "block RAMs",
    "TRELLIS_COMB": "LUTs",
    "TRELLIS_FF": "flip-flops",
    "TRELLIS_RAMW": "distributed RAMs",
    "DP16KD": "block RAMs",
}


class DoesNotFit(InputError):
    """The design needs more of some resource than the device has."""

    @classmethod
    def lacking(cls, device: Device, resource: str, needed: int, available: int) -> Self:
        return cls(
            f"the design does not fit {device.name}: it needs at least {needed:,} {resource} and "
            f"the device has {available:,}; choose a smaller core or a larger device"
        )


@dataclass(frozen=True)
class Area:
    """`cells` counts each primitive. `luts` includes carry chains and distributed RAM."""

    cells: Mapping[str, int]

    @property
    def luts(self) -> int:
        return sum(self.cells.get(cell, 0) * luts for cell, luts in _LUTS.items())

    @property
    def ffs(self) -> int:
        return self._count("SB_DFF", "TRELLIS_FF")

    @property
    def brams(self) -> int:
        return self._count("SB_RAM40_4K", "DP16KD", "PDPW16KD")

    @property
    def dsps(self) -> int:
        return self._count("SB_MAC16", "MULT18X18D")

    def _count(self, *kinds: str) -> int:
        return sum(number for cell, number in self.cells.items() if cell.startswith(kinds))


@dataclass(frozen=True)
class Netlist:
    """`folder` is in the cache, so only read it: it holds netlist.json and yosys.log."""

    folder: Path
    area: Area
    below_top: Area
    """The cells of the modules that were marked `keep_hierarchy`."""


@dataclass(frozen=True)
class Routed:
    """`layout` is the input of icepack or ecppack, and `log` shows the critical paths."""

    layout: Path
    log: Path
    fmax_mhz: Mapping[str, float]
    """By the name of the clock's net."""
    utilisation: Mapping[str, tuple[int, int]]
    """Used and available, by nextpnr's name of the resource."""


def synthesise(design: str, top: str, device: Device, language: str = "verilog") -> Netlist:
    """Map `design`, which is `verilog` or `rtlil`, to the primitives of the device's family."""
    synthesis = _SYNTHESIS[device.family] + " -device u" * ("--up5k" in device.arguments)
    # The steps from `check` on are done here, with `rename` in place of the slow `autoname`.
    script = f"""
        read_{language} design.txt
        {synthesis} -top {top} -run :check
        rename -wire -suffix _cell t:*FF* t:*LUT4 t:CCU2C
        hierarchy -check
        check -noinit
        blackbox =A:whitebox
        tee -q -o cells.json stat -json
        stat
        write_json netlist.json
    """

    def fill(folder: Path) -> None:
        (folder / "design.txt").write_text(design, encoding="utf-8")
        (folder / "script.ys").write_text(script)
        run_tool("yosys", ["script.ys"], folder)
        (folder / "design.txt").unlink()

    folder = cached("netlist", [design, script, tool_version("yosys")], fill)
    cells = json.loads((folder / "cells.json").read_text())
    whole, own = (_cells(part) for part in (cells["design"], cells["modules"]["\\" + top]))
    kept = {name.removeprefix("\\") for name in cells["modules"]} | {"$scopeinfo"}
    whole = Counter({cell: number for cell, number in whole.items() if cell not in kept})
    return Netlist(folder, Area(whole), Area(whole - own))


def _cells(statistics: Mapping[str, Mapping[str, int]]) -> Counter[str]:
    return Counter(statistics["num_cells_by_type"])


def route(
    netlist: Netlist,
    device: Device,
    *,
    target_mhz: float = 200,
    pins: str | None = None,
    seed: int = 1,
    heap: bool = False,
    options: Sequence[str] = (),
) -> Routed:
    """Place and route. Missing the target is no error here: compare `fmax_mhz` with it.

    `pins` is the text of a PCF or LPF file; without it nextpnr chooses the pins. `target_mhz`
    holds for the clocks that `pins` does not constrain. `options` go to nextpnr. `heap` asks on
    ECP5 for the placer that weighs timing more and wire less, as iCE40's always does.
    """
    area = netlist.area
    for resource, needed, available in [
        ("block RAMs", area.brams, device.brams),
        ("LUTs", area.luts, device.luts),
        ("flip-flops", area.ffs, device.luts),
    ]:
        if needed > available:
            raise DoesNotFit.lacking(device, resource, needed, available)
    tool, kind = f"nextpnr-{device.family}", _PINS[device.family]
    placer = _HEAP if heap and device.family == "ecp5" else _ROUTING[device.family]
    arguments = [
        *device.arguments, *placer, *options, *_OUTPUT[device.family],
        *([f"--{kind}", f"pins.{kind}"] if pins else [f"--{kind}-allow-unconstrained"]),
        "--json", "netlist.json", "--report", "report.json", "--seed", str(seed),
        "--freq", f"{target_mhz:g}", "--timing-allow-fail",
    ]  # fmt: skip

    def fill(folder: Path) -> None:
        (folder / f"pins.{kind}").write_text(pins or "")
        (folder / "netlist.json").hardlink_to(netlist.folder / "netlist.json")
        try:
            run_tool(tool, arguments, folder)
        except CheckError:
            # Packing can need more cells than Yosys counted; nextpnr then stops before placing.
            for cell, (used, present) in _utilisation(folder / f"{tool}.log").items():
                if used > present:
                    resource = _RESOURCES.get(cell, cell)
                    raise DoesNotFit.lacking(device, resource, used, present) from None
            raise
        finally:
            (folder / "netlist.json").unlink()

    content = [netlist.folder.name, pins or "", tool_version(tool), *arguments]
    folder = cached("routed", content, fill)
    clocks = json.loads((folder / "report.json").read_text())["fmax"]
    fmax = {clock: timing["achieved"] for clock, timing in clocks.items()}
    log = folder / f"{tool}.log"
    return Routed(folder / _OUTPUT[device.family][1], log, fmax, _utilisation(log))


def _utilisation(log: Path) -> dict[str, tuple[int, int]]:
    rows = re.findall(
        r"(?m)^Info: \t *(\w+): +(\d+)/ *(\d+) +\d+%", log.read_text(errors="replace")
    )
    return {cell: (int(used), int(available)) for cell, used, available in rows}
