"""The cycle-exact model of the solver cores, as a backend."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopcore.reference.solver import sequencer
from hopcore.reference.solver.config import CliqueConfig, SolverConfig
from hopcore.reference.solver.job import Job, Result, Watcher, checkpoints
from hopcore.reference.solver.rules import PLACE
from hopcore.reference.solver.tables import NOISE_SEED_MASK, SEED_MASK


@dataclass(frozen=True)
class Trace:
    """A run, one entry to a step. Step k belongs to replica k modulo `replicas`."""

    flip: NDArray[np.int64]
    """The neuron that the step flipped, or -1."""
    state: NDArray[np.bool_]
    """The replica's state after the step."""
    energy: NDArray[np.int64]
    result: Result


class Run:
    """One job on one core, from its start to any cycle."""

    def __init__(self, config: SolverConfig, job: Job) -> None:
        job.check(config)
        self._config, self._job = config, job
        runs = np.zeros(1, sequencer.RUN)
        values = job.controls(config) | {
            "latency": config.latency,
            "field_width": config.field_width,
            "random": 2 * int(job.seed) + 1 ^ SEED_MASK,
            "noise_random": 2 * int(job.seed) + 1 ^ NOISE_SEED_MASK,
            "temperature": job.hot,
        }
        runs[0] = tuple(values.get(name, 0) for name in runs.dtype.names or ())
        replicas = np.zeros(config.replicas, sequencer.REPLICA)
        replicas["move"] = -1

        weights = job.survey.padded
        size, padded = weights.shape
        clique = isinstance(config, CliqueConfig)
        narrow = clique or config.field_width < 16 or max(map(abs, job.field_range())) < 2**15 - 1
        fields = np.zeros((config.replicas, padded), np.int16 if narrow else np.int32)
        if job.biases is not None:
            fields[:, :size] = job.biases
        # A negative place makes the bids of the padding lose.
        places = np.full(padded, np.iinfo(np.int16).min, np.int16)
        places[:size] = PLACE[:size]
        start = np.zeros(size, bool) if job.start is None else job.start.astype(bool)
        marks = np.zeros(fields.shape, np.int16)
        best = np.zeros(size, bool)
        self._core = sequencer.Core(
            runs, replicas, clique, weights, start, places, fields, marks, best
        )

    def until(self, cycle: int) -> Result:
        """What the core's outputs show `cycle` clocks after its start. Time only moves on."""
        cycle = min(cycle, self._job.budget)
        sequencer.advance(self._core, cycle)
        run = dict(zip(sequencer.RUN.names or (), self._core.runs.item(0), strict=True))
        if run["reached"] or run["stable"]:
            cycle = (run["step"] - 1) * self._config.spacing + self._config.latency
        return Result(
            found=bool(run["found"]),
            reached=bool(run["reached"]),
            stable=bool(run["stable"]),
            cycles=cycle,
            flips=run["flips"],
            best_cycle=run["best_cycle"],
            best_energy=run["best_energy"],
            best_state=int.from_bytes(np.packbits(self._core.best, bitorder="little"), "little"),
        )

    def record(self, steps: int) -> Trace:
        """The first `steps` steps of a new run, which must last that long."""
        flip, energy = np.empty(steps, np.int64), np.empty(steps, np.int64)
        state = np.empty((steps, self._job.size), bool)
        sequencer.record(self._core, flip, state, energy)
        return Trace(flip, state, energy, self.until(self._job.budget))


@dataclass(frozen=True)
class Model:
    """The backend that needs no hardware."""

    config: SolverConfig

    def run(self, job: Job, watch: Watcher | None = None) -> Result:
        run = Run(self.config, job)
        if watch is None:
            return run.until(job.budget)
        for cycle in checkpoints(job.budget, longest=1_000_000):
            result = run.until(cycle)
            if watch(result) or result.reached or result.stable:
                break
        return result

    def trace(self, job: Job) -> Trace:
        """Run `job` and keep every step."""
        last = self.run(job).cycles - self.config.latency
        return Run(self.config, job).record(last // self.config.spacing + 1)
