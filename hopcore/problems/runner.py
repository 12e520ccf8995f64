"""One run: a sequence of jobs on a core, and the best solution that they have given."""

import time
from collections.abc import Callable
from dataclasses import replace
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopcore.options import Options
from hopcore.reference.solver.config import MIN_BUDGET
from hopcore.reference.solver.job import Backend, Job, Result

REFRESH = 0.2
"""Seconds between updates of the progress bar."""


class Found(NamedTuple):
    """A solution, as an array in the problem's encoding, and its value."""

    value: float
    encoded: NDArray[Any]


Decode = Callable[[NDArray[Any]], Found | None]
"""Turns what a search found into a solution, or into None if it is not a valid one."""


class Runner:
    """Everything random in run `index` comes from `random`, so no other run can affect it.

    Searches count their effort in steps, so that a core with fewer replicas, which takes several
    cycles for a step, searches as far. `limit` is the run's budget in cycles.
    """

    def __init__(
        self,
        index: int,
        backend: Backend | None,
        options: Options,
        *,
        limit: int,
        maximize: bool,
        stop: Event,
    ) -> None:
        self.index = index
        self.backend = backend
        self.limit = limit
        self._spacing = backend.config.spacing if backend else 1
        self.budget = self._in_steps(limit)
        self.stop = stop
        self.random = np.random.default_rng(
            np.random.SeedSequence(options.seed, spawn_key=(index,))
        )
        self.best: Found | None = None
        self.best_cycle = 0
        self.optimal = False
        """A search sets this when it has proved that `best` cannot be beaten."""
        self.notes: tuple[str, ...] = ()
        self.cycles = self.jobs = self.size = 0
        self.history: list[tuple[int, float]] = []
        self.running = 0
        """Cycles of the job in progress."""
        self.stored = 0
        """The cycle at which the last job stored its best state."""
        self._sign = -1 if maximize else 1
        self._tracing = options.history
        self._next_look = time.monotonic() + REFRESH

    @property
    def steps(self) -> int:
        """The steps that the jobs have taken so far."""
        return self._in_steps(self.cycles)

    def left(self, end: int | None = None) -> int:
        """The steps that a job may take, up to step `end`; 0 if the run must stop."""
        cycles = (self.limit if end is None else min(self.limit, end * self._spacing)) - self.cycles
        return self._in_steps(cycles) if cycles >= MIN_BUDGET and not self.stop.is_set() else 0

    def execute(self, job: Job, steps: int, decode: Decode | None = None) -> Result:
        """Run `job` with the next seed, and offer what `decode` makes of its best state."""
        assert self.backend is not None

        def judge(result: Result) -> Found | None:
            return decode(result.state(job.size)) if decode and result.found else None

        def watch(result: Result) -> bool:
            # When this is called depends on the backend, so it must not affect the answer.
            self.running = result.cycles
            if self._tracing or time.monotonic() > self._next_look:
                self._next_look = time.monotonic() + REFRESH
                self._record(judge(result), self.cycles + result.best_cycle)
            return self.stop.is_set()

        seed = int(self.random.integers(1 << 31))
        budget = max(min(steps * self._spacing, self.limit - self.cycles), MIN_BUDGET)
        result = self.backend.run(replace(job, seed=seed, budget=budget), watch)
        self.stored = self.cycles + result.best_cycle
        self.offer(judge(result), self.stored)
        self.running = 0
        self.cycles += result.cycles
        self.jobs += 1
        self.size = max(self.size, job.size)
        return result

    def offer(self, found: Found | None, cycle: int) -> None:
        """Keep `found`, which was reached at `cycle`, if it is the best so far."""
        if found and (self.best is None or self._beats(found.value, self.best.value)):
            self.best, self.best_cycle = found, cycle
            self._record(found, cycle)

    def meets(self, target: float | None) -> bool:
        """Whether the best value is at least as good as `target`."""
        if target is None or self.best is None:
            return False
        # A target is typed in decimal, and a sum of fractions is rounded.
        slack = 0 if isinstance(self.best.value, int) else 1e-12 * abs(target)
        return not self._beats(target + self._sign * slack, self.best.value)

    def _in_steps(self, cycles: int) -> int:
        return -(-cycles // self._spacing)

    def _record(self, found: Found | None, cycle: int) -> None:
        if found and (not self.history or self._beats(found.value, self.history[-1][1])):
            self.history.append((cycle, found.value))

    def _beats(self, value: float, other: float) -> bool:
        return self._sign * value < self._sign * other
