"""The search for a QUBO's minimum on the `network` core, which Ising and max-cut share."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hopcore.backends import Machine
from hopcore.formats.instances import Qubo
from hopcore.problems.encoding import Encoding, Energy, State
from hopcore.problems.penalty import improvements, is_penalty
from hopcore.problems.plan import Plan
from hopcore.problems.quantise import widest_core
from hopcore.problems.runner import Found, Runner
from hopcore.reference.solver.job import Job, Result

HEAVY = 64
"""A weight this many times the median hides the others, from the temperature or from the bits."""
PIECES = 8
REFINEMENTS = 4


def anneal_budget(size: int) -> int:
    return min(max(12 * size**2, 1000 * size), 20_000_000)


class Anneal:
    """Minimises `qubo`. The value that the user sees is `evaluate(state)`.

    That must be a constant plus the QUBO's objective or, if `maximize`, minus it. Run k begins
    at `starts[k]`, if there is one.
    """

    def __init__(
        self,
        qubo: Qubo,
        machine: Machine,
        evaluate: Callable[[State], float],
        *,
        maximize: bool = False,
        starts: State | None = None,
    ) -> None:
        self.evaluate, self.maximize, self.starts = evaluate, maximize, starts
        self.target = machine.options.target
        used = qubo.quadratic != 0
        self.energy = Energy(qubo.pairs[used], -qubo.quadratic[used], -qubo.linear)
        widest = widest_core(machine)
        self.encoding = Encoding(self.energy, widest) if used.any() else None
        self.job = self.encoding.job if self.encoding else None
        jobs = [self.job] if self.job else []
        self.core = machine.network_core(min(len(qubo.labels), widest.neurons), *jobs)
        self.budget = anneal_budget(self.job.size if self.job else 1)
        sizes = np.abs(self.energy.weights)
        ratio = min(HEAVY, 1 << widest.weight_bits - 1)
        self.heavy = self.energy.pairs[sizes > ratio * (np.median(sizes) if self.job else 0)]

    def plan(self, label: Callable[[State], Any]) -> Plan:
        """`label` turns a state into the user's solution."""
        error = self.encoding.integers.error if self.encoding else 0.0
        note = (
            f"the coefficients do not fit the core exactly: in {self.core.weight_bits}-bit "
            f"weights they are off by up to {error:.3g}, so the host finished the descent with "
            "the true ones"
        )
        return Plan(
            core=self.core,
            budget=self.budget * (1 + REFINEMENTS // 2 if len(self.heavy) else 1),
            search=self._search,
            check=lambda state: (self.evaluate(state), label(state)),
            maximize=self.maximize,
            weight_error=error,
            notes=(note,) if error else (),
        )

    def _search(self, runner: Runner) -> None:
        encoding = self.encoding
        if encoding is None:
            runner.offer(self._found(self.energy.biases > 0), 0)
            runner.optimal = True
            return
        job = replace(encoding.job, target=encoding.bound)
        if self.target is not None:
            rise = (self.target - self.evaluate(encoding.known)) * (-1 if self.maximize else 1)
            job = replace(job, target=max(encoding.bound, encoding.threshold(rise)))
        if self.starts is not None:
            runner.offer(self._found(self.starts[runner.index]), 0)
            job = replace(job, start=self.starts[runner.index][encoding.coupled])
        if encoding.integers.exact and not len(self.heavy):
            result = self._execute(runner, encoding, job, runner.left())
            runner.optimal = result.found and result.best_energy <= encoding.bound
        else:
            self._search_in_pieces(runner, encoding, job)
        if not (runner.optimal or runner.meets(self.target)) and self._is_penalty:
            self._improve(runner, encoding)

    @cached_property
    def _is_penalty(self) -> bool:
        return self.job is not None and is_penalty(self.job.weights)

    def _improve(self, runner: Runner, encoding: Encoding) -> None:
        """Go on from the core's best state on the host, for about as many flips as it made."""
        reached = runner.best
        if reached is None or runner.stop.is_set():
            return
        for state in improvements(
            self.energy, encoding.coupled, reached.encoded, runner.steps, runner.random
        ):
            runner.offer(self._found(state), runner.best_cycle)
            if runner.meets(self.target) or runner.stop.is_set():
                break
        if runner.best is not reached:
            runner.notes = (
                "the couplings are mostly a squared constraint, which single flips cannot keep, "
                f"so the host went on from {reached.value:.12g} with moves of several flips",
            )

    def _search_in_pieces(self, runner: Runner, encoding: Encoding, job: Job) -> None:
        """The core cannot tell the best of its states here, so the host looks at several."""
        piece = self.budget // PIECES
        while runner.left() and not runner.meets(self.target):
            result = self._execute(runner, encoding, job, min(piece, runner.left()))
            if not result.found:
                return
            if encoding.integers.exact and result.best_energy <= encoding.bound:
                runner.optimal = True
                return
            state = self._descend(runner, encoding.state(result.state(job.size)))
            for _ in range(REFINEMENTS if len(self.heavy) else 0):
                if runner.best and runner.left() and not runner.meets(self.target):
                    self._refine(runner, state, min(piece // 2, runner.left()))
                    state = runner.best.encoded
            # Rounding can let a state pass that misses the true target.
            job = replace(job, start=None, target=None if result.reached else job.target)

    def _refine(self, runner: Runner, state: State, budget: int) -> None:
        """Hold one end of each heavy weight, and anneal the rest on its own, finer scale."""
        priority = runner.random.permutation(len(state))
        held = np.zeros(len(state), bool)
        rows, columns = self.heavy.T
        held[np.where(priority[rows] < priority[columns], rows, columns)] = True
        rest = self.energy.given(held, state)
        if len(rest.weights):
            encoding = Encoding(rest, self.core)
            job = replace(encoding.job, target=encoding.bound)
            result = self._execute(runner, encoding, job, budget)
            self._descend(runner, encoding.state(result.state(job.size)))

    def _execute(self, runner: Runner, encoding: Encoding, job: Job, budget: int) -> Result:
        return runner.execute(job, budget, lambda neurons: self._found(encoding.state(neurons)))

    def _descend(self, runner: Runner, state: State) -> State:
        state = self.energy.descend(state)
        runner.offer(self._found(state), runner.stored)
        return state

    def _found(self, state: State) -> Found:
        return Found(self.evaluate(state), state)
