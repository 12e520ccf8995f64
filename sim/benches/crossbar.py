"""Compares the `crossbar` core with its model on every clock."""

from collections.abc import Iterator
from typing import Any, cast

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge
from numpy.typing import NDArray

from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.crossbar.model import Model, weight_code
from hopcore.sim.scoreboard import scoreboard, settings

Script = Iterator[str]
"""Sets the model's inputs, then yields "start", "wait" or "reset", for each clock."""


def _packed(values: NDArray[Any], bits: int = 1) -> int:
    planes = values.astype(np.uint8).reshape(-1, 1) >> np.arange(bits, dtype=np.uint8) & 1
    return int.from_bytes(np.packbits(planes, bitorder="little").tobytes(), "little")


def _extremes(model: Model, slots: int) -> Script:
    """Standing requests: none, all, one full row, one full column; at the weights' two ends."""
    config, inputs = model.config, model.inputs
    i, j = np.indices(inputs.request.shape)
    yield from ["wait"] * 3
    for request in (i < 0, i >= 0, i == config.rows - 1, j == config.columns - 1):
        for weight in (0, (1 << config.weight_width) - 1):
            inputs.request[:], inputs.weight[:] = request, weight
            yield from ["start"] * (config.cycles_per_slot * max(slots // 12, 2))


def _traffic(model: Model, slots: int, random: np.random.Generator) -> Script:
    """Queues that the grants drain, with packets held, outputs stalled and pauses between slots."""
    config, inputs = model.config, model.inputs
    shape = inputs.request.shape
    queues = random.integers(0, 10, shape) * (random.random(shape) < 3 / max(shape))
    for _ in range(slots):
        queues[np.arange(config.rows), random.integers(0, config.columns, config.rows)] += 1
        inputs.request[:], inputs.weight[:] = queues > 0, weight_code(queues, config.weight_width)
        inputs.ready[:] = random.random(config.columns) < 0.9
        inputs.hold[:] = random.random(config.rows) < 0.2
        yield from ["wait"] * random.choice([0, 0, 1, 3])
        yield from ["start"] + ["wait"] * (config.cycles_per_slot - 1)
        for i, j in enumerate(model.match):
            queues[i, j] -= j >= 0 and queues[i, j] > 0


def _noise(model: Model, slots: int, random: np.random.Generator) -> Script:
    """Any input may change in any clock, and a reset strikes in each clock of a slot."""
    config, inputs = model.config, model.inputs
    for clock in range(slots * config.cycles_per_slot):
        if clock % 16 == 0:
            density = random.choice([1.5 / max(inputs.request.shape), 0.5, 0.95])
        for port, chance in ((inputs.request, density), (inputs.ready, 0.8), (inputs.hold, 0.3)):
            if random.random() < 0.5:
                port[:] = random.random(port.shape) < chance
        if random.random() < 0.3:
            inputs.weight[:] = random.integers(0, 1 << config.weight_width, inputs.weight.shape)
        yield "start" if random.random() < 0.7 else "wait"
    for clocks in range(1, min(config.cycles_per_slot, 8) + 1):
        yield from ["reset"] + ["start"] * (config.cycles_per_slot + clocks)


def _starvation(model: Model, slots: int, random: np.random.Generator) -> Script:
    """Heavy queues that never drain keep light ones waiting, until the guard steps in."""
    config, inputs = model.config, model.inputs
    i, j = np.indices(inputs.request.shape)
    inputs.request[:] = True
    inputs.weight[:] = (i == j) * ((1 << config.weight_width) - 1)
    for slot in range(slots):
        if slot >= config.watch:
            inputs.hold[:] = random.random(config.rows) < 0.4
            inputs.ready[:] = random.random(config.columns) * config.columns >= 0.2
        yield from ["start"] * config.cycles_per_slot


async def _play(dut: Any, model: Model, script: Script) -> None:
    config, inputs = model.config, model.inputs
    widths = {"request": 1, "weight": config.weight_width, "ready": 1, "hold": 1}
    driven: dict[str, int] = {}
    for step in script:
        dut.rst.value, dut.start.value = step == "reset", step == "start"
        for name, bits in widths.items():
            if bits and (value := _packed(getattr(inputs, name), bits)) != driven.get(name):
                getattr(dut, name).value = driven[name] = value
        if step == "reset":
            model.reset()
        else:
            model.clock(step == "start")
        await FallingEdge(dut.clk)
        grant = model.match[:, None] == np.arange(config.columns)
        scoreboard.compare(dut, {"grant": _packed(grant), "done": model.done})


@cocotb.test(timeout_time=1, timeout_unit="sec")
async def matches_the_model(dut: Any) -> None:
    config, seed = cast(CrossbarConfig, settings().config), settings().seed
    model, random = Model(config), np.random.default_rng(seed)
    Clock(dut.clk, 10, "ns").start()
    await FallingEdge(dut.clk)
    # A clock takes a simulator time in proportion to the crosspoints.
    crosspoints = config.rows * config.columns
    slots = int(np.clip(50_000 // (crosspoints * config.cycles_per_slot), 6, 150))
    scripts = [
        _extremes(model, slots),
        _traffic(model, slots, random),
        _noise(model, slots, random),
    ]
    if config.scheduler == "hopfield":
        visit = config.watch + config.columns
        scripts.append(_starvation(model, slots + visit * (3 if crosspoints < 100 else 1), random))
    for script in scripts:
        await _play(dut, model, iter(["reset"]))
        await _play(dut, model, script)
