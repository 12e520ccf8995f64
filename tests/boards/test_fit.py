import re

import pytest

from hopcore.boards.build import synthesise_chip
from hopcore.boards.catalog import BOARDS, defaults
from hopcore.boards.fit import estimate, largest, require_fit
from hopcore.boards.flow import DoesNotFit
from hopcore.boards.gateware.chip import Chip
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.solver.config import CliqueConfig, NetworkConfig


@pytest.mark.parametrize("config", [CliqueConfig(neurons=72), CrossbarConfig(ports=6)])
def test_the_estimate_follows_the_hardware(config):
    area = synthesise_chip(Chip(config, "ulx3s-25f", 50))[0].area
    cells, brams = estimate(config, "ecp5")
    assert cells == pytest.approx(area.luts, rel=0.1)
    assert area.brams <= brams <= area.brams + 2


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize(
    ("kind", "option", "huge"),
    [
        (CliqueConfig, "neurons", 4096),
        (NetworkConfig, "neurons", 4096),
        (CrossbarConfig, "ports", 128),
    ],
)
def test_a_refusal_names_the_largest_size_that_is_accepted(board, kind, option, huge):
    others = defaults(board) if option == "neurons" else {}
    with pytest.raises(DoesNotFit, match=f"does not fit the {board}") as refusal:
        require_fit(kind(**{option: huge}, **others), board)
    size = int(re.search(rf"largest that fits is --{option} (\d+)$", str(refusal.value))[1])
    require_fit(kind(**{option: size}, **others), board)
    with pytest.raises(DoesNotFit):
        require_fit(kind(**{option: size + 1}, **others), board)


def test_the_sizes_aimed_at_are_accepted():
    assert largest(CliqueConfig(neurons=1, replicas=1), "icebreaker") == 128
    assert largest(CliqueConfig(neurons=1), "ulx3s-85f") >= 1024
