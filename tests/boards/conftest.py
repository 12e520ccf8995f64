"""Virtual boards at the tightest UART timing, each compiled once, and stand-ins for builds."""

from functools import cache

import pytest

from hopcore.boards.folder import BoardBuild
from hopcore.boards.gateware.top import MODULE, board_verilog
from hopcore.boards.gateware.uart import MIN_CLOCKS_PER_BIT
from hopcore.boards.protocol import Identity
from hopcore.reference.solver.config import CliqueConfig, NetworkConfig
from hopcore.sim.virtual_board import VirtualBoard

_verilog = cache(board_verilog)


@pytest.fixture
def power_up():
    def make(config, clock_hz=int(MIN_CLOCKS_PER_BIT * 12e6), baud=12_000_000):
        verilog = _verilog(Identity(config, "test", clock_hz, baud))
        return VirtualBoard(verilog, MODULE, clock_hz / baud)

    return make


@pytest.fixture
def clique():
    return CliqueConfig(neurons=70)


@pytest.fixture
def network():
    """Tiles of five weights: the last is partial, and its spare rows would alias real ones."""
    return NetworkConfig(neurons=8, weight_bits=6, replicas=1)


@pytest.fixture
def earlier_build():
    """Fills a folder as `build --board` does, without any tool."""

    def make(folder, board="icebreaker"):
        folder.mkdir(exist_ok=True)
        area = dict.fromkeys(["luts", "ffs", "brams", "cells", "baud", "fmax_mhz", "clock_mhz"], 1)
        build = BoardBuild(folder=folder, board=board, core=["clique", "--neurons", "4"], **area)
        build.save(b"bits")
        return build

    return make
