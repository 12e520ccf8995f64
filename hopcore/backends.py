"""Chooses the core for a problem, and opens the backend that runs it."""

import os
from contextlib import ExitStack
from typing import Any, Self, TypeVar

import numpy as np

from hopcore.options import Options
from hopcore.reference.errors import InputError
from hopcore.reference.solver.config import (
    LOOP,
    MIN_BUDGET,
    CliqueConfig,
    NetworkConfig,
    SolverConfig,
)
from hopcore.reference.solver.job import Backend, Job

WHOLE = 1024
"""The largest core that is chosen without need: about what the supported FPGAs hold."""

Config = TypeVar("Config", bound=SolverConfig)


class Machine:
    """The hardware, real or simulated, that the options ask for. Use it in a `with` block.

    Whatever the options leave open about the core is chosen to suit the problem.
    """

    def __init__(self, options: Options) -> None:
        self.options = options
        self.device = None if isinstance(options.backend, str) else options.backend
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        if self.options.port is not None:
            from hopcore.boards.driver import Board

            self.device = self._opened.enter_context(Board(self.options.port))
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    @property
    def name(self) -> str:
        backend = self.options.backend
        return backend if isinstance(backend, str) else type(backend).__name__.lower()

    @property
    def fixed(self) -> SolverConfig | None:
        """The core, if a device or the options fix all of it."""
        return self.options.core if self.device is None else self.device.config

    @property
    def neurons(self) -> int | None:
        """The size of the core, if it is fixed."""
        return self.options.neurons if self.fixed is None else self.fixed.neurons

    def fixed_as(self, kind: type[Config]) -> Config | None:
        """As `fixed`, but refuse a core of another kind or one that contradicts the options."""
        core = self.fixed
        if core is None:
            return None
        holds = f"the {self.name} holds the core '{' '.join(core.arguments())}'"
        if not isinstance(core, kind):
            raise InputError(f"{holds}, but this problem needs a '{kind.core}' core")
        for name in ("neurons", "weight_bits", "replicas"):
            asked = getattr(self.options, name)
            if asked not in (None, getattr(core, name, None)):
                raise InputError(f"{holds}, not one with --{name.replace('_', '-')} {asked}")
        return core

    def link_seconds(self) -> tuple[float, float] | None:
        """A board's total time for loading and for solving, so far."""
        board: Any = self.device
        return (board.load_seconds, board.solve_seconds) if hasattr(board, "link") else None

    def clique_core(self, neurons: int) -> CliqueConfig:
        """A core for jobs of up to `neurons`."""
        if self.options.weight_bits is not None:
            raise InputError("this problem runs on the clique core, which has no --weight-bits")
        return self.fixed_as(CliqueConfig) or CliqueConfig(
            neurons=self.options.neurons or round_up(neurons),
            replicas=self.options.replicas or LOOP,
        )

    def network_core(self, neurons: int, *jobs: Job) -> NetworkConfig:
        """The narrowest core of `neurons` that holds each of `jobs`."""
        if core := self.fixed_as(NetworkConfig):
            return core
        weights = [int(edge) for job in jobs for edge in job.survey.extremes]
        fields = [edge for job in jobs for edge in (*job.field_range(), job.lower, job.upper)]
        weight_bits = self.options.weight_bits or max(2, signed_bits(weights))
        return NetworkConfig(
            neurons=self.options.neurons or max(1, neurons),
            replicas=self.options.replicas or LOOP,
            weight_bits=weight_bits,
            field_bits=max(weight_bits + 1, signed_bits(fields)),
        )

    @property
    def workers(self) -> int:
        """How many jobs can run at the same time."""
        return 1 if self.device is not None else self.options.workers or os.cpu_count() or 1

    def backend(self, config: SolverConfig) -> Backend:
        if self.device is not None:
            return self.device
        if self.name == "rtl":
            from hopcore.sim.backend import Rtl

            # The first job builds the simulator. Here Ctrl-C can stop that, and no run is timed.
            Rtl(config).run(Job(weights=np.zeros((1, 1), int), budget=MIN_BUDGET))
            return Rtl(config)
        from hopcore.reference.solver.model import Model

        return Model(config)


def round_up(neurons: int) -> int:
    """A power of two from 32, so that many problems share one build of the clique core."""
    return max(32, 1 << (neurons - 1).bit_length())


def signed_bits(values: list[int]) -> int:
    """The fewest bits that hold each of `values` in two's complement."""
    return 1 + max((max(value, ~value).bit_length() for value in values), default=0)
