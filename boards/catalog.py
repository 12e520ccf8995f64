"""The boards that `hopcore build --board` knows. Pins and clocks come from amaranth-boards."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from hopcore.boards.devices import DEVICES, Device
from hopcore.reference.errors import InputError

FT2232H, FT231X = 12_000_000, 3_000_000
"""The highest baud rate that each USB bridge documents."""


@dataclass(frozen=True)
class BoardSpec:
    """A pin is written `resource number [subsignal]`, as amaranth-boards names it."""

    platform: str
    """The module and class in amaranth-boards."""
    device: Device
    typical_mhz: float
    """Where the search for a `clique` core's clock begins."""
    fill: float
    """The share of the logic cells that a design may take and still be routed."""
    baud: int
    loader: str
    """openFPGALoader's name for the board."""
    leds: tuple[str, str] = ("led 0", "led 1")
    """The first lights when the self-test passes, the second when it fails."""
    high: tuple[str, ...] = ()
    pll_pad: bool = False
    """The oscillator is on an iCE40 PLL's own pad."""
    sram_needs: str = ""

    def make_platform(self) -> Any:
        module, name = self.platform.split(".")
        return getattr(import_module(f"amaranth_boards.{module}"), name)()


# LUTs and block RAMs. nextpnr would fill a 12F like a 25F, but Lattice rates it at half that.
_ECP5 = {12: (12_000, 32), 25: (24_288, 56), 45: (43_848, 108), 85: (83_640, 208)}


def _ecp5(size: int, series: str, package: str, speed: int) -> Device:
    arguments = (f"--{series}{size}k", "--package", package, "--speed", str(speed))
    return Device(f"ecp5-{series}{size}f", "ecp5", arguments, *_ECP5[size])


def _ulx3s(size: int) -> BoardSpec:
    platform, device = f"ulx3s.ULX3S_{size}F_Platform", _ecp5(size, "", "CABGA381", 6)
    fill = 0.93 if size == 12 else 0.8
    # With its GPIO0 low, the board's ESP32 may reset the FPGA.
    return BoardSpec(platform, device, 108, fill, FT231X, "ulx3s", high=("esp32 0 gpio0",))


def _ecpix5(size: int) -> BoardSpec:
    platform, device = f"ecpix5.ECPIX5{size}Platform", _ecp5(size, "um5g-", "CABGA554", 8)
    return BoardSpec(platform, device, 175, 0.8, FT2232H, "ecpix5", ("rgb_led 0 g", "rgb_led 0 r"))


BOARDS = {
    "icebreaker": BoardSpec(
        "icebreaker.ICEBreakerPlatform",
        DEVICES["ice40-up5k"],
        43.5,
        0.98,
        FT2232H,
        "ice40_generic",
        leds=("led_g 0", "led_r 0"),
        pll_pad=True,
        sram_needs="the solder jumpers set for SRAM programming, which they are not as sold",
    ),
    "hx8k-breakout": BoardSpec(
        "ice40_hx8k_b_evn.ICE40HX8KBEVNPlatform",
        DEVICES["ice40-hx8k"],
        96,
        0.98,
        FT2232H,
        "ice40_generic",
        sram_needs="jumpers on J6:1-2 and J6:3-4, and none on J7",
    ),
    **{f"ulx3s-{size}f": _ulx3s(size) for size in (12, 25, 45, 85)},
    **{f"ecpix5-{size}f": _ecpix5(size) for size in (45, 85)},
}


def board_spec(name: str) -> BoardSpec:
    if name not in BOARDS:
        raise InputError(f"the board must be one of {', '.join(BOARDS)}, not {name!r}")
    return BOARDS[name]


def defaults(name: str) -> dict[str, int]:
    """Core options that suit the board better than the usual defaults."""
    return board_spec(name).device.defaults
