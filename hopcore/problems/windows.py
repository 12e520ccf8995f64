"""Independent sets in graphs of any size: the core solves one window of the graph at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopcore.backends import WHOLE
from hopcore.problems.adjacency import (
    Adjacency,
    Matrix,
    Vertices,
    adjacency,
    complement,
    induced,
    matrix,
    peel,
)
from hopcore.problems.block import Block, Search, block_budget
from hopcore.problems.runner import Decode, Runner
from hopcore.reference.jit import jit
from hopcore.reference.solver.config import MAX_NEURONS

SPARSE_DEGREE = 32
SPARSE_WINDOW = 256
EFFORT = 64
"""Steps for each vertex of a window."""
PASSES = 4
"""How many windows each vertex is in, on average, within the default budget."""


def independent_sets(size: int, edges: NDArray[Any], neurons: int | None) -> Search:
    """A search for an independent set, on a core of `neurons` or of a size that suits it."""
    if neurons is None:
        # Distant parts of a sparse graph hardly interact, so small windows lose little.
        sparse = 2 * len(edges) < SPARSE_DEGREE * size
        if size <= (WHOLE if sparse else MAX_NEURONS):
            neurons = size
        else:
            neurons = SPARSE_WINDOW if sparse else WHOLE
    if size <= neurons:
        return Block(complement(matrix(size, edges)))
    return Windows(adjacency(size, edges), neurons)


class Windows:
    """A `Search` for an independent set, which starts from a greedy one.

    A window is some members that lie close together, and the vertices that only they exclude.
    Any independent set of the window can replace those members, and does unless it is smaller.
    """

    def __init__(self, graph: Adjacency, neurons: int) -> None:
        self.graph = graph
        self.neurons = neurons
        self.size = len(graph.starts) - 1
        self.budget = max(block_budget(self.size), PASSES * EFFORT * self.size)
        self.start, degrees = peel(graph, True)
        # A greedy choice of degree d takes away at most max(d, 1) vertices of any other set.
        self.bound = int(np.maximum(degrees, 1).sum())

    def run(
        self, runner: Runner, budget: int, goal: int, decode: Decode | None = None
    ) -> tuple[Vertices, bool]:
        end, goal = runner.steps + budget, min(goal, self.bound)
        member = np.zeros(self.size, bool)
        blockers, slots = np.zeros((2, self.size), np.int32)
        _set_members(self.graph, self.start, member, blockers, True)
        best, count, gained = self.start, len(self.start), runner.cycles
        runner.offer(decode(best) if decode else None, gained)
        per_pass = 1 + self.size // self.neurons
        while count < goal and runner.left(end):
            for root in runner.random.integers(self.size, size=per_pass).tolist():
                if count >= goal or not runner.left(end):
                    break
                seed = int(runner.random.integers(1 << 30))
                window = _window(self.graph, root, seed, self.neurons, member, blockers, slots)
                old = window[member[window]]
                block = Block(complement(induced(self.graph, window, slots)))
                effort = min(EFFORT * len(window), runner.left(end))
                new, _ = block.run(runner, effort, goal - count + len(old))
                if len(new) >= len(old):
                    _set_members(self.graph, old, member, blockers, False)
                    _set_members(self.graph, window[new], member, blockers, True)
                if len(new) > len(old):
                    count, gained = count + len(new) - len(old), runner.stored
            # Listing the members takes time in proportion to the graph, so do it once a pass.
            if count > len(best):
                best = np.flatnonzero(member).astype(np.int32)
                runner.offer(decode(best) if decode else None, gained)
        return best, count == self.bound


@jit
def _set_members(
    graph: Adjacency, vertices: Vertices, member: Matrix, blockers: Vertices, value: bool
) -> None:
    """`blockers` counts, for each vertex, the members that are its neighbours."""
    starts, heads = graph
    for v in vertices:
        member[v] = value
        for u in heads[starts[v] : starts[v + 1]]:
            blockers[u] += 1 if value else -1


@jit
def _window(
    graph: Adjacency,
    root: int,
    seed: int,
    neurons: int,
    member: Matrix,
    blockers: Vertices,
    slots: Vertices,
) -> Vertices:
    """Release members outwards from `root` until they and the vertices set free fill the core."""
    starts, heads = graph
    window = np.empty(neurons, np.int32)
    queue = np.empty(neurons, np.int32)
    size = queued = released = 0
    around = np.full(1, root, np.int32)
    while True:
        # Queue the members that block `around`, first where a single one is in the way.
        for most in (1, 2, len(member)):
            for k in range(len(around)):
                u = around[(k + seed) % len(around)]
                if member[u] and not slots[u] and queued < neurons:
                    queue[queued], slots[u] = u, 1
                    queued += 1
                if 0 < blockers[u] <= most and (most == 1 or queued == released):
                    for v in heads[starts[u] : starts[u + 1]]:
                        if member[v] and not slots[v] and queued < neurons:
                            queue[queued], slots[v] = v, 1
                            queued += 1
        if released == queued or size == neurons:
            break
        v = window[size] = queue[released]
        size += 1
        released += 1
        around = heads[starts[v] : starts[v + 1]]
        for k in range(len(around)):
            u = around[(k + seed) % len(around)]
            blockers[u] -= 1
            if blockers[u] == 0 and size < neurons:
                window[size] = u
                size += 1
    for v in queue[:released]:
        for u in heads[starts[v] : starts[v + 1]]:
            blockers[u] += 1
    for v in queue[:queued]:
        slots[v] = 0
    return window[:size]
