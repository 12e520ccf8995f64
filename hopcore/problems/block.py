"""The search for a clique in a graph that fits the core, and what larger searches share with it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from hopcore.problems.adjacency import Matrix, Vertices, clique_bound
from hopcore.problems.runner import Decode, Runner
from hopcore.reference.solver.tuning import clique_job

NOTHING = np.empty(0, np.int32)


class Search(Protocol):
    """A search for a largest clique or independent set. It is prepared once, for all runs."""

    neurons: int
    """The size of its largest job."""
    budget: int
    """Its default number of steps."""

    def run(
        self, runner: Runner, budget: int, goal: int, decode: Decode | None = None
    ) -> tuple[Vertices, bool]:
        """Look for a set of `goal` vertices or more, and offer what `decode` makes of each gain.

        Return the largest set found, and whether it is proven that none is larger.
        """
        ...


def block_budget(size: int) -> int:
    return min(max(20 * size**2, 2000), 10_000_000)


def through(decode: Decode | None, lift: Callable[[Vertices], Vertices]) -> Decode | None:
    """A decoder for a subproblem, whose sets `lift` turns into sets of the whole."""
    return decode and (lambda members: decode(lift(members)))


class Block:
    """A `Search` for a clique, in one job."""

    def __init__(self, joined: Matrix) -> None:
        self.neurons = len(joined)
        self.budget = block_budget(self.neurons)
        self.bound = int(clique_bound(joined))
        if self.neurons:
            job, order = clique_job(joined)
            self.job, self.order = job.reusable(), order.astype(np.int32)

    def run(
        self, runner: Runner, budget: int, goal: int, decode: Decode | None = None
    ) -> tuple[Vertices, bool]:
        if not self.neurons:
            runner.offer(decode(NOTHING) if decode else None, runner.cycles)
            return NOTHING, True
        job = replace(self.job, target=-min(goal, self.bound))
        result = runner.execute(job, budget, through(decode, lambda state: self.order[state]))
        members = self.order[result.state(self.neurons)] if result.found else NOTHING
        return members, len(members) == self.bound
