"""The cycle-exact model of the `crossbar` core."""

import numpy as np
from numpy.typing import ArrayLike

from hopcore.reference.crossbar.config import WEIGHT_STEPS, CrossbarConfig
from hopcore.reference.crossbar.hopfield import hopfield_clock
from hopcore.reference.crossbar.islip import islip_clock
from hopcore.reference.crossbar.state import (
    DONE,
    ROUND,
    Core,
    Inputs,
    Ints,
    after_reset,
    idle_inputs,
)
from hopcore.reference.errors import InputError
from hopcore.reference.jit import kernel


def weight_code(lengths: ArrayLike, bits: int) -> Ints:
    """The weights that the core expects for queues of these lengths."""
    return np.asarray(np.searchsorted(WEIGHT_STEPS[bits], np.asarray(lengths), side="right"))


@kernel
def advance(core: Core, inputs: Inputs, start: bool, clocks: int) -> None:
    """Run some clocks with steady inputs."""
    for _ in range(clocks):
        round_ = core.control[ROUND]
        running = start or round_ > 0
        if not core.islip:
            hopfield_clock(core, inputs, running)
        elif running:
            islip_clock(core, inputs)
        core.control[DONE] = running and round_ == core.rounds - 1
        core.control[ROUND] = (round_ + running) % core.rounds


class Model:
    """One core, from reset. Call `slot`, or write into `inputs` and call `clock`."""

    def __init__(self, config: CrossbarConfig) -> None:
        self.config = config
        self.inputs = idle_inputs(config)
        self.reset()

    def reset(self) -> None:
        self.core = after_reset(self.config)

    @property
    def match(self) -> Ints:
        """The `grant` port: the output of each input, or -1."""
        return self.core.match.copy()

    @property
    def done(self) -> bool:
        return bool(self.core.control[DONE])

    def clock(self, start: bool) -> None:
        advance(self.core, self.inputs, bool(start), 1)

    def slot(self, queues: ArrayLike, ready: ArrayLike = True, hold: ArrayLike = False) -> Ints:
        """Schedule one slot, straight after the last, and return `match`.

        `queues` holds the length of each queue, or is a plain request matrix. The matching carries
        over, so further slots on the same matrix go on improving it.
        """
        lengths, inputs = np.asarray(queues), self.inputs
        if lengths.shape != inputs.request.shape:
            raise InputError(f"queues must have shape {inputs.request.shape}, not {lengths.shape}")
        inputs.request[:] = lengths > 0
        inputs.weight[:] = weight_code(lengths, self.config.weight_width)
        inputs.ready[:], inputs.hold[:] = ready, hold
        advance(self.core, inputs, True, self.core.rounds)
        return self.match
