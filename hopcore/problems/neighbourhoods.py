"""Cliques in graphs of any size: prune by degeneracy, then solve one neighbourhood at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.backends import WHOLE, round_up
from hopcore.problems.adjacency import (
    Adjacency,
    Vertices,
    adjacency,
    clique_bound,
    complement,
    edges_of,
    induced,
    matrix,
    peel,
    ranks,
)
from hopcore.problems.block import Block, Search, block_budget, through
from hopcore.problems.runner import Decode, Runner
from hopcore.problems.windows import independent_sets
from hopcore.reference.jit import jit
from hopcore.reference.solver.config import MAX_NEURONS

EFFORT = 32
"""Steps for each vertex of a neighbourhood, in the first pass. Each later pass has four times."""


def cliques(size: int, edges: NDArray[Any], neurons: int | None) -> Search:
    """A search for a clique, on a core of `neurons` or of a size that suits it."""
    if size <= (neurons or WHOLE):
        return Block(matrix(size, edges))
    order, degrees = peel(adjacency(size, edges), False)
    degeneracy = int(degrees.max())
    neurons = neurons or min(round_up(4 * degeneracy), MAX_NEURONS)
    if size <= neurons:
        return Block(matrix(size, edges))
    if degeneracy > neurons and 8 * len(edges) > size**2:
        # The neighbourhoods of a dense graph are hardly smaller than the graph.
        return independent_sets(size, edges_of(complement(matrix(size, edges))), neurons)
    return Neighbourhoods(adjacency(size, edges, ranks(order)), order, neurons)


class Neighbourhoods:
    """A `Search` for a clique in a sparse graph.

    In a degeneracy order each vertex has few later neighbours, and a clique lies among those of
    its first vertex. The last vertices, the densest part, go to the core together. Each other
    vertex's later neighbours follow, unless a bound shows that they hold nothing better.
    """

    def __init__(self, later: Adjacency, order: Vertices, neurons: int) -> None:
        self.later = later
        self.neurons = neurons
        self.centre, self.rest = order[-neurons:].copy(), order[:-neurons][::-1].copy()
        self.block = Block(induced(later, self.centre, np.zeros(len(order), np.int32)))
        self.budget = 2 * (self.block.budget + EFFORT * len(later.heads))

    def run(
        self, runner: Runner, budget: int, goal: int, decode: Decode | None = None
    ) -> tuple[Vertices, bool]:
        end = runner.steps + budget
        members, _ = self.block.run(
            runner,
            min(max(self.block.budget, budget * self.block.budget // self.budget), budget // 2),
            goal,
            through(decode, lambda members: self.centre[members]),
        )
        best = self.centre[members]
        slots = np.zeros(len(self.later.starts), np.int32)
        waiting, effort, abandoned = self.rest, EFFORT, False
        while len(waiting):
            again = []
            while len(best) < goal and runner.left(end):
                waiting = waiting[_next_hope(self.later, waiting, len(best), slots) :]
                if not len(waiting):
                    break
                first, waiting = waiting[0], waiting[1:]
                steps = effort * len(self.later.neighbours(first))
                clique, settled = self._around(
                    first, slots, runner, min(steps, runner.left(end)), goal, decode
                )
                best = max(best, clique, key=len)
                if not settled:
                    if steps < block_budget(steps // effort):
                        again.append(first)
                    else:
                        abandoned = True
            if len(waiting):
                return best, False
            waiting, effort = np.array(again, np.int32), 4 * effort
        return best, not abandoned and len(best) >= self.block.bound

    def _around(
        self,
        first: int,
        slots: Vertices,
        runner: Runner,
        budget: int,
        goal: int,
        decode: Decode | None,
    ) -> tuple[Vertices, bool]:
        """Search the later neighbours of `first`, which may themselves outnumber the core."""
        vertices = self.later.neighbours(first)
        joined = induced(self.later, vertices, slots)
        search = (
            Block(joined)
            if len(vertices) <= self.neurons
            else independent_sets(len(vertices), edges_of(complement(joined)), self.neurons)
        )

        def lift(members: Vertices) -> Vertices:
            return np.append(vertices[members], first)

        members, proven = search.run(runner, budget, goal - 1, through(decode, lift))
        return lift(members), proven


@jit
def _next_hope(later: Adjacency, vertices: Vertices, best: int, slots: Vertices) -> int:
    """The position of the first of `vertices` that may begin a clique larger than `best`."""
    starts, heads = later
    for k, v in enumerate(vertices):
        around = heads[starts[v] : starts[v + 1]]
        if len(around) >= best and clique_bound(induced(later, around, slots)) >= best:
            return k
    return len(vertices)
